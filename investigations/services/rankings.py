"""Changing how leads are ranked, and going back to an earlier ranking."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction

from investigations import access
from investigations.errors import Invalid
from investigations.models import Investigation, Membership, Ranking, Role
from investigations.pipeline import Recipe, all_measures
from investigations.selectors import recipes as today
from investigations.selectors.rankings import get_ranking
from investigations.services import activity, audits, recipes


def change_settings(member: Membership, changes: Mapping[str, Any]) -> Recipe:
    """Any of model, components, power and weights. They take effect at the next retrain."""
    return _change(member, lambda recipe: changes, "changed the model's settings")


def set_left_out(member: Membership, name: str, left_out: bool) -> Recipe:
    def changes(recipe: Recipe) -> Mapping[str, Any]:
        measures = all_measures(recipe, today.tables(today.readings(member, recipe)))
        if name not in {measure.name for measure in measures if measure.ranked}:
            raise Invalid(f"The recipe has no ranked measure called “{name}”.")
        names = recipe.ranking.left_out
        return {"left_out": list(dict.fromkeys([*names, name])) if left_out else [n for n in names if n != name]}

    return _change(
        member, changes, f"left “{name}” out of the model" if left_out else f"put “{name}” back in the model"
    )


@transaction.atomic
def restore(member: Membership, ranking_id: int) -> Ranking:
    """Only the list and the queue go back. Labels, verdicts and the recipe stay as they are."""
    access.require(member, Role.REPORTER)
    member.investigation = activity.lock(member)
    ranking = get_ranking(member, ranking_id)
    if ranking.pk != member.investigation.ranking_id:
        audits.require_cleared(member, ranking)
        Investigation.objects.filter(pk=member.investigation_id).update(ranking=ranking)
        member.investigation.ranking = ranking
        activity.record(member, "ranking", f"went back to {ranking}")
    return ranking


def _change(member: Membership, changes: Callable[[Recipe], Mapping[str, Any]], text: str) -> Recipe:
    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        return recipe.changed(ranking={**dict(recipe.ranking), **changes(recipe)})

    return recipes.change(member, edit, text)
