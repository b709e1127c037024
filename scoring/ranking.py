"""One model's scores for every lead, as a list and as a queue for review."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from scoring import explore
from scoring.columns import Floats, Positions
from scoring.errors import ScoringError
from scoring.label_check import Check, check
from scoring.leads import Leads
from scoring.model import Factor, Model

BASELINE = "Baseline"


def locate(index: pd.Index, leads: Sequence[Hashable] | pd.Index | Positions) -> Positions:
    wanted = pd.Index(cast(Any, leads))
    positions = index.get_indexer(wanted)
    if (positions < 0).any():
        raise ScoringError(f"There is no lead {wanted[positions < 0].tolist()[0]!r} among these measures.")
    return positions


def measure_table(leads: Leads, rows: Positions) -> pd.DataFrame:
    values = {
        column.name: column.values(rows)
        if column.is_number
        else pd.array([column.category(code) if code else None for code in column.codes[rows]], dtype="str")
        for column in leads.columns
    }
    return pd.DataFrame(values, index=rows)


@dataclass(frozen=True, eq=False)
class Ranking:
    model: Model
    leads: Leads
    index: pd.Index
    labelled: Positions
    labels: Floats

    @cached_property
    def scores(self) -> pd.Series:
        """On the labels' 0-10 scale, unclipped, in the order of the measures. Higher comes first in the list."""
        return pd.Series(self.model.score(self.leads), index=self.index, name="score", copy=False)

    @cached_property
    def order(self) -> Positions:
        """Every lead's position, best first. Ties go to the more unusual lead, then to the earlier."""
        return self._sorted(np.arange(len(self.leads)))

    @property
    def explores(self) -> bool:
        return bool(explore.explored_per_round(self.labels))

    @cached_property
    def review_order(self) -> Positions:
        """The positions of all unlabelled leads, in the order in which to review them."""
        first = self._head(explore.EXPLORED_PLACES)
        later = np.ones(len(self.leads), dtype=bool)
        later[first] = later[self.labelled] = False
        return np.concatenate([first, self.order[later[self.order]]])

    def queue(self, count: int) -> pd.Index:
        """The next unlabelled leads to review."""
        return self.index[self._head(count) if 0 < count <= explore.EXPLORED_PLACES else self.review_order[:count]]

    def check(self, previous: Floats | None = None) -> Check:
        """How well the model predicts labels that it was not fitted on.

        `previous` has the former ranking's score for each of `labelled`: NaN where that ranking lacked the lead, or
        was fitted on its label and so has seen the answer.
        """
        return check(self.leads, self.model.kind, self.labelled, self.labels, previous)

    def contributions(self, leads: Sequence[Hashable] | pd.Index) -> pd.DataFrame:
        """A row a lead, which sums to its score: the baseline, then each measure and detector that has weight."""
        rows = locate(self.index, leads)
        parts = self.model.parts(self.leads, rows)
        names = [Factor(name, "detector").title if is_detector else name for name, is_detector in parts]
        points = np.column_stack([np.full(len(rows), self.model.intercept), *parts.values()])
        return pd.DataFrame(points, index=self.index[rows], columns=[BASELINE, *names])

    def _head(self, count: int) -> Positions:
        """The start of the queue, without sorting every lead."""
        best = self._sorted(explore.top(self.scores.to_numpy(), count + len(self.labelled)))
        return explore.mix(self.leads, best[~np.isin(best, self.labelled)][:count], self.labelled, self.labels)

    def _sorted(self, rows: Positions) -> Positions:
        keys = -self.scores.to_numpy()[rows]
        order = np.argsort(keys)
        # The quick sort is not stable, so the leads that tie are sorted again among themselves.
        equal = np.diff(keys[order]) == 0
        tied = np.flatnonzero(np.append(equal, False) | np.insert(equal, 0, False))
        again = np.sort(order[tied])
        order[tied] = again[np.lexsort((-self.leads.rarity()[rows[again]], keys[again]))]
        return rows[order]
