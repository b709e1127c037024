"""Audits a ranking's model: exactly for its terms in the measures, and by LIME for its terms in unusualness."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from scoring.audit.columns import column_kinds, explain_rows, typical_positions
from scoring.audit.explanations import exact
from scoring.audit.findings import Audit, Role, Scope, audit
from scoring.columns import Floats, Positions
from scoring.model import TOP_LABEL, Model
from scoring.ranker import Ranker
from scoring.ranking import measure_table

# Explaining unusualness scores a hundred made-up leads for each real one, and this many pin a ratio to about a tenth.
SAMPLED_LEADS = 200
JUDGED_LEADS = 50
TYPICAL_AMONG = 2000
# The top is what one reporter gets through, or a tenth of a short list.
TOP, FEWEST_AT_TOP = 100, 10


def top_of(order: Positions) -> Positions:
    return order[: int(np.clip(len(order) // 10, FEWEST_AT_TOP, TOP))]


def sample_of(size: int, count: int, seed: int) -> Positions:
    return np.sort(np.random.default_rng(seed).choice(size, min(size, count), replace=False))


def audit_ranking(
    ranker: Ranker, model: Model, order: Positions, marks: Mapping[str, Role], labels: pd.Series | None = None
) -> Audit:
    """`order` holds positions, best first. A prediction is right when it and the label are on one side of 5."""
    kinds = column_kinds(marks)
    if not kinds:
        return audit([], {})
    leads = ranker.leads
    scopes: dict[Scope, Positions] = {"all": leads.sample(SAMPLED_LEADS), "top": top_of(order)}
    if labels is not None and len(labels):
        labelled = ranker.index.get_indexer(labels.sort_index().index)
        right = (model.score(leads, labelled) >= TOP_LABEL / 2) == (labels.sort_index().to_numpy() >= TOP_LABEL / 2)
        judged: dict[Scope, Positions] = {"right": labelled[right], "wrong": labelled[~right]}
        scopes |= {scope: rows[sample_of(len(rows), JUDGED_LEADS, leads.seed)] for scope, rows in judged.items()}
    explained = explain_leads(ranker, model, np.unique(np.concatenate(list(scopes.values()))))
    return audit(kinds, {scope: exact(explained.loc[rows]) for scope, rows in scopes.items()})


def explain_leads(ranker: Ranker, model: Model, positions: Positions) -> pd.DataFrame:
    """The points by which each measure sets each lead apart from a typical one. A row a position."""
    leads, names = ranker.leads, [column.name for column in ranker.leads.usable]
    among = leads.sample(TYPICAL_AMONG)
    pool = measure_table(leads, among)
    typical = typical_positions(pool)
    points = {name: np.zeros(len(positions)) for name in names}
    opaque = tuple(term for term in model.terms if any(factor.shape == "detector" for factor in term.factors))
    for term in (term for term in model.terms if term not in opaque):
        own = np.array([factor.values(leads, positions) for factor in term.factors], dtype=float)
        usual = np.array([factor.values(leads, among[[typical[factor.measure]]]) for factor in term.factors], float)
        for factor, share in zip(term.factors, _shapley_values(own, usual), strict=True):
            points[factor.measure] += term.weight * share
    explained = pd.DataFrame(points, index=positions)
    if opaque and names:
        rows, unusualness = measure_table(leads, positions), replace(model, terms=opaque)
        constant = {name: pool[name].iloc[0] for name in pool.columns if name not in points}
        explained += explain_rows(
            lambda table: ranker.score(unusualness, table.assign(**constant)), rows[names], pool[names], leads.seed
        )
    return explained


def _shapley_values(own: Floats, usual: Floats) -> list[Floats]:
    """Each factor's share of a product's change: its slope along the line from the usual values to the lead's own.

    That slope is a polynomial, which Gauss's rule integrates exactly.
    """
    nodes, weights = np.polynomial.legendre.leggauss(len(own))
    path = usual + (own - usual) * (nodes[:, None, None] + 1) / 2
    return [(own - usual)[at] * (weights / 2 @ np.delete(path, at, axis=1).prod(axis=1)) for at in range(len(own))]
