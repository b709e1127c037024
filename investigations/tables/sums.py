"""Checks whether a row's figures are the sums of other rows."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, Mask, cells_at, take_rows, text_bytes, to_mask, without
from investigations.tables.distinct import Floats
from investigations.tables.formats.grid import Grid
from investigations.tables.numbers import MARKS, parse_numbers
from investigations.tables.shapes import kind_of

# Totals and notes stand within this many rows of a table's ends.
END_ROWS = 60
# A total that was rounded to cents, or added up in floats, is still the sum.
CENT, FLOAT_ERROR = 0.011, 1e-9
# A row that is called Total may be this far off, from rounding or from figures that were withheld.
NEAR = 0.05


def adds_up(
    grid: Grid,
    kept: Integers,
    rows: Integers,
    labels_at: Integers,
    *,
    loosely: Mask | bool = False,
    known: Mask | bool = False,
) -> Mask:
    """Which of `rows` have a figure that is the sum of all the other records, or of the group above or below.

    Only figures right of the label's column count, since the ids 1 and 2 add up to 3. A group ends at any row that
    is not a record. `known` marks the rows that need no proof.
    """
    found = np.zeros(len(rows), np.bool_) | known
    for index in _figures(cells_at(grid.columns, rows[~found][-END_ROWS:])):
        exact, near = _sums_in(grid.columns[index], kept, rows, downwards=True)
        found |= (index > labels_at) & (exact | (loosely & near))
        if found.all():
            break
    return found


def are_only_sums(grid: Grid, kept: Integers, rows: Integers) -> Mask:
    """Which of `rows` have nothing but sums of the records above, and perhaps the count of all records."""
    some, every = np.zeros(len(rows), np.bool_), np.ones(len(rows), np.bool_)
    for index in _figures(cells_at(grid.columns, rows[-END_ROWS:])):
        cells = take_rows(grid.columns[index], rows)
        exact, _ = _sums_in(grid.columns[index], kept, rows, downwards=False)
        some |= exact
        every &= exact | to_mask(cells.is_null()) | to_mask(pc.equal(cells, str(len(kept) - len(rows))))
    return some & every


def _sums_in(column: pa.ChunkedArray, kept: Integers, rows: Integers, downwards: bool) -> tuple[Mask, Mask]:
    """Which of `rows` have exactly the sum of two or more records in this column, and which nearly that of three."""
    records = without(kept, rows)
    exact, near = np.zeros((2, len(rows)), np.bool_)
    at = np.searchsorted(records, rows)
    edges = np.append(np.flatnonzero(np.diff(records, prepend=-2) > 1), len(records))
    place = np.searchsorted(edges, at)
    others = [np.zeros_like(at), edges[np.maximum(place - 1, 0)]]
    if downwards:
        others += [edges[np.minimum(place + 1, len(edges) - 1)], np.where(at == 0, len(records), at)]
    for numbers in _readings(take_rows(column, kept)):
        figures = numbers[np.searchsorted(kept, rows)]
        running = np.append(0, np.nancumsum(numbers[np.searchsorted(kept, records)]))
        for other in others:
            size, total = abs(other - at), running[np.maximum(at, other)] - running[np.minimum(at, other)]
            exact |= (figures != 0) & (size > 1) & np.isclose(total, figures, FLOAT_ERROR, CENT)
            near |= (figures != 0) & (size > 2) & np.isclose(total, figures, NEAR, 0)
    return exact, near


def _figures(rows: list[list[str]]) -> list[int]:
    """The columns in which any of these rows has a number, last first: amounts stand right of codes."""
    return sorted({index for row in rows for index, cell in enumerate(row) if kind_of(cell) == "number"}, reverse=True)


def _readings(column: pa.ChunkedArray) -> Iterator[Floats]:
    cells = pc.utf8_trim_whitespace(pa.concat_arrays(column.chunks))
    text = text_bytes(cells)
    for reading in MARKS if b"," in text or b"." in text else ["decimal_point"]:
        yield parse_numbers(cells, reading)
