"""Works out the ways in which a column can be read as numbers or dates. More than one way means a question."""

import datetime
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Mask, to_mask
from investigations.tables.dates import LAST_SHORT_YEAR, ORDERS, DateParts, serial_days
from investigations.tables.distinct import Distinct, Floats
from investigations.tables.numbers import MARKS, parse_numbers
from investigations.tables.roles import are_labels
from investigations.tables.shapes import PERIOD
from investigations.tables.vocabulary import BIRTH, MISSING_MARKS, PAST, words_of

# The share of the cells that must parse: most of them, or half where the column's name agrees.
MOSTLY, HALF = 0.8, 0.5
# A reading is ruled out when another parses this many times as many of the cells on which they disagree.
OUTVOTED = 10
# A sale or a start of work can be booked this far ahead.
YEARS_AHEAD = 5
# A limit in place of a figure, or a letter that says why there is none: no number, but at home among numbers.
IN_PLACE_OF_NUMBER = r"^(?:[<>≤≥]=? ?[$€£]?[0-9.,]+%?|[0-9,]{5,}\+|\([A-Za-z]{1,2}\)|\[[a-z]\])$"
NO_DATE = r"^(?:0+(?:\.0)?|9{6,8})$"


@dataclass(frozen=True)
class Readings:
    type: str
    options: dict[str, Floats]  # reading → what each distinct value means, NaN where it does not parse
    proven: bool = False  # the cells themselves rule the other readings out
    serial: bool = False
    short_years: bool = False


def find_readings(name: str, hint: str, distinct: Distinct, wanted: str | None) -> Readings | None:
    """None for a column of text."""
    if wanted in ("number", *MARKS):
        return _as_numbers(distinct, wanted)
    if wanted in ("date", *ORDERS):
        return _as_dates(name, distinct, wanted, serials=True)
    if wanted == "text" or hint in ("zip", "id"):
        return None
    sample = distinct.sample()
    if not sample.matching("[0-9]").any():
        return None
    only_digits = _share(sample, sample.matching(r"^[0-9]+(?:\.[0-9]+)?$")) > HALF

    def dates(values: Distinct) -> Readings:
        return _as_dates(name, values, "date", serials=hint == "date")

    def numbers(values: Distinct) -> Readings:
        return _as_numbers(values, "number")

    attempts = []
    if hint == "date" or not only_digits:
        attempts.append((dates, HALF if hint == "date" else MOSTLY))
    elif hint != "amount" and _share(sample, sample.matching(r"^(?:19|20)[0-9]{6}$")) == 1:
        attempts.append((dates, 1.0))
    if hint != "code" or not only_digits or _share(sample, sample.matching(r"\.[0-9]*[1-9]")) > HALF:
        attempts.append((numbers, HALF if hint in ("amount", "year") else MOSTLY))
    for attempt, needed in attempts:
        # A sample of values can miss the few that fill most rows, so it only rules out what is far off.
        if _parsed_share(sample, attempt(sample)) < needed / 4:
            continue
        readings = attempt(distinct)
        if _parsed_share(distinct, readings) >= needed and not (
            readings.type == "number" and are_labels(hint, distinct)
        ):
            return readings
    return None


def missing_marks(distinct: Distinct) -> Mask:
    short = np.flatnonzero(np.asarray(pc.binary_length(distinct.values)) <= max(map(len, MISSING_MARKS)))
    marks = np.zeros(len(distinct.values), np.bool_)
    marks[short] = to_mask(pc.is_in(pc.ascii_lower(distinct.values.take(short)), pa.array(sorted(MISSING_MARKS))))
    return marks


def _share(distinct: Distinct, chosen: Mask, silent: Mask | bool = False) -> float:
    """Of the cells that say something."""
    if chosen.all():
        return 1.0
    return float(
        distinct.counts[chosen].sum() / max(1, int(distinct.counts[chosen | ~(missing_marks(distinct) | silent)].sum()))
    )


def _parsed_share(distinct: Distinct, readings: Readings) -> float:
    parses = np.any([~np.isnan(parsed) for parsed in readings.options.values()], axis=0)
    if parses.all() or not parses.any():
        return float(parses.any())
    return _share(distinct, parses, distinct.matching(NO_DATE if readings.type == "date" else IN_PLACE_OF_NUMBER))


def _as_numbers(distinct: Distinct, wanted: str) -> Readings:
    if wanted in MARKS:
        return Readings("number", {wanted: parse_numbers(distinct.values, wanted)})
    point = parse_numbers(distinct.values, "decimal_point")
    marked = np.flatnonzero(distinct.matching("[.,]"))
    comma = point.copy()
    comma[marked] = parse_numbers(distinct.values.take(marked), "decimal_comma")
    options, proven = _not_outvoted({"decimal_point": point, "decimal_comma": comma}, distinct)
    # Prices in dollars and pounds are not given to three places after a comma.
    if len(options) > 1 and distinct.matching(r"^[-(]?(?:US)?[$£][^.]*,[0-9]{3}\)?$").any():
        options = {"decimal_point": point}
    return Readings("number", options, proven)


def _as_dates(name: str, distinct: Distinct, wanted: str, serials: bool) -> Readings:
    # Excel's day numbers have five digits, and so has 011524 once it has lost its zero.
    six_digits = serials and _are_six_digit_dates(distinct)
    parts = DateParts(distinct.values, _last_short_year(words_of(name)), six_digits)
    options = {order: parts.days(order) for order in ([wanted] if wanted in ORDERS else ORDERS)}
    if len(options) > 1 and not six_digits:
        counts = {order: distinct.counts[~np.isnan(days)].sum() for order, days in options.items()}
        # 03/04/05 is all but never meant with the year first, unless nothing else fits.
        if counts["year_first"] <= max(counts["month_first"], counts["day_first"]):
            del options["year_first"]
    options, proven = _not_outvoted(options, distinct)
    serial = False
    if serials and not six_digits:
        days = serial_days(parse_numbers(distinct.values, "decimal_point"))
        if serial := not np.isnan(days).all():
            options = {order: np.where(np.isnan(parsed), days, parsed) for order, parsed in options.items()}
    return Readings("date", options, proven, serial, bool(parts.short_years.any()))


def _last_short_year(words: str) -> int:
    this_year = datetime.date.today().year
    if BIRTH.search(words):
        return this_year
    return this_year + YEARS_AHEAD if PAST.fullmatch(words) else LAST_SHORT_YEAR


def _are_six_digit_dates(distinct: Distinct) -> bool:
    """Not where 201203 is a month, and not for one stray number among Excel's."""
    six = distinct.matching("^[0-9]{6}$") & ~distinct.matching(NO_DATE)
    if not six.any() or distinct.matching(f"^{PERIOD.pattern}$")[six].all():
        return False
    return bool(OUTVOTED * distinct.counts[six].sum() >= distinct.filled)


def _not_outvoted(options: dict[str, Floats], distinct: Distinct) -> tuple[dict[str, Floats], bool]:
    """The readings that the cells allow, and whether the cells ruled any out. Readings that agree count as one."""
    parses = {name: ~np.isnan(parsed) for name, parsed in options.items()}

    def only(name: str, other: str) -> int:
        return int(distinct.counts[parses[name] & ~parses[other]].sum())

    standing = [
        name for name in options if not any(only(other, name) > OUTVOTED * only(name, other) for other in options)
    ]
    left: dict[str, Floats] = {}
    for name in standing or options:
        if not any(np.array_equal(options[name], parsed, equal_nan=True) for parsed in left.values()):
            left[name] = options[name]
    return left, len(left) == 1 and len(standing) < len(options)
