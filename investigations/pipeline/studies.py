"""Fits a recipe's formulas and makes its ratio studies. Each depends on one table alone, so runs share them."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from investigations.pipeline.files import read_columns, read_json, write_columns, write_json
from investigations.pipeline.model_recipes import FormulaRecipe, RatioStudyRecipe, Scale, StudyRecipe
from investigations.pipeline.progress import Progress
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import Rows, Scope, Tables, find_column
from investigations.tables import Source
from scoring.errors import ScoringError
from scoring.formula.columns import in_years
from scoring.measures.categories import Numbers, Positions
from scoring.ranking import Ranking
from scoring.ratio_study import TRIM, ratio_study

if TYPE_CHECKING:
    from scoring.formula.study import Study

REPORT = "study.json"
# Among amounts as large as this, a zero stands for "not sold" or "not known".
MONEY = 1000
# How far the mean must lie above the median, in standard deviations, for percentages to suit better than differences.
LOPSIDED = 0.08


def check_study(spec: StudyRecipe, tables: Tables) -> None:
    if spec.dataset not in tables:
        raise RecipeError(f"“{spec.name}” needs {spec.dataset}, but the recipe uses only: {', '.join(tables)}.")
    formula = isinstance(spec, FormulaRecipe)
    numbers = (spec.explain, *(spec.place or ())) if isinstance(spec, FormulaRecipe) else (spec.assessed, spec.price)
    for name in spec.using if isinstance(spec, FormulaRecipe) else ():
        find_column(spec.dataset, tables[spec.dataset], name)
    for name in numbers:
        if find_column(spec.dataset, tables[spec.dataset], name).type != "number":
            raise RecipeError(
                f"The {'formula' if formula else 'ratio study'} “{spec.name}” needs numbers in “{name}”. "
                "Choose another column, or correct this one’s type."
            )


def build_study(spec: StudyRecipe, tables: Tables, seed: int, folder: Path, progress: Progress | None = None) -> None:
    check_study(spec, tables)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if isinstance(spec, RatioStudyRecipe):
            assessed, price = (_numbers(tables[spec.dataset], name) for name in (spec.assessed, spec.price))
            report = asdict(ratio_study(assessed, price, TRIM if spec.trim else None))
        else:
            report = _fit_formula(spec, tables[spec.dataset], seed, folder, progress)
    except ScoringError as error:
        raise RecipeError(f"“{spec.name}”: {error}") from None
    write_json(folder / REPORT, report)


def build_label_study(lasso: Ranking, folder: Path, progress: Progress) -> None:
    from scoring.formula.labels import contest

    found = contest(lasso, progress)
    report = _formula_report(found.study, found.table, "score")
    outcome = {
        "labels": len(lasso.labels),
        "lasso": found.lasso,
        "beats_lasso": found.won,
        "model": found.model.to_json(),
    }
    write_json(folder / REPORT, report | outcome)


def read_study(folder: Path) -> dict[str, Any]:
    return read_json(folder / REPORT)


def _formula_report(study: Study, table: pd.DataFrame, subject: str, notes: Sequence[str] = ()) -> dict[str, Any]:
    """All that a page or the API says of a formula, so that the web process only has to read it."""
    from scoring.formula.factors import figure

    formula = study.formula
    effects = formula.transform(table[study.folds >= 0]).std(axis=0) * np.abs(formula.weights)
    terms = zip(formula.terms, formula.weights, formula.term_words(), effects, strict=True)
    return {
        "subject": subject,
        "rows": int((study.folds >= 0).sum()),
        "accuracy": asdict(study.accuracy),
        "intercept": formula.intercept,
        "printed_intercept": figure(formula.intercept),
        "terms": [
            {
                "weight": weight,
                "printed": figure(weight),
                "words": words if len(term) > 1 else words[1:-1],
                "effect": float(effect),
            }
            for term, weight, words, effect in terms
        ],
        "notes": [*notes, *formula.notes()],
        "text": "\n".join([formula.words(subject), *notes]),
        "plots": [asdict(plot) for plot in study.plots],
        "formula": formula.to_json(),
    }


def formula_inputs(table: Source, names: Sequence[str], rows: Positions | None = None) -> pd.DataFrame:
    """Columns as a formula and the audit take them: numbers and text."""
    columns: dict[str, Any] = {}
    for name in names:
        values = table.values(name) if rows is None else table.values(name).take(rows)
        if table.column(name).type == "text":
            columns[name] = pd.array(values, dtype="str")
        elif table.column(name).type == "date":
            columns[name] = in_years(values.to_numpy())
        else:
            columns[name] = values.to_numpy()
    return pd.DataFrame(columns)


def expected_rows(scope: Scope, name: str, actual: str | None = None) -> tuple[Rows, Numbers]:
    """The leads' rows in a formula's dataset, and for each the expected value, or the gap of `actual` from it."""
    spec = next((formula for formula in scope.recipe.formulas if formula.name == name), None)
    if spec is None:
        raise RecipeError(f"There is no formula called “{name}”.")
    rows = scope.rows(spec.dataset)
    check_study(spec, scope.tables)
    found = None if actual is None else rows.typed(actual).expect(actual, "number").data
    if not scope.size:
        return rows, np.zeros(0)
    if name not in scope.fitted:
        raise RecipeError(f"The formula “{name}” has not been fitted to today’s file. Press Retrain first.")
    expected = read_columns(scope.fitted[name] / "expected.arrow")["expected"].to_numpy()[rows.rows]
    if found is None:
        return rows, expected
    if not read_study(scope.fitted[name])["logarithm"]:
        return rows, found - expected
    return rows, np.where((found > 0) | (actual != spec.explain), 100 * (found / expected - 1), np.nan)


def _fit_formula(
    spec: FormulaRecipe, table: Source, seed: int, folder: Path, progress: Progress | None
) -> dict[str, Any]:
    from scoring.formula.regressor import FormulaRegressor
    from scoring.formula.study import study_formula

    inputs, actual = formula_inputs(table, spec.columns), _numbers(table, spec.explain)
    logarithm = _suits_logarithm(spec.scale, actual)
    target = np.log(np.where(actual > 0, actual, np.nan)) if logarithm else actual
    study = study_formula(FormulaRegressor(spec.max_terms, spec.place, random_state=seed), inputs, target, progress)
    expected = np.exp(study.expected) if logarithm else study.expected
    write_columns(folder / "expected.arrow", {"expected": expected})
    notes = [
        f"{name} counts in years: 1 July 2024 is 2024.5." for name in spec.columns if table.column(name).type == "date"
    ]
    if logarithm:
        notes.append(f"The sum is a natural logarithm: raise e (2.71828…) to it to get {spec.explain}.")
    misses = np.abs(actual - expected) / (np.exp(target) if logarithm else 1)
    return _formula_report(study, inputs, f"ln({spec.explain})" if logarithm else spec.explain, notes) | {
        "logarithm": logarithm,
        "known_rows": int(np.isfinite(target).sum()),
        "zero_rows": int((actual <= 0).sum()) if logarithm else 0,
        "typical_miss": float(np.median(misses[np.isfinite(target)])),
    }


def _suits_logarithm(scale: Scale, values: Numbers) -> bool:
    positive = values[values > 0]
    if scale != "auto" or not len(positive):
        return scale == "logarithm"
    if np.median(positive) >= MONEY:
        return bool((values < 0).sum() <= len(positive) / 100 and positive.max() > 2 * positive.min())
    return bool(not (values <= 0).any() and positive.mean() - np.median(positive) > LOPSIDED * positive.std())


def _numbers(table: Source, name: str) -> Numbers:
    return np.asarray(table.values(name).to_numpy(), dtype=np.float64)
