"""Fits boosted trees, and reads from them how the prediction depends on each column."""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from scoring.formula.columns import Floats, Inputs

GRID_POINTS = 24
BACKGROUND_ROWS = 60
# Each tree gets a leaf for this many rows, within limits: deep trees only learn the noise of a small table.
ROWS_PER_LEAF = 400


@dataclass(frozen=True)
class Dependence:
    """The trees' mean prediction when one column is set to each of `grid`: numbers, or codes of categories."""

    column: str
    grid: Floats
    heights: Floats


def fit_trees(inputs: Inputs, target: Floats, seed: int) -> HistGradientBoostingRegressor:
    trees = HistGradientBoostingRegressor(
        max_iter=int(np.clip(inputs.rows // 4, 40, 300)),
        learning_rate=0.1,
        max_leaf_nodes=int(np.clip(inputs.rows // ROWS_PER_LEAF, 5, 31)),
        min_samples_leaf=int(np.clip(inputs.rows // 30, 3, 20)),
        max_features=0.5,
        early_stopping=False,
        categorical_features=[False] * len(inputs.numbers) + [True] * len(inputs.codes),
        random_state=seed,
    )
    return trees.fit(inputs.matrix(), target)


def background(rows: int) -> slice:
    """The rows that a partial dependence is averaged over."""
    return slice(None, None, max(rows // BACKGROUND_ROWS, 1))


def partial_dependence(trees: HistGradientBoostingRegressor, inputs: Inputs) -> list[Dependence]:
    grids = {name: _grid(values[~inputs.blanks[name]]) for name, values in inputs.numbers.items()}
    for name, codes in inputs.codes.items():
        grids[name] = np.sort(np.argsort(-np.bincount(codes[codes >= 0]))[:GRID_POINTS]).astype(np.float64)
    rows = inputs.matrix()[background(inputs.rows)]
    blocks = []
    for position, grid in enumerate(grids.values()):
        blocks.append(np.tile(rows, (len(grid), 1)))
        blocks[-1][:, position] = np.repeat(grid, len(rows))
    means = trees.predict(np.concatenate(blocks)).reshape(-1, len(rows)).mean(axis=1)
    heights = np.split(means, np.cumsum([len(grid) for grid in grids.values()])[:-1])
    return [Dependence(name, grid, height) for (name, grid), height in zip(grids.items(), heights, strict=True)]


def _grid(values: Floats) -> Floats:
    """Values that occur: most where the rows are, and some at even steps, so that a thin tail has a shape too."""
    ordered = np.sort(values)
    common = np.quantile(ordered, np.linspace(0.005, 0.995, GRID_POINTS), method="nearest")
    even = ordered[np.searchsorted(ordered, np.linspace(common[0], common[-1], GRID_POINTS // 2, endpoint=False))]
    return np.union1d(common, even)
