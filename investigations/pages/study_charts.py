"""Vega-Lite specs for a formula's partial dependence and for a ratio study."""

from collections.abc import Mapping
from typing import Any

Spec = dict[str, Any]

MODELS = {"trees": "Boosted trees", "formula": "Formula"}


def dependence(plot: Mapping[str, Any], logarithm: bool, least: float) -> Spec:
    """The trees' shape as a wide grey line, with the formula's imitation drawn over it.

    The scale reaches at least `least` each way, so that a slight effect looks slight.
    """
    values = [
        {"at": at, "model": title, "effect": height}
        for model, title in MODELS.items()
        for at, height in zip(plot["at"], plot[model], strict=True)
    ]
    effect: Spec = {"field": "effect", "type": "quantitative", "title": None, "axis": {"tickCount": 4}}
    effect["scale"] = {"domain": {"unionWith": [-least, least]}}
    tooltip: list[Spec] = [
        {"field": "model"},
        {"field": "at", "title": "value"},
        {"field": "effect", "format": "+.3~r"},
    ]
    spec: Spec = {"width": "container", "data": {"values": values}}
    if logarithm:
        spec["transform"] = [{"calculate": "exp(datum.effect) - 1", "as": "effect"}]
        effect["axis"], tooltip[-1]["format"] = {"tickCount": 4, "format": "+~%"}, "+.1%"
    shared = {"color": _by_model("var(--edge)", "var(--accent)"), "tooltip": tooltip}
    if isinstance(plot["at"][0], str):
        order = [at for _, at in sorted(zip(plot["trees"], plot["at"], strict=True), reverse=True)]
        size = _by_model(170, 45)
        return spec | {
            "height": max(130, 16 * len(order)),
            "mark": {"type": "circle", "opacity": 0.9},
            "encoding": {"y": {"field": "at", "sort": order, "title": None}, "x": effect, "size": size, **shared},
        }
    width = _by_model(5, 2)
    axis = {"tickCount": 5, "grid": False, "format": ",~r" if max(map(abs, plot["at"])) >= 10_000 else "~r"}
    across = {"field": "at", "type": "quantitative", "title": None, "scale": {"zero": False, "nice": False}}
    return spec | {
        "height": 130,
        "mark": {"type": "line", "opacity": 0.9, "strokeJoin": "round"},
        "encoding": {"x": across | {"axis": axis}, "y": effect, "strokeWidth": width, **shared},
    }


def _by_model(trees: object, formula: object) -> Spec:
    scale = {"domain": list(MODELS.values()), "range": [trees, formula]}
    return {"field": "model", "type": "ordinal", "scale": scale, "legend": None}


def ratio_by_tenth(study: Mapping[str, Any]) -> Spec:
    """Each tenth's median ratio and its middle half. Under a fair roll the dots lie along the dashed line."""
    values = [{"tenth": number, **tenth} for number, tenth in enumerate(study["tenths"], 1)]
    ratio = {"type": "quantitative", "title": "Assessed value ÷ sale price", "scale": {"zero": False}}
    tenth = {"field": "tenth", "type": "ordinal", "title": "Tenth of sales, cheapest first", "axis": {"labelAngle": 0}}
    tooltip = [
        {"field": "lowest_price", "title": "From", "format": ",.0f"},
        {"field": "highest_price", "title": "To", "format": ",.0f"},
        {"field": "median_ratio", "title": "Median ratio", "format": ".3f"},
    ]
    return {
        "width": "container",
        "height": 260,
        "data": {"values": values},
        "layer": [
            {
                "mark": {"type": "area", "opacity": 0.15},
                "encoding": {"x": tenth, "y": {"field": "lower_ratio", **ratio}, "y2": {"field": "upper_ratio"}},
            },
            {
                "data": {"values": [{"overall": study["median_ratio"]}]},
                "mark": {"type": "rule", "strokeDash": [4, 4]},
                "encoding": {"y": {"field": "overall", **ratio}},
            },
            {
                "mark": {"type": "line", "point": {"size": 60}},
                "encoding": {"x": tenth, "y": {"field": "median_ratio", **ratio}, "tooltip": tooltip},
            },
        ],
    }
