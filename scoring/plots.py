"""The figures behind the plots of a ranking, apart from any drawing."""

from dataclasses import dataclass

import numpy as np

from scoring.columns import Column, Floats, Positions
from scoring.describe import Description
from scoring.leads import Leads

BINS = 40
TOP_SHARE = 0.01
LONG_TAIL = 20  # times the median: past this, even bins would leave nearly every lead in the first
SCATTERED_MEASURES = 4
SCATTERED_TOP, SCATTERED_OTHERS = 100, 400


@dataclass(frozen=True)
class Bin:
    start: float
    end: float
    leads: int
    cumulative: float  # the share of leads up to its end


@dataclass(frozen=True)
class Histogram:
    bins: tuple[Bin, ...]
    top_from: float  # where the top 1% begins
    logarithmic: bool  # whether the bins widen as log(1 + score / unit)
    unit: float


@dataclass(frozen=True)
class Component:
    number: int
    share: float  # of the variance
    cumulative: float
    kept: bool


def histogram(scores: Floats) -> Histogram:
    ordered = np.sort(scores).astype(float)
    low, middle, high = ordered[0], ordered[len(ordered) // 2], ordered[-1]
    logarithmic = bool(low >= 0 and middle > 0 and high > LONG_TAIL * middle)
    if logarithmic:
        edges = middle * np.expm1(np.linspace(np.log1p(low / middle), np.log1p(high / middle), BINS + 1))
    else:
        edges = np.linspace(low, high, BINS + 1) if high > low else np.array([low - 0.5, low + 0.5])
    reached = np.append(np.searchsorted(ordered, edges[1:-1]), len(ordered))
    bins = zip(
        edges[:-1].tolist(),
        edges[1:].tolist(),
        np.diff(reached, prepend=0).tolist(),
        reached / len(ordered),
        strict=True,
    )
    top_from = float(ordered[-max(1, round(TOP_SHARE * len(ordered)))])
    return Histogram(tuple(Bin(*each) for each in bins), top_from, logarithmic, float(middle) if logarithmic else 1.0)


def components(leads: Leads) -> tuple[Component, ...]:
    """Empty when no measure is a number that varies."""
    shares, kept = leads.fitted.get("variance", np.empty(0)), len(leads.fitted.get("projection", ()))
    return tuple(
        Component(number, share, total, number <= kept)
        for number, (share, total) in enumerate(zip(shares.tolist(), np.cumsum(shares).tolist(), strict=True), 1)
    )


def leading_measures(leads: Leads, description: Description, top: Positions) -> list[Column]:
    """The numbers that lift the top leads most, and then those on which the top leads stand out most."""
    lifts = {effect.name: abs(effect.lift) for effect in description.effects if not effect.is_detector}
    numbers = [column for column in leads.usable if column.is_number and len(column.levels) > 2]
    numbers.sort(key=lambda column: (-lifts[column.name], -column.surprises[column.codes[top]].mean()))
    return numbers[:SCATTERED_MEASURES]


def scattered_leads(leads: Leads, order: Positions) -> Positions:
    """Some ordinary leads and then the top ones, best last, so that they are drawn uppermost."""
    top = order[:SCATTERED_TOP]
    return np.concatenate([np.setdiff1d(leads.sample(SCATTERED_OTHERS), top), top[::-1]])
