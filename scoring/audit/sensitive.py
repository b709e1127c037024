"""Finds the measures that stand in for a sensitive column, and how its groups fare at the top of a ranking."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

# A correlation. From here on, a measure gives away a sixth of the sensitive column's variation.
STAND_IN_STRENGTH = 0.4
MEASURE_BINS = 20
MOST_GROUPS = 12
# A group smaller than this can be "predicted" by chance.
SMALLEST_GROUP = 20
NORMAL_95 = 1.96


@dataclass(frozen=True)
class StandIn:
    measure: str
    strength: float  # 0 to 1, read like a correlation


@dataclass(frozen=True)
class Group:
    """A group's share of all leads and of the top, and the second over the first with its 95% interval."""

    name: str
    leads: int
    top_leads: int
    share: float
    top_share: float
    ratio: float
    low: float
    high: float


def stand_ins(sensitive: pd.Series, measures: pd.DataFrame) -> tuple[StandIn, ...]:
    """The measures that give away the sensitive column, or who is in one of its groups; strongest first."""
    codes, names = _groups(sensitive)
    targets = [codes == code for code in range(len(names))]
    targets = [member for member in targets if SMALLEST_GROUP <= member.sum() <= len(codes) - SMALLEST_GROUP]
    if _is_continuous(sensitive, MOST_GROUPS):
        targets.append(sensitive.rank(pct=True).fillna(0.5).to_numpy())
    found = []
    for name, measure in measures.items():
        if _is_continuous(measure, MEASURE_BINS):
            measure = measure.rank(pct=True) * MEASURE_BINS // 1
        bins, _ = pd.factorize(measure, use_na_sentinel=False)
        strength = max((_correlation_ratio(target.astype(float), bins) for target in targets), default=0.0)
        if strength >= STAND_IN_STRENGTH:
            found.append(StandIn(str(name), strength))
    return tuple(sorted(found, key=lambda stand_in: -stand_in.strength))


def representation(sensitive: pd.Series, top: ArrayLike) -> tuple[Group, ...]:
    """How each group of the column is represented among the rows at the positions `top`."""
    codes, names = _groups(sensitive)
    everywhere = np.bincount(codes, minlength=len(names))
    at_top = np.bincount(codes[np.asarray(top)], minlength=len(names))
    groups = []
    for name, leads, top_leads in zip(names, everywhere.tolist(), at_top.tolist(), strict=True):
        if leads:
            share, top_share = leads / len(codes), top_leads / int(at_top.sum())
            low, high = _wilson(top_share, int(at_top.sum()))
            groups.append(Group(name, leads, top_leads, share, top_share, top_share / share, low / share, high / share))
    return tuple(groups)


def _is_continuous(column: pd.Series, most_values: int) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > most_values


def _groups(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """A group per row: quarters of a number, or else the commonest values and the rest. Blanks are a group too."""
    if _is_continuous(column, MOST_GROUPS):
        cuts = np.unique(column.quantile([0.25, 0.5, 0.75], interpolation="lower"))
        codes = np.searchsorted(cuts, column.to_numpy(dtype=float, na_value=np.nan))
        edges = [_text(cut) for cut in cuts]
        between = [f"over {low}, up to {high}" for low, high in pairwise(edges)]
        names = [f"up to {edges[0]}", *between, f"over {edges[-1]}"]
    else:
        common = column.value_counts().index[:MOST_GROUPS].sort_values()
        codes = common.get_indexer(pd.Index(column))
        codes[codes < 0] = len(common)
        names = [*map(_text, common), "(all others)"]
    return np.where(column.isna(), len(names), codes), [*names, "(blank)"]


def _text(value: object) -> str:
    return f"{value:,.10g}" if isinstance(value, float) else str(value)


def _correlation_ratio(target: NDArray[np.float64], bins: NDArray[np.intp]) -> float:
    """The root of the share of variance that the bins explain, less what so many bins would explain by chance."""
    counts = np.bincount(bins)
    # Bins of one or two rows fit anything, and leave too few rows to judge by.
    if 2 * len(counts) > len(target) or not target.var():
        return 0.0
    left = target - (np.bincount(bins, target) / counts)[bins]
    return float(np.sqrt(max(1 - float(left @ left / target.var(ddof=1)) / (len(target) - len(counts)), 0)))


def _wilson(share: float, count: int) -> tuple[float, float]:
    spread = NORMAL_95**2 / count
    centre = (share + spread / 2) / (1 + spread)
    margin = float(np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread))
    return max(centre - margin, 0.0), min(centre + margin, 1.0)
