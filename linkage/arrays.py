"""Whole-array steps on sets of pairs: the best of each group, joins, and connected components."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]


def to_arrow(values: Array) -> pa.Array:
    """Numbers as an Arrow array. `pyarrow.array` would import pandas."""
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_arrow(column: pa.ChunkedArray) -> Array:
    values: Array = np.from_dlpack(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks())
    return values


def strings(values: Sequence[str]) -> pa.Array:
    encoded = [value.encode() for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(values), buffers)


def pair_keys(first: Array, second: Array) -> Array:
    """One number for each pair of row numbers, which sorts by the first and then the second."""
    keys: Array = first.astype(np.int64) << 32 | second
    return keys


def run_starts(ordered: Array) -> Array:
    """True where a sorted array takes a new value."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def best_of_each(keys: Array, scores: Array) -> Array:
    """For each distinct key in order, the position of its highest score; the earliest wins a tie."""
    order = np.argsort(keys, kind="stable")
    starts = run_starts(keys[order])
    run, ordered = np.cumsum(starts) - 1, scores[order]
    top = np.flatnonzero(ordered == np.maximum.reduceat(ordered, np.flatnonzero(starts))[run])
    return order[top[run_starts(run[top])]]


def ranges(starts: Array, sizes: Array) -> Array:
    """`arange(start, start + size)` for each start and size, end to end."""
    return np.asarray(np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum()))


def join(wanted: Array, labels: Array) -> tuple[Array, Array]:
    """Every pair of positions (i, j) with `wanted[i] == labels[j]`, for small non-negative labels."""
    counts = np.bincount(labels, minlength=wanted.max(initial=0) + 1)
    sizes = counts[wanted]
    members = ranges((np.cumsum(counts) - counts)[wanted], sizes)
    return np.repeat(np.arange(len(wanted)), sizes), np.argsort(labels, kind="stable")[members]


def find(ordered: Array, wanted: Array) -> Array:
    """The position of each wanted value in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    positions = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[positions] == wanted, positions, -1)


def components(nodes: int, first: Array, second: Array) -> Array:
    """The lowest node that each node is connected to by the edges from `first` to `second`."""
    root, has_edge = np.arange(nodes), np.zeros(nodes, bool)
    has_edge[first] = has_edge[second] = True
    joined = np.flatnonzero(has_edge)
    while len(first):
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(above := root[joined], higher := root[above]):
            root[joined] = higher
        apart = root[first] != root[second]
        first, second = root[first[apart]], root[second[apart]]
    return root
