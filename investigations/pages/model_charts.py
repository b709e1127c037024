"""Vega-Lite specs for the Model pages. Names of measures and leads go in as data or titles, never as fields."""

import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from investigations.selectors.rankings import Axis, Plots
from investigations.templatetags.display import figure, score
from scoring.describe import Effect
from scoring.plots import Component, Histogram

Spec = dict[str, Any]

FLOOR = 0.5  # where a bar starts on the log scale, so that a single lead shows
PANEL, PANEL_HEIGHT = 270, 220
JITTER = 0.18  # of one step of a count, so that equal leads do not hide each other
LONG_TAIL = 12  # spreads from the median; beyond it an axis turns logarithmic
LARGE = 10_000  # from here an axis writes 200k, since 200,000 would run into its neighbour
SKETCH_WIDTH, SKETCH_HEIGHT = 120, 28
SKETCH_POINTS = 2  # the least that a sketch's height stands for, so that a slight effect looks slight
PLAIN_LABEL, SHORT_LABEL = "format(datum.value, ',~r')", "format(datum.value, '~s')"
SHARE_AXIS = {"format": "%", "tickCount": 2, "grid": False, "orient": "right"}


@dataclass(frozen=True)
class Sketch:
    """A measure's curve, small enough for a table cell."""

    line: str
    lowest: str
    highest: str


def sketch(effect: Effect) -> Sketch | None:
    curve = [(point.value, point.points) for point in effect.curve if isinstance(point.value, float)]
    if len(curve) < 2:
        return None
    low, high = min(points for _, points in curve), max(points for _, points in curve)
    high = max(high, low + SKETCH_POINTS)
    # Values are evenly spaced by their order, since a long tail would squeeze the rest into a corner.
    spots = (
        f"{SKETCH_WIDTH * place / (len(curve) - 1):.1f},{SKETCH_HEIGHT * (high - points) / (high - low):.1f}"
        for place, (_, points) in enumerate(curve)
    )
    return Sketch(" ".join(spots), figure(curve[0][0]), figure(curve[-1][0]))


