"""A value beside those of its peers: the leads in the same category."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa

from scoring.measures.arithmetic import ratio
from scoring.measures.categories import Flags, Numbers, encode
from scoring.measures.summaries import count, summarise

Centre = Literal["mean", "median"]


def typical(values: Numbers, peers: pa.Array, centre: Centre, min_peers: int) -> Numbers:
    """For each lead, the centre of its group, if at least `min_peers` of the group have a value."""
    groups, distinct = encode(peers)
    usable = (groups >= 0) & ~np.isnan(values)
    centres = summarise(centre, values[usable], groups[usable], len(distinct))
    centres[count(groups[usable], len(distinct)) < min_peers] = np.nan
    return np.append(centres, np.nan)[groups]  # A blank's group, -1, takes the NaN at the end.


def relative(values: Numbers, peers: pa.Array, centre: Centre, min_peers: int) -> Numbers:
    return ratio(values, typical(values, peers, centre, min_peers))


def fill(
    values: Numbers, groupings: Sequence[pa.Array], centre: Centre, min_peers: int, *, zero_is_missing: bool
) -> tuple[Numbers, Flags]:
    """Fill each gap from the first grouping with enough known values, and mark the values that were filled."""
    known = np.where(values == 0, np.nan, values) if zero_is_missing else values
    result = known.copy()
    for peers in groupings:
        gaps = np.isnan(result)
        if gaps.any():
            result[gaps] = typical(known, peers, centre, min_peers)[gaps]
    return result, np.isnan(known) & ~np.isnan(result)
