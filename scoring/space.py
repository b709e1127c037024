"""Places leads in a space where distance means unlikeness, whatever kinds of measure they have."""

from collections.abc import Sequence

import numpy as np

from scoring.columns import Column, Floats, Rows

# Each of a measure's commonest categories gets an axis, and the others share the origin.
CATEGORY_AXES = 6


def coordinates(columns: Sequence[Column], rows: Rows, *, robust: bool = True) -> Floats:
    """A row an axis and a column a lead. Numbers are size scores, or z-scores if not `robust`."""
    axes: list[Floats] = []
    for column in columns:
        if column.is_number:
            axes.append(column.size_scores.take(column.codes[rows]) if robust else column.z_scores(rows))
        else:
            codes = np.arange(1, min(len(column.counts), CATEGORY_AXES + 1))
            axes.extend(column.codes[rows] == codes[:, None])
    return np.array(axes, dtype=np.float32)


def squared_distances(references: Floats, points: Floats) -> Floats:
    """A row a reference and a column a point, from one matrix product."""
    squares = (-2 * references.T) @ points
    squares += np.square(references).sum(axis=0)[:, None]
    squares += np.square(points).sum(axis=0)
    return np.maximum(squares, 0, out=squares)
