"""The cells of a file before anything is known about its header or its types."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables import limits
from investigations.tables.arrays import Integers, blank_to_null, chunks_of, text_bytes, to_mask
from investigations.tables.limits import TableError, size_in_words
from investigations.tables.receipt import Finding, Origin, counted


@dataclass(frozen=True)
class Grid:
    columns: list[pa.ChunkedArray]  # text, with null for a blank
    lines: Integers  # where each row starts in the file
    origin: Origin
    names: list[str] | None = None  # for formats that name their columns; all of their rows are records
    widths: NDArray[np.int32] | None = None  # the cells on each line, for formats whose rows can be ragged
    findings: tuple[Finding, ...] = ()  # their `rows` are lines, since rows are yet to be set aside
    # Of each cell that is merged downwards: its column, its first row and its last.
    merged: Integers = field(default_factory=lambda: np.empty((0, 3), np.int64))

    @cached_property
    def filled(self) -> NDArray[np.int16]:
        """How many of each row's cells are not blank."""
        filled = np.full(len(self.lines), len(self.columns), np.int16)
        for column in self.columns:
            if column.null_count:
                filled -= to_mask(pc.is_null(column))
        return filled


def check_cell_sizes(columns: list[pa.ChunkedArray], lines: Integers) -> None:
    for number, column in enumerate(columns, 1):
        sizes = pc.binary_length(column)
        if (largest := pc.max(sizes).as_py() or 0) > limits.MAX_CELL_BYTES:
            line = lines[pc.index(sizes, largest).as_py()]
            raise TableError(
                f"The cell on line {line:,}, column {number}, is longer than the limit of "
                f"{size_in_words(limits.MAX_CELL_BYTES)}. Shorten it, or look for a quote that was never closed."
            )


def tidy(columns: list[pa.ChunkedArray]) -> tuple[list[pa.ChunkedArray], tuple[Finding, ...]]:
    """Removes NULs and makes blanks null, for the formats whose parser does neither."""
    nuls, tidied = 0, []
    for column in columns:
        if found := sum(text_bytes(chunk).count(0) for chunk in chunks_of(column)):
            column = pc.replace_substring(column, "\0", "")
        nuls += found
        tidied.append(blank_to_null(column, pc.or_(pc.utf8_is_space(column), pc.equal(column, ""))))
    return tidied, nul_findings(nuls)


def nul_findings(count: int) -> tuple[Finding, ...]:
    return (Finding("nuls", "note", f"Removed {counted(count, 'NUL character')}."),) if count else ()
