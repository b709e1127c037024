"""Gives each column its type and role, and says what was doubtful about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, in_threads, to_mask
from investigations.tables.damage import column_damage
from investigations.tables.dates import ORDERS, date_in_words
from investigations.tables.distinct import Distinct
from investigations.tables.numbers import MARKS
from investigations.tables.options import TYPES, Progress
from investigations.tables.profile import ColumnProfile, profile_column
from investigations.tables.readings import Floats, Readings, find_readings, missing_marks
from investigations.tables.receipt import Column, Finding, Question, counted, quoted
from investigations.tables.vocabulary import hint_of

# A category repeats its values, and has few enough of them to be listed.
MAX_CATEGORIES = 200
YEARS = (1600, 2100)
# An id is all but unique: real files repeat a few.
UNIQUE_SHARE = 0.95


@dataclass(frozen=True)
class Typed:
    """All that is known of one column."""

    column: Column
    values: pa.Array | None  # numbers or dates; None for text
    profile: ColumnProfile
    findings: tuple[Finding, ...]
    question: Question | None
    proven: bool


def type_columns(
    cells: pa.Table, lines: Integers, types: Mapping[str, str], native_numbers: bool, progress: Progress
) -> tuple[list[Typed], Integers]:
    """The columns, and a hash of each row. A doubt in one column is settled by the others where they all agree."""

    def examine(name: str, known: frozenset[str] = frozenset()) -> tuple[Typed, Distinct]:
        distinct = Distinct.of(cells[name])
        return _type_column(name, distinct, lines, types.get(name), known, native_numbers), distinct

    typed, hashes = [], np.zeros(cells.num_rows, np.uint64)
    for column, distinct in in_threads(examine, cells.column_names):
        typed.append(column)
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ distinct.codes.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        progress(len(typed) / cells.num_columns, f"Looked at {counted(len(typed), 'column')}")
    known = frozenset(column.column.reading for column in typed if column.proven)
    typed = [examine(column.column.name, known)[0] if column.question and known else column for column in typed]
    return typed, hashes.view(np.int64)


def _type_column(
    name: str, distinct: Distinct, lines: Integers, wanted: str | None, known: frozenset[str], native_numbers: bool
) -> Typed:
    hint = hint_of(name)
    readings = find_readings(name, hint, distinct, wanted)
    findings: list[Finding] = []
    reading = question = None
    if readings is not None:
        reading, findings = _settle(name, readings, distinct, known, native_numbers)
        if reading is None:
            question = _question(name, readings, distinct, lines)
    if readings is None or reading is None:
        column = Column(name, "text", "text" if question else _text_role(hint, distinct))
        findings += column_damage(column, distinct)
        return Typed(column, None, profile_column(column, distinct, None), tuple(findings), question, False)

    parsed = readings.options[reading]
    by_row = distinct.spread(parsed, np.nan)
    if readings.type == "date":
        column = Column(name, "date", "date", reading)
        values = pa.array(np.nan_to_num(by_row).astype(np.int32), pa.date32(), mask=np.isnan(by_row))
    else:
        column = Column(
            name,
            "number",
            "amount" if wanted and hint in ("id", "code", "zip") else _number_role(hint, parsed, by_row),
            reading,
        )
        values = pa.array(by_row, mask=np.isnan(by_row))
    findings += _parsing_findings(column, readings, parsed, distinct)
    return Typed(column, values, profile_column(column, distinct, parsed), tuple(findings), None, readings.proven)


def _settle(
    name: str, readings: Readings, distinct: Distinct, known: frozenset[str], native_numbers: bool
) -> tuple[str | None, list[Finding]]:
    if len(readings.options) == 1:
        return next(iter(readings.options)), []
    if len({np.isnan(parsed).tobytes() for parsed in readings.options.values()}) > 1:
        return None, []  # The column mixes spellings, so no other column can speak for it.
    if readings.type == "number" and native_numbers and not distinct.matching(",").any():
        return "decimal_point", []
    habits = known & set(MARKS if readings.type == "number" else ORDERS)
    if len(habits) == 1 and (habit := min(habits)) in readings.options:
        message = f"{quoted(name)} is read as the file's other columns are: {TYPES[habit].lower()}."
        return habit, [Finding("like_other_columns", "note", message, name)]
    return None, []


def _question(name: str, readings: Readings, distinct: Distinct, lines: Integers) -> Question:
    first, second, *_ = readings.options.values()
    both = ~np.isnan(first) & ~np.isnan(second)
    differing = both & (first != second)
    place = int((differing if differing.any() else np.isnan(first) != np.isnan(second)).argmax())
    value, line = distinct.values[place].as_py(), int(lines[np.argmax(distinct.codes == place)])
    spell = date_in_words if readings.type == "date" else "{:.15g}".format
    choices = {
        reading: "missing" if np.isnan(parsed[place]) else spell(parsed[place])
        for reading, parsed in readings.options.items()
    }
    mixed = "" if (np.isnan(first) == np.isnan(second)).all() else " The column mixes both spellings."
    message = f"In {quoted(name)}, is {quoted(value)} on line {line:,} {' or '.join(choices.values())}?{mixed}"
    return Question(name, message, line, value, choices)


def _number_role(hint: str, parsed: Floats, by_row: Floats) -> str:
    numbers = parsed[~np.isnan(parsed)]
    if hint == "coordinate":
        return hint
    if hint == "amount" or not len(numbers) or (numbers != np.floor(numbers)).any():
        return "amount"
    if hint in ("code", "date"):
        return "code"
    steps = np.diff(by_row)
    # Rows that were filtered out of a numbered file leave gaps, but the order stays.
    counts_up = by_row[0] in (0, 1) and len(by_row) > 1 and (steps > 0).all() and (steps == 1).mean() > 0.5
    if counts_up and (hint == "row_number" or len(by_row) >= 10):
        return "row_number"
    if hint == "row_number" and len(numbers) == len(by_row):
        return "row_number"
    dated = numbers[(numbers != 0) & (numbers != 9999)]
    plausible = (dated >= YEARS[0]) & (dated <= YEARS[1])
    if len(dated) and (
        plausible.mean() > 0.8 if hint == "year" else len(dated) > 4 and 1900 <= dated.min() and dated.max() <= 2050
    ):
        return "year"
    return "year" if hint == "year" and numbers.max() < 100 else "amount"


def _text_role(hint: str, distinct: Distinct) -> str:
    count, filled = len(distinct.values), distinct.filled
    if not count:
        return "empty"
    sample = distinct.values.take(np.arange(0, count, count // 500 + 1))

    def mostly(pattern: str) -> bool:
        return bool(to_mask(pc.match_substring_regex(sample, pattern)).mean() >= 0.8)

    if hint == "zip" and mostly("^.{0,10}$"):
        return "zip"
    unique = count >= UNIQUE_SHARE * filled
    if hint in ("id", "row_number") and mostly(r"[0-9]|^\S+$"):
        return "id"
    if mostly(r"^[0-9][0-9.-]*$") or (count > 1 and mostly(r"^[A-Za-z_#/.-]*[0-9][\w#/.-]*$") and unique):
        return "id" if unique and hint != "code" else "code"
    return "category" if count <= MAX_CATEGORIES and 2 * count <= filled else "text"


def _parsing_findings(column: Column, readings: Readings, parsed: Floats, distinct: Distinct) -> Iterator[Finding]:
    name, failed = quoted(column.name), np.isnan(parsed)
    if failed.any():
        marks = failed & missing_marks(distinct)
        for chosen, kind, level, what in (
            (marks, "missing_marks", "note", "marked as having no value"),
            (failed & ~marks, "unparsed", "warning", f"that cannot be read as a {column.type}"),
        ):
            if chosen.any():
                rows = distinct.rows_with(chosen)
                message = f"{name} has {counted(len(rows), 'cell')} {what}, such as {quoted(distinct.first(chosen))}."
                yield Finding(kind, level, f"{message} Counted as missing, not as 0.", column.name, rows)
    if readings.serial:
        yield Finding(
            "serial_dates", "note", f"{name} holds Excel's day numbers, which are read as dates.", column.name
        )
    if readings.short_years:
        first, last = (
            (date_in_words(days)[-4:] for days in (np.nanmin(parsed), np.nanmax(parsed)))
            if not failed.all()
            else ("", "")
        )
        message = f"{name} has two-digit years. Its dates are taken to run from {first} to {last}."
        yield Finding("short_years", "note", message, column.name)
    if column.type == "number" and (percent := to_mask(pc.ends_with(distinct.values, "%"))).any():
        bare = ~percent & ~failed & (parsed != 0)
        message = f"{name} holds percentages: 12% is read as 0.12."
        if bare.any():
            message += (
                f" Some cells have no % sign, such as {quoted(distinct.first(bare))}, and are read as they stand."
            )
        yield Finding("percent", "warning" if bare.any() else "note", message, column.name, distinct.rows_with(bare))
