"""Arithmetic for drawing boxes in templates."""

from django import template

register = template.Library()


@register.filter
def minus(value: float, other: float) -> float:
    return value - other
