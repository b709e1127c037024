"""Keeps a table on disk, and opens it again without reading it.

The rows are in Arrow's own file format, which is mapped into memory: any row of any table is then at hand at once.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import accumulate, pairwise
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa

from investigations.tables.arrays import Integers, chunks_of, in_threads
from investigations.tables.limits import TableError
from investigations.tables.options import Progress
from investigations.tables.profile import ColumnProfile
from investigations.tables.receipt import Receipt
from investigations.tables.search import search_text
from investigations.tables.source import Source

FORMAT_VERSION = 1
# Large enough that a table has few batches to open, small enough that one is cheap to copy.
BATCH_BYTES = 2**24


def save_table(
    table: Source, set_aside: pa.Table, remark_rows: Sequence[Integers | None], folder: Path, progress: Progress
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    parsed = {column.name: table.values(column.name) for column in table.columns if column.type != "text"}
    _write(folder / "cells.arrow", table.cells)
    _write(folder / "values.arrow", pa.table(parsed))
    _write(folder / "lines.arrow", pa.table({"line": table.lines}), whole=True)
    _write(folder / "set_aside.arrow", set_aside)
    rows = [np.empty(0, np.int64) if rows is None else rows for rows in remark_rows]
    _write(folder / "remarks.arrow", pa.table({"rows": pa.array(rows, pa.large_list(pa.int64()))}), whole=True)
    schema, parts = _schema(pa.schema({"text": pa.string()})), _slices(table.cells)
    with pa.ipc.new_file(folder / "search.arrow", schema) as writer:
        for done, text in enumerate(in_threads(search_text, parts), 1):
            writer.write_table(pa.table([text], schema=schema))
            progress(done / len(parts), "Saving the rows")
    description = {
        "format_version": FORMAT_VERSION,
        "receipt": table.receipt.to_json(),
        "profile": [asdict(column) for column in table.profile],
    }
    (folder / "table.json").write_text(json.dumps(description), encoding="utf-8")


def _schema(schema: pa.Schema) -> pa.Schema:
    return schema.with_metadata({"format_version": str(FORMAT_VERSION)})


def _slices(table: pa.Table) -> list[pa.Table]:
    step = max(1, table.num_rows * BATCH_BYTES // max(1, table.nbytes))
    return [table.slice(start, step) for start in range(0, table.num_rows, step)]


def _write(path: Path, table: pa.Table, whole: bool = False) -> None:
    with pa.ipc.new_file(path, _schema(table.schema)) as writer:
        for part in [table] if whole else _slices(table):
            writer.write_table(part.combine_chunks())


class StoredTable(Source):
    """Immutable, and safe to share between threads."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        self._description = json.loads((self.folder / "table.json").read_text(encoding="utf-8"))
        if self._description["format_version"] != FORMAT_VERSION:
            raise TableError("This table was stored by another version of Leadline. Read its file again.")
        self.name = self._description["receipt"]["name"]
        self.cells = self._open("cells")
        lines = self._open("lines")["line"]
        self.lines = np.asarray(np.from_dlpack(lines.chunk(0)) if len(lines) else [], np.int64)

    @cached_property
    def receipt(self) -> Receipt:
        return Receipt.from_json(self._description["receipt"])

    @cached_property
    def profile(self) -> tuple[ColumnProfile, ...]:
        return tuple(ColumnProfile.from_json(column) for column in self._description["profile"])

    @cached_property
    def set_aside(self) -> pa.Table:
        """Every row that is not a record: its line, the reason and its text."""
        return self._open("set_aside")

    @cached_property
    def search_text(self) -> pa.ChunkedArray:
        return self._open("search")["text"]

    @cached_property
    def parts(self) -> list[slice]:
        """The rows of each batch, in order."""
        ends = accumulate(map(len, chunks_of(self.cells.column(0))), initial=0)
        return [slice(*bounds) for bounds in pairwise(ends)]

    def remark_rows(self, index: int) -> Integers:
        """All the rows that the receipt's remark at this place is about."""
        return np.asarray(self._open("remarks")["rows"][index].values)

    @cached_property
    def _values(self) -> pa.Table:
        return self._open("values")

    def _parsed(self, name: str) -> pa.ChunkedArray | None:
        return None if self.column(name).type == "text" else self._values[name]

    def _open(self, part: str) -> pa.Table:
        with pa.memory_map(str(self.folder / f"{part}.arrow")) as file:
            return pa.ipc.open_file(file).read_all()
