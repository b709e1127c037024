"""The readable formula as a scikit-learn estimator."""

import math
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from scoring.errors import ScoringError
from scoring.formula.columns import Floats, Inputs, describe_columns
from scoring.formula.factors import Place, term_values
from scoring.formula.model import Formula
from scoring.formula.proposals import Proposer, rounded
from scoring.formula.search import find_terms
from scoring.formula.shapes import fit_trees, partial_dependence
from scoring.options import Progress

# Sixty terms learn no more from further rows.
SAMPLE_ROWS = 30_000
# The outermost values are held within reach of the rest, or one typing error would drown all that can be learnt.
WILD_SHARE = 0.005
WEIGHT_DIGITS = 4
KILOMETRES_PER_DEGREE = 111.2


class FormulaRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A weighted sum of at most `max_terms` steps, hinges, curves, category groups, pairs and nearnesses.

    `place` names the east and north columns, such as ("longitude", "latitude"). More than `max_rows` rows are sampled.
    After `fit`: `formula_` is what to store and print, `trees_` the boosted trees and `shapes_` their dependences.
    """

    def __init__(
        self,
        max_terms: int = 60,
        place: tuple[str, str] | None = None,
        max_rows: int = SAMPLE_ROWS,
        random_state: int = 0,
    ) -> None:
        self.max_terms = max_terms
        self.place = place
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike, progress: Progress | None = None) -> Self:
        table, target = pd.DataFrame(X).rename(columns=str), np.asarray(y, dtype=np.float64)
        self._check(table, target)
        self.n_features_in_ = table.shape[1]
        if len(table) > self.max_rows:
            sample = np.random.default_rng(self.random_state).choice(len(table), self.max_rows, replace=False)
            table, target = table.iloc[sample], target[sample]
        columns = describe_columns(table)
        if not columns:
            raise ScoringError("None of the chosen columns varies from row to row. Choose others to explain with.")
        inputs = Inputs(table, columns)
        low, high = np.quantile(target, [WILD_SHARE, 1 - WILD_SHARE])
        if low < high:
            target = np.clip(target, low - (high - low), high + (high - low))

        def report(share: float) -> None:
            if progress:
                progress(share, "Finding the formula's terms")

        # OpenMP's threads spin while they wait, which is many times slower than one thread when cores are shared.
        with threadpool_limits(1):
            self.trees_ = fit_trees(inputs, target, self.random_state)
            self.shapes_ = partial_dependence(self.trees_, inputs)
            proposer = Proposer(inputs, self.shapes_, self._place(inputs), self.random_state)
            found = find_terms(proposer, target, self.max_terms, report) if np.ptp(target) else []
        weights, intercept = [], float(target.mean())
        for term, effect in found:
            values = term_values(term, inputs)
            weights.append(rounded(effect / values.std(), WEIGHT_DIGITS))
            intercept -= weights[-1] * float(values.mean())
        decimals = WEIGHT_DIGITS - math.floor(math.log10(target.std() or 1))
        self.formula_ = Formula(columns, tuple(term for term, _ in found), tuple(weights), round(intercept, decimals))
        self.coef_, self.intercept_ = np.array(weights), self.formula_.intercept
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        check_is_fitted(self)
        return self.formula_.transform(pd.DataFrame(X))

    def predict(self, X: pd.DataFrame) -> Floats:
        check_is_fitted(self)
        return self.formula_.predict(pd.DataFrame(X))

    def get_feature_names_out(self, input_features: object = None) -> list[str]:
        check_is_fitted(self)
        return self.formula_.term_words()

    def _check(self, table: pd.DataFrame, target: Floats) -> None:
        if self.max_terms < 1:
            raise ScoringError("A formula needs at least one term.")
        if target.shape != (len(table),) or not len(table) or not np.isfinite(target).all():
            raise ScoringError("Give one number to explain for each row, and leave out the rows where it is blank.")
        if table.columns.has_duplicates:
            raise ScoringError(f"Two columns are called “{table.columns[table.columns.duplicated()][0]}”. Rename one.")
        for name in self.place or ():
            if name not in table or not pd.api.types.is_numeric_dtype(table[name]):
                raise ScoringError(f"The place needs a column of numbers called “{name}”.")

    def _place(self, inputs: Inputs) -> Place | None:
        """Coordinates called longitude and latitude are degrees, with distances in km; others are a flat grid."""
        if not self.place or not set(self.place) <= inputs.numbers.keys():
            return None
        east, north = self.place
        latitude = float(np.median(inputs.numbers[north]))
        if "lat" not in north.lower() or abs(latitude) >= 90:
            return Place(east, north)
        east_length = rounded(KILOMETRES_PER_DEGREE * math.cos(math.radians(latitude)), 3)
        return Place(east, north, east_length, KILOMETRES_PER_DEGREE, "km")
