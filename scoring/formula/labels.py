"""A formula whose number to explain is the team's labels, which can then stand in for the Lasso as the ranking."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from scoring import learn
from scoring.errors import ScoringError
from scoring.formula.columns import Floats
from scoring.formula.ranked import as_model
from scoring.formula.regressor import FormulaRegressor
from scoring.formula.study import FEWEST_ROWS, FOLDS, Study, study_formula, teaching_rows
from scoring.leads import Leads
from scoring.model import TOP_LABEL, Model
from scoring.options import Progress
from scoring.ranking import Ranking, measure_table

# Each lead's reasons are read term by term, so a ranking's formula is kept shorter than a valuation's.
MOST_TERMS = 15
UNLABELLED_PER_LABEL = 0.25
PLAINEST_SHARE = 0.05  # a few plain leads get labelled by chance, too few to speak for the rest


@dataclass(frozen=True, eq=False)
class Contest:
    """The formula against the Lasso, each predicting the same held-out labels. `lasso` is that model's R²."""

    study: Study
    table: pd.DataFrame
    model: Model
    lasso: float

    @property
    def won(self) -> bool:
        return bool(self.model.terms) and self.study.accuracy.formula > max(self.lasso, 0)


def label_model(leads: Leads, examples: learn.Examples) -> Model | None:
    """The formula as a ranking's model, or None while the labels are too few or too alike to give it a term."""
    if len(examples.labelled) < FEWEST_ROWS or not leads.usable:
        return None
    table, target = _teaching(leads, examples)
    regressor = FormulaRegressor(MOST_TERMS, random_state=leads.seed)
    rows = teaching_rows(regressor, table, target)
    formula = regressor.fit(table.iloc[rows], target[rows]).formula_
    return as_model(formula, len(examples.labelled)) if formula.terms else None


def contest(ranking: Ranking, progress: Progress | None = None) -> Contest:
    """Sets a formula against this ranking's Lasso, on the labels that it was fitted on."""
    leads, labelled, labels = ranking.leads, ranking.labelled, ranking.labels
    if len(labels) < FEWEST_ROWS or not np.ptp(labels):
        raise ScoringError(f"A formula needs {FEWEST_ROWS} labelled leads, not all alike. There are {len(labels)}.")
    table, target = _teaching(leads, learn.Examples.of(leads, labelled, labels))
    regressor = FormulaRegressor(MOST_TERMS, random_state=leads.seed)
    study = study_formula(regressor, table, target, progress, judged=np.arange(len(table)) < len(labels))
    folds, rival = study.folds[: len(labels)], np.zeros(len(labels))
    for held in (folds == fold for fold in range(FOLDS)):
        examples = learn.Examples.of(leads, labelled[~held], labels[~held], labelled[held])
        rival[held] = learn.fit(leads, examples, ranking.model.kind).score(leads, labelled[held])
    # A score beyond the scale is no worse a prediction than its end.
    lasso = r2_score(labels[folds >= 0], rival[folds >= 0].clip(0, TOP_LABEL))
    return Contest(study, table, as_model(study.formula, len(labels)), float(lasso))


def _teaching(leads: Leads, examples: learn.Examples) -> tuple[pd.DataFrame, Floats]:
    """The labelled leads, then as 0s some that are plainer than those: of plain leads, the labels say nothing."""
    count = len(examples.labelled)
    wanted = int(max(learn.BACKGROUND_WEIGHT, UNLABELLED_PER_LABEL * count))
    others = count + np.random.default_rng(leads.seed).permutation(len(examples.rows) - count)[:wanted]
    rarity = leads.rarity()
    others = others[rarity[examples.rows[others]] < np.quantile(rarity[examples.labelled], PLAINEST_SHARE)]
    chosen = np.concatenate([np.arange(count), others])
    return measure_table(leads, examples.rows[chosen]), (TOP_LABEL * examples.target[chosen]).astype(np.float64)
