"""Adding, changing and removing a recipe's measures and filters."""

from collections.abc import Callable, Mapping

from investigations.models import Membership
from investigations.pipeline import Filter, Recipe
from investigations.pipeline.editing import without_measure
from investigations.pipeline.measures import BaseMeasure
from investigations.selectors.measures import Measures, starter
from investigations.services import recipes


def save_measure(member: Membership, measure: BaseMeasure, replacing: str | None = None) -> None:
    text = f"{'changed' if replacing else 'added'} the measure “{measure.name}”"
    _change(member, lambda now: now.with_measure(measure, replacing), text)


def remove_measure(member: Membership, measure_id: str) -> None:
    name = Measures(member).measure(measure_id).name
    _change(
        member, lambda now: without_measure(now.recipe, now.measure(measure_id).name), f"removed the measure “{name}”"
    )


def save_filter(member: Membership, rule: Filter, replacing: str | None = None) -> None:
    text = f"{'changed a filter to' if replacing else 'added the filter'} “{rule.describe()}”"
    _change(member, lambda now: now.with_filter(rule, replacing), text)


def remove_filter(member: Membership, filter_id: str) -> None:
    rule = Measures(member).filter(filter_id)
    _change(
        member,
        lambda now: now.recipe.changed(filters=[other for other in now.recipe.filters if other != rule]),
        f"removed the filter “{rule.describe()}”",
    )


def set_automatic(member: Membership, wanted: bool) -> None:
    """Turning them on also brings back those that were removed."""
    text = f"turned the automatic measures {'on' if wanted else 'off'}"
    _change(member, lambda now: now.recipe.changed(automatic_measures=wanted, automatic_except=()), text)


def apply_starter(member: Membership, name: str, answers: Mapping[str, str]) -> None:
    """Questions that are left unanswered are guessed."""
    chosen = starter(name)

    def edit(now: Measures) -> Recipe:
        chosen.check(now.recipe, now.tables, answers)
        return chosen.apply(now.recipe, chosen.guess(now.recipe, now.tables, answers))

    _change(member, edit, f"added the measures of “{chosen.title}”")


def _change(member: Membership, edit: Callable[[Measures], Recipe], text: str) -> None:
    recipes.change(member, lambda recipe: edit(Measures(member, recipe)), text)
