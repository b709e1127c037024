"""The reading surface that a table has, whether it was just read or is stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from investigations.tables.arrays import Integers, take_from_each, take_rows
from investigations.tables.distinct import plain_text
from investigations.tables.limits import TableError
from investigations.tables.receipt import Column, Receipt, quoted

if TYPE_CHECKING:
    from investigations.tables.profile import ColumnProfile


class Source(ABC):
    name: str
    cells: pa.Table  # every kept cell as text, with null for a blank
    lines: Integers  # each row's line in the file

    @property
    @abstractmethod
    def receipt(self) -> Receipt: ...

    @property
    @abstractmethod
    def profile(self) -> tuple[ColumnProfile, ...]: ...

    @abstractmethod
    def _parsed(self, name: str) -> pa.ChunkedArray | None:
        """The column as numbers or dates, or None where it is text."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return list(self.cells.column_names)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.receipt.columns

    def column(self, name: str) -> Column:
        return self.columns[self._index(name)]

    def values(self, name: str, rows: slice = slice(None)) -> pa.ChunkedArray:
        """The typed view: float64, date32, or text without its padding. What does not parse is null."""
        cells = self.cells.column(self._index(name))
        parsed = self._parsed(name)
        return plain_text(cells[rows], self.column(name).reading) if parsed is None else parsed[rows]

    def select(self, names: Iterable[str]) -> pa.Table:
        return self.cells.select([self._index(name) for name in names])

    def take(self, rows: ArrayLike, names: Iterable[str] | None = None) -> pa.Table:
        """The text of these rows, in this order."""
        cells, wanted = self.cells if names is None else self.select(names), np.asarray(rows, np.int64)
        return pa.Table.from_arrays(take_from_each(cells.columns, wanted), cells.column_names)

    def records(self, rows: Iterable[int]) -> list[dict[str, str | None]]:
        """A few rows' text by column name. For so few, slicing is quicker than `take`."""
        return [self.cells.slice(row, 1).to_pylist()[0] for row in rows]

    def take_for(self, kind: str, rows: ArrayLike) -> pa.Table:
        """As `take`, to be written as csv or xlsx. A workbook also needs each amount's value, to sum it."""
        cells = self.take(rows)
        for place, column in enumerate(self.columns if kind == "xlsx" else ()):
            if column.type == "number":
                values = take_rows(self.values(column.name), np.asarray(rows, np.int64))
                pairs = pc.make_struct(cells[column.name], values, field_names=["text", "number"])
                cells = cells.set_column(place, column.name, pairs)
        return cells

    def take_values(self, rows: ArrayLike, names: Iterable[str] | None = None) -> pa.Table:
        """The typed view of these rows."""
        cells, wanted = self.take(rows, names), np.asarray(rows, np.int64)
        views = []
        for name in cells.column_names:
            parsed = self._parsed(name)
            views.append(
                plain_text(cells[name], self.column(name).reading) if parsed is None else take_rows(parsed, wanted)
            )
        return pa.Table.from_arrays(views, cells.column_names)

    def _index(self, name: str) -> int:
        index = int(self.cells.schema.get_field_index(name))
        if index < 0:
            raise TableError(
                f"{self.name} has no column {quoted(name)}. Its columns are: {', '.join(self.names[:50])}."
            )
        return index
