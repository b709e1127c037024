"""A measure held as 16-bit codes, so that any function of it is a small table and a look-up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Positions = NDArray[np.intp]
Rows = Positions | slice
Fitted = dict[str, NDArray[Any]]  # a detector's parameters by name
Report = Callable[[float], None]  # hears the share of a step that is done

MISSING = 0  # the code of a missing value
DECILE_SPAN = 2.563  # standard deviations between a normal curve's 10th and 90th percentiles

# The normal quantile function, tabulated. Interpolation clips it at 3.5, beyond which ranks say little.
_NORMAL_SCORES = np.linspace(-3.5, 3.5, 1401)
_NORMAL_SHARES = np.array([NormalDist().cdf(score) for score in _NORMAL_SCORES])


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers are coded in rising order and categories from the commonest down. Tables are indexed by code."""

    name: str
    codes: NDArray[np.uint16]
    counts: NDArray[np.int64]
    levels: Floats  # the smallest value of each code; NaN for missing values and categories
    exact: Floats | None = None  # every lead's value, kept only where a code stands for several
    categories: tuple[str, ...] | None = None  # of codes 1, 2...; one further code pools any rarer ones
    mean: float = 0.0
    deviation: float = 1.0

    @property
    def is_number(self) -> bool:
        return self.categories is None

    @cached_property
    def varies(self) -> bool:
        return bool(np.count_nonzero(self.counts) > 1)

    @cached_property
    def is_count(self) -> bool:
        """Whether it holds whole numbers from 0 up, and not too many different ones."""
        levels = self.levels[1:]
        return self.exact is None and bool(((levels % 1 == 0) & (levels >= 0)).all())

    @cached_property
    def known(self) -> int:
        return int(self.counts[1:].sum())

    def values(self, rows: Rows) -> Floats:
        return self.levels.take(self.codes[rows]) if self.exact is None else self.exact[rows]

    def z_scores(self, rows: Rows) -> Floats:
        """Standard deviations from the mean; a missing value counts as the mean."""
        scores = (self.values(rows) - self.mean) / self.deviation
        scores[np.isnan(scores)] = 0
        return scores

    def category(self, code: int) -> str:
        names = self.categories or ()
        return names[code - 1] if code <= len(names) else "a rare value"

    @cached_property
    def at_most(self) -> Floats:
        """The share of known values that have each code or a lower one."""
        return np.concatenate([[0.0], np.cumsum(self.counts[1:]) / max(self.known, 1)])

    def quantile(self, share: float) -> float:
        """The lowest level with at least this share of the known values at or under it."""
        return float(self.levels[min(int(np.searchsorted(self.at_most, share - 1e-12)), len(self.levels) - 1)])

    @property
    def median_code(self) -> int:
        return int(np.searchsorted(self.at_most, 0.5 - 1e-12))

    @cached_property
    def percentiles(self) -> Floats:
        """Mid-rank percentiles, from 0 to 1; a missing value sits in the middle."""
        return np.concatenate([[0.5], (self.at_most[1:] + self.at_most[:-1]) / 2])

    @cached_property
    def rank_scores(self) -> Floats:
        """What each value would be if the measure followed a normal curve."""
        return np.interp(self.percentiles, _NORMAL_SHARES, _NORMAL_SCORES)

    @cached_property
    def spread(self) -> float:
        """A standard deviation that the tails do not move."""
        return (self.quantile(0.9) - self.quantile(0.1)) / DECILE_SPAN or self.deviation

    @cached_property
    def size_scores(self) -> Floats:
        """Distance from the median in typical spreads, turning logarithmic far out so that a typo cannot dominate."""
        return np.nan_to_num(np.arcsinh((self.levels - self.quantile(0.5)) / self.spread))

    @cached_property
    def surprises(self) -> Floats:
        """Minus the log of how likely a value so far out, or a category so rare, is. Missing values give 0."""
        if self.is_number:
            return np.asarray(-np.log(2 * np.minimum(self.percentiles, 1 - self.percentiles)))
        return np.concatenate([[0.0], np.log(self.counts[1:].max(initial=1) / self.counts[1:])])
