"""Scores how unusual each lead is, in several ways, without labels."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from scoring.coding import code_column
from scoring.columns import MISSING, Column, Floats
from scoring.components import component_scores
from scoring.leads import Leads
from scoring.options import DETECTORS, Progress, RankerOptions
from scoring.space import coordinates
from scoring.threads import blocks, in_threads

DISTANCES_AT_ONCE = 2**18  # a megabyte, which stays in the cache between the product and the minimum


def prepare(measures: pd.DataFrame, seed: int, options: RankerOptions, progress: Progress | None) -> Leads:
    """All the label-free work."""

    def stage(start: float, end: float, phrase: str) -> Callable[[float], None]:
        return lambda done: progress(start + (end - start) * done, phrase) if progress else None

    size, rng = len(measures), np.random.default_rng(seed)
    named = [(str(name), values) for name, values in measures.items() if str(name) not in options.left_out]
    columns = in_threads(lambda item: code_column(*item), named, stage(0, 0.3, "Reading the measures"))
    usable = [column for column in columns if column.varies]
    # Our own threads share out the work, and one thread a product keeps its rounding the same everywhere.
    with threadpool_limits(1, user_api="blas"):
        numbers = [column for column in usable if column.is_number]
        published = component_scores(numbers, size, options, seed, stage(0.3, 0.5, "Finding the main patterns"))
        twinned = _has_twin(usable, size)
        phrase = "Comparing leads with each other"
        scores = {
            "pca_distance": published.distance,
            "autoencoder_error": published.error,
            "tails": _tails(usable, size),
            "near_16": _nearest(usable, twinned, 16, 32, True, rng, stage(0.5, 0.7, phrase)),
            "near_128": _nearest(usable, twinned, 128, 8, False, rng, stage(0.7, 0.9, phrase)),
        }
    ranks = dict(zip(scores, in_threads(_percentiles, list(scores.values()), stage(0.9, 1, "Ranking")), strict=True))
    scores["pca_autoencoder"] = (ranks["pca_distance"] + ranks["autoencoder_error"]) / 2
    ranks["pca_autoencoder"] = _percentiles(scores["pca_autoencoder"])
    # 0 for the most ordinary lead and 1 for the most unusual; each tenfold step toward the top adds the same.
    rarities = {name: -np.log1p(-ranks[name]) / np.log(2 * size) for name in DETECTORS}
    blend = sum(share * rarities[name] for name, share in options.shares.items())
    return Leads(
        columns=tuple(columns),
        left_out=tuple(str(name) for name in measures.columns if str(name) in options.left_out),
        detectors=np.array([*(scores[name] for name in DETECTORS), blend], dtype=np.float32),
        rarities=np.array([*rarities.values(), blend], dtype=np.float32),
        variance=published.variance,
        seed=seed,
    )


def _percentiles(scores: Floats) -> Floats:
    """Mid-rank percentiles. Scores that differ only by rounding tie."""
    _, level, counts = np.unique(scores.astype(np.float32), return_inverse=True, return_counts=True)
    return np.asarray(((np.cumsum(counts) - counts / 2) / len(scores))[level])


def _tails(columns: Sequence[Column], size: int) -> Floats:
    total = np.zeros(size)
    for column in columns:
        if column.is_number:
            surprise = -np.log(2 * np.minimum(column.percentiles, 1 - column.percentiles))
        else:
            surprise = np.log(column.counts.max() / column.counts.clip(1))
            surprise[MISSING] = 0
        total += surprise.take(column.codes)
    return total


def _has_twin(columns: Sequence[Column], size: int) -> NDArray[np.bool_]:
    """Whether another lead has all the same measures."""
    digest = np.zeros(size, dtype=np.uint64)
    for column in columns:
        digest += column.codes
        digest *= np.uint64(0x9E3779B97F4A7C15)
    return pd.Series(digest).duplicated(keep=False).to_numpy()


def _nearest(
    columns: Sequence[Column],
    twinned: NDArray[np.bool_],
    sample: int,
    draws: int,
    robust: bool,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Floats:
    """The distance to the nearest of `sample` random other leads, averaged over the draws."""
    size = len(twinned)
    if not columns:
        return np.zeros(size)
    sample = min(sample, size)
    drawn = np.concatenate([rng.choice(size, sample, replace=False) for _ in range(draws)])
    points = coordinates(columns, drawn, robust=robust)
    references = np.vstack([-2 * points, np.square(points).sum(axis=0)]).T.copy()
    # A drawn lead is not its own neighbour, unless it stands for a twin: equal leads must get equal scores.
    lone = np.flatnonzero(~twinned[drawn])

    def work(rows: slice) -> Floats:
        block = coordinates(columns, rows, robust=robust)
        lengths = np.square(block).sum(axis=0)
        block = np.vstack([block, np.ones_like(lengths)])
        nearest = np.empty((draws, len(lengths)), dtype=np.float32)
        places = drawn[lone] - rows.start
        for part in blocks(len(lengths), DISTANCES_AT_ONCE // len(drawn)):
            squares = references @ block[:, part]
            own = (places >= part.start) & (places < part.stop)
            squares[lone[own], places[own] - part.start] = np.inf
            nearest[:, part] = squares.reshape(draws, sample, -1).min(axis=1)
        return np.asarray(np.sqrt((nearest + lengths).clip(0)).mean(axis=0))

    return np.concatenate(in_threads(work, blocks(size), report))
