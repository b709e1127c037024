"""The conditions of a measure, which choose rows, and filters, which drop leads."""

from typing import Literal, Self

from pydantic import model_validator

from investigations.pipeline.schema import Name, Part
from scoring.measures.conditions import COMPARISONS, Test

MatchTest = Literal["matched", "did_not_match"]
MATCH_TESTS = ("matched", "did_not_match")
TESTS_WITHOUT_VALUE = ("is_blank", "is_not_blank", *MATCH_TESTS)


class Check(Part):
    """A test against a value. With a list of values, any one of them will do."""

    test: Test | MatchTest
    value: str | float | tuple[str | float, ...] | None = None

    @property
    def wanted(self) -> tuple[str, ...]:
        values = () if self.value is None else self.value if isinstance(self.value, tuple) else (self.value,)
        texts = (value.strip() if isinstance(value, str) else f"{value:.15g}" for value in values)
        return tuple(text for text in texts if text)

    @property
    def test_in_words(self) -> str:
        words = self.test.replace("_", " ").replace("has word", "has the word")
        return f"is {words}" if self.test in COMPARISONS else words

    @model_validator(mode="after")
    def _has_the_values_it_needs(self) -> Self:
        if self.test in TESTS_WITHOUT_VALUE:
            if self.wanted:
                raise ValueError(f"“{self.test_in_words}” takes no value")
        elif not self.wanted:
            raise ValueError(f"“{self.test_in_words}” needs a value")
        elif self.test in COMPARISONS and len(self.wanted) > 1:
            raise ValueError(f"“{self.test_in_words}” takes one value")
        return self

    def sentence(self, subject: str) -> str:
        return f"{subject} {self.test_in_words} {' or '.join(self.wanted)}".strip()


class Condition(Check):
    """A test on a row's cell, on the primary row that it is linked to, or on whether one of its match fields agreed."""

    column: Name
    of_primary: bool = False

    def describe(self) -> str:
        return self.sentence(f"the list’s {self.column}" if self.of_primary else self.column)


class Filter(Check):
    """Drops the leads whose measure passes the test, or all of whose primary rows do."""

    of: Name
    test: Test

    def describe(self) -> str:
        return self.sentence(self.of)
