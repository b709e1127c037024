"""How figures, bars and charts appear in pages."""

import json
import math
from collections.abc import Mapping

from django import template
from django.core.serializers.json import DjangoJSONEncoder
from django.utils.html import format_html
from django.utils.safestring import SafeString

from scoring import wording

register = template.Library()

MISSING = "–"


@register.filter
def figure(value: object) -> str:
    """A value as a reporter would write it: 1,250 or 3.14 or 0.0042. Text stays as it is."""
    if value is None or value != value:
        return MISSING
    if not isinstance(value, int | float):
        return str(value)
    if not math.isfinite(value) or value == round(value) or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.2f}".rstrip("0").rstrip(".") if abs(value) >= 0.1 else f"{value:.2g}"


@register.filter
def amount(value: object, unit: str) -> str:
    """As `figure`, with the currency of a measure that has one."""
    return wording.amount(value, unit) if unit and isinstance(value, int | float) and value == value else figure(value)


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return MISSING if share is None or math.isnan(share) else f"{share:.{decimals}%}"


@register.filter
def likelihood(probability: float, decimals: int = 0) -> str:
    """Never rounded up to a certainty."""
    least = 0.01 / 10**decimals
    if probability > 1 - least:
        return f"over {1 - least:.{decimals}%}"
    return f"under {least:.{decimals}%}" if probability < least else f"{probability:.{decimals}%}"


@register.filter
def score(value: float, decimals: int = 1) -> str:
    return signed(value, decimals).removeprefix("+")


@register.filter
def signed(value: float, decimals: int = 2) -> str:
    return f"{value:+z,.{decimals}f}".replace("-", "−")


@register.simple_tag
def bar(value: float, largest: float, centred: bool = False) -> SafeString:
    """A bar for a table cell, as SVG because the content security policy allows no inline widths."""
    origin = 50 if centred else 0
    width = (100 - origin) * min(abs(value) / largest, 1) if largest else 0
    start = origin - width if centred and value < 0 else origin
    return format_html(
        '<svg class="bar" aria-hidden="true"><rect class="{}" x="{}%" width="{}%" height="100%" rx="2"/></svg>',
        "negative" if value < 0 else "",
        f"{start:.1f}",
        f"{width:.1f}",
    )


@register.simple_tag
def chart(spec: Mapping[str, object], description: str) -> SafeString:
    """A Vega-Lite chart. Users' text belongs in the spec's data, never in its field names or expressions."""
    encoded = json.dumps(spec, cls=DjangoJSONEncoder, allow_nan=False)
    return format_html(
        '<figure class="chart" tabindex="0" aria-label="{}" data-spec="{}"></figure>', description, encoded
    )
