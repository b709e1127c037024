"""The kinds of measure. To add one, write its class and name it in `Measure`."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from investigations.pipeline.classifiers import Medium, row_chances
from investigations.pipeline.conditions import Condition
from investigations.pipeline.schema import Name, Part, RecipeError
from investigations.pipeline.scope import Scope, find_column
from investigations.pipeline.studies import expected_rows
from investigations.pipeline.values import Values
from scoring.measures import arithmetic, categories, peers, summaries
from scoring.wording import COUNT

How = Literal["count", "distinct", "sum", "mean", "minimum", "maximum", "commonest"]
HOW_IN_WORDS: dict[How, str] = {
    "count": "Number",
    "distinct": "Number of different",
    "sum": "Total",
    "mean": "Average",
    "minimum": "Lowest",
    "maximum": "Highest",
    "commonest": "Commonest",
}
SIGNS = {"sum": " + ", "difference": " − ", "product": " × ", "ratio": " ÷ "}
# With fewer known values than this, one odd lead would decide what its neighbours are given.
MIN_PEERS_TO_FILL = 5


class BaseMeasure(Part):
    """A named value per lead. Its inputs are earlier measures, or else columns of the primary dataset."""

    input_settings: ClassVar[tuple[str, ...]] = ("of", "by", "start", "end")

    name: Name
    ranked: bool = Field(default=True, description="False for a step that only other measures and filters use.")

    @property
    def inputs(self) -> tuple[str, ...]:
        values = [getattr(self, setting, ()) for setting in self.input_settings]
        return tuple(name for value in values for name in ([value] if isinstance(value, str) else value))

    def with_input_renamed(self, old: str, new: str) -> Self:
        def renamed(value: str | tuple[str, ...]) -> object:
            return tuple(map(renamed, value)) if isinstance(value, tuple) else new if value == old else value

        return self.model_copy(update={name: renamed(value) for name, value in self if name in self.input_settings})

    @abstractmethod
    def compute(self, scope: Scope) -> Values:
        """The value for every lead in the scope. A recipe is checked by computing it for no leads."""

    @abstractmethod
    def describe(self) -> str:
        """What this is, in words for a reporter."""


class Summary(BaseMeasure):
    """One value from a lead's rows in one dataset."""

    kind: Literal["summary"] = "summary"
    dataset: Name
    how: How
    column: Name | None = None
    where: tuple[Condition, ...] = ()

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        if (self.column is None) != (self.how == "count"):
            raise ValueError("a count takes no column" if self.column else "choose the column to summarise")
        return self

    def compute(self, scope: Scope) -> Values:
        rows = scope.rows(self.dataset, self.where)
        if self.column is None or self.how == "count":
            return Values("number", summaries.count(rows.leads, scope.size), unit=COUNT)
        if self.how == "distinct":
            different = summaries.distinct_count(rows.category(self.column), rows.leads, scope.size)
            return Values("number", different, unit=COUNT)
        if self.how == "commonest":
            return Values("category", summaries.commonest(rows.category(self.column), rows.leads, scope.size))
        values = rows.typed(self.column)
        values.expect(self.column, "number", "date" if self.how in ("minimum", "maximum") else "number")
        summary = summaries.summarise(self.how, values.data, rows.leads, scope.size)
        return Values(values.kind, summary, unit=rows.currency(self.column))

    def describe(self) -> str:
        subject = f"{self.column} in" if self.column else "of rows in"
        conditions = " and ".join(condition.describe() for condition in self.where)
        return f"{HOW_IN_WORDS[self.how]} {subject} {self.dataset}" + (f" where {conditions}" if conditions else "")


class Arithmetic(BaseMeasure):
    kind: Literal["arithmetic"] = "arithmetic"
    how: arithmetic.Operation
    of: tuple[Name, ...] = Field(min_length=2)

    def compute(self, scope: Scope) -> Values:
        terms = [scope.number(name) for name in self.of]
        data = arithmetic.combine(self.how, [term.data for term in terms])
        return Values.derived(data, *terms, unit=self._unit(*(term.unit for term in terms)))

    def _unit(self, first: str, *others: str) -> str:
        """Only where it is sure: a divisor with no sign may be money too, and then the ratio is not."""
        if self.how in ("sum", "difference"):
            return first if set(others) == {first} else ""
        return first if first != COUNT and set(others) == {COUNT} else ""

    def describe(self) -> str:
        return SIGNS[self.how].join(self.of)


class DaysBetween(BaseMeasure):
    kind: Literal["days_between"] = "days_between"
    start: Name
    end: Name

    def compute(self, scope: Scope) -> Values:
        return Values("number", scope.date(self.end).data - scope.date(self.start).data)

    def describe(self) -> str:
        return f"Days from {self.start} to {self.end}"


