"""Saying whether two rows name the same party."""

from django.db import transaction

from investigations import access
from investigations.errors import Invalid
from investigations.models import Membership, Role, Verdict
from investigations.pipeline import row_names
from investigations.selectors import recipes
from investigations.selectors.leads import current_ranking
from investigations.selectors.stored import run_readings, stored_run
from investigations.services import activity

WORDS = {True: "said that {} are the same party", False: "said that {} differ", None: "withdrew the verdict on {}"}


def give(member: Membership, dataset: str, left_key: str, right_key: str, same: bool | None) -> Verdict:
    """`left_key` is a primary row's. With `same` None, the verdict on that pair is withdrawn."""
    access.require(member, Role.REPORTER)
    run = current_ranking(member).run
    recipe = stored_run(run).recipe
    if dataset not in recipe.used_datasets:
        raise Invalid(f"“{dataset}” is not among the recipe's datasets ({', '.join(recipe.used_datasets)}).")
    if dataset == recipe.primary:
        if left_key == right_key:
            raise Invalid("A verdict needs two different rows.")
        left_key, right_key = sorted([left_key, right_key])
    readings = run_readings(run)
    rows = [(recipe.primary, left_key), (dataset, right_key)]
    tables, names = recipes.tables(readings), []
    for name, key in rows:
        found = stored_run(run).find_rows(name, tables[name], [key])
        if found[0] < 0:
            raise Invalid(f"{readings[name].dataset.file_name} has no row with the key “{key}”.")
        names += row_names(recipe, name, tables, found)
    with transaction.atomic():
        activity.lock(member)  # Verdicts are counted, so they must commit in the order of their ids.
        pair = " and ".join(f"“{key}” in {readings[name].dataset.file_name}" for name, key in rows)
        activity.record(member, "verdict", WORDS[same].format(pair))
        return Verdict.objects.create(
            investigation=member.investigation,
            author=member.user,
            primary=recipe.primary,
            dataset=dataset,
            left_key=left_key,
            right_key=right_key,
            same=same,
            left_name=names[0],
            right_name=names[1],
        )
