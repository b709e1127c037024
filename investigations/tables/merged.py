"""Gives each row the text of a cell that is merged over several."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, take_rows, to_arrow, to_mask
from investigations.tables.formats.grid import Grid
from investigations.tables.receipt import Finding, counted
from investigations.tables.shapes import kind_of
from investigations.tables.vocabulary import hint_of


def spread_merged(grid: Grid, names: Sequence[str], kept: Integers) -> tuple[list[pa.ChunkedArray], list[Finding]]:
    """The grid's columns, and a note with the lines that were filled in.

    A merged amount stays in its first row, or it would be added up once for each.
    """
    columns, changed = list(grid.columns), np.zeros(len(grid.lines), np.bool_)
    for index in np.unique(grid.merged[:, 0]):
        column, is_label = columns[index], hint_of(names[index]) in ("id", "zip", "code", "year")
        spans = grid.merged[(grid.merged[:, 0] == index) & np.isin(grid.merged[:, 1], kept)]
        sources = np.arange(len(grid.lines))
        for (_, first, last), cell in zip(spans, take_rows(column, spans[:, 1]).to_pylist(), strict=True):
            if cell and (is_label or kind_of(cell.strip().strip("<>")) != "number"):
                sources[first : last + 1] = first
        columns[index] = pc.coalesce(column, column.take(to_arrow(sources)))
        changed |= to_mask(column.is_null()) & to_mask(columns[index].is_valid())
    lines = grid.lines[kept[changed[kept]]]
    message = f"{counted(len(lines), 'row takes', 'rows take')} text from a merged cell that starts further up."
    return columns, [Finding("merged_cells", "note", message, rows=lines)] if len(lines) else []
