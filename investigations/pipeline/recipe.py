"""The recipe: one schema for the forms, the API and TOML files."""

import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import Field, StringConstraints, TypeAdapter, ValidationError, model_validator

from investigations.pipeline.conditions import Filter
from investigations.pipeline.measures import BaseMeasure, Expected, Learned, Measure
from investigations.pipeline.model_recipes import AuditRecipe, FormulaRecipe, RatioStudyRecipe, StudyRecipe
from investigations.pipeline.schema import Name, Part, RecipeError
from investigations.tables import ReadOptions

DatasetName = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$", max_length=80)]
FieldKind = Literal["name", "address", "date", "identifier", "text"]
Model = Literal["guided", "plain", "formula"]
MEASURE: TypeAdapter[BaseMeasure] = TypeAdapter(Measure)


class DatasetRecipe(Part):
    file: Name | None = Field(default=None, description="For `leadline run`: the file, relative to the recipe.")
    key: tuple[Name, ...] = Field(default=(), description="The columns that identify a row. Guessed if empty.")
    read: ReadOptions = ReadOptions()


class MatchField(Part):
    kind: FieldKind
    left: tuple[Name, ...] = Field(min_length=1)
    right: tuple[Name, ...] = Field(min_length=1)


class KnownPair(Part):
    """Two rows, by their keys, that a person has judged, and the names that they had then."""

    left: str
    right: str
    same: bool
    left_name: str = ""
    right_name: str = ""


class LinkRecipe(Part):
    """How to link the primary dataset to another. Naming the primary itself sets how its repeats are found."""

    dataset: DatasetName
    fields: tuple[MatchField, ...] = Field(min_length=1)
    same: Literal["person", "household"] = "person"
    min_probability: float = Field(default=0.5, ge=0.01, le=1)
    family: Literal["minhash", "hyperplanes"] = "minhash"
    hash_size: int | None = Field(default=None, ge=1)
    indexes: int | None = Field(default=None, ge=1)
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    learn_from: tuple[KnownPair, ...] = ()


class RankingRecipe(Part):
    model: Model = "guided"
    components: int = Field(default=8, ge=1, le=1000)
    power: float = Field(default=2.0, ge=1, le=16)
    weights: dict[str, Annotated[float, Field(ge=0)]] | None = None
    left_out: tuple[Name, ...] = ()


class Recipe(Part):
    seed: int = Field(default=0, ge=0, lt=2**32)
    primary: DatasetName
    title: tuple[Name, ...] = Field(default=(), description="The primary columns that name a lead. Guessed if empty.")
    automatic_measures: bool = True
    automatic_except: tuple[Name, ...] = Field(default=(), description="Automatic measures to do without.")
    datasets: dict[DatasetName, DatasetRecipe]
    links: tuple[LinkRecipe, ...] = ()
    measures: tuple[Measure, ...] = ()
    filters: tuple[Filter, ...] = ()
    ranking: RankingRecipe = RankingRecipe()
    formulas: tuple[FormulaRecipe, ...] = ()
    ratio_studies: tuple[RatioStudyRecipe, ...] = ()
    audit: AuditRecipe = AuditRecipe()

    @model_validator(mode="after")
    def _names_are_sound(self) -> Self:
        for name in self.used_datasets:
            if name not in self.datasets:
                raise ValueError(f"“{name}” is not among the datasets ({', '.join(self.datasets) or 'there are none'})")
        for things, names in [
            ("links to", [link.dataset for link in self.links]),
            ("measures named", [measure.name for measure in self.measures]),
            ("formulas or ratio studies named", [study.name for study in self.studies]),
        ]:
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"there are two {things} “{repeated[0]}”")
        return self

    @property
    def linked_datasets(self) -> tuple[str, ...]:
        return tuple(link.dataset for link in self.links if link.dataset != self.primary)

    @property
    def used_datasets(self) -> tuple[str, ...]:
        return (self.primary, *self.linked_datasets)

    @property
    def studies(self) -> tuple[StudyRecipe, ...]:
        return (*self.formulas, *self.ratio_studies)

    @property
    def measured_formulas(self) -> tuple[FormulaRecipe, ...]:
        """The formulas that a run needs, because measures come from them."""
        names = {measure.formula for measure in self.measures if isinstance(measure, Expected)}
        return tuple(formula for formula in self.formulas if formula.name in names)

    @property
    def learned_measures(self) -> tuple[Learned, ...]:
        return tuple(measure for measure in self.measures if isinstance(measure, Learned))

    def link_to(self, dataset: str) -> LinkRecipe | None:
        return next((link for link in self.links if link.dataset == dataset), None)

    def match_columns(self, dataset: str, kind: FieldKind | None = None) -> tuple[str, ...]:
        """The columns of a dataset that any link compares, in fields of one kind or of all."""
        columns: list[str] = []
        for link in self.links:
            for field in (field for field in link.fields if kind in (None, field.kind)):
                columns += field.left if dataset == self.primary else ()
                columns += field.right if dataset == link.dataset else ()
        return tuple(dict.fromkeys(columns))

    def changed(self, **parts: Any) -> Recipe:
        """A checked copy with some parts replaced."""
        return parse_recipe({**dict(self), **parts})


def parse_recipe(data: object) -> Recipe:
    return _parse(Recipe.model_validate, data)


def parse_measure(data: object) -> BaseMeasure:
    return _parse(MEASURE.validate_python, data)


def parse_filter(data: object) -> Filter:
    return _parse(Filter.model_validate, data)


def _parse[Parsed](validate: Callable[[object], Parsed], data: object) -> Parsed:
    try:
        return validate(data)
    except ValidationError as error:
        raise RecipeError(explain_invalid(error)) from None


def explain_invalid(error: ValidationError) -> str:
    """The first fault, and where it is. Later ones are often its echoes."""
    fault = error.errors()[0]
    place = ", ".join(f"number {step + 1}" if isinstance(step, int) else step for step in fault["loc"])
    unknown = fault["type"] in ("extra_forbidden", "unexpected_keyword_argument")
    message = "there is no such setting" if unknown else fault["msg"].removeprefix("Value error, ")
    return f"In {place}: {message}." if place else f"{message[0].upper()}{message[1:]}."


def read_recipe(path: Path) -> Recipe:
    try:
        return parse_recipe(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise RecipeError(f"{path.name} is not UTF-8 text. Save the recipe as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise RecipeError(f"{path.name} is not valid TOML: {error}.") from None
    except RecipeError as error:
        raise RecipeError(f"{path.name}: {error}") from None


def recipe_toml(recipe: Recipe) -> str:
    """The recipe without its defaults, but always with its seed."""
    data = {"seed": recipe.seed, **recipe.model_dump(mode="json", exclude_defaults=True, exclude_none=True)}
    if recipe.measures:
        data["measures"] = [
            {"name": measure.name, "kind": measure.kind, **settings}
            for measure, settings in zip(recipe.measures, data["measures"], strict=True)
        ]
    return tomli_w.dumps(data)
