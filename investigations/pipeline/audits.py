"""Audits a ranking and the recipe's formulas against the team's marks."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from investigations.pipeline.measures import Expected
from investigations.pipeline.model_recipes import FormulaRecipe
from investigations.pipeline.ranking import StoredRanking
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Tables
from investigations.pipeline.stored_run import StoredRun
from investigations.pipeline.studies import formula_inputs, read_study
from scoring.audit import Audit, Role, Scope, audit, column_kinds, exact, representation, stand_ins
from scoring.audit.rankings import audit_ranking, sample_of, top_of
from scoring.formula.model import Formula
from scoring.measures.categories import Positions
from scoring.model import Model

FORMAT = 1
# Enough rows to tell a stand-in from chance, and to pin an exact explanation's share to a point or so.
STAND_IN_ROWS, FORMULA_ROWS = 20_000, 1000

Report = dict[str, Any]


def audit_models(
    recipe: Recipe,
    tables: Tables,
    fitted: Mapping[str, Path],
    ranking: StoredRanking | None,
    *,
    replaced: Collection[str] = (),
    label_formula: Model | None = None,
) -> Report:
    """A report on each model. `failed` and `reasons` are the ranking's, which fails with a formula that feeds it.

    `replaced` names the tables that are newer than the ranking, whose rows can no longer be traced to its top.
    """
    models, reasons = [], []
    for spec in recipe.formulas:
        if spec.name in fitted:
            traced = None if spec.dataset in replaced else ranking
            models.append(_audit_formula(recipe, spec, tables, fitted[spec.name], traced))
    if ranking is not None:
        run, labels = ranking.run, ranking.labels
        names = {measure.name for measure in run.measures}
        marks = {name: mark for name, mark in recipe.audit.marks.items() if name in names}
        result = audit_ranking(run.ranker, ranking.model, ranking.order, marks, labels)
        inherited = dict(_inherited_failures(run, models))
        report = _report("ranking", "The ranking", result, _sensitive_measures(run, marks, ranking.order))
        reasons = [*result.reasons, *inherited.values()]
        report |= {"failed": bool(reasons), "reasons": reasons, "culprits": [*report["culprits"], *inherited]}
        models.insert(0, report)
        if label_formula is not None:
            order = np.lexsort((-run.ranker.leads.rarity(), -label_formula.score(run.ranker.leads)))
            result = audit_ranking(run.ranker, label_formula, order, marks, labels)
            models.append(_report("labels", "The team’s labels", result, _sensitive_measures(run, marks, order)))
    return {"format": FORMAT, "failed": bool(reasons), "reasons": reasons, "models": models}


def _report(kind: str, name: str, result: Audit, sensitive: list[Report]) -> Report:
    """The culprits are what to leave out: each sensitive name that counts, and a failed kind's heaviest."""
    failed = [finding for finding in result.findings if finding.failed]
    culprits = [part for each in failed for part, _ in each.leading[: None if each.role == "sensitive" else 1]]
    return {"kind": kind, "name": name, **asdict(result), "culprits": sorted(set(culprits)), "sensitive": sensitive}


def _inherited_failures(run: StoredRun, formulas: list[Report]) -> Iterator[tuple[str, str]]:
    failed = {formula["name"] for formula in formulas if formula["failed"]}
    for measure in run.recipe.measures:
        counts = not measure.ranked or measure.name not in run.recipe.ranking.left_out
        if isinstance(measure, Expected) and measure.formula in failed and counts:
            yield measure.name, f"{measure.name}: it comes from the formula “{measure.formula}”, which fails its audit."


def _sensitive_measures(run: StoredRun, marks: Mapping[str, Role], order: Positions) -> list[Report]:
    def column(measure_id: str, rows: Positions | None = None) -> pd.Series:
        values = run.column(measure_id) if rows is None else run.column(measure_id).take(rows)
        return pd.Series(values) if isinstance(values, np.ndarray) else values.to_pandas()

    sensitive = [measure for measure in run.measures if marks.get(measure.name) == "sensitive"]
    if not sensitive:
        return []
    rows = sample_of(len(run), STAND_IN_ROWS, run.recipe.seed)
    in_use = [measure for measure in run.measures if measure.name not in run.recipe.ranking.left_out]
    others = pd.DataFrame({measure.name: column(measure.id, rows) for measure in in_use})
    return [_sensitive(measure.name, column(measure.id), rows, others, top_of(order)) for measure in sensitive]


def _sensitive(name: str, column: pd.Series, rows: Positions, others: pd.DataFrame, top: Positions) -> Report:
    found = stand_ins(column.iloc[rows], others.drop(columns=name, errors="ignore"))
    return {
        "name": name,
        "in_use": name in others,
        "stand_ins": [asdict(stand_in) for stand_in in found],
        "groups": [asdict(group) for group in representation(column, top)] if len(top) else [],
    }


def _audit_formula(
    recipe: Recipe, spec: FormulaRecipe, tables: Tables, folder: Path, ranking: StoredRanking | None
) -> Report:
    """Over the dataset's rows, and over the rows of the leads at the top."""
    table, formula = tables[spec.dataset], Formula.from_json(read_study(folder)["formula"])
    marks = {name: role for name, role in recipe.audit.marks.items() if name in table.names and name != spec.explain}
    if not marks:
        return _report("formula", spec.name, audit([], {}), [])
    top = np.zeros(0, np.int64)
    if ranking is not None and spec.dataset in ranking.run.recipe.used_datasets:
        top = np.unique(ranking.run.members_in(spec.dataset, top_of(ranking.order))["row"].to_numpy())
    everywhere = sample_of(len(table), FORMULA_ROWS, recipe.seed)
    rows = np.concatenate([everywhere, top[sample_of(len(top), FORMULA_ROWS, recipe.seed)]])
    shares = formula.contributions(formula_inputs(table, spec.columns, rows), among=len(everywhere))
    scopes: dict[Scope, pd.DataFrame] = {"all": shares[: len(everywhere)], "top": shares[len(everywhere) :]}
    result = audit(column_kinds(marks), {scope: exact(part) for scope, part in scopes.items()})
    sensitive = []
    if names := [name for name, role in marks.items() if role == "sensitive"]:
        rows = sample_of(len(table), STAND_IN_ROWS, recipe.seed)
        others = formula_inputs(table, spec.columns, rows)
        columns = formula_inputs(table, names)
        sensitive = [_sensitive(name, columns[name], rows, others, top) for name in names]
    return _report("formula", spec.name, result, sensitive)
