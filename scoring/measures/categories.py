"""Categories as whole numbers, and the measures that are made from a category alone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Positions = NDArray[np.int64]
Flags = NDArray[np.bool_]


def whole(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The values in one piece."""
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def encode(values: pa.Array) -> tuple[Positions, pa.Array]:
    """Each value's number among the distinct values (-1 for a blank), and those values."""
    encoded = pc.dictionary_encode(whole(values))
    return encoded.indices.fill_null(-1).to_numpy().astype(np.int64), encoded.dictionary


def one_spelling(values: pa.Array) -> pa.Array:
    """Values that differ only in case, spacing or an abbreviation's stops take the commonest of their spellings.

    A clerk's slip would otherwise be a rare category, and make its lead look unusual.
    """
    codes, distinct = encode(values)
    kinds, folded = encode(pc.utf8_upper(pc.replace_substring_regex(distinct, r"(\pL)\.|(\s)\s+", r"\1\2")))
    if len(folded) == len(distinct):
        return values
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    order = np.lexsort((pc.rank(distinct).to_numpy(), -counts, kinds))
    usual = order[np.diff(kinds[order], prepend=-1) > 0]
    return distinct.take(pa.array(usual[kinds][codes], mask=codes < 0))


def prefix(codes: pa.Array, length: int) -> pa.Array:
    """The first characters of each code. A code that is too short has no prefix."""
    long_enough = pc.greater_equal(pc.utf8_length(codes), length)
    return pc.if_else(long_enough, pc.utf8_slice_codeunits(codes, 0, length), None)


def rarity(values: pa.Array) -> Numbers:
    """N, where one in N of the values that are not blank is the same as this one."""
    codes, _ = encode(values)
    known = codes >= 0
    result = np.full(len(codes), np.nan)
    result[known] = known.sum() / np.bincount(codes[known])[codes[known]]
    return result
