"""Fits the guided or the plain Lasso to labels."""

import math
from dataclasses import dataclass

import numpy as np

from scoring import lasso
from scoring.columns import MISSING, Floats, Positions
from scoring.conditions import category_conditions, find_rules
from scoring.leads import Leads
from scoring.model import CURVES, OVERALL, TOP_LABEL, UNLABELLED, Factor, Kind, Model, Term
from scoring.options import DETECTORS

SUSPICIOUS = 5  # a label from here up says that the lead is worth a look

# Most leads are innocent, so random unlabelled ones stand in as 0s. That lets a model learn from its first label.
BACKGROUND_LEADS = 1000
BACKGROUND_WEIGHT = 15.0

# The penalties are fixed, because labels are too few to cross-validate them.
L1, L2 = 0.15, 0.15
DETECTOR_L2 = 0.01  # more would spread one weight over all the detectors, which resemble each other
STEADY_LABELS = 50  # beyond this L1 grows with the root of their number, as chance patterns do, to stay sparse
# What a candidate costs, in units of L1.
OVERALL_COST = 0.5  # cheaper than single detectors, so that one term does the work of several where it can
RULE_COST = 5.0  # for one condition, growing with the root of their number: a rule is the best of very many tried
PLAIN_COST = 3.0  # z-scores are three times as large as the guided model's curves

Candidates = dict[tuple[Factor, ...], float]


@dataclass(frozen=True)
class Examples:
    """The labelled leads and then the background, with targets from 0 to 1."""

    labelled: Positions
    rows: Positions
    target: Floats
    weights: Floats

    @classmethod
    def of(cls, leads: Leads, labelled: Positions, labels: Floats, unseen: Positions | None = None) -> Examples:
        """Leads in `unseen` stay out of the background."""
        known = labelled if unseen is None else np.concatenate([labelled, unseen])
        background = np.setdiff1d(leads.sample(BACKGROUND_LEADS), known)
        return cls(
            labelled,
            rows=np.concatenate([labelled, background]),
            target=np.pad(labels / TOP_LABEL, (0, len(background))),
            weights=np.pad(
                np.ones(len(labels)), (0, len(background)), constant_values=BACKGROUND_WEIGHT / BACKGROUND_LEADS
            ),
        )


def fit(leads: Leads, examples: Examples, kind: Kind) -> Model:
    """The guided model corrects overall unusualness; the plain one starts from nothing."""
    count = len(examples.labelled)
    if not count:
        return UNLABELLED
    if kind == "formula":
        from scoring.formula.labels import label_model

        return label_model(leads, examples) or fit(leads, examples, "guided")
    start = UNLABELLED if kind == "guided" else Model(kind, 0.0, ())
    candidates = _guided_candidates(leads, examples) if kind == "guided" else _plain_candidates(leads, examples)
    design = np.array([Term(1.0, factors).points(leads, examples.rows) for factors in candidates])
    intercept, weights = lasso.solve(
        design.reshape(len(candidates), len(examples.rows)),
        examples.target - start.score(leads, examples.rows) / TOP_LABEL,
        examples.weights,
        L1 * math.sqrt(max(1, count / STEADY_LABELS)) * np.array(list(candidates.values())),
        np.array([DETECTOR_L2 if factors[0].shape == "detector" else L2 for factors in candidates]),
    )
    points = {term.factors: term.weight for term in start.terms}
    for factors, weight in zip(candidates, weights.tolist(), strict=True):
        if weight:
            points[factors] = points.get(factors, 0) + TOP_LABEL * weight
    return Model(kind, TOP_LABEL * intercept, tuple(Term(weight, factors) for factors, weight in points.items()), count)


def _guided_candidates(leads: Leads, examples: Examples) -> Candidates:
    candidates: Candidates = {(OVERALL,): OVERALL_COST}
    candidates |= {(Factor(name, "detector"),): 1.0 for name in DETECTORS if name != "pca_autoencoder"}
    for column in leads.usable:
        factors = category_conditions(column, examples.labelled)
        if column.is_number:
            factors += [Factor(column.name, shape) for shape in CURVES]
        if column.counts[MISSING]:
            factors.append(Factor(column.name, "is"))
        candidates |= {(factor,): 1.0 for factor in factors}
    if (examples.target >= SUSPICIOUS / TOP_LABEL).sum() >= 2:
        for rule in find_rules(leads.usable, examples.labelled, examples.rows, examples.target, examples.weights):
            candidates.setdefault(rule, RULE_COST * math.sqrt(len(rule)))
    return candidates


def _plain_candidates(leads: Leads, examples: Examples) -> Candidates:
    candidates: Candidates = {}
    for column in leads.usable:
        if column.is_number:
            candidates[Factor(column.name, "z"),] = PLAIN_COST
        candidates |= {(factor,): 1.0 for factor in category_conditions(column, examples.labelled)}
    return candidates
