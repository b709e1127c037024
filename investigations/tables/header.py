"""Finds the header among a file's first rows."""

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from statistics import median_high, median_low

import numpy as np

from investigations.tables.formats.grid import Grid
from investigations.tables.limits import TableError
from investigations.tables.names import joined_names
from investigations.tables.sample import Row, Sample, counts_up, rows_at
from investigations.tables.shapes import PERIOD, kind_of
from investigations.tables.vocabulary import MISSING_MARKS, hint_of

# How far below a possible title a better header is looked for: less far where only words can be compared.
REACH, REACH_IN_TEXT = 8, 3
MAX_HEADER_ROWS = 4
# A column holds people where this share of its cells have a well-known first name.
PEOPLE_SHARE = 0.25
YEARS_APART = 10  # as in a census; figures that only look like years seldom lie so close
UNIT = re.compile(r"[(\[].*[)\]]|[-$€£%#]|[$€£]['’]?000s?|#[a-z][\w +]*")


@dataclass(frozen=True)
class Header:
    rows: range  # the grid's rows that hold the names; the records start after them
    names: list[str]  # "" where a column has none
    doubtful: bool = False  # the names may be a record


def find_header(grid: Grid, line: int | None) -> Header:
    unnamed = [""] * len(grid.columns)
    if grid.names is not None or line == 0:
        return Header(range(0), grid.names or unnamed)
    if line is not None:
        if line > grid.lines[-1]:
            raise TableError(f"Line {line:,} cannot be the header row: the file ends at line {grid.lines[-1]:,}.")
        (row,) = rows_at(grid, np.searchsorted(grid.lines, [line], side="right") - 1)
        return Header(range(row.index, row.index + 1), row.cells)

    sample = Sample(grid, np.flatnonzero(grid.filled))
    head = sample.rows
    if not head:
        return Header(range(0), unnamed)
    place = _past_summary(sample, _first_wide_row(sample))
    first = head[place]
    labelled = any(kind_of(first.cells[column]) == "text" for column in sample.kinds)
    numbered = counts_up(list(sample.values_in(first).values())) and not labelled and _names_a_person(first, sample)
    if numbered or sample.is_record(first) or (not labelled and first.filled > 1 and sample.echoes(first)):
        while place and _is_sparse_record(head[place - 1], head[place], sample):
            place -= 1
        return Header(range(head[place].index, head[place].index), unnamed)
    start, end, names = first.index, first.index, first.cells
    if place and head[place - 1].index == start - 1 and _names_groups(head[place - 1]):
        start, names = start - 1, joined_names(head[place - 1].cells, names)
    for lower in head[place + 1 : place + MAX_HEADER_ROWS]:
        upper = replace(first, index=end, cells=names)
        if lower.index == end + 1 and _gives_units(upper, lower, sample):
            end = lower.index
        elif _continues_header(upper, lower, sample, deep=end > start or bool(lower.cells[0] and not names[0])):
            end, names = lower.index, joined_names(names, lower.cells)
        else:
            break
    return Header(range(start, end + 1), names, start == end and not labelled and _may_be_record(first, sample))


def _names_a_person(row: Row, sample: Sample) -> bool:
    """Whether the row has a first name in a column of people, and no usual name of a column."""
    below = [other for other in sample.rows if other.index > row.index]
    return not row.has_usual_names and any(
        _has_first_name(cell)
        and sum(_has_first_name(other.cells[column]) for other in below) > PEOPLE_SHARE * len(below)
        for column, cell in enumerate(row.cells)
    )


@cache
def _first_names() -> frozenset[str]:
    # Few files need the lists, and loading them would slow the start of every reading.
    from linkage.lexicon import given_names, nickname_pairs

    return given_names() | {nickname for _, nickname in nickname_pairs()}


def _has_first_name(cell: str) -> bool:
    return not _first_names().isdisjoint(re.findall(r"\w+", cell[:200].upper()))


def _may_be_record(row: Row, sample: Sample) -> bool:
    """Whether a header with no word above any number or date could be a record after all."""
    if row.has_usual_names or row.index == sample.rows[-1].index:
        return False
    values = list(sample.values_in(row).values())
    if not values:
        return row.is_words and _names_a_person(row, sample)
    # Years in order are names, and so are numbers beside a blank corner.
    in_order = len(values) > 1 and values in (sorted(set(values)), sorted(set(values), reverse=True))
    close = all(map(PERIOD.fullmatch, values)) and all(
        abs(int(one[:4]) - int(other[:4])) <= YEARS_APART for one, other in pairwise(values)
    )
    corner = bool(sample.rows[-1].cells[0]) and not row.cells[0]
    return not ((in_order and close) or corner) or _names_a_person(row, sample)


