"""Running the recipe: link where the links are out of date, group, measure and rank."""

import hashlib
import time
from collections.abc import Mapping
from itertools import islice
from typing import Any

from investigations import access, files
from investigations.jobs.attempt import Attempt
from investigations.jobs.rank import Publish, rank
from investigations.models import LinkGroup, LinkSet, Ranking, Reading, Run
from investigations.pipeline import (
    Recipe,
    StoredRun,
    build_run,
    check_recipe,
    link_dataset,
    link_names,
    link_signature,
)
from investigations.selectors import recipes
from investigations.selectors.stored import stored_run
from investigations.selectors.verdicts import verdicts

TITLE = "Finding matches and ranking"
EXCLUSIVE = True

# Where linking, and then measuring, end on the progress bar.
LINKED, MEASURED = 0.7, 0.95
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
    # Ids are carried over from the newest run, even after going back to an older ranking.
    newest = access.owned(member, Ranking).select_related("run").order_by("run_id").last()
    with attempt.folder("run") as (path, folder):
        previous = stored_run(newest.run) if newest else None
        build_run(recipe, tables, links, given.keyed, path, previous, attempt.part(LINKED, MEASURED))
    stored = StoredRun(files.local(folder), links)
    run = Run.objects.create(
        investigation=member.investigation,
        author=member.user,
        recipe=recipe.model_dump(mode="json"),
        verdict_count=given.count,
        folder=folder,
        lead_count=len(stored),
    )
    groups = (LinkGroup(run=run, lead_id=lead_id, rows=rows) for lead_id, rows in stored.link_groups())
    while batch := list(islice(groups, BATCH)):
        LinkGroup.objects.bulk_create(batch)
        attempt.progress(MEASURED, "Saving the link groups")
        time.sleep(PAUSE)
    publish_ranking = rank(attempt, run, stored, start=MEASURED)

    def publish() -> dict[str, Any]:
        for link_set in link_sets:
            link_set.save()
        run.readings.set(readings.values())
        run.link_sets.set(link_sets)
        return {"run": run.pk, **publish_ranking()}

    return publish


def _link_sets(attempt: Attempt, recipe: Recipe, readings: Mapping[str, Reading]) -> list[LinkSet]:
    member, names = attempt.member, link_names(recipe)
    rows = [readings[name].rows + 1 for name in names]
    link_sets = []
    for number, name in enumerate(names):
        inputs = f"{readings[recipe.primary].folder} {readings[name].folder} {link_signature(recipe, name)}"
        signature = hashlib.sha256(inputs.encode()).hexdigest()
        link_set = access.owned(member, LinkSet).filter(name=name, signature=signature).order_by("pk").last()
        if link_set is None:
            progress = attempt.part(
                LINKED * sum(rows[:number]) / sum(rows), LINKED * sum(rows[: number + 1]) / sum(rows)
            )
            with attempt.folder("links") as (path, folder):
                link_dataset(recipe, name, recipes.tables(readings), path, progress)
            link_set = LinkSet(
                investigation=member.investigation,
                author=member.user,
                name=name,
                signature=signature,
                folder=folder,
            )
        link_sets.append(link_set)
    return link_sets
