"""Linking as part of a run. Large tables become jobs of their own, whose slices any worker can take."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction

from investigations import files
from investigations.jobs.attempt import Attempt, Progress
from investigations.jobs.link_slice import run_part
from investigations.models import Reading
from investigations.pipeline import Recipe, link_dataset, parse_recipe
from investigations.selectors.stored import stored_table
from linkage.stages import STAGES, slice_count

TITLE = "Finding matches"
SIDE_BY_SIDE = True


def link_folders(
    attempt: Attempt, recipe: Recipe, readings: Mapping[str, Reading], signatures: Mapping[str, str], end: float
) -> dict[str, str]:
    """Link these datasets, and give each one's stored folder. The progress bar goes from 0 to `end`."""
    rows = {name: readings[recipe.primary].rows + readings[name].rows + 1 for name in signatures}
    inputs = {"recipe": recipe.model_dump(mode="json"), "tables": {n: each.folder for n, each in readings.items()}}
    links = {
        name: {**inputs, "name": name, "weight": rows[name], "signature": signatures[name]}
        for name in sorted(signatures, key=lambda name: -rows[name])
    }
    if max(rows.values(), default=0) > settings.SLICE_ROWS:
        # Kept from the first attempt, so that a new measure in the recipe does not start the linking again.
        kept = [attempt.once(signatures[name], link.copy) for name, link in links.items()]
        # Side by side, so that one link's slices keep the workers busy during the other's unsliced stages.
        results = attempt.share_out("link", kept, 0, end)
        return {name: result["folder"] for name, result in zip(links, results, strict=True)}
    folders, done = {}, 0.0
    for name, link in links.items():
        start, done = done, done + end * rows[name] / sum(rows.values())
        folders[name] = _link_whole(attempt, link, attempt.part(start, done))
    return folders


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    if attempt.arguments["weight"] <= settings.SLICE_ROWS:
        return partial(dict, folder=_link_whole(attempt, attempt.arguments, attempt.progress))
    parts = attempt.once("parts", partial(_count_parts, attempt.arguments))
    folders: list[str] = []
    done = 0.0
    for stage in STAGES:
        start, done = done, done + stage.share
        attempt.progress(start, stage.phrase)
        task = {"stage": stage.name, "of": parts, "earlier": list(folders)}
        if stage.sliced:
            slices = [{**task, "part": part} for part in range(parts)]
            folders += [result["folder"] for result in attempt.share_out("link_slice", slices, start, done)]
        else:
            folders.append(attempt.once(stage.name, partial(run_part, attempt, attempt.arguments, {**task, "part": 0})))
    *work_in_progress, links = folders

    def publish() -> dict[str, Any]:
        transaction.on_commit(partial(files.delete_meanwhile, work_in_progress))
        return {"folder": links}

    return publish


def _link_whole(attempt: Attempt, link: Mapping[str, Any], progress: Progress) -> str:
    """A small link needs no stage stored."""
    tables = {name: stored_table(folder) for name, folder in link["tables"].items()}
    with attempt.folder("links") as (path, folder):
        link_dataset(parse_recipe(link["recipe"]), link["name"], tables, path, progress)
    return folder


def _count_parts(link: Mapping[str, Any]) -> int:
    left, right = (len(stored_table(link["tables"][name])) for name in (link["recipe"]["primary"], link["name"]))
    return max(slice_count(left, right), math.ceil(2 * right / settings.SLICE_ROWS))
