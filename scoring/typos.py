"""Tells values that look like slips of the keyboard, or stand-ins for "unknown", from values that are only extreme."""

import math

import numpy as np
from numpy.typing import NDArray

from scoring.columns import Column, Floats

FEWEST_LEADS = 30  # with fewer, nothing is known about what is usual
# A typo is a step of scale: many times the usual value, and many of the measure's own spreads on a log scale.
LOG_SPREADS = 5
TIMES_SMALLER, TIMES_LARGER = 15, 50
CLEAR_OF_THE_TOP = 10  # times the 99th percentile, since real amounts have long upper tails
SMALL_COUNT = 5  # where a count is usually under this, a hundred is a big landlord, not a typo
RARE_SIGN = 0.01
NINES = [10.0**digits - 1 for digits in range(3, 13)]
NORMAL_DECILE = 1.2816

KINDS = (
    "",
    "far smaller than almost any other lead's",
    "far larger than almost any other lead's",
    "negative, where almost every other is not",
    "a row of nines, which often stands for unknown",
)


def suspect(column: Column, values: Floats) -> NDArray[np.intp]:
    """For each value, its place in KINDS; 0 if it looks sound."""
    positive = column.levels > 0
    if not column.is_number or column.counts[positive].sum() < FEWEST_LEADS:
        return np.zeros(len(values), dtype=np.intp)
    levels, shares = column.levels[positive], np.cumsum(column.counts[positive]) / column.counts[positive].sum()
    low, usual, high, top = (float(level) for level in levels[np.searchsorted(shares, [0.1, 0.5, 0.9, 0.99])])
    reach = LOG_SPREADS / NORMAL_DECILE
    smallest = usual * math.exp(-max(math.log(TIMES_SMALLER), reach * math.log(usual / low)))
    steps = max(math.log(TIMES_LARGER), reach * math.log(high / usual))
    largest = max(usual * math.exp(min(steps, 100)), CLEAR_OF_THE_TOP * top)
    if column.is_count and usual < SMALL_COUNT:
        largest = math.inf
    # A measure that is often negative, such as a difference, passes through 0 in the ordinary way.
    one_signed = bool(column.counts[column.levels < 0].sum() <= max(1, RARE_SIGN * column.known))
    tests = [
        np.isin(values, NINES) & (values > CLEAR_OF_THE_TOP * high),
        (values < 0) & one_signed & (values < -low),
        values > largest,
        (values > 0) & (values < smallest) & one_signed,
    ]
    return np.select(tests, [4, 3, 2, 1], 0)
