"""Gives each column its type and role, and says what was doubtful about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import MAX_THREADS, Integers, in_threads, to_mask
from investigations.tables.damage import column_damage
from investigations.tables.dates import ORDERS, date_in_words, stand_ins
from investigations.tables.distinct import WHOLE, Distinct, Floats
from investigations.tables.numbers import MARKS
from investigations.tables.options import TYPES, Progress
from investigations.tables.profile import ColumnProfile, profile_column
from investigations.tables.readings import NO_DATE, Readings, find_readings, missing_marks
from investigations.tables.receipt import Column, Finding, Origin, Question, counted, quoted
from investigations.tables.roles import number_role, text_role
from investigations.tables.vocabulary import hints_of

# Past this, the scratch memory that Arrow keeps from one column is worth handing back before the next.
MANY_ROWS = 2_000_000
# Counting a column's values takes up to 150 bytes a cell, so the longest tables get two threads on any machine.
CELLS_AT_ONCE = 16_000_000
# An odd number with well-mixed bits, for hashing rows.
MIXER = np.uint64(0x9E3779B97F4A7C15)
WHOLE_NUMBER = r"^(?:[^.,]*|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.0)?$"


@dataclass(frozen=True)
class Typed:
    """All that is known of one column."""

    column: Column
    values: pa.Array | None  # numbers or dates; None for text
    profile: ColumnProfile
    findings: tuple[Finding, ...]
    question: Question | None = None
    habit: str | None = None  # a reading that this column's cells prove, and that may hold for the whole file


def type_columns(
    cells: pa.Table, lines: Integers, types: Mapping[str, str], origin: Origin, progress: Progress
) -> tuple[list[Typed], Integers]:
    """The columns, and a hash of each row. A doubt in one column is settled by the others where they all agree."""

    hints = hints_of(cells.column_names)

    def examine(name: str, habits: frozenset[str] | None = None) -> tuple[Typed, NDArray[np.int32]]:
        distinct, hint = Distinct.of(cells[name]), hints[name]
        readings = find_readings(name, hint, distinct, types.get(name))
        if readings is None:
            return _text_column(name, text_role(hint, distinct), distinct), distinct.codes
        reading, reason = _settle(readings, distinct, habits, origin)
        if reading is None:
            return _text_column(name, "text", distinct, _question(name, readings, distinct, lines)), distinct.codes
        # Someone who says that a code is a number means to add it up.
        hint = "amount" if name in types and hint not in ("year", "coordinate") else hint
        return _parsed_column(name, hint, distinct, readings, reading, reason), distinct.codes

    typed, hashes = [], np.zeros(cells.num_rows, np.uint64)
    at_once = min(MAX_THREADS, max(2, CELLS_AT_ONCE // max(1, cells.num_rows)))
    for column, codes in in_threads(examine, cells.column_names, at_once):
        typed.append(column)
        hashes ^= hashes >> np.uint64(29)
        hashes ^= codes.view(np.uint32)
        hashes *= MIXER
        if cells.num_rows > MANY_ROWS:
            pa.default_memory_pool().release_unused()
        progress(len(typed) / cells.num_columns, f"Looked at {counted(len(typed), 'column')}")
    habits = frozenset(column.habit for column in typed if column.habit)
    typed = [examine(column.column.name, habits)[0] if column.question else column for column in typed]
    return typed, hashes.view(np.int64)


def _text_column(name: str, role: str, distinct: Distinct, question: Question | None = None) -> Typed:
    # A program that took ids for numbers has often written them all as 10,304 or 10304.0.
    dressed = role in ("id", "code", "zip") and distinct.sample().matching(r"\.0$|,[0-9]{3}$").any()
    whole = dressed and distinct.matching(WHOLE_NUMBER).all()
    column = Column(name, "text", role, WHOLE if whole else "")
    findings = list(column_damage(column, distinct))
    if whole:
        message = f"{quoted(name)} was written as numbers. Its commas and “.0” are ignored."
        findings.append(Finding("ids_as_numbers", "note", message, name))
    return Typed(column, None, profile_column(column, distinct, None), tuple(findings), question)


def _parsed_column(name: str, hint: str, distinct: Distinct, readings: Readings, reading: str, reason: str) -> Typed:
    parsed = readings.options[reading]
    by_row = distinct.spread(parsed, np.nan)
    if readings.type == "date":
        column = Column(name, "date", "date", reading)
        values = pa.array(np.nan_to_num(by_row).astype(np.int32), pa.date32(), mask=np.isnan(by_row))
    else:
        column = Column(name, "number", number_role(hint, distinct, parsed), reading)
        values = pa.array(by_row, mask=np.isnan(by_row))
    findings = list(_parsing_findings(column, readings, parsed, distinct))
    if reason:
        message = f"{quoted(name)} is read as “{TYPES[reading]}”, because {reason}."
        findings.append(Finding("settled_by_file", "note", message, name))
    # Coordinates are written by machines, with a point in any country.
    habit = reading if readings.proven and column.role != "coordinate" else None
    return Typed(column, values, profile_column(column, distinct, parsed), tuple(findings), habit=habit)


def _settle(
    readings: Readings, distinct: Distinct, habits: frozenset[str] | None, origin: Origin
) -> tuple[str | None, str]:
    """The reading, if only one is left, and the reason where that lies outside the column."""
    if len(readings.options) == 1:
        return next(iter(readings.options)), ""
    if len({np.isnan(parsed).tobytes() for parsed in readings.options.values()}) > 1:
        return None, ""  # The column mixes spellings, so nothing else can speak for it.
    points = readings.type == "number" and not distinct.matching(",").any()
    if points and origin.format != "text":
        return "decimal_point", ""
    if habits is None:
        return None, ""
    known = habits & set(MARKS if readings.type == "number" else ORDERS)
    if len(known) == 1 and known <= readings.options.keys():
        return min(known), "the file’s other columns are"
    if points and not known and origin.separator == ",":
        return "decimal_point", "commas separate the file’s columns"
    if readings.type == "number" and not known and origin.separator == "," and _commas_part_thousands(distinct):
        return "decimal_point", "its numbers under 1,000 have no decimals, and commas separate the file’s columns"
    return None, ""


def _commas_part_thousands(distinct: Distinct) -> bool:
    """As in 12,500 beside 950. A program that writes decimals keeps all of their zeros, or none."""
    bare, ends_in_zero = distinct.matching(r"^[^0-9.,]*[1-9][0-9]{0,2}\)?$"), distinct.matching(",[0-9]{2}0")
    return bool(bare.any() and ends_in_zero.any() and not distinct.matching("[0-9]{4}").any())


def _question(name: str, readings: Readings, distinct: Distinct, lines: Integers) -> Question:
    first, second, *_ = readings.options.values()
    one_sided = np.isnan(first) != np.isnan(second)
    differing = ~np.isnan(first + second) & (first != second)
    place = int((differing if differing.any() else one_sided).argmax())
    value, line = distinct.values[place].as_py(), int(lines[np.argmax(distinct.codes == place)])

    def meaning(number: float) -> str:
        if np.isnan(number):
            return "a mistake"
        return date_in_words(number) if readings.type == "date" else f"{number:.15g}"

    choices = {reading: meaning(parsed[place]) for reading, parsed in readings.options.items()}
    mixed = " The column mixes both spellings; cells in the other will count as missing." if one_sided.any() else ""
    message = f"In {quoted(name)} on line {line:,}, does {quoted(value)} mean {' or '.join(choices.values())}?{mixed}"
    return Question(name, message, line, value, choices)


def _parsing_findings(column: Column, readings: Readings, parsed: Floats, distinct: Distinct) -> Iterator[Finding]:
    name, failed = quoted(column.name), np.isnan(parsed)
    marks = failed & (missing_marks(distinct) | distinct.matching(NO_DATE)) if failed.any() else failed
    for chosen, kind, level, what in (
        (marks, "missing_marks", "note", "marked as having no value"),
        (failed & ~marks, "unparsed", "warning", f"that cannot be read as a {column.type}"),
    ):
        if chosen.any():
            rows = distinct.rows_with(chosen)
            message = f"{name} has {counted(len(rows), 'cell')} {what}, such as {quoted(distinct.first(chosen))}."
            never_zero = ", never as 0" if column.type == "number" else ""
            yield Finding(kind, level, f"{message} Counted as missing{never_zero}.", column.name, rows)
    if column.type == "date" and (unreal := stand_ins(parsed)).any():
        rows = distinct.rows_with(unreal)
        message = (
            f"{name} has {counted(len(rows), 'cell')} like {quoted(distinct.first(unreal))}, "
            "which databases write for no date. They are read as they stand."
        )
        yield Finding("stand_in_dates", "warning", message, column.name, rows)
    if readings.serial:
        yield Finding("serial_dates", "note", f"{name} holds Excel’s day numbers, read as dates.", column.name)
    if readings.short_years and not failed.all():
        first, last = date_in_words(np.nanmin(parsed)), date_in_words(np.nanmax(parsed))
        message = f"{name} has two-digit years. Its dates are taken to run from {first} to {last}."
        yield Finding("short_years", "note", message, column.name)
    if column.type == "number" and (percent := to_mask(pc.ends_with(distinct.values, "%")) & ~failed).any():
        bare = ~percent & ~failed & (parsed != 0) & ~distinct.matching("%")
        message = f"{name} holds percentages: 12% is read as 0.12."
        if bare.any():
            message += f" Cells with no % sign, such as {quoted(distinct.first(bare))}, are read as they stand."
        yield Finding("percent", "warning" if bare.any() else "note", message, column.name, distinct.rows_with(bare))
