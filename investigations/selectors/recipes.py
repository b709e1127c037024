"""The recipe, the tables that it names, and whether the ranking is still up to date with them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.db.models import F

import linkage
from investigations import access
from investigations.errors import Invalid
from investigations.models import Dataset, Membership, Ranking, Reading, Verdict
from investigations.pipeline import Recipe, parse_recipe, respelled, suggest_key
from investigations.selectors.stored import stored_table
from investigations.selectors.verdicts import pairs_changed_after
from investigations.tables import StoredTable

# Parts of the recipe that a retrain reads afresh, so that changing them needs no new run.
NOT_IN_A_RUN: dict[str, Any] = {"ranking": {"model"}, "audit": True, "ratio_studies": True, "formulas": True}


def current(member: Membership) -> Recipe | None:
    stored = member.investigation.recipe
    return None if stored is None else parse_recipe(stored)


def required(member: Membership) -> Recipe:
    if (recipe := current(member)) is None:
        raise Invalid("There is nothing to rank yet. Upload a file, then choose your list under Matches.")
    return recipe


def for_editing(member: Membership) -> Recipe | None:
    """With its columns spelled as in today's files, which may have been replaced since it was saved."""
    recipe = current(member)
    if recipe is not None and files_changed(member):
        with suppress(Invalid):  # A file is missing, and the recipe must be open to the edit that mends that.
            return respelled(recipe, tables(readings(member, recipe)))
    return recipe


def readings(member: Membership, recipe: Recipe) -> dict[str, Reading]:
    """Today's reading of each dataset that the recipe uses."""
    datasets = access.owned(member, Dataset).filter(replaced_at=None).select_related("reading__dataset")
    found = {dataset.name: dataset.reading for dataset in datasets if dataset.reading}
    for name in recipe.used_datasets:
        if name not in found:
            raise Invalid(f"The recipe uses “{name}”, but no file of that name has been read. See Files.")
    return {name: found[name] for name in recipe.used_datasets}


def tables(by_name: Mapping[str, Reading]) -> dict[str, StoredTable]:
    return {name: stored_table(reading.folder) for name, reading in by_name.items()}


def completed(recipe: Recipe, by_name: Mapping[str, Reading]) -> Recipe:
    """With each file's name, how it was read, and its key columns fixed, so that a new column never changes a key."""
    datasets = {
        name: {
            "file": reading.dataset.file_name,
            "read": reading.options,
            "key": recipe.datasets[name].key or suggest_key(stored_table(reading.folder)),
        }
        for name, reading in by_name.items()
    }
    return recipe.changed(datasets=datasets)


def files_changed(member: Membership, ranking: Ranking | None = None) -> bool:
    ranking = ranking or member.investigation.ranking
    return not ranking or ranking.run.readings.exclude(dataset__replaced_at=None, dataset__reading=F("pk")).exists()


def _in_a_run(recipe: Recipe) -> object:
    return recipe.model_dump(exclude=NOT_IN_A_RUN), recipe.measured_formulas


def changes_since_run(member: Membership, ranking: Ranking | None = None) -> list[str]:
    """Why a ranking, by default the one in use, needs a new run, as sentences. New labels alone need none."""
    ranking, recipe = ranking or member.investigation.ranking, current(member)
    if ranking is None or recipe is None:
        return ["Nothing has been ranked yet."]
    changes = []
    if files_changed(member, ranking):
        changes.append("A file has been replaced or read again.")
    elif _in_a_run(recipe) != _in_a_run(parse_recipe(ranking.run.recipe)):
        changes.append("The recipe has changed.")
    elif ranking.run.link_sets.filter(revision__lt=linkage.REVISION).exists():
        changes.append("This version of Leadline matches more carefully.")
    if access.owned(member, Verdict).count() > ranking.run.verdict_count:
        unseen = pairs_changed_after(member, ranking.run.verdict_count)
        counted = f"{unseen} verdict{' is' if unseen == 1 else 's are'} not in the scores yet."
        changes.append(counted if unseen else "A verdict was changed, and changed back.")
    return changes
