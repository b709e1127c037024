"""Moves data between NumPy and Arrow without importing pandas.

`pa.array`, `pa.scalar` and `to_numpy` all import pandas, which takes longer than reading a large CSV file.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Each thread holds a column's worth of scratch memory, so more than this costs more than it gains.
MAX_THREADS = 4
# To take more than this share of one column's rows, copying it is cheaper than putting the rows in order.
MANY_ROWS = 1 / 16
# Fewer cells than this are searched sooner than threads can be started.
THREADED_ROWS = 100_000
# The most that one array of Arrow's plain string type holds.
MAX_STRING_BYTES = 2**31 - 1


def to_arrow(values: NDArray[Any]) -> pa.Array:
    """An array of numbers or booleans as Arrow."""
    if values.dtype == np.bool_:
        bits = pa.py_buffer(np.packbits(values, bitorder="little"))
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """Arrow booleans as NumPy's, with null as False."""
    if flags.null_count:
        flags = pc.and_kleene(flags, pc.is_valid(flags))
    parts = [
        np.unpackbits(np.frombuffer(chunk.buffers()[1], np.uint8), count=chunk.offset + len(chunk), bitorder="little")[
            chunk.offset :
        ]
        for chunk in chunks_of(flags)
    ]
    return np.concatenate([np.empty(0, np.uint8), *parts]).view(np.bool_)


def to_strings(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(texts), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def chunks_of(column: pa.Array | pa.ChunkedArray) -> list[pa.Array]:
    return [chunk for chunk in (column.chunks if isinstance(column, pa.ChunkedArray) else [column]) if len(chunk)]


def text_bytes(chunk: pa.Array) -> bytes:
    """The cells of a string array end to end, for a search that is far faster than one per cell."""
    start, end = _offsets(chunk)[[0, -1]]
    return bytes(memoryview(chunk.buffers()[2])[start:end]) if end > start else b""


def run_together(chunk: pa.Array, count: int) -> pa.Array:
    """Every `count` cells of a string array as one, with no copy of the text."""
    offsets = _offsets(chunk)
    bounds = np.append(offsets[:-1:count], offsets[-1:])
    return pa.Array.from_buffers(chunk.type, len(bounds) - 1, [None, pa.py_buffer(bounds), chunk.buffers()[2]])


def first_bytes(chunk: pa.Array) -> NDArray[np.uint8]:
    """The first byte of each cell that is not empty."""
    offsets = _offsets(chunk)
    return np.frombuffer(chunk.buffers()[2] or b"", np.uint8).take(offsets[:-1][offsets[1:] > offsets[:-1]])


def _offsets(chunk: pa.Array) -> NDArray[Any]:
    kind = np.int64 if pa.types.is_large_string(chunk.type) else np.int32
    return np.frombuffer(chunk.buffers()[1], kind, chunk.offset + len(chunk) + 1)[chunk.offset :]


def blank_to_null(column: pa.Array | pa.ChunkedArray, blank: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.if_else(blank, pa.nulls(1, column.type)[0], column) if pc.any(blank).as_py() else column


def take_rows(column: pa.ChunkedArray, rows: Integers) -> pa.ChunkedArray:
    return take_from_each([column], rows)[0]


def take_from_each(columns: Sequence[pa.ChunkedArray], rows: Integers) -> list[pa.ChunkedArray]:
    """Like `take`, but touches only the chunks that hold the rows: Arrow's own first copies the whole column."""
    if not columns:
        return []
    size = len(columns[0])
    if len(rows) and not 0 <= rows.min() <= rows.max() < size:
        raise IndexError(f"Rows must be from 0 to {size - 1}.")
    if np.all(rows[1:] >= rows[:-1]):
        return [_take_ascending(column, rows) for column in columns]
    if len(rows) > MANY_ROWS * size * len(columns) and all(column.nbytes < MAX_STRING_BYTES for column in columns):
        return [column.take(to_arrow(rows)) for column in columns]
    order = np.argsort(rows)
    ascending, places = rows[order], np.empty_like(order)
    places[order] = np.arange(len(order))
    return [_take_ascending(column, ascending).take(to_arrow(places)) for column in columns]


def _take_ascending(column: pa.ChunkedArray, rows: Integers) -> pa.ChunkedArray:
    chunks = chunks_of(column)
    starts = np.cumsum([0, *map(len, chunks)])
    cuts = np.searchsorted(rows, starts)
    parts = [
        chunks[index].take(to_arrow(rows[cuts[index] : cuts[index + 1]] - starts[index]))
        for index in np.flatnonzero(np.diff(cuts))
    ]
    return pa.chunked_array(parts, column.type)


def without(rows: Integers, others: Integers) -> Integers:
    return rows[~np.isin(rows, others)] if len(others) else rows


def cells_at(columns: Sequence[pa.ChunkedArray], rows: Integers) -> list[list[str]]:
    """A few rows as trimmed text, with "" for a blank."""
    taken = [column.to_pylist() for column in take_from_each(columns, rows)]
    return [[(cell or "").strip() for cell in row] for row in zip(*taken, strict=True)]


def rows_matching(column: pa.ChunkedArray, rows: Integers, pattern: str) -> Integers:
    if not len(rows):
        return rows
    match, chunks = partial(pc.match_substring_regex, pattern=pattern, ignore_case=True), take_rows(column, rows).chunks
    found = in_threads(match, chunks) if len(rows) > THREADED_ROWS else map(match, chunks)
    return rows[to_mask(pa.chunked_array(list(found)))]


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], most: int = MAX_THREADS
) -> Iterator[Result]:
    """Results in order. Only a few items are under way at once, so a cancel is quick and memory stays flat."""
    threads = min(most, pa.cpu_count())
    with ThreadPoolExecutor(threads) as pool:
        pending = []
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.pop(0).result()
        while pending:
            yield pending.pop(0).result()
