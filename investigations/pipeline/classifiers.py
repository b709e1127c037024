"""What a text or photo model is asked to learn, and its score for each row of a dataset."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, StringConstraints, TypeAdapter, ValidationError, model_validator

from investigations.pipeline.model_recipes import Mark
from investigations.pipeline.progress import Progress
from investigations.pipeline.schema import Name, Part, RecipeError
from investigations.pipeline.scope import Rows
from investigations.pipeline.text import cells
from investigations.tables import Source
from scoring.held_out import class_number
from scoring.measures.categories import Numbers, Positions, encode
from scoring.photos.model import PhotoModel
from scoring.photos.names import Names
from scoring.threads import blocks

if TYPE_CHECKING:
    from investigations.pipeline.recipe import Recipe
    from scoring.text.model import TextModel

Medium = Literal["text", "photo"]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Words = Annotated[tuple[Phrase, ...], Field(max_length=500)]

# The classes of a model that learns from the team's labels, and the mean label from which a lead is in the first.
SUSPICIOUS, NOT_SUSPICIOUS, SUSPICIOUS_FROM = "suspicious", "not suspicious", 5
STREET: dict[str, Mark] = {
    "house": "relevant",
    "window": "relevant",
    "door": "relevant",
    "tree": "irrelevant",
    "car": "irrelevant",
}
MOST_KINDS = 12
# With fewer photos, the interval is too wide to fail even a model that looks at nothing but cars.
FEWEST_AUDITED, AUDITED = 10, 24
LONGEST_CLASS = 100
# Scores are rounded, so that another machine's last digits cannot change a ranking.
DECIMALS = 4
TEXTS_AT_A_TIME = 20_000


class WordKind(Part):
    name: Phrase
    role: Mark
    words: Words


class TextSettings(Part):
    medium: Literal["text"]
    name: Phrase
    dataset: Name
    headline: Name | None = None
    body: Name
    label: Name | None = Field(None, description="The column of classes. Without one, the team's labels teach.")
    target: Phrase | None = Field(None, description="The class whose chance is the score. By default the rarest.")
    language: Phrase = "en"
    ignore: Words = Field((), description="Words that the model may not read, in any of their forms.")
    kinds: tuple[WordKind, ...] = Field((), max_length=MOST_KINDS, description="For the audit.")

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.label in self.columns:
            raise ValueError(f"“{self.label}” cannot be both the text and its class")
        if len({kind.name for kind in self.kinds}) < len(self.kinds):
            raise ValueError("two kinds of word have the same name")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for column in (self.headline, self.body) if column))


class PhotoSettings(Part):
    medium: Literal["photo"]
    name: Phrase
    dataset: Name = Field(description="A dataset that has an album.")
    label: Name | None = Field(None, description="The column of classes. Corrections outrank it.")
    classes: tuple[Phrase, ...] = Field((), max_length=MOST_KINDS, description="Classes to give photos by hand.")
    target: Phrase | None = Field(None, description="The class whose chance is the score. By default the rarest.")
    kinds: dict[Phrase, Mark] = Field(STREET, max_length=MOST_KINDS, description="Things to find, for the audit.")
    detect: bool = Field(True, description="Whether the detector finds the things in photos that have no drawn boxes.")
    audited: int = Field(AUDITED, ge=FEWEST_AUDITED, le=200, description="How many photos the audit explains.")

    @model_validator(mode="after")
    def _has_classes(self) -> Self:
        if self.label is None and len(set(self.classes)) < 2:
            raise ValueError("choose a column of classes, or name at least two classes to give by hand")
        return self


Settings = TextSettings | PhotoSettings
SETTINGS: TypeAdapter[Settings] = TypeAdapter(Annotated[Settings, Field(discriminator="medium")])


def parse_settings(data: Mapping[str, Any]) -> Settings:
    from investigations.pipeline.recipe import explain_invalid

    try:
        return SETTINGS.validate_python(data)
    except ValidationError as error:
        raise RecipeError(explain_invalid(error)) from None


def texts_of(table: Source, columns: Sequence[str], rows: Positions | None = None) -> pa.Array:
    """Each row's headline and body as one text, which is empty if both are."""
    parts = [cells(table, column, rows).cast(pa.large_string()).fill_null("") for column in columns]
    return pc.utf8_trim_whitespace(pc.binary_join_element_wise(*parts, pa.scalar("\n", pa.large_string())))


def text_chances(model: TextModel, texts: pa.Array, target: str, progress: Progress | None = None) -> Numbers:
    """A text with no words has no score."""
    number, (codes, distinct) = class_number(model.classes, target), encode(texts)
    chances = np.full(len(distinct), np.nan)
    for block in blocks(len(distinct), TEXTS_AT_A_TIME):
        if progress:
            progress(block.start / len(distinct), "Scoring the texts")
        chances[block] = model.fair_probabilities(distinct[block].to_pylist())[:, number]
    has_words = pc.match_substring_regex(distinct, r"[\pL\pN]").to_numpy(zero_copy_only=False)
    return np.asarray(np.where(has_words, chances.round(DECIMALS), np.nan)[codes])


def row_chances(medium: Medium, file: Path, rows: Rows, columns: Sequence[str], target: str) -> Numbers:
    """The chance of the class for each row. Of several photos, the likeliest counts."""
    if medium == "text":
        from scoring.text.model import TextModel

        return text_chances(TextModel.load(file), texts_of(rows.table, columns, rows.rows), target)
    model, (codes, distinct) = PhotoModel.load(file), encode(rows.text(columns[0]).fill_null(""))
    names, chances = Names(model.names), model.probabilities[:, class_number(model.classes, target)].round(DECIMALS)
    return np.asarray(
        np.array([max(chances[names.find(cell)], default=np.nan) for cell in distinct.to_pylist()])[codes]
    )


def classes_in(table: Source, column: str) -> list[str | None]:
    """Each row's class. “Fake” and “fake” are one class, spelt as most rows spell it."""
    values = cells(table, column).to_pylist()
    spellings = {value.casefold(): value for value, _ in reversed(Counter(filter(None, values)).most_common())}
    if longest := next((value for value in spellings.values() if len(value) > LONGEST_CLASS), None):
        raise RecipeError(f"“{column}” holds texts such as “{longest[:40]}…”, not classes. Choose another column.")
    return [value and spellings[value.casefold()] for value in values]


def model_files(recipe: Recipe, base: Path) -> dict[str, Path]:
    """For `leadline run`: the files of the recipe's text and photo models, named relative to `base`."""
    for measure in recipe.learned_measures:
        if not (base / measure.model).is_file():
            raise RecipeError(
                f"The model for “{measure.name}”, {base / measure.model}, does not exist. Download it from the "
                "model’s page, or take it from the fact-check packet."
            )
    return {measure.model: base / measure.model for measure in recipe.learned_measures}
