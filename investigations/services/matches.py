"""Saying what is matched to what, and asking for the matches or for the values that appear a lot."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction

from investigations import access
from investigations.errors import Invalid
from investigations.models import Job, Membership, Role
from investigations.pipeline import Recipe, key_columns, parse_recipe
from investigations.pipeline.recipe import MatchField
from investigations.pipeline.scope import find_column
from investigations.selectors import matching, recipes
from investigations.selectors.jobs import list_jobs
from investigations.selectors.stored import stored_table
from investigations.services import jobs
from investigations.services.recipes import change, retrain

APART_FROM_THE_LIST = ("seed", "formulas", "ratio_studies", "audit")


@transaction.atomic
def find(member: Membership, wanted: matching.Matching) -> Job:
    """Measures and filters stay, unless the list is another file: they are about its columns."""
    access.require(member, Role.REPORTER)
    others = ", ".join("itself" if link.dataset == wanted.primary else link.dataset for link in wanted.links)
    text = f"set {wanted.primary} to be " + (f"checked against {others}" if others else "ranked row by row")
    change(member, partial(_with_matching, member, wanted), text)
    return retrain(member, link_again=True)


def survey(member: Membership, primary: str, dataset: str, fields: Sequence[MatchField]) -> Job:
    """The job that finds the placeholders and hubs of these fields. An earlier one's answer still holds."""
    access.require(member, Role.REPORTER)
    readings = matching.ready(member)
    left, right = matching.named(readings, primary), matching.named(readings, dataset)
    for name, reading, side in [(primary, left, "left"), (dataset, right, "right")]:
        for column in (column for field in fields for column in getattr(field, side)):
            find_column(name, stored_table(reading.folder), column)
    arguments = {"readings": [left.pk, right.pk], "fields": [field.model_dump(mode="json") for field in fields]}
    usable = list_jobs(member).filter(kind="common_values", state__in=[*Job.UNFINISHED, Job.State.DONE])
    earlier = next((job for job in usable if job.arguments == arguments), None)
    return earlier or jobs.start(member, "common_values", arguments, queue="heavy")


def _with_matching(member: Membership, wanted: matching.Matching, current: Recipe | None) -> Recipe:
    names = [wanted.primary, *(link.dataset for link in wanted.links)]
    if unused := sorted(wanted.keys.keys() - set(names)):
        raise Invalid(f"Key columns were given for “{unused[0]}”, which is neither the list nor checked against it.")
    keys = {name: dataset.key for name, dataset in current.datasets.items()} if current else {}
    keys |= wanted.keys
    kept = dict(current or {})
    if current and current.primary != wanted.primary:
        kept = {part: kept[part] for part in APART_FROM_THE_LIST}
    datasets = {name: {"key": keys.get(name, ())} for name in names}
    recipe = parse_recipe({**kept, "primary": wanted.primary, "links": wanted.links, "datasets": datasets})
    tables = recipes.tables(recipes.readings(member, recipe))
    return recipe.changed(datasets={name: {"key": key_columns(recipe, name, tables)} for name in names})
