"""The one writer of CSV and XLSX files: text stays text, numbers stay numbers, and Excel gets the accents right."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import in_threads, text_bytes, to_strings
from investigations.tables.formats.cell_text import as_text
from investigations.tables.guard import guard
from investigations.tables.limits import TableError
from investigations.tables.xlsx import write_xlsx

BATCH_CELLS = 2**19
# Any of these could be taken for a separator by a program that has to guess.
NEEDS_QUOTES = b'",;\t|\r\n'
COMMA, QUOTE, NOTHING, LINE_END = to_strings([",", '"', "", "\r\n"])


def write_table(
    table: pa.Table | Iterable[pa.Table | pa.RecordBatch],
    file: str | PathLike[str] | IO[bytes],
    kind: str = "csv",
    advance: Callable[[float], object] = lambda rows: None,
) -> None:
    """Writes to a path or a binary file. Of several batches there must be at least one, which may be empty.

    `advance` hears how many more rows' worth of the work is done.
    """
    if kind not in ("csv", "xlsx"):
        raise TableError(f"A table is written as csv or xlsx, not as {kind}.")
    if isinstance(file, str | PathLike):
        with Path(file).open("wb") as opened:
            write_table(table, opened, kind, advance)
        return
    parts = iter([table] if isinstance(table, pa.Table | pa.RecordBatch) else table)
    first = next(parts)
    batches = _batches(chain([first], parts))
    if kind == "xlsx":
        write_xlsx(first.schema.names, batches, file, advance)
        return
    # Without the mark, Excel reads the file as Windows-1252.
    file.write(codecs.BOM_UTF8 + _csv_lines([to_strings([name]) for name in first.schema.names]))
    for count, lines in in_threads(lambda columns: (len(columns[0]), _csv_lines(columns)), batches):
        file.write(lines)
        advance(count)


def _batches(parts: Iterable[pa.Table | pa.RecordBatch]) -> Iterator[list[pa.Array]]:
    for part in parts:
        table = part if isinstance(part, pa.Table) else pa.Table.from_batches([part])
        step = max(1, BATCH_CELLS // table.num_columns)
        for start in range(0, table.num_rows, step):
            yield from (batch.columns for batch in table.slice(start, step).combine_chunks().to_batches())


def _csv_lines(columns: list[pa.Array]) -> bytes:
    cells = [_csv_cells(column) for column in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], LINE_END, NOTHING, null_handling="replace")
    return text_bytes(pc.binary_join_element_wise(*cells, COMMA, null_handling="replace"))


def _csv_cells(column: pa.Array) -> pa.Array:
    cells = as_text(column)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return cells
    cells = guard(cells)
    text = text_bytes(cells)
    if not any(character in text for character in NEEDS_QUOTES):
        return cells
    doubled = pc.replace_substring(cells, '"', '""') if b'"' in text else cells
    quoted = pc.binary_join_element_wise(QUOTE, doubled, QUOTE, NOTHING)
    return pc.if_else(pc.match_substring_regex(cells, f"[{NEEDS_QUOTES.decode()}]"), quoted, cells)
