"""A fitted formula: predicts, prints itself, shares a prediction out among its columns, and is stored as JSON."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from scoring.formula.columns import Column, Floats, Inputs
from scoring.formula.factors import Among, Blank, Near, Term, figure, term_values


@dataclass(frozen=True)
class Formula:
    """The prediction is `intercept` plus each weight times its term. Terms come most important first."""

    columns: tuple[Column, ...]
    terms: tuple[Term, ...]
    weights: tuple[float, ...]
    intercept: float
    format: Literal[1] = 1

    def transform(self, table: pd.DataFrame) -> Floats:
        inputs = Inputs(table, self.columns)
        matrix = np.empty((len(table), len(self.terms)), order="F")
        for position, term in enumerate(self.terms):
            matrix[:, position] = term_values(term, inputs)
        return matrix

    def predict(self, table: pd.DataFrame) -> Floats:
        inputs = Inputs(table, self.columns)
        total = np.full(len(table), self.intercept)
        for weight, term in zip(self.weights, self.terms, strict=True):
            total += weight * term_values(term, inputs)
        return total

    def contributions(self, table: pd.DataFrame, among: int | None = None) -> pd.DataFrame:
        """Exact Shapley values, a column each: a row's prediction less the mean over the first `among` rows."""
        inputs = Inputs(table, self.columns)
        shares = {column.name: np.zeros(len(table)) for column in self.columns}
        for weight, term in zip(self.weights, self.terms, strict=True):
            values = [factor.values(inputs) for factor in term]
            whole = np.prod(values, axis=0)
            parts = [whole - whole[:among].mean()]
            if len(term) == 2:
                lead = values[0] * values[1][:among].mean() - values[1] * values[0][:among].mean()
                parts = [(parts[0] + lead) / 2, (parts[0] - lead) / 2]
            for factor, part in zip(term, parts, strict=True):
                for name in factor.columns:
                    shares[name] += weight * part / len(factor.columns)
        return pd.DataFrame(shares, index=table.index)

    def term_words(self) -> list[str]:
        return [" × ".join(f"({factor.words()})" for factor in term) for term in self.terms]

    def notes(self) -> list[str]:
        """What a reader needs, besides the terms, to work the formula by hand."""
        factors = [factor for term in self.terms for factor in term]
        notes = ["“1 if …” counts as 0 where that is not so."] if factors else []
        if near := next((factor for factor in factors if isinstance(factor, Near)), None):
            place = near.place
            notes.append("Nearness is 1 ÷ (1 + (distance ÷ reach)²), with the distance in a straight line.")
            if place.unit:
                notes.append(
                    f"One degree of {place.east} is {figure(place.east_length)} {place.unit}, "
                    f"and one degree of {place.north} is {figure(place.north_length)} {place.unit}."
                )
        numeric = {name for factor in factors if not isinstance(factor, Among | Blank) for name in factor.columns}
        if fills := [f"{column.name} {figure(column.fill)}" for column in self.columns if column.name in numeric]:
            notes.append(f"A blank counts as the column's median: {'; '.join(fills)}.")
        return notes

    def words(self, subject: str = "prediction") -> str:
        terms = [
            f"  {'−' if weight < 0 else '+'} {figure(abs(weight))} × {words}"
            for weight, words in zip(self.weights, self.term_words(), strict=True)
        ]
        return "\n".join([f"{subject} = {figure(self.intercept)}", *terms, "", *self.notes()])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> Formula:
        return _READER.validate_python(stored)


_READER = TypeAdapter(Formula)