def histogram(plot: Histogram) -> Spec:
    low, high, most = plot.bins[0].start, plot.bins[-1].end, max(each.leads for each in plot.bins)
    scale: Spec = {"domain": [low, high], "nice": False, "zero": False}
    axis: Spec = {"tickCount": 5, "grid": False, "labelExpr": PLAIN_LABEL}
    if plot.logarithmic:
        scale |= {"type": "symlog", "constant": plot.unit}
        axis |= {"values": _decades(low, high, plot.unit), "labelOverlap": True}
    across = {"type": "quantitative", "scale": scale, "axis": axis, "title": None}
    counts = {"type": "log", "domain": [FLOOR, 1.5 * most], "nice": False}
    bars = {
        "transform": [{"filter": {"field": "leads", "gt": 0}}],
        "mark": {"type": "rect", "opacity": 0.75},
        "encoding": {
            "x": {"field": "start", **across},
            "x2": {"field": "end"},
            "y": _number("leads", "Leads", scale=counts, axis={"values": _decades(1, most, 1), "format": ",d"}),
            "y2": {"datum": FLOOR},
            "tooltip": [
                _number("start", "From", format=".3~f"),
                _number("end", "To", format=".3~f"),
                _number("leads", "Leads", format=","),
                _number("cumulative", "Up to here", format=".1%"),
            ],
        },
    }
    curve = {
        "mark": {"type": "line", "color": "var(--text)", "strokeWidth": 1.25},
        "encoding": {
            "x": {"field": "end", **across},
            "y": _number("cumulative", None, scale={"domain": [0, 1]}, axis=SHARE_AXIS),
        },
    }
    cut = {"data": {"values": [{"at": plot.top_from}]}, "encoding": {"x": {"field": "at", **across}}}
    # The words run from the line toward the middle, clear of the axes' labels.
    align = "right" if plot.top_from > plot.bins[len(plot.bins) // 2].start else "left"
    label = {"type": "text", "text": "Top 1%", "y": -7, "align": align, "fontSize": 11, "color": "var(--warn)"}
    return {
        "width": "container",
        "height": 130,
        "data": {"values": [asdict(each) for each in plot.bins]},
        "layer": [
            bars,
            curve,
            cut | {"mark": {"type": "rule", "color": "var(--warn)", "strokeDash": [4, 3], "strokeWidth": 1.5}},
            cut | {"mark": label},
        ],
        "resolve": {"scale": {"y": "independent"}},
    }


def variance(components: Sequence[Component]) -> Spec:
    share = {"scale": {"domain": [0, 1]}, "axis": {"format": "%", "tickCount": 4}}
    kept = {"condition": {"test": "datum.kept", "value": "var(--accent)"}, "value": "var(--edge)"}
    line = {"type": "line", "color": "var(--text)", "strokeWidth": 1.25, "point": {"color": "var(--text)", "size": 14}}
    return {
        "width": "container",
        "height": 170,
        "data": {"values": [asdict(component) for component in components]},
        "encoding": {
            "x": {
                "field": "number",
                "type": "ordinal",
                "title": "Component",
                "axis": {"labelAngle": 0, "labelOverlap": True},
            },
            "tooltip": [
                _number("number", "Component"),
                _number("share", "Its share", format=".1%"),
                _number("cumulative", "Up to here", format=".1%"),
            ],
        },
        "layer": [
            {"mark": "bar", "encoding": {"y": _number("share", "Share of the variance", **share), "color": kept}},
            {"mark": line, "encoding": {"y": _number("cumulative", "Share of the variance", **share)}},
        ],
    }


def scatter_matrix(plots: Plots, lead_url: str) -> Spec:
    """Every pair of the leading measures. `lead_url` with a lead's id after it opens that lead."""
    shake = random.Random(0)
    rows: list[Spec] = []
    for dot in plots.dots:
        row: Spec = {"name": dot.name, "rank": dot.rank, "score": dot.score, "shown": score(dot.score)}
        for number, (axis, value) in enumerate(zip(plots.axes, dot.values, strict=True)):
            moved = value if value is None else value + axis.is_count * shake.uniform(-JITTER, JITTER)
            row |= {f"at{number}": moved, f"value{number}": figure(value)}
        rows.append(row | {"url": lead_url + dot.id})
    positions = [_position(axis, number, rows) for number, axis in enumerate(plots.axes)]
    colour = {"range": ["var(--edge)", "var(--edge)", "var(--warn)", "var(--bad)"], "interpolate": "rgb"}

    def panel(across: int, up: int) -> Spec:
        # A tooltip's title is compiled into an expression, so the measures' names stay out of it.
        tooltip = [
            {"field": "name", "title": "Lead"},
            _number("rank", "Rank", format=","),
            {"field": "shown", "title": "Score"},
            {"field": f"value{across}", "title": "Across"},
            {"field": f"value{up}", "title": "Up"},
        ]
        return {
            "width": PANEL,
            "height": PANEL_HEIGHT,
            "mark": {"type": "circle", "size": 34, "opacity": 0.7, "cursor": "pointer", "aria": False},
            "encoding": {
                "x": _with_axis(positions[across], titleLimit=PANEL),
                "y": _with_axis(positions[up], titleLimit=PANEL_HEIGHT, minExtent=36),
                "color": _number("score", "Score", scale=colour),
                "href": {"field": "url"},
                "tooltip": tooltip,
            },
        }

    grid = [{"hconcat": [panel(across, up) for across in range(up)]} for up in range(1, len(plots.axes))]
    return {"data": {"values": rows}, "vconcat": grid}


def _position(axis: Axis, number: int, rows: Sequence[Spec]) -> Spec:
    values = [row[f"at{number}"] for row in rows if row[f"at{number}"] is not None] or [axis.median]
    low, high = min(values), max(values)
    scale: Spec = {"zero": False, "nice": False, "padding": 8}
    marks: Spec = {"tickCount": 4, "labelOverlap": True, "labelFlush": False}
    marks |= {"labelExpr": SHORT_LABEL if max(high, -low) >= LARGE else PLAIN_LABEL}
    marks |= {"tickMinStep": 1} if axis.is_count else {}
    if max(high - axis.median, axis.median - low) > LONG_TAIL * axis.spread:
        unit = max(axis.spread, axis.is_count)
        scale |= {"type": "symlog", "constant": unit}
        marks |= {"values": _decades(low, high, unit)}
    return _number(f"at{number}", axis.name, scale=scale, axis=marks)


def _with_axis(position: Spec, **settings: object) -> Spec:
    return position | {"axis": position["axis"] | settings}


def _number(field: str, title: str | None, **settings: object) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **settings}


def _decades(low: float, high: float, unit: float) -> list[float]:
    """Zero and the powers of ten from about `unit` outward, as far as they lie in the range."""
    powers = range(round(math.log10(unit)), math.floor(math.log10(max(abs(low), abs(high), unit))) + 1)
    ticks = [0, *(sign * 10.0**power for power in powers for sign in (-1, 1))]
    return sorted(tick for tick in ticks if low <= tick <= high)
