"""The parts of a recipe that ask for formulas, ratio studies and the audit."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from investigations.pipeline.schema import Name, Part

# It is part of an address.
StudyName = Annotated[str, StringConstraints(pattern=r"^\w[^/\x00-\x1f]*$", max_length=100)]
Mark = Literal["relevant", "irrelevant", "sensitive"]
Scale = Literal["auto", "plain", "logarithm"]

MOST_TERMS, MOST_COLUMNS = 100, 150


class FormulaRecipe(Part):
    """Explains one column of a dataset by others, row by row."""

    name: StudyName
    dataset: Name
    explain: Name
    using: tuple[Name, ...] = Field(default=(), max_length=MOST_COLUMNS)
    place: tuple[Name, Name] | None = Field(
        default=None, description="The east and north columns: longitude, latitude."
    )
    max_terms: int = Field(default=60, ge=1, le=MOST_TERMS)
    scale: Scale = Field(default="auto", description="`logarithm` explains percentages, and takes a zero for a blank.")

    @model_validator(mode="after")
    def _has_other_columns(self) -> Self:
        if not self.columns:
            raise ValueError("choose at least one column to explain it with")
        if self.explain in self.columns:
            raise ValueError(f"“{self.explain}” cannot explain itself")
        if self.place and self.place[0] == self.place[1]:
            raise ValueError("a place needs two different columns")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.using, *(self.place or ())]))


class RatioStudyRecipe(Part):
    name: StudyName
    dataset: Name
    assessed: Name
    price: Name
    trim: bool = Field(
        default=True, description="Drop ratios more than 1.5 interquartile ranges outside the quartiles."
    )

    @model_validator(mode="after")
    def _has_two_columns(self) -> Self:
        if self.assessed == self.price:
            raise ValueError("the assessed value and the price must be different columns")
        return self


class AuditRecipe(Part):
    marks: dict[Name, Mark] = Field(
        default={}, description="By the name of a measure, or of a column that a formula uses."
    )


StudyRecipe = FormulaRecipe | RatioStudyRecipe
