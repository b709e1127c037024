"""A ranking's formula: a baseline plus a few weighted terms, each made of one or more measures."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import reduce
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from scoring.columns import MISSING, Column, Floats, Rows
from scoring.errors import ScoringError
from scoring.leads import Leads
from scoring.options import DETECTORS, UNUSUALNESS, UNUSUALNESS_TITLE
from scoring.threads import blocks, in_threads

FORMAT = 1
TOP_LABEL = 10.0
SCORE_UNIT = 3  # a rank or size score of 3 is about as far out as leads go, so it counts as 1
SCORED_AT_ONCE = 65_536  # the running total stays in the cache

Kind = Literal["unlabelled", "guided", "plain", "formula"]
Curve = Literal["high_rank", "low_rank", "high_size", "low_size"]
Shape = Literal["detector", "z", Curve, "is", "is_not", "at_least", "under", "formula"]
CURVES: tuple[Curve, ...] = get_args(Curve)


@dataclass(frozen=True)
class Factor:
    """One simple function of one measure, or of one detector."""

    measure: str
    shape: Shape
    at: float | str | None = None  # the threshold or the category; "is" None means missing

    @property
    def title(self) -> str:
        if self.shape != "detector":
            return self.measure
        return UNUSUALNESS_TITLE if self.measure == UNUSUALNESS else DETECTORS[self.measure].title

    def curve(self, column: Column) -> Floats:
        """For the four CURVES, the factor's value at each of the column's codes."""
        scores = column.rank_scores if self.shape.endswith("rank") else column.size_scores
        return np.asarray((scores if self.shape.startswith("high") else -scores).clip(0) / SCORE_UNIT)

    def of(self, column: Column, rows: Rows) -> NDArray[Any]:
        """Numbers, or for a condition true and false."""
        if self.shape in CURVES:
            return self.curve(column).take(column.codes[rows])
        if self.shape == "formula":
            from scoring.formula.ranked import factor_values

            return factor_values(str(self.at), column, rows)
        if self.shape == "z":
            return column.z_scores(rows)
        if isinstance(self.at, float):
            return column.values(rows) >= self.at if self.shape == "at_least" else column.values(rows) < self.at
        code = MISSING if self.at is None else (column.categories or ()).index(self.at) + 1
        return np.asarray((column.codes[rows] == code) != (self.shape == "is_not"))

    def values(self, leads: Leads, rows: Rows) -> NDArray[Any]:
        if self.shape == "detector":
            return leads.rarity(self.measure)[rows].astype(float)
        return self.of(leads.by_name[self.measure], rows)


OVERALL = Factor(UNUSUALNESS, "detector")


@dataclass(frozen=True)
class Term:
    """Points on the 0-10 scale, times one factor, or times whether a lead meets several conditions at once."""

    weight: float
    factors: tuple[Factor, ...]

    def points(self, leads: Leads, rows: Rows) -> Floats:
        product = reduce(np.multiply, (factor.values(leads, rows) for factor in self.factors))
        return np.asarray(self.weight * product)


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
    def from_json(cls, data: Mapping[str, Any]) -> Model:
        if data["format"] != FORMAT:
            raise ScoringError("This model was saved by another version of Leadline. Retrain to make a new one.")
        terms = tuple(Term(term["weight"], tuple(Factor(**f) for f in term["factors"])) for term in data["terms"])
        return cls(data["kind"], data["intercept"], terms, data["labels"])

    def parts(self, leads: Leads, rows: Rows) -> dict[tuple[str, bool], Floats]:
        """Points by (name, is a detector). A term of several measures is shared equally among them."""
        parts: dict[tuple[str, bool], Floats] = {}
        for term in self.terms:
            share = term.points(leads, rows) / len(term.factors)
            for factor in term.factors:
                key = factor.measure, factor.shape == "detector"
                parts[key] = parts[key] + share if key in parts else share
        return parts

    def score(self, leads: Leads, rows: Rows = slice(None)) -> Floats:
        """The intercept plus the parts, with all the curves of one measure folded into one look-up."""
        curves: dict[str, Floats] = {}
        for term in self.terms:
            if (factor := term.factors[0]).shape in CURVES:
                curve = term.weight * factor.curve(leads.by_name[factor.measure])
                curves[factor.measure] = curves.get(factor.measure, 0) + curve
        others = [term for term in self.terms if term.factors[0].shape not in CURVES]

        def total(block: Rows) -> Floats:
            scores = np.full(len(leads.rarity()[block]), self.intercept)
            for name, curve in curves.items():
                scores += curve.take(leads.by_name[name].codes[block])
            for term in others:
                scores += term.points(leads, block)
            return scores

        if not isinstance(rows, slice):
            return total(rows)
        return np.concatenate(in_threads(total, blocks(len(leads), SCORED_AT_ONCE)))[rows]


UNLABELLED = Model("unlabelled", 0.0, (Term(TOP_LABEL, (OVERALL,)),))
