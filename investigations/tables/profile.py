"""Sums up a column: how full it is, its commonest values, its range and the bars of its chart."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from investigations.tables.arrays import Integers
from investigations.tables.distinct import Distinct
from investigations.tables.receipt import Column

COMMONEST = 8
BINS = 24
# A histogram goes on a log scale when nine values in ten would share its first tenth.
SKEWED = 0.1
MAX_VALUE_LENGTH = 200


@dataclass(frozen=True)
class Bar:
    """From `low` up to `high`: numbers, or ISO dates."""

    low: float | str
    high: float | str
    count: int


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    rows: int
    filled: int  # cells that hold a value of the column's type
    distinct: int
    commonest: tuple[tuple[str, int], ...]
    minimum: float | str | None = None
    median: float | str | None = None
    maximum: float | str | None = None
    zeros: int | None = None
    histogram: tuple[Bar, ...] = ()  # empty where the commonest values make the better chart
    log_scale: bool = False  # if so, zero and what is below it have a bar of their own, first

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> ColumnProfile:
        commonest = tuple((value, count) for value, count in stored["commonest"])
        return cls(**{**stored, "commonest": commonest, "histogram": tuple(Bar(**bar) for bar in stored["histogram"])})


def profile_column(column: Column, distinct: Distinct, parsed: NDArray[np.float64] | None) -> ColumnProfile:
    counts = distinct.counts
    top = (
        np.flatnonzero(counts >= np.partition(counts, -COMMONEST)[-COMMONEST])
        if len(counts) > COMMONEST
        else np.arange(len(counts))
    )
    top = top[np.argsort(-counts[top], kind="stable")[:COMMONEST]]
    commonest = tuple((distinct.values[int(place)].as_py()[:MAX_VALUE_LENGTH], int(counts[place])) for place in top)
    profile = ColumnProfile(column.name, len(distinct.codes), distinct.filled, len(counts), commonest)
    if parsed is None:
        return profile
    order = np.argsort(parsed)[: np.count_nonzero(~np.isnan(parsed))]
    numbers, counts = parsed[order], counts[order]
    if not len(numbers):
        return replace(profile, filled=0, distinct=0)
    running = np.cumsum(counts)
    filled = int(running[-1])
    below, above, ninetieth = numbers[np.searchsorted(running, [(filled + 1) // 2, filled // 2 + 1, 0.9 * filled])]
    different = 1 + int(np.count_nonzero(numbers[1:] != numbers[:-1]))
    skewed = column.role == "amount" and 0 <= ninetieth < SKEWED * numbers[-1] and different > COMMONEST

    def shown(number: float) -> float | str:
        return str(np.datetime64(int(number), "D")) if column.type == "date" else float(number)

    bars = _bars(numbers, counts, skewed) if different > COMMONEST else []
    return replace(
        profile,
        filled=filled,
        distinct=different,
        minimum=shown(numbers[0]),
        median=shown(below / 2 + above / 2),
        maximum=shown(numbers[-1]),
        zeros=int(counts[numbers == 0].sum()) if column.type == "number" else None,
        histogram=tuple(Bar(shown(low), shown(high), count) for low, high, count in bars),
        log_scale=bool(skewed),
    )


def _bars(numbers: NDArray[np.float64], counts: Integers, log_scale: bool) -> list[tuple[float, float, int]]:
    """`numbers` are in order."""
    bars = []
    if log_scale:
        start = int(np.searchsorted(numbers, 0, side="right"))
        if start:
            bars.append((float(numbers[0]), 0.0, int(counts[:start].sum())))
        numbers, counts = numbers[start:], counts[start:]
        edges = np.geomspace(numbers[0], numbers[-1], BINS + 1)
    else:
        edges = 2 * np.linspace(numbers[0] / 2, numbers[-1] / 2, BINS + 1)
    if (numbers == np.floor(numbers)).all():
        # Bars of whole numbers get whole edges, and equal widths, or some would hold one more number than others.
        step = np.ceil((numbers[-1] - numbers[0] + 1) / BINS)
        edges = np.unique(np.round(edges)) if log_scale else np.unique(numbers[0] + step * np.arange(BINS + 1))
        edges = np.append(edges[edges <= numbers[-1]], numbers[-1] + 1)
    places = np.clip(np.searchsorted(edges, numbers, side="right") - 1, 0, len(edges) - 2)
    totals = np.bincount(places, counts, len(edges) - 1)
    return bars + [(float(edges[place]), float(edges[place + 1]), int(total)) for place, total in enumerate(totals)]
