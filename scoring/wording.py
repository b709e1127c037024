"""Puts values, and where they stand among all leads, into a reporter's words."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from scoring.columns import MISSING, Column, Floats
from scoring.model import Factor

DIGITS = 3  # of a rounded figure
WHOLE_FROM = 100_000  # cents say nothing beside an amount this large
COMPARED_WITH = (0.999, 0.99, 0.95, 0.9, 0.75, 0.5)  # a value is set against the largest of these shares that it passes
NOT_PLURAL = ("ss", "us", "is")
# A name with one of these words is a figure about something, not the thing counted.
NOT_COUNTED = {"mean", "average", "median", "total", "sum", "number", "count", "largest", "smallest", "of", "in", "per"}

Bounds = list[tuple[float, str]]
# The review desk words the same few measures for one lead after another.
_known_bounds: WeakKeyDictionary[Column, tuple[Bounds, Bounds]] = WeakKeyDictionary()


def figure(value: float) -> str:
    """With thousands marked, and no more decimals than say something."""
    if value and not 1e-6 <= abs(value) < 1e15:
        return f"{value:.{DIGITS}g}"
    decimals = max(2, DIGITS - 1 - math.floor(math.log10(abs(value) or 1)))
    if abs(value) >= WHOLE_FROM:
        return f"{value:,.0f}"
    return f"{value + 0:,.{decimals}f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """Rounded away from 100%, which is kept for all."""
    if share < 0.01:
        return "under 0.1%" if share < 0.001 else f"{share:.1%}"
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%" if share > 0.99 else f"{math.floor(share * 100 + 1e-9)}%"


def shown(column: Column, values: Floats) -> Floats:
    """Values as sentences give them: rounded, if the measure has thousands of different ones."""
    if column.exact is None:
        return values
    step = _step(column, values)
    return np.asarray(np.round(values / step) * step)


def _step(column: Column, values: Floats) -> Floats:
    """Three digits, or more where leads differ only in later ones, as with years and coordinates."""
    sizes = np.abs(np.nan_to_num(values))
    sizes = np.minimum(sizes, np.maximum(np.abs(sizes - abs(column.quantile(0.5))), 10 * column.spread))
    return np.asarray(10.0 ** (np.floor(np.log10(np.where(sizes > 1e-200, sizes, 1))) + 1 - DIGITS))


def number_sentences(column: Column, values: Sequence[float]) -> list[str]:
    """Such as "3 homestead exemptions; 99% of leads have at most 1", for values from `shown`."""
    if column not in _known_bounds:
        _known_bounds[column] = _bounds(column)
    counted, (highs, lows) = _counted(column), _known_bounds[column]
    verb = ":" if counted else " is" if column.exact is None else " is about"

    def sentence(value: float) -> str:
        if math.isnan(value):
            return category_sentence(column, MISSING)
        opening = f"{column.name}{verb} {figure(value)}"
        if counted and value != 1:
            opening = f"{figure(value) if value else 'No'} {counted}"
        above = (clause for bound, clause in highs if value > bound)
        below = (clause for bound, clause in lows if value < bound)
        return f"{opening}; {next(above, None) or next(below, 'that is typical')}"

    return [sentence(value) for value in values]


def category_sentence(column: Column, code: int) -> str:
    others = (
        "no other lead"
        if column.counts[code] == 1
        else f"{percent(column.counts[code] / column.counts.sum())} of leads"
    )
    return f"{column.name} is {'missing' if code == MISSING else column.category(code)}, as for {others}"


def _counted(column: Column) -> str | None:
    """The measure's name as the thing counted, if it reads as one: "Homestead exemptions"."""
    words = column.name.split()
    if not column.is_count or not 1 <= len(words) <= 3 or not "".join(words).isalpha():
        return None
    if NOT_COUNTED & {word.lower() for word in words} or not words[-1].endswith("s") or words[-1].endswith(NOT_PLURAL):
        return None
    return column.name[0].lower() + column.name[1:] if words[0][1:].islower() else column.name


def _bounds(column: Column) -> tuple[Bounds, Bounds]:
    """What to say of a value above, or under, each of a few bounds; the farthest first."""
    levels, rounded = column.levels, column.exact is not None
    whose = "leads with a value" if column.counts[MISSING] else "leads"
    highs, lows = [], []
    for share in COMPARED_WITH:
        high = int(np.searchsorted(column.at_most, share - 1e-12))
        low = int(np.searchsorted(column.at_most, 1 - share + 1e-12))
        if high < len(levels) - 1:
            # A shared code holds values up to the next level. Bounds are rounded outward, so that they stay true.
            bound = levels[high + rounded]
            bound = np.ceil(bound / (step := _step(column, bound))) * step if rounded else bound
            have = "none" if column.is_count and not bound else f"at most {figure(bound)}"
            highs.append((float(bound), f"{percent(column.at_most[high])} of {whose} have {have}"))
        if low > 1:
            bound = levels[low]
            bound = np.floor(bound / (step := _step(column, bound))) * step if rounded else bound
            at_least = percent(1 - column.at_most[low - 1])
            lows.append((float(bound), f"{at_least} of {whose} have at least {figure(bound)}"))
    return highs, lows


def condition(factor: Factor) -> str:
    """Such as "Homestead exemptions is 2 or more"."""
    if isinstance(factor.at, float):
        limit = f"{factor.at:,.12g}"
        return f"{factor.measure} is {f'{limit} or more' if factor.shape == 'at_least' else f'under {limit}'}"
    return f"{factor.measure} is {'not ' * (factor.shape == 'is_not')}{'missing' if factor.at is None else factor.at}"


def listed(names: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else names[0]
