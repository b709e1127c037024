"""What is there to match, and Leadline's guess at how."""

from functools import lru_cache

from pydantic import Field, ValidationError

import linkage
from investigations import access
from investigations.errors import Invalid
from investigations.models import Membership, Reading, Role
from investigations.pipeline import suggest_recipe
from investigations.pipeline.recipe import DatasetName, LinkRecipe, MatchField, explain_invalid
from investigations.pipeline.schema import Name, Part
from investigations.selectors import recipes
from investigations.selectors.datasets import list_datasets
from investigations.selectors.stored import stored_table


class Matching(Part):
    """The part of a recipe that says what is matched to what."""

    primary: DatasetName
    links: tuple[LinkRecipe, ...] = Field(description="With none, each row is a lead. To the primary: its repeats.")
    keys: dict[DatasetName, tuple[Name, ...]] = Field(
        {}, description="The columns that identify a dataset's rows. Left out, they stay as they are or are guessed."
    )


def checked[Shape: Part](part: type[Shape], data: object) -> Shape:
    try:
        return part.model_validate(data)
    except ValidationError as error:
        raise Invalid(explain_invalid(error)) from None


def ready(member: Membership) -> dict[str, Reading]:
    """The datasets that have been read, by name, oldest first."""
    datasets = list_datasets(member).filter(replaced_at=None).select_related("reading__dataset")
    return {dataset.name: dataset.reading for dataset in datasets if dataset.reading}


def named(readings: dict[str, Reading], name: str) -> Reading:
    if name not in readings:
        raise Invalid(f"No file called “{name}” has been read. See Files.")
    return readings[name]


def usual_primary(member: Membership, readings: dict[str, Reading]) -> str:
    """The recipe's; or else the file that was uploaded as the list; or else the shortest."""
    if not readings:
        raise Invalid("There is nothing to match yet. Upload a file first.")
    recipe = recipes.current(member)
    if recipe and recipe.primary in readings:
        return recipe.primary
    return min(readings, key=lambda name: (not readings[name].dataset.is_list, readings[name].rows))


def guessed_fields(primary: Reading, other: Reading) -> tuple[MatchField, ...]:
    """May take a second, the first time for two files."""
    return _guess(primary.folder, other.folder)


def suggestion(member: Membership, primary: str | None = None) -> Matching:
    """A list, checked against every other file that has something to match on."""
    access.require(member, Role.REPORTER)
    readings = ready(member)
    primary = primary or usual_primary(member, readings)
    ours = named(readings, primary)
    guesses = {name: guessed_fields(ours, other) for name, other in readings.items() if name != primary}
    links = [{"dataset": name, "fields": fields} for name, fields in guesses.items() if fields]
    return checked(Matching, {"primary": primary, "links": links})


@lru_cache(maxsize=256)
def _guess(primary: str, other: str) -> tuple[MatchField, ...]:
    if primary == other:
        fields = linkage.guess_fields(stored_table(primary).cells)
        return tuple(MatchField(kind=field.kind, left=field.left, right=field.right) for field in fields)
    links = suggest_recipe({"list": stored_table(primary), "other": stored_table(other)}, "list").links
    return links[0].fields if links else ()
