"""Says why a lead scores as it does."""

from dataclasses import dataclass

import numpy as np

from scoring.columns import MISSING, Column, Positions
from scoring.leads import Leads
from scoring.model import Factor, Model


@dataclass(frozen=True)
class Reason:
    measure: str  # a measure's name, or a detector's title
    contribution: float  # points on the 0-10 scale
    value: float | str | None
    sentence: str
    is_detector: bool = False


@dataclass(frozen=True)
class Explanation:
    score: float  # the baseline plus every reason's contribution
    baseline: float
    reasons: tuple[Reason, ...]  # largest contribution first
    unusual: tuple[Reason, ...]  # the values that stand out most, whatever their weight; they add nothing further
    headline: str  # the one sentence to show in a list
    data_errors: tuple[str, ...]  # why it may be a typo; empty if nothing suggests one

    @property
    def looks_like_error(self) -> bool:
        return bool(self.data_errors)


def _describe(column: Column, row: int, points: float) -> Reason:
    code = int(column.codes[row])
    if code == MISSING:
        return Reason(column.name, points, None, f"{column.name} is missing")
    value = column.categories[code - 1] if column.categories else float(column.values(np.array([row]))[0])
    return Reason(column.name, points, value, f"{column.name} is {value}")


def explain(leads: Leads, model: Model, row: int) -> Explanation:
    reasons = []
    for (name, is_detector), points in model.parts(leads, np.array([row])).items():
        if is_detector:
            title = Factor(name, "detector").title
            reasons.append(Reason(title, float(points[0]), float(leads.rarity(name)[row]), title, True))
        else:
            reasons.append(_describe(leads.by_name[name], row, float(points[0])))
    reasons.sort(key=lambda reason: -reason.contribution)
    far = sorted(leads.usable, key=lambda column: -abs(column.rank_scores[column.codes[row]]))[:3]
    unusual = tuple(_describe(column, row, 0.0) for column in far)
    score = model.intercept + sum(reason.contribution for reason in reasons)
    return Explanation(score, model.intercept, tuple(reasons), unusual, unusual[0].sentence if unusual else "", ())


def top_reasons(leads: Leads, model: Model, rows: Positions, count: int) -> dict[str, list[str | bool | None]]:
    found = [explain(leads, model, int(row)) for row in rows]
    table: dict[str, list[str | bool | None]] = {
        f"reason_{i + 1}": [e.unusual[i].sentence if i < len(e.unusual) else None for e in found] for i in range(count)
    }
    return table | {"data_error": [None for e in found]}
