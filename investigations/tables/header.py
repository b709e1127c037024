"""Finds the header among a file's first rows, and names the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from investigations.tables.arrays import cells_at
from investigations.tables.formats.grid import Grid
from investigations.tables.limits import TableError
from investigations.tables.vocabulary import MISSING_MARKS

# Title blocks are shorter than this, and the rest shows what the records look like.
HEAD_ROWS = 100
MAX_NAME_LENGTH = 200
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?[- ]{MONTH}[- ]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}})(?:[ T]\d\d?:.*)?",
    re.IGNORECASE,
)
NUMBER = re.compile(r"[-+−(\s$€£]*[.,]?\d[\d.,\s'-]*(?:[eE][-+]?\d+)?[\s)%$€£]*")
YEAR = re.compile(r"(?:19|20)\d\d")
RULE = re.compile(r"[-=_*+:\s]{2,}")
# What pandas and fastexcel write above a column that had no name.
NO_NAME = re.compile(r"Unnamed: \d+|__UNNAMED__\d+")


@dataclass(frozen=True)
class Header:
    rows: range  # the grid's rows that hold the names; the records start after them
    names: list[str]  # "" where a column has none


def find_header(grid: Grid, line: int | None) -> Header:
    width = len(grid.columns)
    if grid.names is not None:
        return Header(range(0), grid.names)
    if line == 0:
        return Header(range(0), [""] * width)
    if line is not None:
        row = int(np.searchsorted(grid.lines, line, side="right")) - 1
        if line > grid.lines[-1]:
            raise TableError(f"Line {line:,} cannot be the header row: the file ends at line {grid.lines[-1]:,}.")
        return Header(range(row, row + 1), _without_placeholders(cells_at(grid.columns, np.array([row]))[0]))

    head = cells_at(grid.columns, np.arange(min(HEAD_ROWS, len(grid.lines))))
    head = [[""] * width if is_rule(row) else _without_placeholders(row) for row in head]
    kinds = _column_kinds(head)
    first = _first_wide_row(head, kinds)
    if first is None:
        return Header(range(0), [""] * width)
    if _is_record(head[first], kinds):
        return Header(range(first, first), [""] * width)
    if first + 1 < len(head) and _continues_header(head[first], head[first + 1], kinds):
        return Header(range(first, first + 2), _joined(head[first], head[first + 1]))
    if first and _names_groups(head[first - 1]):
        return Header(range(first - 1, first + 1), _joined(head[first - 1], head[first]))
    return Header(range(first, first + 1), head[first])


def unique_names(names: list[str], numbers: list[int]) -> list[str]:
    """Each on one line and unlike the others. A column without a name goes by its number in the file."""
    wanted = [" ".join(name.replace("\0", "").split())[:MAX_NAME_LENGTH].strip() for name in names]
    reserved, repeats = set(wanted), Counter[str]()
    unique: dict[str, None] = {}
    for name, number in zip(wanted, numbers, strict=True):
        candidate = base = name or f"Column {number}"
        while candidate in unique or (candidate != name and candidate in reserved):
            repeats[base] += 1
            candidate = f"{base} ({repeats[base] + 1})"
        unique[candidate] = None
    return list(unique)


def is_rule(row: list[str]) -> bool:
    return any(len(cell) > 2 for cell in row) and all(RULE.fullmatch(cell) for cell in row if cell)


def kind_of(cell: str) -> str:
    if not cell:
        return ""
    return "date" if DATE.fullmatch(cell) else "number" if NUMBER.fullmatch(cell) else "text"


def _without_placeholders(row: list[str]) -> list[str]:
    return ["" if NO_NAME.fullmatch(cell) else cell for cell in row]


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _column_kinds(head: list[list[str]]) -> dict[int, str]:
    """The columns that hold numbers or dates, judged by the later rows so that titles have no say."""
    rows = [row for row in head if any(row)]
    most = max(map(_filled, rows), default=0)
    rows = [row for row in rows if 2 * _filled(row) > most]
    kinds = {}
    for index, cells in enumerate(zip(*rows[max(1, len(rows) // 3) :], strict=True)):
        counts = Counter(kind_of(cell) for cell in cells if cell)
        for kind in ("number", "date"):
            if counts[kind] and 2 * counts[kind] >= counts.total():
                kinds[index] = kind
    return kinds


def _first_wide_row(head: list[list[str]], kinds: dict[int, str]) -> int | None:
    """The first row that reaches across the table and is not a title that happens to have several cells."""
    used = [index for index, row in enumerate(head) if any(row)]
    if not used:
        return None
    counts = sorted(_filled(head[index]) for index in used)
    several = [count for count in counts if count > 1]
    # A few lines with a separator in them do not make a list of names into a table with many titles.
    usual = several[len(several) // 2] if len(several) > 1 or len(used) <= 2 * len(several) + 6 and several else 1
    for place, index in enumerate(used):
        row = head[index]
        if 2 * _filled(row) <= usual and not _labels_values(row, head[index + 1 : index + 2], kinds):
            continue
        if not _is_title(row, index, [(later, head[later]) for later in used[place + 1 : place + 9]], kinds):
            return index
    return used[0]


def _labels_values(row: list[str], below: list[list[str]], kinds: dict[int, str]) -> bool:
    """A header that names few of its columns still stands right above a record."""
    return (
        _filled(row) > 1
        and not _is_prose(row)
        and any(_is_record(record, kinds) for record in below)
        and all(kind_of(cell) == "text" for cell in row if cell)
    )


def _is_prose(row: list[str]) -> bool:
    return any(cell.endswith(":") or ": " in cell or cell.startswith("# ") or cell.count(" ") > 7 for cell in row[:2])


def _is_title(row: list[str], index: int, below: list[tuple[int, list[str]]], kinds: dict[int, str]) -> bool:
    """Whether a better header follows: one that is set off by a gap, or has labels where this row has a remark."""
    remark = _is_prose(row) or any(re.search(r"\d{4}", cell) for cell in row)
    for place, (later, other) in enumerate(below):
        if _is_record(other, kinds) or (not kinds and place > 2):
            break
        if _filled(other) < _filled(row) or any(kind_of(cell) in ("number", "date") for cell in other):
            continue
        gap = later > index + place + 1
        labels = bool(kinds) and all(other[column] for column in kinds)
        fuller = _filled(other) > _filled(row)
        if (labels and (remark or (gap and fuller))) or (fuller and _is_prose(row)) or (fuller and gap and row[0]):
            return True
    return False


def _is_record(row: list[str], kinds: dict[int, str]) -> bool:
    """Whether the row has values where the records have them. Years and 0, 1, 2 can be names of columns."""
    cells = {column: row[column] for column in kinds if row[column]}
    alike = [cell for column, cell in cells.items() if kind_of(cell) == kinds[column]]
    if not alike or len(alike) < 0.75 * len(cells) or all(YEAR.fullmatch(cell) for cell in alike):
        return False
    counting = all(cell.isdecimal() and len(cell) < 4 for cell in alike) and alike[0] in ("0", "1")
    return not (counting and len(alike) > 2 and all(int(b) - int(a) == 1 for a, b in pairwise(alike)))


def _continues_header(upper: list[str], lower: list[str], kinds: dict[int, str]) -> bool:
    """Whether `lower` is the header's second row, and not a first record with words where numbers belong."""
    labels = [lower[column] for column in kinds if lower[column]]
    years = len(labels) > 1 and all(YEAR.fullmatch(label) for label in labels) and len(set(labels)) > 1
    if not labels or not (years or all(kind_of(cell) in ("", "text") for cell in lower)):
        return False
    if any(label.casefold() in MISSING_MARKS for label in labels) or lower == upper:
        return False
    merged = any(lower[column] and not upper[column] for column in kinds if column)
    repeated = any(left and left == right for left, right in pairwise(upper))
    return merged or (not years and len(set(labels)) > 1) or (repeated and len(set(labels)) > 1)


def _names_groups(row: list[str]) -> bool:
    """Whether a sparse row right above the header names groups of columns, as merged cells do."""
    places = [index for index, cell in enumerate(row) if cell]
    plain = all(kind_of(row[index]) == "text" and row[index].count(" ") < 4 for index in places)
    return len(places) > 1 and places[-1] >= len(places) and plain and not _is_prose(row)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        name = above or (group if below else "")
        names.append(below if name == below else f"{name} {below}".strip())
        group = name if below else ""
    return names
