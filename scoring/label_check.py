"""Tests a model on labels that it was not fitted on, and says how sure that test is."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoring import learn
from scoring.columns import Floats, Positions
from scoring.leads import Leads
from scoring.model import TOP_LABEL, Kind

FOLDS = 5
# Labels this far apart are a real preference; closer ones are within one reviewer's wobble.
CLEAR_GAP = 2
# Fewer on the high or the low side, and resampling them makes luck look certain.
FEWEST_EACH_SIDE = 5
COMPARED_AT_MOST = 1000  # labels; their pairs are already half a million
RESAMPLES = 400

Verdict = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Comparison:
    """Shares of the pairs of clearly different labels that are put in the right order. A coin gets 0.5."""

    against: Literal["unusualness", "previous"]
    labels: int
    model: float
    low: float  # the model's share lies between low and high with about 90% confidence
    high: float
    other: float
    verdict: Verdict


@dataclass(frozen=True)
class Check:
    labels: int
    error: float | None  # the mean distance between a held-out label and its prediction, in points
    comparisons: tuple[Comparison, ...]  # none while the labels are too few or too alike to judge by


def check(leads: Leads, kind: Kind, labelled: Positions, labels: Floats, previous: Floats | None) -> Check:
    if not _enough(labels):
        return Check(len(labels), None, ())
    rng = np.random.default_rng(leads.seed)
    predicted = np.empty(len(labels))
    by_label = np.lexsort((rng.random(len(labels)), labels))
    for fold in range(FOLDS):
        held = by_label[fold::FOLDS]
        examples = learn.Examples.of(leads, np.delete(labelled, held), np.delete(labels, held), labelled[held])
        predicted[held] = learn.fit(leads, examples, kind).score(leads, labelled[held])
    comparisons = [_compare("unusualness", labels, predicted, leads.rarity()[labelled], rng)]
    if previous is not None and _enough(labels[new := ~np.isnan(previous)]):
        comparisons.append(_compare("previous", labels[new], predicted[new], previous[new], rng))
    return Check(len(labels), float(np.abs(predicted.clip(0, TOP_LABEL) - labels).mean()), tuple(comparisons))


def _enough(labels: Floats) -> bool:
    ordered = np.sort(labels)
    return len(labels) >= 2 * FEWEST_EACH_SIDE and bool(
        ordered[-FEWEST_EACH_SIDE] - ordered[FEWEST_EACH_SIDE - 1] >= CLEAR_GAP
    )


def _compare(
    against: Literal["unusualness", "previous"], labels: Floats, ours: Floats, other: Floats, rng: np.random.Generator
) -> Comparison:
    count, kept = len(labels), rng.permutation(len(labels))[:COMPARED_AT_MOST]
    # The extremes always stay, so that there are pairs to compare however few labels are high.
    kept = np.union1d(kept, [labels.argmin(), labels.argmax()])
    clear = (labels[kept, None] - labels[kept] >= CLEAR_GAP).astype(float)
    # The first row weighs every label alike; the others are a Bayesian bootstrap.
    weights = np.vstack([np.ones(len(kept)), rng.exponential(size=(RESAMPLES, len(kept)))])

    def total(pairs: Floats) -> Floats:
        return np.asarray((weights @ pairs * weights).sum(axis=1))

    model, rival = (total(clear * (1 + np.sign(s[kept, None] - s[kept])) / 2) / total(clear) for s in (ours, other))
    # Resampling cannot doubt a perfect record, so each draw gets one more label, which may have fallen anywhere.
    smaller_side = min(clear.any(axis=0).sum(), clear.any(axis=1).sum())
    doubt = rng.beta(1, smaller_side, RESAMPLES)
    draws, rival_draws = ((1 - doubt) * shares[1:] + doubt * rng.random(RESAMPLES) for shares in (model, rival))
    low, high = np.quantile(draws, [0.05, 0.95])
    least, most = np.quantile(draws - rival_draws, [0.05, 0.95])
    verdict: Verdict = "better" if least > 0 else "worse" if most < 0 else "unclear"
    share = float(model[0])
    return Comparison(against, count, share, min(float(low), share), max(float(high), share), float(rival[0]), verdict)
