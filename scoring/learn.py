"""Fits the guided or the plain Lasso to labels."""

import numpy as np

from scoring import lasso
from scoring.columns import MISSING, Floats, Positions
from scoring.leads import Leads
from scoring.model import OVERALL, TOP_LABEL, UNLABELLED, Factor, Model, Shape, Term
from scoring.options import DETECTORS

# Most leads are innocent, so random unlabelled ones stand in as 0s. That lets a model learn from its first label.
BACKGROUND_LEADS = 1000
BACKGROUND_WEIGHT = 15.0
L1, L2 = 0.15, 0.05
CURVES: tuple[Shape, ...] = ("high_rank", "low_rank", "high_size", "low_size")


def fit(leads: Leads, positions: Positions, labels: Floats, guided: bool) -> Model:
    if not len(labels):
        return UNLABELLED
    drawn = np.random.default_rng(leads.seed).choice(len(leads), min(len(leads), BACKGROUND_LEADS), replace=False)
    background = np.setdiff1d(drawn, positions)
    rows = np.concatenate([positions, background])
    weights = np.concatenate([np.ones(len(labels)), np.full(len(background), BACKGROUND_WEIGHT / BACKGROUND_LEADS)])
    target = np.concatenate([labels / TOP_LABEL, np.zeros(len(background))])
    factors = [Factor(name, "detector") for name in DETECTORS] if guided else []
    for column in leads.usable:
        if column.categories is None:
            factors += [Factor(column.name, shape) for shape in (CURVES if guided else ("z",))]
        else:
            seen = [code for code in np.unique(column.codes[positions]) if 0 < code <= len(column.categories)]
            factors += [Factor(column.name, "is", column.categories[code - 1]) for code in seen]
        if guided and column.counts[MISSING]:
            factors.append(Factor(column.name, "missing"))
    design = np.array([factor.values(leads, rows) for factor in factors]).reshape(len(factors), len(rows))
    if guided:
        target -= OVERALL.values(leads, rows)
    intercept, found = lasso.solve(design, target, weights, np.full(len(factors), L1), L2)
    terms = tuple(Term(TOP_LABEL * float(found[i]), (factors[i],)) for i in np.flatnonzero(found))
    if guided:
        return Model("guided", TOP_LABEL * intercept, UNLABELLED.terms + terms, len(labels))
    return Model("plain", TOP_LABEL * intercept, terms, len(labels))
