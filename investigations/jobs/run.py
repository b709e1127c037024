"""Running the recipe: link where the links are out of date, group, measure and rank."""

import hashlib
import json
import shutil
import time
from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

from django.db import connection

import linkage
from investigations import access, files
from investigations.jobs.attempt import Attempt
from investigations.jobs.link import link_folders
from investigations.jobs.rank import Publish, rank
from investigations.jobs.study import ensure
from investigations.models import LinkGroup, LinkSet, Ranking, Reading, Run
from investigations.pipeline import (
    Recipe,
    StoredRun,
    build_run,
    check_recipe,
    link_names,
    link_signature,
)
from investigations.selectors import recipes
from investigations.selectors.classifiers import model_files
from investigations.selectors.stored import stored_run
from investigations.selectors.verdicts import verdicts

TITLE = "Finding and ranking the leads"
EXCLUSIVE = True

# Where linking, fitting formulas and measuring end on the progress bar.
LINKED, FITTED, MEASURED = 0.7, 0.75, 0.95
# On SQLite a label waits for whoever is writing, so link groups go in small batches with a gap between.
BATCH, PAUSE = 2000, 0.01


def work(attempt: Attempt) -> Publish:
    member = attempt.member
    recipe = recipes.required(member)
    readings = recipes.readings(member, recipe)
    tables = recipes.tables(readings)
    check_recipe(recipe, tables)
    recipe = recipes.completed(recipe, readings)
    given = verdicts(member, recipe.primary)
    link_sets = _link_sets(attempt, recipe, readings)
    links = {link_set.name: files.local(link_set.folder) for link_set in link_sets}
    fitting = attempt.part(LINKED, FITTED)
    fitted = {spec.name: ensure(attempt, recipe, spec, readings, fitting) for spec in recipe.measured_formulas}
    models = model_files(member, recipe)
    # Ids are carried over from the newest run, even after going back to an older ranking.
    newest = access.owned(member, Ranking).select_related("run").order_by("run_id").last()
    with attempt.folder("run") as (path, folder):
        previous = stored_run(newest.run) if newest else None
        build_run(recipe, tables, links, given.keyed, path, previous, attempt.part(FITTED, MEASURED), fitted | models)
        for name, file in models.items():  # For the run's packet and marked words, whatever is trained later.
            shutil.copyfile(file, path / name)
    stored = StoredRun(files.local(folder), links)
    run = Run.objects.create(
        investigation=member.investigation,
        author=member.user,
        recipe=recipe.model_dump(mode="json"),
        verdict_count=given.count,
        folder=folder,
        lead_count=len(stored),
    )
    _save_link_groups(attempt, run, stored)
    publish_ranking = rank(attempt, run, stored, start=MEASURED)

    def publish() -> dict[str, Any]:
        for link_set in link_sets:
            link_set.save()
        run.readings.set(readings.values())
        run.link_sets.set(link_sets)
        return {"run": run.pk, **publish_ranking()}

    return publish


def _save_link_groups(attempt: Attempt, run: Run, stored: StoredRun) -> None:
    """In plain SQL: `bulk_create` takes five times as long, and on SQLite holds the write lock all that while."""
    groups = ((run.pk, lead_id, json.dumps(rows)) for lead_id, rows in stored.link_groups())
    insert = f'INSERT INTO {LinkGroup._meta.db_table} (run_id, lead_id, "rows") VALUES '
    while batch := list(islice(groups, BATCH)):
        with attempt.writing(), connection.cursor() as cursor:
            cursor.execute(insert + ", ".join(["(%s, %s, %s)"] * len(batch)), list(chain.from_iterable(batch)))
        attempt.progress(MEASURED, "Saving the link groups")
        time.sleep(PAUSE)


def _link_sets(attempt: Attempt, recipe: Recipe, readings: Mapping[str, Reading]) -> list[LinkSet]:
    member, link_sets = attempt.member, []
    for name in link_names(recipe):
        inputs = f"{readings[recipe.primary].folder} {readings[name].folder} {link_signature(recipe, name)}"
        identity = {"name": name, "signature": hashlib.sha256(inputs.encode()).hexdigest()}
        kept = access.owned(member, LinkSet).filter(**identity).order_by("pk").last()
        new = LinkSet(investigation=member.investigation, author=member.user, revision=linkage.REVISION, **identity)
        link_sets.append(kept or new)
    wanted = {link_set.name: link_set.signature for link_set in link_sets if not link_set.folder}
    folders = link_folders(attempt, recipe, readings, wanted, LINKED)
    for link_set in link_sets:
        link_set.folder = link_set.folder or folders[link_set.name]
    return link_sets