class Prefix(BaseMeasure):
    kind: Literal["prefix"] = "prefix"
    of: Name
    length: int = Field(default=3, ge=1, le=100)

    def compute(self, scope: Scope) -> Values:
        return Values("category", categories.prefix(scope.category(self.of), self.length))

    def describe(self) -> str:
        return f"The first {'character' if self.length == 1 else f'{self.length} characters'} of {self.of}"


class Rarity(BaseMeasure):
    kind: Literal["rarity"] = "rarity"
    of: Name

    def compute(self, scope: Scope) -> Values:
        return Values("number", categories.rarity(scope.category(self.of)))

    def describe(self) -> str:
        return f"One lead in this many has the same {self.of}"


class Fill(BaseMeasure):
    kind: Literal["fill"] = "fill"
    of: Name
    by: tuple[Name, ...] = Field(min_length=1)
    centre: peers.Centre = "mean"
    min_peers: int = Field(default=MIN_PEERS_TO_FILL, ge=1, le=1_000_000)
    zero_is_missing: bool = False

    def compute(self, scope: Scope) -> Values:
        source, groupings = scope.number(self.of), [scope.category(name) for name in self.by]
        data, filled = peers.fill(
            source.data, groupings, self.centre, self.min_peers, zero_is_missing=self.zero_is_missing
        )
        return Values.derived(data, source, Values("number", data, filled), unit=source.unit)

    def describe(self) -> str:
        gaps = "blanks and zeros" if self.zero_is_missing else "blanks"
        return f"{self.of}, with {gaps} filled from the {self.centre} for its {', then '.join(self.by)}"


class Relative(BaseMeasure):
    kind: Literal["relative"] = "relative"
    of: Name
    by: Name
    centre: peers.Centre = "mean"
    min_peers: int = Field(default=1, ge=1, le=1_000_000)

    def compute(self, scope: Scope) -> Values:
        source = scope.number(self.of)
        return Values.derived(peers.relative(source.data, scope.category(self.by), self.centre, self.min_peers), source)

    def describe(self) -> str:
        return f"{self.of} ÷ the {self.centre} for its {self.by}"


class Expected(BaseMeasure):
    """What one of the recipe's formulas predicts for a lead's rows, out of fold."""

    kind: Literal["expected", "gap"] = "expected"
    formula: Name
    actual: Name | None = Field(default=None, description="For a gap: the column to set against the expected value.")
    how: Literal["mean", "minimum", "maximum", "sum"] = "mean"

    @model_validator(mode="after")
    def _has_an_actual_value(self) -> Self:
        if (self.actual is None) == (self.kind == "gap"):
            raise ValueError("only a gap takes an actual column" if self.actual else "choose the actual column")
        return self

    def compute(self, scope: Scope) -> Values:
        rows, values = expected_rows(scope, self.formula, self.actual)
        return Values("number", summaries.summarise(self.how, values, rows.leads, scope.size))

    def describe(self) -> str:
        subject = f"gap of {self.actual} above (+) or below (−) what is" if self.actual else "value"
        return f"{HOW_IN_WORDS[self.how]} {subject} expected by the formula “{self.formula}”"


class Learned(BaseMeasure):
    """A trained text or photo model's chance of one class, for a lead's rows."""

    kind: Medium = "text"
    model: Name = Field(description="The trained model's file. For `leadline run`, relative to the recipe.")
    dataset: Name
    columns: tuple[Name, ...] = Field(min_length=1, max_length=2, description="Headline and text, or file names.")
    target: Name
    how: Literal["maximum", "mean", "minimum", "sum"] = "maximum"

    def compute(self, scope: Scope) -> Values:
        rows = scope.rows(self.dataset)
        for column in self.columns:
            find_column(self.dataset, rows.table, column)
        if not scope.size:
            return Values("number", np.zeros(0))
        if self.model not in scope.fitted:
            raise RecipeError(
                f"The model of “{self.name}”, {self.model}, was not trained here, fails its audit, or has not seen "
                "today’s photos. Under Text or Photos, train it and use the latest training; or remove the measure."
            )
        chances = row_chances(self.kind, scope.fitted[self.model], rows, self.columns, self.target)
        return Values("number", summaries.summarise(self.how, chances, rows.leads, scope.size))

    def describe(self) -> str:
        subject = f"{' and '.join(self.columns)} in {self.dataset}"
        return f"{HOW_IN_WORDS[self.how]} chance of “{self.target}” that a {self.kind} model gives {subject}"


Measure = Annotated[
    Summary | Arithmetic | DaysBetween | Prefix | Rarity | Fill | Relative | Expected | Learned,
    Field(discriminator="kind"),
]
