"""Finds leads whose measures disagree with each other, though none need be extreme."""

from collections.abc import Sequence

import numpy as np

from scoring.columns import MISSING, Column, Fitted, Floats
from scoring.space import coordinates
from scoring.threads import blocks, in_threads

FITTED_LEADS = 50_000  # correlations hardly change beyond this
RIDGE = 0.01  # keeps a measure that copies another from turning rounding into disagreement
FILLING_SWEEPS = 3


def fit(numbers: Sequence[Column], rng: np.random.Generator) -> Fitted:
    size = len(numbers[0].codes)
    rows = np.sort(rng.choice(size, min(size, FITTED_LEADS), replace=False))
    means = np.array([np.average(column.rank_scores, weights=column.counts) for column in numbers])
    squares = np.array([np.average(column.rank_scores**2, weights=column.counts) for column in numbers])
    deviations = np.sqrt(squares - means**2)
    scaled = (coordinates(numbers, rows, "rank") - means[:, None]) / deviations[:, None]
    precision = np.linalg.inv(scaled @ scaled.T / len(rows) + RIDGE * np.eye(len(numbers)))
    return {"mismatch.scaling": np.array([means, deviations], np.float32), "mismatch.precision": precision}


def score(fitted: Fitted, numbers: Sequence[Column]) -> Floats:
    """The inverse correlation matrix turns rank scores into each measure's residual on all the others, with
    more weight for the measures that the others predict well."""
    means, deviations = fitted["mismatch.scaling"][..., None]
    precision = fitted["mismatch.precision"].astype(np.float32)

    def work(rows: slice) -> Floats:
        scaled = (coordinates(numbers, rows, "rank") - means) / deviations
        gaps = [(axis, column.codes[rows] == MISSING) for axis, column in enumerate(numbers) if column.counts[MISSING]]
        # A missing value disagrees with nothing: it is moved to what the other measures predict.
        for axis, missing in gaps * FILLING_SWEEPS:
            scaled[axis] -= missing * (precision[axis] @ scaled) / precision[axis, axis]
        return np.asarray(np.linalg.norm(precision @ scaled, axis=0))

    return np.concatenate(in_threads(work, blocks(len(numbers[0].codes))))
