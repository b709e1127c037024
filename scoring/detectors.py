"""Scores how unusual each lead is, in several ways, without labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scoring import components, mismatch
from scoring.coding import code_column, recode
from scoring.columns import Column, Fitted, Floats, Positions, Report
from scoring.errors import ScoringError
from scoring.leads import SCORE_NAMES, Leads
from scoring.neighbours import Search, digest
from scoring.options import DETECTORS, Progress, RankerOptions
from scoring.threads import in_threads

Scores = dict[str, Floats]

NEAR_16, NEAR_128 = Search("near_16", "size"), Search("near_128", "z")
ALL_DRAWS_UP_TO = 250_000  # leads; beyond this the draws are the largest cost, and half of them rank nearly alike
ISOLATION = Search("isolation", "rank", finds_nearest=True)
# Isolation compares each lead with every other up to 20,000 leads, and beyond that with a sample of equal cost.
ISOLATION_PAIRS = 20_000**2
ISOLATION_FEWEST = 512
ISOLATION_NEIGHBOURS = 4
# Added to both sides of the local ratio, as a share of the mean distance, so that a crowd of twins gives no infinity.
LOCAL_FLOOR = 0.1
FULL_SCALE_FROM = 50  # leads; being the oddest of a handful is not worth a 10


def prepare(measures: pd.DataFrame, seed: int, options: RankerOptions, progress: Progress | None) -> Leads:
    """All the label-free work."""

    def stage(start: float, end: float, phrase: str) -> Report:
        return lambda done: progress(start + (end - start) * done, phrase) if progress else None

    size, rng = len(measures), np.random.default_rng(seed)
    named = [(str(name), values) for name, values in measures.items() if str(name) not in options.left_out]
    columns = in_threads(lambda item: code_column(*item), named, stage(0, 0.25, "Reading the measures"))
    usable = [column for column in columns if column.varies]
    # Our own threads share out the work, and one thread a product keeps its rounding the same everywhere.
    with threadpool_limits(1, user_api="blas"):
        fitted, drawn = _fit(usable, options, rng, stage(0.25, 0.35, "Finding the main patterns"))
        scores = _score(fitted, usable, size, options, stage(0.35, 0.9, "Comparing leads with each other"), drawn)
    ranks = dict(zip(scores, in_threads(_percentiles, list(scores.values()), stage(0.9, 1, "Ranking")), strict=True))
    detectors, rarities = _blend(scores, ranks, _percentiles, size, options)
    return Leads(tuple(columns), detectors, rarities, fitted, options, seed)


def place(leads: Leads, measures: pd.DataFrame) -> Leads:
    """Further leads, real or made up, as they would stand among these, which they do not change."""
    named = {str(name): values for name, values in measures.items()}
    if absent := [column.name for column in leads.columns if column.name not in named]:
        raise ScoringError(f"These leads have no measure called {absent[0]!r}.")
    columns = tuple(recode(column, named[column.name]) for column in leads.columns)
    usable = [column for column in columns if column.varies]
    scores = _score(leads.fitted, usable, len(measures), leads.options, lambda done: None)

    def among(name: str, values: Floats) -> Floats:
        known, values = np.sort(leads.detectors[SCORE_NAMES.index(name)]), values.astype(np.float32)
        middle = (np.searchsorted(known, values) + np.searchsorted(known, values, side="right")) / 2
        return np.asarray(middle.clip(0.5, len(known) - 0.5) / len(known))

    ranks = {name: among(name, values) for name, values in scores.items()}
    detectors, rarities = _blend(scores, ranks, lambda v: among("pca_autoencoder", v), len(leads), leads.options)
    return replace(leads, columns=columns, detectors=detectors, rarities=rarities)


def _numbers(columns: Sequence[Column]) -> list[Column]:
    """Those with two known values or more."""
    return [column for column in columns if column.is_number and len(column.levels) > 2]


def _fit(
    columns: Sequence[Column], options: RankerOptions, rng: np.random.Generator, report: Report
) -> tuple[Fitted, Positions | None]:
    """The detectors' parameters, and the leads that isolation is measured from."""
    if not columns:
        return {}, None
    digests = digest(columns)
    size, lone = len(digests), ~pd.Series(digests).duplicated(keep=False).to_numpy()
    fitted: Fitted = {}
    thinning = 2 if size > ALL_DRAWS_UP_TO else 1
    for search, sample, draws in ((NEAR_16, 16, 32), (NEAR_128, 128, 8)):
        drawn = np.array([rng.choice(size, min(sample, size), replace=False) for _ in range(draws // thinning)])
        fitted |= search.fit(columns, digests, lone, drawn)
    count = min(size, max(ISOLATION_FEWEST, ISOLATION_PAIRS // size))
    # The nearest lead in each quarter stands in for the four nearest, and needs no sorting.
    shape = ISOLATION_NEIGHBOURS, max(2, -(-count // ISOLATION_NEIGHBOURS))
    drawn = np.resize(rng.choice(size, count, replace=False), shape)
    fitted |= ISOLATION.fit(columns, digests, lone, drawn)
    if numbers := _numbers(columns):
        fitted |= mismatch.fit(numbers, rng) | components.fit(numbers, options.components, rng, report)
    return fitted, drawn.ravel()


def _score(
    fitted: Fitted,
    columns: Sequence[Column],
    size: int,
    options: RankerOptions,
    report: Report,
    drawn: Positions | None = None,
) -> Scores:
    """Given `drawn`, these are the leads that were fitted, and their own isolation completes `fitted`."""
    scores: Scores = {name: np.zeros(size) for name in DETECTORS if name != "pca_autoencoder"}
    if not columns:
        return scores

    def quarter(number: int) -> Report:
        return lambda done: report((number + done) / 4)

    for column in columns:
        scores["tails"] += column.surprises.take(column.codes)
    digests = digest(columns)
    for number, search in enumerate((NEAR_16, NEAR_128, ISOLATION)):
        scores[search.name], nearest = search.run(fitted, columns, digests, quarter(number))
    if drawn is not None:
        fitted["isolation.of_references"] = scores["isolation"][drawn]
    theirs = fitted["isolation.of_references"]
    floor = LOCAL_FLOOR * theirs.mean() or 1
    scores["local_isolation"] = (scores["isolation"] + floor) / (theirs[nearest].mean(axis=0) + floor)
    if numbers := _numbers(columns):
        scores["mismatch"] = mismatch.score(fitted, numbers)
        distance, error = components.score(fitted, numbers, options.power, quarter(3))
        scores |= {"pca_distance": distance, "autoencoder_error": error}
    return scores


def _blend(
    scores: Scores, ranks: Scores, rank: Callable[[Floats], Floats], among: int, options: RankerOptions
) -> tuple[Floats, Floats]:
    """A row for each of SCORE_NAMES, in its own units and as a rarity."""
    published = (ranks["pca_distance"] + ranks["autoencoder_error"]) / 2
    scores, ranks = scores | {"pca_autoencoder": published}, ranks | {"pca_autoencoder": rank(published)}
    # Near 0 for the most ordinary lead and 1 for the most unusual; each tenfold step toward the top adds the same.
    rarities = {name: -np.log1p(-ranks[name]) / np.log(2 * max(among, FULL_SCALE_FROM)) for name in DETECTORS}
    # A root mean square, so that one clear signal outranks several faint ones.
    blend = np.sqrt(sum(share * rarities[name] ** 2 for name, share in options.shares.items() if share))
    return (
        np.array([*(scores[name] for name in DETECTORS), blend], dtype=np.float32),
        np.array([*rarities.values(), blend], dtype=np.float32),
    )


def _percentiles(scores: Floats) -> Floats:
    """Mid-rank percentiles. Scores that differ only by rounding tie."""
    _, level, counts = np.unique(scores.astype(np.float32), return_inverse=True, return_counts=True)
    return np.asarray(((np.cumsum(counts) - counts / 2) / len(scores))[level])
