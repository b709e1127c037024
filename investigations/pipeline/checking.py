"""Finds what is wrong with a recipe before any time is spent on it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from investigations.pipeline.automatic import all_measures
from investigations.pipeline.linking import link_names, link_spec
from investigations.pipeline.members import Leads, Members
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import Scope, Tables, find_column
from linkage import LinkError
from scoring.errors import ScoringError
from scoring.options import RankerOptions


def check_recipe(recipe: Recipe, tables: Tables) -> None:
    """Raise a RecipeError that names the first fault."""
    for name in recipe.used_datasets:
        if name not in tables:
            raise RecipeError(f"The recipe uses {name}, but there is no such dataset.")
        title = recipe.title if name == recipe.primary else ()
        for column in (*recipe.datasets[name].key, *recipe.match_columns(name), *title):
            find_column(name, tables[name], column)
    for name in link_names(recipe):
        with about(f"The link to {name}"):
            link_spec(recipe, name)
    measures = all_measures(recipe, tables)
    scope = Scope(recipe, tables, no_leads(recipe), measures)
    for measure in measures:
        with about(f"The measure “{measure.name}”"):
            if scope.value(measure.name).kind == "date" and measure.ranked:
                raise RecipeError("A date cannot be ranked. Make it a step, and rank the days between two dates.")
    for rule in recipe.filters:
        with about(f"The filter “{rule.describe()}”"):
            scope.dropped_by(rule)
    ranked = [measure.name for measure in measures if measure.ranked]
    if not ranked:
        raise RecipeError(
            f"There is nothing to rank {recipe.primary} by. Add a measure, or link it to another dataset."
        )
    with about("The ranking"):
        ranker_options(recipe, ranked)


def no_leads(recipe: Recipe) -> Leads:
    return Leads(0, {name: Members.none() for name in recipe.used_datasets}, {})


def ranker_options(recipe: Recipe, ranked: Collection[str]) -> RankerOptions:
    """A measure that was left out and has since been removed is no fault."""
    settings = recipe.ranking
    left_out = tuple(name for name in settings.left_out if name in ranked)
    return RankerOptions(settings.components, settings.power, settings.weights, left_out)


@contextmanager
def about(subject: str) -> Iterator[None]:
    try:
        yield
    except (RecipeError, LinkError, ScoringError) as error:
        raise RecipeError(f"{subject}: {error}") from None
