"""Changing the recipe, and asking for it to be run."""

from collections.abc import Callable

from django.db import transaction

from investigations import access
from investigations.errors import Forbidden
from investigations.models import Job, Membership, Role
from investigations.pipeline import Recipe, check_recipe, learn_from_verdicts, lessons, respelled
from investigations.selectors import recipes
from investigations.selectors.verdicts import verdicts
from investigations.services import activity, jobs


@transaction.atomic
def change(member: Membership, edit: Callable[[Recipe | None], Recipe], text: str) -> Recipe:
    """Apply `edit` to the recipe as it is now, so that two members' changes never undo each other."""
    access.require(member, Role.REPORTER)
    member.investigation = activity.lock(member)
    before = recipes.for_editing(member)
    recipe = edit(before)
    _keep_marks(member, before, recipe)
    readings = recipes.readings(member, recipe)
    check_recipe(recipe, recipes.tables(readings), before=before)
    recipe = recipes.completed(recipe, readings)
    _save(member, recipe)
    activity.record(member, "recipe", text)
    return recipe


@transaction.atomic
def retrain(member: Membership, link_again: bool = False) -> Job:
    """Bring the ranking up to date, redoing only the stages whose inputs have changed.

    With `link_again`, or when new files must be linked anyway, the linker learns from the verdicts so far. So it does
    when one that it learned from has been taken back, since the stored links still follow that.
    """
    access.require(member, Role.REPORTER)
    member.investigation = activity.lock(member)
    recipe = recipes.required(member)
    standing = verdicts(member, recipe.primary).keyed
    if link_again or recipes.files_changed(member) or not set(lessons(recipe)) <= set(standing):
        readings = recipes.readings(member, recipe)
        recipe = respelled(recipe, recipes.tables(readings))
        recipe = learn_from_verdicts(recipe, standing)
        _save(member, recipes.completed(recipe, readings))
    activity.record(member, "ranking", "asked to find matches" if link_again else "pressed Retrain")
    if recipes.changes_since_run(member):
        return jobs.start(member, "run", queue="heavy")
    return jobs.start(member, "rank", queue="fast")


def _keep_marks(member: Membership, before: Recipe | None, recipe: Recipe) -> None:
    """Taking a mark away would let a failed model through, and that is for an editor to decide."""
    for name, mark in before.audit.marks.items() if before and not member.is_editor else ():
        if mark != "relevant" and recipe.audit.marks.get(name) not in (mark, "sensitive"):
            raise Forbidden(f"“{name}” is marked {mark} for the audit, and only an editor may change that.")


def _save(member: Membership, recipe: Recipe) -> None:
    member.investigation.recipe = recipe.model_dump(mode="json")
    member.investigation.save(update_fields=["recipe"])
