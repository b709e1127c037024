"""Reads the formats that name their own columns: Parquet and JSON."""

import json
import re
from collections.abc import Iterator
from itertools import islice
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
BETWEEN_ITEMS, LIST_END = re.compile(r"\s*,?\s*"), re.compile(r"\s*\]\s*\Z")

Record = dict[str, str | None]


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
    except pa.ArrowException, OSError, UnicodeError:
        raise TableError("It is a damaged Parquet file. Ask for it again.") from None
    columns, findings = tidy([pa.chunked_array(parts, pa.string()) for parts in chunks])
    lines = np.arange(1, done + 1)
    check_cell_sizes(columns, lines)
    return Grid(columns, lines, Origin("parquet"), names=names, findings=findings)


def read_json(text: Text, is_list: bool, progress: Progress) -> Grid:
    """JSON Lines, or one list of objects, whose rows are numbered from 1."""
    chunks: dict[str, list[pa.Array]] = {}
    lines: list[int] = []
    numbered = _listed_records(text) if is_list else _line_records(text)
    while batch := list(islice(numbered, BATCH_ROWS)):
        lines += [line for line, _ in batch]
        records = [record for _, record in batch]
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


def _line_records(text: Text) -> Iterator[tuple[int, Record]]:
    for line, source in enumerate((source for piece in text.pieces() for source in piece.splitlines()), 1):
        if source.strip():
            try:
                yield line, _record(DECODER.decode(source.decode()))
            except ValueError, RecursionError:
                raise TableError(f"Line {line} is not a JSON object. JSON Lines has one on each line.") from None


def _listed_records(text: Text) -> Iterator[tuple[int, Record]]:
    """One object at a time, since a whole list of them takes many times the memory of its text."""
    source = "".join(piece.decode() for piece in text.as_utf8())
    position, number = source.index("[") + 1, 0
    while not LIST_END.match(source, position):
        number += 1
        try:
            record, position = DECODER.raw_decode(source, next(BETWEEN_ITEMS.finditer(source, position)).end())
            yield number, _record(record)
        except ValueError, RecursionError:
            raise TableError(
                f"Item {number:,} of its JSON list is not a whole object. Ask for the file again."
            ) from None


def _record(parsed: object) -> Record:
    if not isinstance(parsed, dict):
        raise ValueError
    cells = dict(_flattened(parsed, ""))
    "".join([*cells, *filter(None, cells.values())]).encode()  # Half of a surrogate pair is no text.
    return cells


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str | None]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value_as_text(value)
