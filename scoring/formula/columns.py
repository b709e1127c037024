"""Describes a formula's columns, and reads any table into the plain arrays that its terms work on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scoring.errors import ScoringError

Floats = NDArray[np.float64]

BLANK = "(blank)"
DAYS_IN_A_YEAR = 365.25
# The trees take no more than 255 categories, and rarer ones are too thin to group.
MOST_CATEGORIES = 200
FEWEST_IN_CATEGORY = 3


@dataclass(frozen=True)
class Column:
    """A number, whose blanks count as `fill`, or a category with the levels that were common enough to learn from."""

    name: str
    fill: float = 0.0
    levels: tuple[str, ...] | None = None


class Inputs:
    """A table's columns as arrays: numbers with their blanks filled, and categories as codes (-1: any other)."""

    def __init__(self, table: pd.DataFrame, columns: Sequence[Column]) -> None:
        self.rows = len(table)
        self.levels = {column.name: column.levels for column in columns if column.levels is not None}
        self.numbers: dict[str, Floats] = {}
        self.blanks: dict[str, NDArray[np.bool_]] = {}
        self.codes: dict[str, NDArray[np.intp]] = {}
        table = table.rename(columns=str)
        for column in columns:
            if column.name not in table:
                raise ScoringError(f"The formula needs the column “{column.name}”, which this table lacks.")
            if column.levels is None:
                values = _numbers(table[column.name])
                self.blanks[column.name] = ~np.isfinite(values)
                self.numbers[column.name] = np.where(self.blanks[column.name], column.fill, values)
            else:
                codes, found = _categories(table[column.name])
                self.codes[column.name] = pd.Index(column.levels, dtype=object).get_indexer(found)[codes]

    def matrix(self) -> Floats:
        """The numbers and then the codes, with blanks as NaN: what boosted trees take."""
        numbers = [np.where(self.blanks[name], np.nan, values) for name, values in self.numbers.items()]
        return np.column_stack([*numbers, *self.codes.values()]).astype(np.float64)


def describe_columns(table: pd.DataFrame) -> tuple[Column, ...]:
    """The columns that vary, numbers first."""
    numbers, categories = [], []
    for name, column in table.items():
        if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_dtype(column):
            values = _numbers(column)
            known = np.sort(values[np.isfinite(values)])
            if len(known) and (known[0] < known[-1] or len(known) < len(values)):
                numbers.append(Column(str(name), fill=float(known[len(known) // 2])))
        else:
            codes, found = _categories(column)
            counts = pd.Series(np.bincount(codes, minlength=len(found))).groupby(found).sum()
            common = counts[counts >= FEWEST_IN_CATEGORY].nlargest(MOST_CATEGORIES)
            if len(common) and common.max() < len(codes):
                categories.append(Column(str(name), levels=tuple(sorted(common.index))))
    return (*numbers, *categories)


def in_years(dates: NDArray[np.datetime64]) -> Floats:
    """Each date as a year with a fraction, such as 2024.5, which a reader can work with."""
    days = (dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return np.asarray(1970 + days / DAYS_IN_A_YEAR, dtype=np.float64).round(2)


def _numbers(column: pd.Series) -> Floats:
    if pd.api.types.is_datetime64_dtype(column):
        return in_years(column.to_numpy())
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ScoringError(f"The formula needs numbers in “{column.name}”, but this table has text there.") from error


def _categories(column: pd.Series) -> tuple[NDArray[np.intp], pd.Index]:
    codes, found = pd.factorize(column)
    return np.where(codes < 0, len(found), codes), pd.Index([*map(str, found), BLANK], dtype=object)
