"""Changes to a recipe's measures and filters that keep the rest of it sound."""

from collections.abc import Sequence

from investigations.pipeline.automatic import all_measures
from investigations.pipeline.conditions import Filter
from investigations.pipeline.measures import BaseMeasure
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import Tables


def with_measure(recipe: Recipe, tables: Tables, measure: BaseMeasure, replacing: str | None = None) -> Recipe:
    """Add a measure, or put it in another's place. What used the other by name now uses this one."""
    if measure.name != replacing and any(other.name == measure.name for other in all_measures(recipe, tables)):
        raise RecipeError(f"There is already a measure called “{measure.name}”. Give this one another name.")
    if replacing is None:
        return recipe.changed(measures=[*recipe.measures, measure])
    earlier, later = _around(recipe, replacing)
    left_out = tuple(measure.name if name == replacing else name for name in recipe.ranking.left_out)
    marks = recipe.audit.marks
    return recipe.changed(
        audit={"marks": marks | {measure.name: marks[replacing]} if replacing in marks else marks},
        automatic_except=_excepting(recipe, replacing),
        measures=[*earlier, measure, *(other.with_input_renamed(replacing, measure.name) for other in later)],
        filters=[
            rule.model_copy(update={"of": measure.name}) if rule.of == replacing else rule for rule in recipe.filters
        ],
        ranking=recipe.ranking.model_copy(update={"left_out": left_out}),
    )


def without_measure(recipe: Recipe, name: str) -> Recipe:
    earlier, later = _around(recipe, name)
    users = [f"the measure “{other.name}”" for other in later if name in other.inputs]
    users += [f"the filter “{rule.describe()}”" for rule in recipe.filters if rule.of == name]
    if users:
        raise RecipeError(f"“{name}” is used by {users[0]}. Change or remove that first.")
    left_out = tuple(other for other in recipe.ranking.left_out if other != name)
    return recipe.changed(
        automatic_except=_excepting(recipe, name),
        measures=[*earlier, *later],
        ranking=recipe.ranking.model_copy(update={"left_out": left_out}),
    )


def with_filter(recipe: Recipe, rule: Filter, replacing: Filter | None = None) -> Recipe:
    if any(other != replacing and other.describe() == rule.describe() for other in recipe.filters):
        raise RecipeError(f"There is already a filter “{rule.describe()}”.")
    kept = [rule if other == replacing else other for other in recipe.filters]
    return recipe.changed(filters=kept if replacing else [*kept, rule])


def _around(recipe: Recipe, name: str) -> tuple[Sequence[BaseMeasure], Sequence[BaseMeasure]]:
    """The recipe's own measures before and after this one. An automatic one comes before them all."""
    names = [measure.name for measure in recipe.measures]
    place = names.index(name) if name in names else None
    return ((), recipe.measures) if place is None else (recipe.measures[:place], recipe.measures[place + 1 :])


def _excepting(recipe: Recipe, name: str) -> tuple[str, ...]:
    is_automatic = all(measure.name != name for measure in recipe.measures)
    return (*recipe.automatic_except, name) if is_automatic else recipe.automatic_except