def _first_wide_row(sample: Sample) -> int:
    """The place of the first row that reaches across the table, and is not a title with several cells."""
    head = sample.rows
    if _is_one_column(sample):
        gaps = [place for place in range(1, min(REACH, len(head) - 1)) if head[place].index > head[place - 1].index + 1]
        return gaps[0] if gaps and len(" ".join(head[0].cells).split()) > 2 else 0
    usual = median_high(row.filled for row in head if row.filled > 1)
    for place, row in enumerate(head):
        below = head[place + 1 : place + 1 + (REACH if sample.kinds else REACH_IN_TEXT)]
        # A header that names few of its columns still stands right above a record.
        labels = row.filled > 1 and row.is_words and not row.is_prose and any(map(sample.is_record, below[:1]))
        if (2 * row.filled > usual or labels) and not _is_title(row, below, sample):
            return place
    return 0


def _past_summary(sample: Sample, place: int) -> int:
    """A report's settings or totals can stand above its table, as two wide rows and a gap."""
    head = sample.rows
    if len(head) < place + 5 or head[place + 1].index + 1 == head[place + 2].index:
        return place
    for later in range(place + 2, min(place + REACH, len(head) - 2)):
        row = head[later]
        if row.filled > 1:
            better = sample.labels_all(row) and row.has_usual_names and row.cells != head[place].cells
            return later if better and all(map(sample.is_record, head[later + 1 : later + 3])) else place
    return place


def _is_one_column(sample: Sample) -> bool:
    """Also a list of names like `Rao, Ida` under a heading of a word or two."""
    head = sample.rows
    split = [place for place, row in enumerate(head) if row.filled > 1]
    if not split:
        return True
    if median_high(row.width for row in head[split[0] :]) == 1 and median_low(row.width for row in head[-2:]) == 1:
        return not sample.kinds or len(split) == 1
    heading = head[0].width == 1 and len(head[0].cells[0].split()) <= 2 and head[1].index == head[0].index + 1
    return heading and not sample.kinds and all(head[place].spaced and head[place].width <= 3 for place in split)


def _is_title(row: Row, below: list[Row], sample: Sample) -> bool:
    """Whether a better header follows: one that is set off by a gap, or has labels where this row has a remark."""
    for place, other in enumerate(below):
        if sample.is_record(other):
            break
        if other.filled < row.filled or not other.is_words:
            continue
        gap, fuller = other.index > row.index + place + 1, other.filled > row.filled
        sentence = row.is_prose or (row.spaced and not other.spaced)
        dated = not row.is_words or (row.spaced and any(PERIOD.search(cell) for cell in row.cells))
        if sample.labels_all(other) and (sentence or dated or row.width < other.width):
            return True
        if gap and row.cells[0].endswith(":") and not row.cells[-1].endswith(":") and other.has_usual_names:
            return True
        if fuller and (sentence or (gap and bool(row.cells[0]))):
            return True
    return False


def _is_sparse_record(row: Row, below: Row, sample: Sample) -> bool:
    return row.index + 1 == below.index and row.width == below.width and sample.is_record(row)


def _gives_units(upper: Row, lower: Row, sample: Sample) -> bool:
    """Whether `lower` only says "$" or "kWh", or numbers the columns, under columns that have their names."""
    places = [column for column, cell in enumerate(lower.cells) if cell]
    if not all(upper.cells[column] for column in places):
        return False
    if not lower.is_words:
        numbers = [lower.cells[column].strip("()-") for column in places]
        unlike_a_record = bool(lower.cells[0]) or lower.cells[places[0]].startswith("(")
        return counts_up(numbers) and unlike_a_record and bool(sample.kinds) and 0 not in sample.kinds
    if all(lower.cells[column].casefold() in MISSING_MARKS for column in places):
        return all(lower.cells[column] == "-" for column in places)
    return all(
        UNIT.fullmatch(lower.cells[column]) or (column in sample.kinds and lower.filled < upper.filled)
        for column in places
    )


def _continues_header(upper: Row, lower: Row, sample: Sample, deep: bool) -> bool:
    """Whether `lower` is the header's next row, and not a first record with words where numbers belong.

    `deep` says that the header has several rows already, or has yet to name the first column.
    """
    labels = [lower.cells[column] for column in sample.kinds if lower.cells[column]]
    varied = len(set(labels)) > 1
    if not labels or lower.cells == upper.cells or any(label.casefold() in MISSING_MARKS for label in labels):
        return False
    merged = any(lower.cells[column] and not upper.cells[column] for column in sample.kinds if column)
    if lower.index > upper.index + 1:
        return merged and varied and lower.is_words and not lower.cells[0]
    if not lower.is_words:
        return merged and varied and all(map(PERIOD.fullmatch, labels))
    repeated = any(left and left == right for left, right in pairwise(upper.cells))
    named = 2 * sum(bool(hint_of(label)) for label in labels) > len(labels)
    wordy = len({label for label in labels if len(label) > 3}) > 2
    likely = (varied and (repeated or named or wordy)) or (deep and len(labels) > 1 and sample.labels_all(lower))
    return merged or (likely and not sample.echoes(lower))


def _names_groups(row: Row) -> bool:
    """Whether a sparse row right above the header names groups of columns, as merged cells do."""
    places = [column for column, cell in enumerate(row.cells) if cell]
    short = all(len(cell.split()) < 5 and kind_of(cell) != "date" for cell in row.cells)
    return places[-1] >= len(places) > 1 and short and not row.is_prose
