"""Says how much each part of one input moved one prediction: exactly for linear terms, by LIME for anything else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Masks = NDArray[np.bool_]

# In units of the share of parts hidden. Wide, so that a part still counts when another one could stand in for it.
KERNEL_WIDTH = 0.75
# Only keeps the local model solvable when there are more parts than samples.
RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Explanation:
    """One prediction. Each part has a name (which may repeat), a signed weight, and a size: 1, a count or an area."""

    parts: Sequence[str]
    weights: Floats
    sizes: Floats


def exact(contributions: pd.DataFrame) -> list[Explanation]:
    """Explanations from known contributions: a row an input, and a column a part, all of one size."""
    parts = [str(name) for name in contributions.columns]
    return [Explanation(parts, row, np.ones(len(parts))) for row in contributions.to_numpy(dtype=float)]


def lime(
    predict: Callable[[Masks], ArrayLike],
    parts: Sequence[str],
    sizes: ArrayLike | None = None,
    *,
    samples: int = 256,
    keep: int | None = None,
    seed: int = 0,
) -> Explanation:
    """Explains one prediction by hiding parts at random and fitting a local linear model to what happens.

    `predict` gets a row of masks per sample (True: the part is shown) and returns a number for each. With `keep`, only
    that many parts get a weight, which stops sampling noise from spreading credit over hundreds of idle parts.
    """
    part_sizes = np.ones(len(parts)) if sizes is None else np.asarray(sizes, dtype=float)
    if not len(parts):
        return Explanation(parts, np.zeros(0), part_sizes)
    masks = draw_masks(len(parts), samples, seed)
    outputs = np.asarray(predict(masks), dtype=float)
    weights = local_weights(masks, outputs)
    if keep is not None and keep < len(parts):
        kept = np.argsort(-np.abs(weights))[:keep]
        weights = np.zeros(len(parts))
        weights[kept] = local_weights(masks, outputs, kept)
    return Explanation(parts, weights, part_sizes)


def draw_masks(parts: int, samples: int, seed: int) -> Masks:
    """The whole input, then random masks, then the opposite of each: pairs cancel much of the sampling noise."""
    random = np.random.default_rng(seed)
    half = max(samples // 2, 1)
    masks = random.random((half, parts)) < random.uniform(0.2, 0.8, (half, 1))
    masks[0] = True
    return np.concatenate([masks, ~masks])


def local_weights(masks: Masks, outputs: Floats, among: NDArray[np.intp] | None = None) -> Floats:
    """Weighted least squares of the outputs (a column per input) on the masks, nearest samples weighing most."""
    nearness = np.exp(-(((1 - masks.mean(axis=1)) / KERNEL_WIDTH) ** 2))
    nearness /= nearness.sum()
    shown = masks if among is None else masks[:, among]
    centred = shown - nearness @ shown
    weighted = centred.T * nearness
    gram = weighted @ centred + RIDGE * np.eye(shown.shape[1])
    # Taking off the first output leaves exact zeros for a model that never moves.
    return np.linalg.solve(gram, weighted @ (outputs - outputs[0])).astype(np.float64)
