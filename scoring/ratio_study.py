"""Tests whether assessments are even and fair, with the assessors' own three statistics: COD, PRD and PRB."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoring.errors import ScoringError

# Ratios farther than this many interquartile ranges outside the quartiles are seldom true market sales.
TRIM = 1.5
# Three sales to each tenth of price.
FEWEST_SALES = 30
EVEN = "Properties that sell alike are assessed much alike."
LEVEL = "By this test, cheap and costly properties are assessed at a similar share of their price."
UNEVEN = "Properties that sell alike are assessed unevenly."
TOO_EVEN = "Assessments follow sales suspiciously closely; they may have been changed after the sale."
REGRESSIVE = "Cheaper properties are assessed at a higher share of their price than costly ones."
PROGRESSIVE = "Costly properties are assessed at a higher share of their price than cheaper ones."


@dataclass(frozen=True)
class Statistic:
    name: str
    title: str
    value: float
    low: float  # the accepted range
    high: float
    accepted: bool
    meaning: str


@dataclass(frozen=True)
class Tenth:
    """A tenth of the sales by price, with the quartiles of its ratios."""

    lowest_price: float
    highest_price: float
    sales: int
    lower_ratio: float
    median_ratio: float
    upper_ratio: float


@dataclass(frozen=True)
class RatioStudy:
    sales: int
    missing: int  # rows that lack a positive price or assessment
    trimmed: int
    median_ratio: float
    cod: Statistic
    prd: Statistic
    prb: Statistic
    tenths: tuple[Tenth, ...]


def ratio_study(assessed: ArrayLike, price: ArrayLike, trim: float | None = TRIM) -> RatioStudy:
    """The study of assessed value ÷ sale price. With `trim=None`, every sale is kept."""
    pairs = np.array([assessed, price], dtype=np.float64)
    usable = (np.isfinite(pairs) & (pairs > 0)).all(axis=0)
    values, prices = pairs[:, usable]
    if len(prices) < FEWEST_SALES:
        raise ScoringError(f"A ratio study needs {FEWEST_SALES} rows with a price and an assessment; {len(prices)} do.")
    ratios = values / prices
    if trim is not None:
        lower, upper = np.quantile(ratios, [0.25, 0.75])
        kept = (ratios >= lower - trim * (upper - lower)) & (ratios <= upper + trim * (upper - lower))
        values, prices, ratios = values[kept], prices[kept], ratios[kept]
    if not np.ptp(prices):
        raise ScoringError("Every sale has the same price. Choose the column that holds the sale price.")
    median = float(np.median(ratios))
    departures = (ratios - median) / median
    cod = 100 * np.abs(departures).mean()
    prd = ratios.mean() / (values.sum() / prices.sum())
    prb = np.polyfit(np.log2((values / median + prices) / 2), departures, 1)[0]
    # Sales at one price stay in one tenth; splitting them would make the chart depend on the order of the rows.
    tenth = np.searchsorted(np.quantile(prices, np.arange(1, 10) / 10), prices)
    tenths = tuple(
        Tenth(
            float(prices[inside].min()),
            float(prices[inside].max()),
            int(inside.sum()),
            *np.quantile(ratios[inside], [0.25, 0.5, 0.75]).tolist(),
        )
        for inside in (tenth == number for number in np.unique(tenth))
    )
    return RatioStudy(
        sales=len(prices),
        missing=int((~usable).sum()),
        trimmed=int(usable.sum()) - len(prices),
        median_ratio=median,
        cod=_judge("COD", "Coefficient of dispersion", cod, (5, 15), (TOO_EVEN, EVEN, UNEVEN)),
        prd=_judge("PRD", "Price-related differential", prd, (0.98, 1.03), (PROGRESSIVE, LEVEL, REGRESSIVE)),
        prb=_judge("PRB", "Price-related bias", prb, (-0.05, 0.05), (REGRESSIVE, LEVEL, PROGRESSIVE)),
        tenths=tenths,
    )


def _judge(name: str, title: str, value: float, accepted: tuple[float, float], meanings: tuple[str, ...]) -> Statistic:
    low, high = accepted
    meaning = meanings[0 if value < low else 2 if value > high else 1]
    return Statistic(name, title, float(value), low, high, bool(low <= value <= high), meaning)
