"""One value for each group of rows. `groups` holds every row's group, from 0 to `size` - 1."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.measures.categories import Numbers, Positions, encode

Statistic = Literal["sum", "mean", "median", "minimum", "maximum"]


def count(groups: Positions, size: int) -> Numbers:
    return np.bincount(groups, minlength=size).astype(np.float64)


def summarise(statistic: Statistic, values: Numbers, groups: Positions, size: int) -> Numbers:
    """Blanks are skipped. A group of blanks has no value; a group with no rows has a sum of 0 and nothing else."""
    known = ~np.isnan(values)
    values, members = values[known], groups[known]
    counts = np.bincount(members, minlength=size)
    present = counts > 0
    result = np.full(size, np.nan)
    if statistic == "sum":
        result[present] = np.bincount(members, values, size)[present]
        result[count(groups, size) == 0] = 0
    elif statistic == "mean":
        result[present] = np.bincount(members, values, size)[present] / counts[present]
    elif statistic == "median":
        ordered = values[np.lexsort((values, members))]
        starts, lengths = (np.cumsum(counts) - counts)[present], counts[present]
        result[present] = (ordered[starts + (lengths - 1) // 2] + ordered[starts + lengths // 2]) / 2
    else:
        (np.fmin if statistic == "minimum" else np.fmax).at(result, members, values)
    return result


def distinct_count(values: pa.Array, groups: Positions, size: int) -> Numbers:
    tallied_groups, _, _ = _tally(encode(values)[0], groups)
    return count(tallied_groups, size)


def commonest(values: pa.Array, groups: Positions, size: int) -> pa.Array:
    """A tie goes to the value that sorts first, so the order of rows does not matter."""
    if np.array_equal(groups, np.arange(size)):
        return values
    codes, distinct = encode(values)
    tallied_groups, tallied_codes, counts = _tally(codes, groups)
    sort_position = pc.rank(distinct).to_numpy()
    order = np.lexsort((sort_position[tallied_codes], -counts, tallied_groups))
    winners = order[np.diff(tallied_groups[order], prepend=-1) > 0]
    chosen = np.full(size, -1)
    chosen[tallied_groups[winners]] = tallied_codes[winners]
    return distinct.take(pa.array(chosen, mask=chosen < 0))


def _tally(codes: Positions, groups: Positions) -> tuple[Positions, Positions, Positions]:
    """Each pair of a group and a code that occurs, and how often."""
    width = int(codes.max(initial=0)) + 1
    known = codes >= 0
    pairs, counts = np.unique(groups[known] * width + codes[known], return_counts=True)
    return pairs // width, pairs % width, counts
