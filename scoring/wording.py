"""Puts values, and where they stand among all leads, into a reporter's words."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import takewhile
from weakref import WeakKeyDictionary

import numpy as np

from scoring.columns import MISSING, Column, Floats
from scoring.leads import Leads
from scoring.model import Factor

DIGITS = 3  # of a rounded figure
WHOLE_FROM = 100_000  # cents say nothing beside an amount this large
COMPARED_WITH = (0.999, 0.99, 0.95, 0.9, 0.75, 0.5)  # a value is set against the largest of these shares that it passes
COUNT = "count"  # the unit of a number of things; any other unit is a currency's sign
NOT_PLURAL = ("ss", "us", "is")
# A name's subject ends at the first of these: "Exemptions on rentals" is about exemptions.
PREPOSITIONS = {"of", "in", "on", "at", "for", "from", "to", "by", "with", "without", "where", "over", "under"}
# A name with one of these words is a figure about something, not the thing counted.
NOT_COUNTED = {"mean", "average", "median", "total", "sum", "number", "count", "largest", "smallest", "per", "has"}
GUESSED_COUNT_WORDS = 3  # with no unit to go by, only so short a name is taken for the thing counted

Bounds = list[tuple[float, str]]
# The review desk words the same few measures for one lead after another.
_known_bounds: WeakKeyDictionary[Column, tuple[Bounds, Bounds]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Measured(Column):
    """A column whose unit is known. It changes how values are worded, and no score."""

    unit: str = ""


def with_units(leads: Leads, units: Mapping[str, str]) -> Leads:
    def measured(column: Column) -> Column:
        return Measured(**{part.name: getattr(column, part.name) for part in fields(Column)}, unit=units[column.name])

    return replace(leads, columns=tuple(map(measured, leads.columns)))


def unit_of(column: Column) -> str:
    return column.unit if isinstance(column, Measured) else ""


def amount(value: float, unit: str) -> str:
    """A figure, with its currency if it has one: -$1,200.50."""
    if unit in ("", COUNT):
        return figure(value)
    digits = re.sub(r"\.\d$", r"\g<0>0", figure(abs(value)))
    return f"{'-' * bool(value < 0)}{unit}{' ' * unit.isalpha()}{digits}"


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
    verb = (":" if _is_plural(column.name) else " is") + ("" if column.exact is None else " about")

    def sentence(value: float) -> str:
        if math.isnan(value):
            return category_sentence(column, MISSING)
        opening = f"{column.name}{verb} {amount(value, unit_of(column))}"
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


def _subject(name: str) -> list[str]:
    return list(takewhile(lambda word: word not in PREPOSITIONS, name.lower().split()))


def _is_plural(name: str) -> bool:
    return any(word.endswith("s") and not word.endswith(NOT_PLURAL) for word in _subject(name))


def _counted(column: Column) -> str | None:
    """The measure's name as the thing counted, if it reads as one: "Homestead exemptions", "Rows in permits"."""
    name, words, unit = column.name, column.name.split(), unit_of(column)
    if not column.is_count or not _is_plural(name) or not name[0].isalpha() or NOT_COUNTED & set(_subject(name)):
        return None
    # "Sales in 2020" may be dollars, though every value is whole.
    is_bare = len(_subject(name)) == len(words) <= GUESSED_COUNT_WORDS and "".join(words).isalpha()
    if unit != COUNT and (unit or not is_bare or not _is_plural(words[-1])):
        return None
    return name[0].lower() + name[1:] if words[0][1:].islower() else name


def _bounds(column: Column) -> tuple[Bounds, Bounds]:
    """What to say of a value above, or under, each of a few bounds; the farthest first."""
    levels, rounded, unit = column.levels, column.exact is not None, unit_of(column)
    whose = "leads with a value" if column.counts[MISSING] else "leads"
    highs, lows = [], []
    for share in COMPARED_WITH:
        high = int(np.searchsorted(column.at_most, share - 1e-12))
        low = int(np.searchsorted(column.at_most, 1 - share + 1e-12))
        if high < len(levels) - 1:
            # A shared code holds values up to the next level. Bounds are rounded outward, so that they stay true.
            bound = levels[high + rounded]
            bound = np.ceil(bound / (step := _step(column, bound))) * step if rounded else bound
            have = "none" if column.is_count and not bound else f"at most {amount(bound, unit)}"
            highs.append((float(bound), f"{percent(column.at_most[high])} of {whose} have {have}"))
        if low > 1:
            bound = levels[low]
            bound = np.floor(bound / (step := _step(column, bound))) * step if rounded else bound
            at_least = percent(1 - column.at_most[low - 1])
            lows.append((float(bound), f"{at_least} of {whose} have at least {amount(bound, unit)}"))
    return highs, lows


def condition(factor: Factor) -> str:
    """Such as "Homestead exemptions is 2 or more"."""
    if isinstance(factor.at, float):
        limit = f"{factor.at:,.12g}"
        return f"{factor.measure} is {f'{limit} or more' if factor.shape == 'at_least' else f'under {limit}'}"
    return f"{factor.measure} is {'not ' * (factor.shape == 'is_not')}{'missing' if factor.at is None else factor.at}"


def listed(names: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else names[0]
