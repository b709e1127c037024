"""Tells a row of totals from a record that happens to be called Total."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, cells_at, rows_matching, take_rows
from investigations.tables.distinct import Floats
from investigations.tables.formats.grid import Grid
from investigations.tables.numbers import MARKS, parse_numbers
from investigations.tables.shapes import kind_of

# A total's label stands at the left, and the grand total near the end.
LABEL_COLUMNS = 4
TAIL_ROWS = 60
# A total that was rounded to cents, or added up in floats, is still the sum.
CENT, FLOAT_ERROR = 0.011, 1e-9
MENTION = r"\b(?:(?:sub)?totals?|sum|summe|gesamt|totaal|totale|totales|suma)\b"
PLAIN_LABEL = re.compile(
    r"[*\s]*(?:(?:report|page|overall|final) )?(?:totals?|totaal|totale|totales|summe|gesamt)"
    r"(?: général| general| all| \(.*\)| (?P<of>for|of) .*)?[*\s]*",
    re.IGNORECASE,
)
SURE_LABEL = re.compile(r"[*\s]*(?:(?:sub[- ]?|grand )totals?\b.*|totals?\b.*:.*|.* (?:sub)?totals?:)", re.IGNORECASE)
STATISTIC = re.compile(r"(?:average|avg|mean|median|count|min|max|minimum|maximum)\.?:?", re.IGNORECASE)


def find_totals(grid: Grid, kept: Integers, usual: int) -> Integers:
    """Looks at the end and at sparse rows, and at every row once the table is known to have totals.

    `usual` is how many cells a record has filled.
    """
    if len(kept) < 2:
        return kept[:0]
    likely = grid.filled[kept] < usual
    likely[-TAIL_ROWS:] = True
    totals = _totals_among(grid, kept, kept[likely], usual)
    if not totals:
        return kept[-1:] if _is_unlabelled_total(grid, kept) else kept[:0]
    if not likely.all():
        totals = _totals_among(grid, kept, kept, usual)
    after = kept[kept > totals[-1]][:TAIL_ROWS] if totals else kept[:0]
    for row, cells in zip(after, cells_at(grid.columns, after), strict=True):
        if not STATISTIC.fullmatch(" ".join(_words(cells))):
            break
        totals.append(row)
    return np.array(totals, np.int64)


def _totals_among(grid: Grid, kept: Integers, rows: Integers, usual: int) -> list[int]:
    found = [rows_matching(column, rows, MENTION) for column in grid.columns[:LABEL_COLUMNS]]
    mentions = np.array(sorted(set(np.concatenate(found).tolist())), np.int64)
    # A total has its label, and perhaps the name of its group where it leaves other cells blank.
    labelled = [
        (int(row), cells)
        for row, cells in zip(mentions, cells_at(grid.columns, mentions), strict=True)
        if len(_words(cells)) <= (2 if grid.filled[row] < usual else 1)
    ]
    if not labelled:
        return []
    totals: list[int] = []
    sums = _Sums(grid.columns, kept[~np.isin(kept, [row for row, _ in labelled])])
    for row, cells in labelled:
        label, figures = " ".join(_words(cells)), _figures(cells)
        plain = PLAIN_LABEL.fullmatch(label)
        last_and_lone = row == kept[-1] and len(figures) < 2 and plain and not plain["of"]
        sure = SURE_LABEL.fullmatch(label) or (plain and grid.filled[row] < usual) or last_and_lone
        if sure or sums.matches(figures, row, least=1 if plain else 2):
            totals.append(row)
    return totals


def _words(cells: list[str]) -> list[str]:
    return [cell for cell in cells if kind_of(cell) in ("text", "date") and re.search(r"\w", cell)]


def _figures(cells: list[str]) -> dict[int, str]:
    return {index: cell for index, cell in enumerate(cells) if kind_of(cell) == "number"}


def _is_unlabelled_total(grid: Grid, kept: Integers) -> bool:
    """A last row with only numbers, each the sum of its column, under rows that have words."""
    above, last = cells_at(grid.columns, kept[-2:])
    if _words(last) or not _words(above) or not (figures := _figures(last)):
        return False
    sums = _Sums(grid.columns, kept[:-1])
    return all(sums.matches({index: cell}, kept[-1], least=2) for index, cell in figures.items())


class _Sums:
    """Running sums of the records, made for a column only when a row might be its total."""

    def __init__(self, columns: list[pa.ChunkedArray], records: Integers) -> None:
        self._columns, self._records = columns, records
        self._group_starts = np.flatnonzero(np.diff(records, prepend=-2) > 1)
        self._running: dict[tuple[int, str], Floats] = {}

    def matches(self, figures: dict[int, str], row: int, least: int) -> bool:
        """Whether a figure is the sum of all the records above, or of those since the last row that is not one."""
        end = int(np.searchsorted(self._records, row))
        group = self._group_starts[: np.searchsorted(self._group_starts, end)][-1:]
        starts = [start for start in (0, *group) if end - start >= least]
        for index, cell in figures.items() if starts else ():
            for reading in MARKS:
                figure, running = parse_numbers(pa.array([cell]), reading)[0], self._running_sum(index, reading)
                if figure and np.isclose(running[end] - running[starts], figure, FLOAT_ERROR, CENT).any():
                    return True
        return False

    def _running_sum(self, index: int, reading: str) -> Floats:
        if (index, reading) not in self._running:
            cells = pc.utf8_trim_whitespace(take_rows(self._columns[index], self._records).combine_chunks())
            self._running[index, reading] = np.append(0, np.nancumsum(parse_numbers(cells, reading)))
        return self._running[index, reading]
