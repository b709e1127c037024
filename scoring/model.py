"""A ranking's formula: a baseline plus a few weighted terms, each made of one or more measures."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from scoring.columns import MISSING, Column, Floats, Rows
from scoring.errors import ScoringError
from scoring.leads import Leads
from scoring.options import DETECTORS, UNUSUALNESS, UNUSUALNESS_TITLE

FORMAT = 1
TOP_LABEL = 10.0
SCORE_UNIT = 3  # a rank or size score of 3 is about as far out as leads go, so it counts as 1

Kind = Literal["unlabelled", "guided", "plain"]
Shape = Literal["detector", "z", "high_rank", "low_rank", "high_size", "low_size", "missing", "is", "at_least", "under"]


@dataclass(frozen=True)
class Factor:
    """One simple function of one measure, or of one detector."""

    measure: str
    shape: Shape
    at: float | str | None = None  # the threshold or the category

    @property
    def title(self) -> str:
        if self.shape != "detector":
            return self.measure
        return UNUSUALNESS_TITLE if self.measure == UNUSUALNESS else DETECTORS[self.measure].title

    def table(self, column: Column) -> Floats:
        """The factor's value for each of the column's codes."""
        match self.shape, self.at:
            case "z", _:
                return np.nan_to_num((column.levels - column.mean) / column.deviation)
            case "high_rank" | "low_rank" | "high_size" | "low_size", _:
                scores = column.rank_scores if self.shape.endswith("rank") else column.size_scores
                return (scores if self.shape.startswith("high") else -scores).clip(0) / SCORE_UNIT
            case "at_least", float(threshold):
                return (column.levels >= threshold).astype(float)
            case "under", float(threshold):
                return (column.levels < threshold).astype(float)
        code = (column.categories or ()).index(str(self.at)) + 1 if self.shape == "is" else MISSING
        return (np.arange(len(column.counts)) == code).astype(float)

    def values(self, leads: Leads, rows: Rows) -> Floats:
        if self.shape == "detector":
            return leads.rarity(self.measure)[rows].astype(float)
        column = leads.by_name[self.measure]
        return column.z_scores(rows) if self.shape == "z" else self.table(column).take(column.codes[rows])


OVERALL = Factor(UNUSUALNESS, "detector")


@dataclass(frozen=True)
class Term:
    """Points on the 0-10 scale, times the product of the factors."""

    weight: float
    factors: tuple[Factor, ...]


@dataclass(frozen=True)
class Model:
    kind: Kind
    intercept: float
    terms: tuple[Term, ...]
    labels: int = 0  # how many it was fitted on

    def to_json(self) -> dict[str, Any]:
        terms = [{"weight": term.weight, "factors": [asdict(f) for f in term.factors]} for term in self.terms]
        return {"format": FORMAT, "kind": self.kind, "intercept": self.intercept, "labels": self.labels, "terms": terms}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Model":
        if data["format"] != FORMAT:
            raise ScoringError("This model was saved by another version of Leadline. Retrain to make a new one.")
        terms = tuple(Term(term["weight"], tuple(Factor(**f) for f in term["factors"])) for term in data["terms"])
        return cls(data["kind"], data["intercept"], terms, data["labels"])

    def parts(self, leads: Leads, rows: Rows) -> dict[tuple[str, bool], Floats]:
        """Points by (name, is a detector). A term of several measures is shared equally among them."""
        parts: dict[tuple[str, bool], Floats] = {}
        for term in self.terms:
            share = np.prod([f.values(leads, rows) for f in term.factors], axis=0) * (term.weight / len(term.factors))
            for factor in term.factors:
                key = factor.measure, factor.shape == "detector"
                parts[key] = parts[key] + share if key in parts else share
        return parts

    def score(self, leads: Leads, rows: Rows = slice(None)) -> Floats:
        """The sum of the parts and the intercept, with all the terms of one measure folded into one look-up."""
        total = np.full(len(leads.rarity()[rows]), self.intercept)
        tables: dict[str, Floats] = {}
        for term in self.terms:
            first, *others = term.factors
            if others or first.shape in ("detector", "z"):
                total += term.weight * np.prod([f.values(leads, rows) for f in term.factors], axis=0)
            else:
                table = term.weight * first.table(leads.by_name[first.measure])
                tables[first.measure] = tables.get(first.measure, 0) + table
        for name, table in tables.items():
            total += table.take(leads.by_name[name].codes[rows])
        return total


UNLABELLED = Model("unlabelled", 0.0, (Term(TOP_LABEL, (OVERALL,)),))
