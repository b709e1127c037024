"""Finds what is wrong with a recipe before any time is spent on it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from investigations.pipeline.automatic import all_measures
from investigations.pipeline.conditions import Filter
from investigations.pipeline.linking import link_names, link_spec
from investigations.pipeline.measures import BaseMeasure
from investigations.pipeline.members import Leads, Members
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import Scope, Tables, find_column
from investigations.pipeline.studies import check_study
from investigations.pipeline.values import Kind
from linkage import LinkError
from scoring.errors import ScoringError
from scoring.options import RankerOptions


def check_recipe(recipe: Recipe, tables: Tables, before: Recipe | None = None) -> None:
    """Raise a RecipeError that names the first fault.

    Measures and filters that were already broken in `before`, as by a new file, pass: they are mended one at a time.
    """
    for name in recipe.used_datasets:
        if name not in tables:
            raise RecipeError(f"The recipe uses {name}, but there is no such dataset.")
        title = recipe.title if name == recipe.primary else ()
        for column in (*recipe.datasets[name].key, *recipe.match_columns(name), *title):
            try:
                find_column(name, tables[name], column)
            except RecipeError as error:
                raise RecipeError(f"{error} Choose another under Matches, or in the recipe.") from error
    for name in link_names(recipe):
        with _about(f"The link to {name}"):
            link_spec(recipe, name)
    for study in recipe.studies:
        if before and study not in before.studies:  # One that a new file has broken must not stop a run.
            check_study(study, tables)
    with _about("The ranking"):
        ranker_options(recipe, ())
    faults = examine(recipe, tables)[1]
    comparable = before and (before.primary, before.used_datasets) == (recipe.primary, recipe.used_datasets)
    known = examine(before, tables)[1] if faults and before and comparable else {}
    for part, fault in faults.items():
        if part not in known:
            subject = f"filter “{part.describe()}”" if isinstance(part, Filter) else f"measure “{part.name}”"
            raise RecipeError(f"The {subject}: {fault}")


def examine(recipe: Recipe, tables: Tables) -> tuple[dict[str, Kind], dict[BaseMeasure | Filter, str]]:
    """What kind of value each sound measure gives, and what is wrong with the other measures and filters."""
    measures = all_measures(recipe, tables)
    scope = Scope(recipe, tables, Leads(0, dict.fromkeys(recipe.used_datasets, Members.none()), {}), measures)
    kinds: dict[str, Kind] = {}
    faults: dict[BaseMeasure | Filter, str] = {}
    parts: list[BaseMeasure | Filter] = [*measures, *recipe.filters]
    for part in parts:
        try:
            if isinstance(part, Filter):
                scope.dropped_by(part)
                continue
            kinds[part.name] = scope.value(part.name).kind
            if kinds[part.name] == "date" and part.ranked:
                faults[part] = "A date cannot be ranked. Make it a step, and rank the days between two dates."
        except (RecipeError, ScoringError) as error:
            faults[part] = str(error)
    return kinds, faults


def ranker_options(recipe: Recipe, ranked: Collection[str]) -> RankerOptions:
    """A measure that was left out and has since gone is no fault."""
    settings = recipe.ranking
    left_out = tuple(name for name in settings.left_out if name in ranked)
    return RankerOptions(settings.components, settings.power, settings.weights, left_out)


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except (LinkError, ScoringError) as error:
        raise RecipeError(f"{subject}: {error}") from None
