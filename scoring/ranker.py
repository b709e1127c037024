"""Ranks a table of leads, first by how unusual they are and then by what labels teach."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa

from scoring import explain, learn
from scoring.columns import Floats, Positions
from scoring.detectors import place, prepare
from scoring.errors import ScoringError
from scoring.leads import SCORE_NAMES, Leads
from scoring.model import TOP_LABEL, Kind, Model
from scoring.options import Progress, RankerOptions
from scoring.ranking import Ranking, locate, measure_table

DEFAULT_OPTIONS = RankerOptions()


class Ranker:
    """Does the label-free work once. `measures` has a row a lead, of numbers and categories; its column names are
    used in sentences, so they should be the names that people know."""

    def __init__(
        self,
        measures: pd.DataFrame,
        seed: int = 0,
        options: RankerOptions = DEFAULT_OPTIONS,
        progress: Progress | None = None,
    ) -> None:
        if not len(measures):
            raise ScoringError("There are no leads to rank. Check that the filters leave some.")
        for what, names in (("leads", measures.index), ("measures", measures.columns.astype(str))):
            if not names.is_unique:
                raise ScoringError(f"Two {what} are called {names[names.duplicated()].tolist()[0]!r}. Rename one.")
        self.index = measures.index
        self.leads = prepare(measures, seed, options, progress)

    def save(self, folder: Path | str) -> None:
        self.leads.save(Path(folder))

    @classmethod
    def load(cls, folder: Path | str) -> Ranker:
        """Maps a saved ranker into memory. Its leads are numbered from 0."""
        ranker = cls.__new__(cls)
        ranker.leads = Leads.load(Path(folder))
        ranker.index = pd.RangeIndex(len(ranker.leads))
        return ranker

    @property
    def detectors(self) -> pd.DataFrame:
        """Every single score in its own units, and their blend, "unusualness", from 0 to 1."""
        return pd.DataFrame(self.leads.detectors.T, index=self.index, columns=SCORE_NAMES, copy=False)

    def rank(self, labels: pd.Series, model: str = "guided") -> Ranking:
        """`labels` holds 0 to 10 for part of the index, and may be empty."""
        if model not in ("guided", "plain", "formula"):
            raise ScoringError(f"There is no model called {model!r}. Choose guided, plain or formula.")
        positions, values = self._read(labels)
        examples = learn.Examples.of(self.leads, positions, values)
        fitted = learn.fit(self.leads, examples, cast(Kind, model))
        return Ranking(fitted, self.leads, self.index, positions, values)

    def explain(self, model: Model, lead: Hashable) -> explain.Explanation:
        """Why one lead scores as it does, without scoring the others."""
        return explain.explain(self.leads, model, int(locate(self.index, [lead])[0]))

    def top_reasons(self, model: Model, leads: Sequence[Hashable] | Positions, count: int = 3) -> pa.Table:
        """A row a lead: sentences `reason_1`, `reason_2`... and `data_error`, each null where there is none."""
        return explain.top_reasons(self.leads, model, locate(self.index, leads), count)

    def measures(self, leads: Sequence[Hashable] | Positions) -> pd.DataFrame:
        """Some leads' values of the measures that were not left out."""
        rows = locate(self.index, leads)
        return measure_table(self.leads, rows).set_axis(self.index[rows])

    def score(self, model: Model, measures: pd.DataFrame) -> Floats:
        """What further leads, real or made up, would score among these."""
        return model.score(place(self.leads, measures)) if len(measures) else np.empty(0)

    def _read(self, labels: pd.Series) -> tuple[Positions, Floats]:
        """Labels in the order of the leads, so that the order in which they were given changes nothing."""
        labels = labels.dropna()
        values = pd.to_numeric(labels, errors="coerce").astype(float)
        wrong = labels[~values.between(0, TOP_LABEL)]
        if len(wrong):
            raise ScoringError(f"Lead {wrong.index[0]} has the label {wrong.iloc[0]}. A label is from 0 to 10.")
        positions, lead = np.unique(locate(self.index, labels.index), return_inverse=True)
        return positions, np.bincount(lead, values.to_numpy()) / np.bincount(lead)
