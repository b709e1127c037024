"""Turns a DataFrame's numbers and categories into coded columns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scoring.columns import MISSING, Column, Floats, Positions

# Tables of this size stay in the processor's cache. A measure with more distinct values shares codes.
MAX_LEVELS = 4096
MAX_CATEGORIES = 60_000  # fits a 16-bit code
# Nothing real is this large or this small, and squares would overflow or vanish not far beyond.
LARGEST, SMALLEST = 1e100, 1e-100


def code_column(name: str, values: pd.Series) -> Column:
    """Infinite numbers, as from a division by zero, count as missing."""
    if not pd.api.types.is_numeric_dtype(values):
        return _code_categories(name, values)
    numbers = values.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    known = np.abs(numbers) < LARGEST
    numbers[~known] = np.nan
    present = numbers if known.all() else numbers[known]
    codes = np.full(len(numbers), MISSING, dtype=np.uint16)
    if not len(present):
        return Column(name, codes, np.array([len(numbers)]), np.array([np.nan]))
    if max(present.max(), -present.min()) < SMALLEST:
        present = np.zeros_like(present)
    order = np.argsort(present)
    ordered = present.take(order)
    is_first = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    shared = np.count_nonzero(is_first) > MAX_LEVELS
    starts = _level_starts(ordered) if shared else np.flatnonzero(is_first)
    counts = np.diff(starts, append=len(ordered))
    present_codes = np.empty(len(present), dtype=np.uint16)
    present_codes[order] = np.repeat(np.arange(1, len(starts) + 1, dtype=np.uint16), counts)
    codes[known] = present_codes
    return Column(
        name,
        codes,
        counts=np.concatenate([[len(numbers) - len(present)], counts]),
        levels=np.concatenate([[np.nan], ordered[starts]]),
        exact=numbers if shared else None,
        mean=float(ordered.mean()),
        deviation=(float(ordered.std()) if len(starts) > 1 else 0.0) or 1.0,
    )


def recode(column: Column, values: pd.Series) -> Column:
    """Other leads' values in an existing column's codes. A category never met counts as missing."""
    if column.categories is not None:
        codes = pd.Index(column.categories, dtype="str").get_indexer(pd.Index(values.astype("str"))) + 1
        return replace(column, codes=codes.astype(np.uint16))
    numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
    known = (np.abs(numbers) < LARGEST) & bool(column.known)
    codes = np.where(known, np.searchsorted(column.levels[1:], numbers, side="right").clip(1), MISSING)
    return replace(column, codes=codes.astype(np.uint16), exact=np.where(known, numbers, np.nan))


def _level_starts(ordered: Floats) -> Positions:
    """Even steps through the ranks, and ever finer ones toward both ends, where the stories are."""
    last = len(ordered) - 1
    tail = np.geomspace(1, last, MAX_LEVELS // 4).astype(np.intp)
    knots = ordered[np.concatenate([np.linspace(0, last, MAX_LEVELS // 4).astype(np.intp), tail, last - tail])]
    first, after = np.searchsorted(ordered, knots), np.searchsorted(ordered, knots, side="right")
    # A repeated value, such as 0, gets a code to itself.
    return np.unique(np.concatenate([first, after[(after - first > 1) & (after <= last)]]))


def _code_categories(name: str, values: pd.Series) -> Column:
    found, names = pd.factorize(values.astype("str"), sort=True)
    commonest = np.argsort(-np.bincount(found[found >= 0], minlength=len(names)), kind="stable")
    code_of = np.full(len(names) + 1, MISSING, dtype=np.uint16)  # the last entry serves -1, a missing value
    code_of[commonest] = np.minimum(np.arange(len(names)), MAX_CATEGORIES) + 1
    codes = code_of[found]
    counts = np.bincount(codes)
    categories = tuple(names[commonest[:MAX_CATEGORIES]].tolist())
    return Column(name, codes, counts, np.full(len(counts), np.nan), categories=categories)
