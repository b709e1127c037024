"""A column of numbers, dates or categories, as measures pass it to each other."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.conditions import Check
from investigations.pipeline.schema import RecipeError
from investigations.tables.numbers import parse_numbers
from scoring.measures.categories import Flags, Numbers, whole
from scoring.measures.conditions import COMPARISONS, number_passes, text_passes

Kind = Literal["number", "date", "category"]
KIND_IN_WORDS = {"number": "numbers", "date": "dates", "category": "text"}
EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Values:
    """`data` is Arrow text for a category, and otherwise floats with NaN for a blank: a date is days since 1970."""

    kind: Kind
    data: Any
    filled: Flags | None = None
    why_text: str = ""  # for a column that might have been read as numbers or dates
    unit: str = ""  # a currency's sign, `wording.COUNT` for a number of things, or nothing if it is not known

    @classmethod
    def from_arrow(cls, array: pa.Array) -> Values:
        array = whole(array)
        if pa.types.is_date(array.type):
            return cls("date", array.cast(pa.int32()).cast(pa.float64()).to_numpy(zero_copy_only=False))
        return cls("number", array.to_numpy(zero_copy_only=False))

    @classmethod
    def derived(cls, data: Numbers, *sources: Values, unit: str = "") -> Values:
        """Numbers that count as filled wherever one of their sources was."""
        marks = [source.filled for source in sources if source.filled is not None]
        return cls("number", data, reduce(np.logical_or, marks) & ~np.isnan(data) if marks else None, unit=unit)

    def to_arrow(self) -> pa.Array:
        if self.kind == "category":
            return self.data
        numbers = pa.array(self.data, from_pandas=True)
        return numbers.cast(pa.int32()).cast(pa.date32()) if self.kind == "date" else numbers

    def to_text(self) -> pa.Array:
        return self.data if self.kind == "category" else pc.cast(self.to_arrow(), pa.string())

    def expect(self, name: str, *kinds: Kind) -> Values:
        if self.kind not in kinds and self.why_text:
            raise RecipeError(self.why_text)
        if self.kind not in kinds:
            raise RecipeError(
                f"“{name}” holds {KIND_IN_WORDS[self.kind]}, but this needs {KIND_IN_WORDS[kinds[0]]}. "
                "Choose another column, or correct this one’s type."
            )
        return self

    def passes(self, name: str, check: Check) -> Flags:
        if check.test in COMPARISONS:
            self.expect(name, "number", "date")
        if self.kind == "category" or is_about_spelling(check):
            return text_passes(check.test, self.to_text(), check.wanted)
        return number_passes(check.test, self.data, [self._parse(name, text) for text in check.wanted])

    def _parse(self, name: str, text: str) -> float:
        with suppress(ValueError):
            value = (date.fromisoformat(text) - EPOCH).days if self.kind == "date" else typed_number(text)
            if math.isfinite(value):
                return value
        raise RecipeError(
            f"“{name}” holds {KIND_IN_WORDS[self.kind]}, so it cannot be compared with “{text}”. "
            f"Write the value like {'2024-01-31' if self.kind == 'date' else '25000 or 0.5'}."
        )


def typed_number(text: str) -> float:
    """A number as the pages and the files write it, such as $1,000,000, or NaN.

    Not a percentage: one measure holds 30% as 0.3, and another as 30.
    """
    return math.nan if "%" in text else float(parse_numbers(pa.array([text]), "decimal_point")[0])


def is_about_spelling(check: Check) -> bool:
    return check.test in ("contains", "does_not_contain", "has_word", "starts_with")
