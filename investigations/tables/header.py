"""Finds the header among a file's first rows, and names the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high, median_low

import numpy as np

from investigations.tables.arrays import Integers, take_rows
from investigations.tables.formats.grid import Grid
from investigations.tables.limits import TableError
from investigations.tables.shapes import is_rule, kind_of
from investigations.tables.vocabulary import MISSING_MARKS, hint_of

# Title blocks are shorter than this, and the rest shows what the records look like.
HEAD_ROWS = 100
# How far below a possible title a better header is looked for: less far where only words can be compared.
REACH, REACH_IN_TEXT = 8, 3
SENTENCE_WORDS = 9
MAX_NAME_LENGTH = 200
YEAR = re.compile(r"(?:19|20)\d\d")
UNIT = re.compile(r"[(\[].*[)\]]|[-$€£%#]")
# What pandas and fastexcel write above a column that had no name.
NO_NAME = re.compile(r"Unnamed: \d+|__UNNAMED__\d+")

# For each column that holds numbers or dates, which of the two.
Kinds = dict[int, str]


@dataclass(frozen=True)
class Header:
    rows: range  # the grid's rows that hold the names; the records start after them
    names: list[str]  # "" where a column has none


@dataclass(frozen=True)
class Row:
    index: int
    cells: list[str]
    width: int  # how many cells the line was written with
    spaced: bool  # a space follows a separator, as it follows a comma in a sentence

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def is_words(self) -> bool:
        return all(kind_of(cell) in ("", "text") for cell in self.cells)

    @property
    def is_prose(self) -> bool:
        return any(
            cell.endswith(":") or ": " in cell or cell.startswith("# ") or len(cell.split()) >= SENTENCE_WORDS
            for cell in self.cells[:2]
        )


def find_header(grid: Grid, line: int | None) -> Header:
    unnamed = [""] * len(grid.columns)
    if grid.names is not None or line == 0:
        return Header(range(0), grid.names or unnamed)
    if line is not None:
        if line > grid.lines[-1]:
            raise TableError(f"Line {line:,} cannot be the header row: the file ends at line {grid.lines[-1]:,}.")
        (row,) = _rows(grid, np.searchsorted(grid.lines, [line], side="right") - 1)
        return Header(range(row.index, row.index + 1), row.cells)

    head = [
        row for row in _rows(grid, np.flatnonzero(grid.filled)[:HEAD_ROWS]) if row.filled and not is_rule(row.cells)
    ]
    if not head:
        return Header(range(0), unnamed)
    kinds = _column_kinds(head)
    place = _first_wide_row(head, kinds)
    first = head[place]
    if _is_record(first, kinds):
        return Header(range(first.index, first.index), unnamed)
    for upper, lower in pairwise(head[max(0, place - 1) : place + 2]):
        if lower.index == upper.index + 1:
            both = range(upper.index, lower.index + 1)
            if upper is first and _gives_units(upper, lower, kinds):
                return Header(both, upper.cells)
            if _continues_header(upper, lower, kinds) if upper is first else _names_groups(upper):
                return Header(both, _joined(upper.cells, lower.cells))
    return Header(range(first.index, first.index + 1), first.cells)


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


def _rows(grid: Grid, indexes: Integers) -> list[Row]:
    rows = []
    columns = [take_rows(column, indexes).to_pylist() for column in grid.columns]
    for index, *written in zip(indexes.tolist(), *columns, strict=True):
        cells = ["" if cell is None or NO_NAME.fullmatch(cell) else cell.strip() for cell in written]
        width = len(cells) if grid.widths is None else int(grid.widths[index])
        rows.append(Row(index, cells, width, any(cell and cell[0] == " " for cell in written[1:2])))
    return rows


def _column_kinds(head: list[Row]) -> Kinds:
    """Judged by the later and fuller rows, so that titles have no say."""
    most = max(row.filled for row in head)
    rows = [row.cells for row in head if 2 * row.filled > most]
    kinds = {}
    for index, cells in enumerate(zip(*rows[max(1, len(rows) // 3) :], strict=True)):
        counts = Counter(kind_of(cell) for cell in cells if cell)
        for kind in ("number", "date"):
            if counts[kind] and 2 * counts[kind] >= counts.total():
                kinds[index] = kind
    return kinds


def _first_wide_row(head: list[Row], kinds: Kinds) -> int:
    """The place of the first row that reaches across the table, and is not a title with several cells."""
    if _is_one_column(head, kinds):
        gaps = [place for place in range(1, min(REACH, len(head) - 1)) if head[place].index > head[place - 1].index + 1]
        return gaps[0] if gaps and len(" ".join(head[0].cells).split()) > 2 else 0
    usual = median_high(row.filled for row in head if row.filled > 1)
    for place, row in enumerate(head):
        below = head[place + 1 : place + 1 + (REACH if kinds else REACH_IN_TEXT)]
        # A header that names few of its columns still stands right above a record.
        labels = row.filled > 1 and row.is_words and not row.is_prose and any(_is_record(r, kinds) for r in below[:1])
        if (2 * row.filled > usual or labels) and not _is_title(row, below, kinds):
            return place
    return 0


def _is_one_column(head: list[Row], kinds: Kinds) -> bool:
    """Also a list of names like `Rao, Ida` under a heading of a word or two."""
    split = [place for place, row in enumerate(head) if row.filled > 1]
    if not split:
        return True
    if median_high(row.width for row in head[split[0] :]) == 1 and median_low(row.width for row in head[-2:]) == 1:
        return not kinds or len(split) == 1
    heading = head[0].width == 1 and len(head[0].cells[0].split()) <= 2 and head[1].index == head[0].index + 1
    return heading and not kinds and all(head[place].spaced and head[place].width <= 3 for place in split)


def _is_title(row: Row, below: list[Row], kinds: Kinds) -> bool:
    """Whether a better header follows: one that is set off by a gap, or has labels where this row has a remark."""
    for place, other in enumerate(below):
        if _is_record(other, kinds):
            break
        if other.filled < row.filled or not other.is_words:
            continue
        gap, fuller = other.index > row.index + place + 1, other.filled > row.filled
        sentence = row.is_prose or (row.spaced and not other.spaced)
        labels = bool(kinds) and all(other.cells[column] for column in kinds)
        labels = labels and not any(other.cells[column].casefold() in MISSING_MARKS for column in kinds)
        dated = not row.is_words or (row.spaced and any(YEAR.search(cell) for cell in row.cells))
        if labels and (sentence or dated or row.width < other.width):
            return True
        if fuller and (sentence or (gap and bool(row.cells[0]))):
            return True
    return False


def _is_record(row: Row, kinds: Kinds) -> bool:
    """Whether the row has values where the records have them. Years and 0, 1, 2 can be names of columns."""
    cells = {column: row.cells[column] for column in kinds if row.cells[column]}
    alike = [cell for column, cell in cells.items() if kind_of(cell) == kinds[column]]
    if not alike or len(alike) < 0.75 * len(cells) or _are_years(alike):
        return False
    return not (len(alike) > 2 and any(alike == [str(start + n) for n in range(len(alike))] for start in (0, 1)))


def _are_years(cells: list[str]) -> bool:
    return all(YEAR.fullmatch(cell) for cell in cells)


def _gives_units(upper: Row, lower: Row, kinds: Kinds) -> bool:
    """Whether `lower` only says "$" or "kWh" under columns that have their names."""
    places = [column for column, cell in enumerate(lower.cells) if cell]
    if not lower.is_words or not all(upper.cells[column] for column in places):
        return False
    if all(lower.cells[column].casefold() in MISSING_MARKS for column in places):
        return all(lower.cells[column] == "-" for column in places)
    return all(
        UNIT.fullmatch(lower.cells[column]) or (column in kinds and lower.filled < upper.filled) for column in places
    )


def _continues_header(upper: Row, lower: Row, kinds: Kinds) -> bool:
    """Whether `lower` is the header's second row, and not a first record with words where numbers belong."""
    labels = [lower.cells[column] for column in kinds if lower.cells[column]]
    varied = len(set(labels)) > 1
    if not labels or lower.cells == upper.cells or any(label.casefold() in MISSING_MARKS for label in labels):
        return False
    merged = any(lower.cells[column] and not upper.cells[column] for column in kinds if column)
    if not lower.is_words:
        return merged and varied and _are_years(labels)
    repeated = any(left and left == right for left, right in pairwise(upper.cells))
    named = 2 * sum(bool(hint_of(label)) for label in labels) > len(labels)
    wordy = len({label for label in labels if len(label) > 3}) > 2
    return merged or (varied and (repeated or named or wordy))


def _names_groups(row: Row) -> bool:
    """Whether a sparse row right above the header names groups of columns, as merged cells do."""
    places = [column for column, cell in enumerate(row.cells) if cell]
    short = all(len(cell.split()) < 5 and kind_of(cell) != "date" for cell in row.cells)
    return places[-1] >= len(places) > 1 and short and not row.is_prose


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names of groups are left off where the lower row tells the columns apart without them."""
    named = [below for above, below in zip(upper, lower, strict=True) if above or below]
    grouped = len(set(filter(None, upper))) < len(named)
    if grouped and all(kind_of(name) == "text" for name in named) and len(set(named)) == len(named):
        return lower
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        name = above or (group if below else "")
        names.append(below if name == below else f"{name} {below}".strip())
        group = name if below else ""
    return names
