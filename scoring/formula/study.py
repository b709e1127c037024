"""Fits a formula and puts it to the test: held-out accuracy beside its peers, expected values, and plots."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from scoring.errors import ScoringError
from scoring.formula.columns import Floats, Inputs
from scoring.formula.model import Formula
from scoring.formula.regressor import FormulaRegressor
from scoring.formula.shapes import background
from scoring.options import Progress

FOLDS = 5
# Four to a fold. Below this, a held-out accuracy says nothing.
FEWEST_ROWS = 20


@dataclass(frozen=True)
class Accuracy:
    """The share of the variation (R²) that each model explains in rows that it was not fitted on."""

    linear: float
    formula: float
    trees: float


@dataclass(frozen=True)
class Plot:
    """How the trees' prediction moves with one column, and the formula's imitation, both around their mean."""

    column: str
    at: tuple[float, ...] | tuple[str, ...]
    trees: tuple[float, ...]
    formula: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Study:
    formula: Formula
    accuracy: Accuracy
    plots: tuple[Plot, ...]
    expected: Floats  # for every row, by a formula that never saw that row's own value
    folds: np.ndarray  # the fold in which each row was held out; -1 for the rows that no formula was fitted on


def study_formula(
    regressor: FormulaRegressor,
    table: pd.DataFrame,
    target: Floats,
    progress: Progress | None = None,
    judged: np.ndarray | None = None,
) -> Study:
    """Rows whose target is blank teach nothing, and still get an expected value. The rows' order does not matter.

    With `judged`, only the rows that it flags count towards the accuracies.
    """
    known = np.flatnonzero(np.isfinite(target))
    if len(known) < FEWEST_ROWS:
        raise ScoringError(f"A formula needs {FEWEST_ROWS} rows that have the number to explain; {len(known)} do.")
    if not np.ptp(target[known]):
        raise ScoringError("The number to explain is the same in every row, so there is nothing to explain.")
    sample = teaching_rows(regressor, table, target)
    folds = np.full(len(table), -1)
    # Dealing the rows out by size gives every fold its share of the few high values.
    folds[sample[np.argsort(target[sample], kind="stable")]] = np.arange(len(sample)) % FOLDS

    def fit(step: int, rows: np.ndarray) -> FormulaRegressor:
        def report(share: float, phrase: str) -> None:
            if progress:
                progress((step + share) / (FOLDS + 1), "Testing the formula on held-out rows" if step else phrase)

        fitted: FormulaRegressor = clone(regressor).fit(table.iloc[rows], target[rows], report)
        return fitted

    with threadpool_limits(1):
        final = fit(0, sample)
        linear, expected, trees = np.zeros(len(table)), final.predict(table), np.zeros(len(table))
        for fold in range(FOLDS):
            taught, held = sample[folds[sample] != fold], sample[folds[sample] == fold]
            model = fit(fold + 1, taught)
            seen, unseen = (Inputs(table.iloc[rows], model.formula_.columns) for rows in (taught, held))
            line = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-1, 4, 6))).fit(_flat(seen), target[taught])
            linear[held] = line.predict(_flat(unseen)).clip(target[taught].min(), target[taught].max())
            expected[held] = model.predict(table.iloc[held])
            trees[held] = model.trees_.predict(unseen.matrix())
    scored = sample if judged is None else sample[judged[sample]]
    accuracy = Accuracy(*(float(r2_score(target[scored], each[scored])) for each in (linear, expected, trees)))
    return Study(final.formula_, accuracy, _plots(final, table.iloc[sample]), expected, folds)


def teaching_rows(regressor: FormulaRegressor, table: pd.DataFrame, target: Floats) -> np.ndarray:
    """A sample of the rows that have a target, in a random order that goes by their contents, not their places."""
    known = np.flatnonzero(np.isfinite(target))
    contents = pd.util.hash_pandas_object(table.iloc[known], index=False).to_numpy() ^ pd.util.hash_array(target[known])
    shuffled = np.random.default_rng(regressor.random_state).permutation(len(known))
    return known[np.argsort(contents, kind="stable")[shuffled[: regressor.max_rows]]]


def _flat(inputs: Inputs) -> Floats:
    indicators = [codes[:, None] == np.arange(len(inputs.levels[name])) for name, codes in inputs.codes.items()]
    return np.column_stack([*inputs.numbers.values(), *indicators]).astype(np.float64)


def _plots(fitted: FormulaRegressor, table: pd.DataFrame) -> tuple[Plot, ...]:
    """A plot for each column, the one that moves the trees most first."""
    rows = table.rename(columns=str).iloc[background(len(table))]
    levels = {column.name: column.levels for column in fitted.formula_.columns}
    plots = []
    for shape in sorted(fitted.shapes_, key=lambda shape: -shape.heights.std()):
        names = levels[shape.column]
        at = tuple(names[int(code)] for code in shape.grid) if names else tuple(shape.grid.tolist())
        varied = rows.iloc[np.tile(np.arange(len(rows)), len(at))].copy()
        varied[shape.column] = np.repeat(at, len(rows))
        imitation = fitted.predict(varied).reshape(len(at), -1).mean(axis=1)
        curves = (tuple((heights - heights.mean()).tolist()) for heights in (shape.heights, imitation))
        plots.append(Plot(shape.column, at, *curves))
    return tuple(plots)
