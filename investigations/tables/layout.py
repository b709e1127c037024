"""Says where a table's rows do not fit its header."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, cells_at
from investigations.tables.formats.grid import Grid
from investigations.tables.header import Header
from investigations.tables.options import ReadOptions
from investigations.tables.receipt import Finding, counted

# Rows with one cell stand out only where the full rows outnumber them this much.
RARE = 1 / 3
# Gaps as in fixed-width text, or one of the rarer separators, more than once.
UNSPLIT = re.compile(r"(?:\S(?: {2,}|[,;\t|~^])\S.*){2}")


def rejoined(grid: Grid, header: Header) -> tuple[Grid, Header]:
    """Under a header of one cell a separator is part of the text, as in `Rao, Ida`."""
    if len(grid.columns) == 1 or grid.widths is None or not header.rows or grid.widths[header.rows[-1]] > 1:
        return grid, header
    separator = grid.origin.separator
    joined = pc.binary_join_element_wise(*grid.columns, separator, null_handling="replace")
    cells = pc.if_else(pa.array(grid.filled > 0), pc.utf8_rtrim(joined, separator), None)
    return replace(grid, columns=[cells], widths=np.ones_like(grid.widths)), replace(header, names=header.names[:1])


def layout_findings(
    grid: Grid, header: Header, kept: Integers, columns: list[pa.ChunkedArray], options: ReadOptions
) -> Iterator[Finding]:
    """`columns` hold the kept rows."""
    if not len(kept):
        yield Finding("no_rows", "warning", "The file has column names, but no rows under them.")
        return
    if not header.rows and grid.names is None and options.header_row is None:
        message = (
            "The first row looks like a record, so the columns are numbered. If it names them, choose it as header."
        )
        yield Finding("no_header", "warning", message)
    if header.doubtful:
        message = (
            f"Line {grid.lines[header.rows.start]:,} was taken for the header, but may be a record. "
            "If it is one, set the header row to 0."
        )
        yield Finding("doubtful_header", "warning", message)
    if len(header.rows) > 1:
        first, *_, last = grid.lines[header.rows]
        message = f"The header runs from line {first} to line {last}. If not, choose the line that it is on."
        yield Finding("two_header_rows", "note", message)
    lone = np.flatnonzero(grid.filled[kept] == 1)
    if grid.names is None and 0 < len(lone) <= RARE * np.count_nonzero(grid.filled[kept] > 2):
        message = f"{counted(len(lone), 'row has', 'rows have')} only one cell filled. Set aside any that are headings."
        yield Finding("lone_cells", "note", message, rows=lone)
    if grid.widths is None or not header.rows:
        return
    names, first_row = "".join(header.names), "".join(cells_at(columns, np.zeros(1, np.int64))[0])
    if len(columns) > 1 and any(mark in names and mark in first_row for mark in "\t|;"):
        message = "The column names and the first row both hold another separator. Check that the right one was used."
        yield Finding("other_separator", "warning", message)
    if len(columns) == 1 and UNSPLIT.search(header.names[0][:200]):
        message = "Each line was read as one cell. Choose the separator; or, for fixed-width text, ask for CSV."
        yield Finding("one_column", "warning", message)
    yield from _ragged(header, int(grid.widths[header.rows[-1]]), grid.widths[kept].astype(np.int64), columns)


def _ragged(header: Header, expected: int, widths: Integers, columns: list[pa.ChunkedArray]) -> Iterator[Finding]:
    named = max((place for place, name in enumerate(header.names, 1) if name), default=0)
    if len(short := np.flatnonzero(widths < named)):
        message = f"{counted(len(short), 'row has', 'rows have')} fewer cells than the header. The rest count as blank."
        yield Finding("short_rows", "warning", message, rows=short)
    # A separator after every row is harmless. One more than the other rows have is not, even if the last cell is blank.
    overflows = any(column.null_count < len(column) for column in columns[expected:])
    if len(long := np.flatnonzero(widths > (expected if overflows else max(expected, int(widths.min()))))):
        message = (
            f"{counted(len(long), 'row has', 'rows have')} more cells than the header. No cell is lost, but a "
            "separator inside a cell may have moved some under the wrong column."
        )
        yield Finding("long_rows", "warning", message, rows=long)
