"""64-bit hashes of text. Public ids are made from them, so they must be the same in every version."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


def hash_texts(texts: pa.Array | pa.ChunkedArray) -> Hashes:
    """A blank hashes as the empty text does."""
    hashes = [np.empty(0, dtype=np.uint64)]
    for chunk in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
        if len(chunk):
            filled = chunk.fill_null("").cast(pa.large_string())
            _, offsets, letters = filled.buffers()
            bounds = np.frombuffer(offsets, dtype=np.int64)[filled.offset : filled.offset + len(filled) + 1]
            hashes.append(_compiled()(bounds, np.frombuffer(letters, dtype=np.uint8)))
    return mix(np.concatenate(hashes))


def mix(hashes: Hashes) -> Hashes:
    """The SplitMix64 step, which spreads every bit over all the others."""
    hashes = hashes + np.uint64(0x9E3779B97F4A7C15)
    hashes = (hashes ^ (hashes >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    hashes = (hashes ^ (hashes >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return hashes ^ (hashes >> np.uint64(31))


@cache
def _compiled() -> Callable[..., Hashes]:
    import numba  # Here, because a web process imports the pipeline but never hashes.

    kernel: Callable[..., Hashes] = numba.njit(nogil=True, cache=True)(_fnv)
    return kernel


def _fnv(bounds: NDArray[np.int64], letters: NDArray[np.uint8]) -> Hashes:
    hashes = np.empty(len(bounds) - 1, dtype=np.uint64)
    for row in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for at in range(bounds[row], bounds[row + 1]):
            state = (state ^ np.uint64(letters[at])) * np.uint64(0x100000001B3)
        hashes[row] = state
    return hashes
