"""Places leads in a space where distance means unlikeness, whatever kinds of measure they have."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from scoring.columns import Column, Floats, Rows

Scale = Literal["rank", "size", "z"]

# Each of a measure's commonest categories gets an axis, and the others share the origin.
CATEGORY_AXES = 6


def coordinates(columns: Sequence[Column], rows: Rows, scale: Scale) -> Floats:
    """A row an axis and a column a lead. A missing number lies in the middle."""
    axes: list[Floats] = []
    for column in columns:
        if not column.is_number:
            codes = np.arange(1, min(len(column.counts), CATEGORY_AXES + 1))
            axes.extend(column.codes[rows] == codes[:, None])
        elif scale == "z":
            axes.append(column.z_scores(rows))
        else:
            axes.append((column.rank_scores if scale == "rank" else column.size_scores).take(column.codes[rows]))
    return np.array(axes, dtype=np.float32)
