"""Reads the formats that name their own columns: Parquet and JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from investigations.tables import limits
from investigations.tables.formats.cell_text import as_text, value_as_text
from investigations.tables.formats.grid import Grid, check_cell_sizes, nul_findings, tidy
from investigations.tables.formats.text import Text
from investigations.tables.limits import TableError, check_shape, size_in_words
from investigations.tables.options import Progress
from investigations.tables.receipt import Origin, counted

BATCH_ROWS = 8_192
# Numbers keep the digits that the file has: a long id would not survive becoming a float.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def read_parquet(data: bytes, progress: Progress) -> Grid:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        names, rows = file.schema_arrow.names, file.metadata.num_rows
        check_shape(rows, len(names))
        chunks: list[list[pa.Array]] = [[] for _ in names]
        done = size = 0
        for batch in file.iter_batches(BATCH_ROWS):
            done, size = done + batch.num_rows, size + batch.nbytes
            if size > 2 * limits.MAX_UNZIPPED_BYTES:
                raise TableError(f"It unpacks to more than the limit of {size_in_words(limits.MAX_UNZIPPED_BYTES)}.")
            for parts, column in zip(chunks, batch.columns, strict=True):
                parts.append(as_text(column))
            progress(done / rows, f"Read {counted(done, 'row')}")
    except (pa.ArrowException, OSError, UnicodeError):
        raise TableError("It is a damaged Parquet file. Ask for it again.") from None
    columns, findings = tidy([pa.chunked_array(parts, pa.string()) for parts in chunks])
    lines = np.arange(1, done + 1)
    check_cell_sizes(columns, lines)
    return Grid(columns, lines, Origin("parquet"), names=names, findings=findings)


def read_json_lines(text: Text, progress: Progress) -> Grid:
    chunks: dict[str, list[pa.Array]] = {}
    lines: list[int] = []
    line = 0
    for piece in text.pieces():
        records = []
        for source in piece.splitlines():
            line += 1
            if source.strip():
                records.append(_record(source.decode(), line))
                lines.append(line)
        names = {name: None for record in records for name in record}
        check_shape(len(lines), len(chunks.keys() | names.keys()))
        for name in names:
            chunks.setdefault(name, [pa.nulls(len(lines) - len(records), pa.string())])
        for name, parts in chunks.items():
            parts.append(pa.array([record.get(name) for record in records], pa.string()))
        progress(text.share_read, f"Read {counted(len(lines), 'row')}")
    columns, findings = tidy([pa.chunked_array(parts) for parts in chunks.values()])
    check_cell_sizes(columns, numbers := np.array(lines, np.int64))
    origin = Origin("json", encoding=text.encoding)
    return Grid(columns, numbers, origin, names=list(chunks), findings=findings + nul_findings(text.nuls))


def _record(source: str, line: int) -> dict[str, str | None]:
    try:
        record = DECODER.decode(source)
        if isinstance(record, dict):
            cells = dict(_flattened(record, ""))
            if "\\u" in source:
                json.dumps(cells, ensure_ascii=False).encode()  # Refuses half of a surrogate pair.
            return cells
    except (ValueError, RecursionError):
        pass
    raise TableError(f"Line {line} is not a JSON object. JSON Lines has one whole object on each line.")


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str | None]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value_as_text(value)
