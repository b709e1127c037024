"""Tells a row of totals from a record that happens to be called Total."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import Integers, cells_at, take_rows, to_mask
from investigations.tables.header import kind_of
from investigations.tables.numbers import MARKS, parse_numbers

# A total's label stands at the left, and the grand total near the end.
LABEL_COLUMNS = 4
TAIL_ROWS = 60
MENTION = r"\b(?:sub)?totals?\b|\b(?:sum|summe|gesamt|totaal|totale|totales|suma)\b"
PLAIN_LABEL = re.compile(
    r"[*\s]*(?:(?:grand|sub|report|page|overall|final)[- ]?)?(?:totals?|totaal|totale|totales|summe|gesamt|sum)"
    r"(?: général| general| all| \(.*\))?[:*\s]*",
    re.IGNORECASE,
)
SURE_LABEL = re.compile(
    r"(?:sub-?|grand )totals?\b.*|totals? (?:for|of)\b.*|totals?\b.*:.*|.* (?:sub)?totals?:", re.IGNORECASE
)


def rows_matching(column: pa.ChunkedArray, rows: Integers, pattern: str) -> Integers:
    if not len(rows):
        return rows
    return rows[to_mask(pc.match_substring_regex(take_rows(column, rows), pattern, ignore_case=True))]


def find_totals(columns: list[pa.ChunkedArray], kept: Integers, filled: NDArray[np.int16], usual: int) -> Integers:
    """Looks at the end and at sparse rows, and at every row once the table is known to have totals."""
    if len(kept) < 2:
        return kept[:0]
    likely = filled[kept] < usual
    likely[-TAIL_ROWS:] = True
    totals = _totals_among(columns, kept, kept[likely], filled, usual)
    if len(totals) and not likely.all():
        totals = _totals_among(columns, kept, kept, filled, usual)
    if kept[-1] not in totals and _is_unlabelled_total(columns, np.setdiff1d(kept, totals) if len(totals) else kept):
        totals = np.append(totals, kept[-1])
    return totals


def _totals_among(
    columns: list[pa.ChunkedArray], kept: Integers, rows: Integers, filled: NDArray[np.int16], usual: int
) -> Integers:
    mentions = np.unique(np.concatenate([rows_matching(column, rows, MENTION) for column in columns[:LABEL_COLUMNS]]))
    totals: list[int] = []
    sums = _Sums(columns, np.setdiff1d(kept, mentions)) if len(mentions) else None
    for row, cells in zip(mentions, cells_at(columns, mentions), strict=True):
        words = [cell for cell in cells if kind_of(cell) in ("text", "date") and re.search(r"\w", cell)]
        label = next((word for word in words if re.search(MENTION, word, re.IGNORECASE)), "")
        figures = {index: cell for index, cell in enumerate(cells) if kind_of(cell) == "number"}
        plain, sparse = bool(PLAIN_LABEL.fullmatch(label)), filled[row] < usual
        if len(words) > (2 if sparse else 1) or sums is None:
            continue
        if len(words) == 1 and (
            SURE_LABEL.fullmatch(label) or (plain and (sparse or row == kept[-1] and len(figures) < 2))
        ):
            totals.append(row)
        elif sums.matches(figures, row, since=totals[-1] if totals else -1, least=1 if plain else 2):
            totals.append(row)
    return np.array(totals, np.int64)


def _is_unlabelled_total(columns: list[pa.ChunkedArray], kept: Integers) -> bool:
    """A last row with only numbers, each the sum of its column, under rows that have words."""
    if len(kept) < 3:
        return False
    above, last = cells_at(columns, kept[-2:])
    figures = {index: cell for index, cell in enumerate(last) if cell}
    if any(kind_of(cell) != "number" for cell in figures.values()) or "text" not in map(kind_of, above):
        return False
    sums = _Sums(columns, kept[:-1])
    return all(sums.matches({index: cell}, kept[-1], since=-1, least=2) for index, cell in figures.items())


class _Sums:
    """Running sums of the records, made for a column only when a row might be its total."""

    def __init__(self, columns: list[pa.ChunkedArray], records: Integers) -> None:
        self._columns, self._records = columns, records
        self._running: dict[tuple[int, str], NDArray[np.float64]] = {}

    def matches(self, figures: dict[int, str], row: int, since: int, least: int) -> bool:
        """Whether a figure is the sum of all the records above, or of those since the last total."""
        end = int(np.searchsorted(self._records, row))
        starts = [start for start in (0, int(np.searchsorted(self._records, since))) if end - start >= least]
        for index, cell in figures.items():
            for reading in MARKS:
                if (index, reading) not in self._running:
                    cells = pc.utf8_trim_whitespace(take_rows(self._columns[index], self._records).combine_chunks())
                    self._running[index, reading] = np.append(0, np.nancumsum(parse_numbers(cells, reading)))
                running, figure = self._running[index, reading], parse_numbers(pa.array([cell]), reading)[0]
                if figure and any(
                    abs(running[end] - running[start] - figure) < 0.011 + abs(figure) * 1e-9 for start in starts
                ):
                    return True
        return False
