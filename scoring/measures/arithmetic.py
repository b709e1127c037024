"""Sums, differences, products and ratios that give a missing value where there is no finite answer."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal

import numpy as np

from scoring.measures.categories import Numbers

Operation = Literal["sum", "difference", "product", "ratio"]
OPERATIONS: dict[Operation, np.ufunc] = {
    "sum": np.add,
    "difference": np.subtract,
    "product": np.multiply,
    "ratio": np.divide,
}


def combine(operation: Operation, terms: Sequence[Numbers]) -> Numbers:
    """Apply the operation from left to right."""
    with np.errstate(all="ignore"):
        result = reduce(OPERATIONS[operation], terms)
    return np.where(np.isfinite(result), result, np.nan)


def ratio(numerator: Numbers, denominator: Numbers) -> Numbers:
    return combine("ratio", [numerator, denominator])
