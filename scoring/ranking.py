"""One model's scores for every lead, as a list and as a queue for review."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from scoring.columns import Floats, Positions
from scoring.errors import ScoringError
from scoring.leads import Leads
from scoring.model import Factor, Model

BASELINE = "Baseline"


def locate(index: pd.Index, leads: Sequence[Hashable] | pd.Index | Positions) -> Positions:
    positions = index.get_indexer(pd.Index(leads))
    if (positions < 0).any():
        raise ScoringError(f"There is no lead {pd.Index(leads)[positions < 0].tolist()[0]!r} among these measures.")
    return positions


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
        return np.lexsort((-self.leads.rarity(), -self.scores.to_numpy()))

    @cached_property
    def review_order(self) -> Positions:
        """The positions of all unlabelled leads, in the order in which to review them."""
        return self.order[~np.isin(self.order, self.labelled)]

    def queue(self, count: int) -> pd.Index:
        """The next unlabelled leads to review."""
        return self.index[self.review_order[:count]]

    def contributions(self, leads: Sequence[Hashable] | pd.Index) -> pd.DataFrame:
        """A row a lead, which sums to its score: the baseline, then each measure and detector that has weight."""
        rows = locate(self.index, leads)
        parts = self.model.parts(self.leads, rows)
        names = [Factor(name, "detector").title if is_detector else name for name, is_detector in parts]
        points = np.column_stack([np.full(len(rows), self.model.intercept), *parts.values()])
        return pd.DataFrame(points, index=self.index[rows], columns=[BASELINE, *names])
