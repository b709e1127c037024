"""One part of one stage of a link, made from the folders that earlier stages stored."""

from collections.abc import Callable, Mapping
from typing import Any

from investigations import files
from investigations.jobs.attempt import Attempt
from investigations.models import Job
from investigations.pipeline import link_inputs, parse_recipe
from investigations.selectors.stored import stored_table
from linkage.stages import STAGES, run_stage

TITLE = "Finding matches"
SIDE_BY_SIDE = True


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    folder = run_part(attempt, Job.objects.get(slices=attempt.job).arguments, attempt.arguments)
    return lambda: {"folder": folder}


def run_part(attempt: Attempt, link: Mapping[str, Any], task: Mapping[str, Any]) -> str:
    """The stored folder of what this part made, which after the last stage is the links."""
    recipe, name = parse_recipe(link["recipe"]), link["name"]
    tables = {each: stored_table(link["tables"][each]) for each in (recipe.primary, name)}
    primary, other, spec, verdicts = link_inputs(recipe, name, tables)
    left, right = primary.cells, None if other is None else other.cells
    is_last = task["stage"] == STAGES[-1].name
    with attempt.folder("links", lasting=is_last) as (output, folder), files.scratch() as shared:
        for earlier in task["earlier"]:
            for path in files.local(earlier).glob("[!.]*"):
                (shared / path.name).symlink_to(path)
        with files.flushed_meanwhile(shared):
            links = run_stage(
                task["stage"],
                task["part"],
                task["of"],
                shared,
                left,
                right,
                spec,
                verdicts=verdicts,
                seed=recipe.seed,
                progress=lambda _, phrase: attempt.progress(0, phrase),
            )
        if links is not None:
            links.save(output)
        for path in shared.iterdir():
            if not path.is_symlink():
                path.rename(output / path.name)
    return folder
