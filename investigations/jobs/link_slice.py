"""Some parts of one stage of a link, made from the folders that earlier stages stored."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa

from investigations import files
from investigations.jobs.attempt import Attempt
from investigations.models import Job
from investigations.pipeline import link_inputs, parse_recipe
from investigations.selectors.stored import stored_table
from linkage import Links
from linkage.stages import STAGES, run_stage

TITLE = "Finding matches"


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    folder = run_parts(attempt, Job.objects.get(slices=attempt.job).arguments, attempt.arguments)
    return lambda: {"folder": folder}


def run_parts(attempt: Attempt, link: Mapping[str, Any], task: Mapping[str, Any]) -> str:
    """The stored folder of what these parts made, which after the last stage is the links."""
    recipe, name = parse_recipe(link["recipe"]), link["name"]
    tables = {each: stored_table(link["tables"][each]) for each in (recipe.primary, name)}
    primary, other, spec, verdicts = link_inputs(recipe, name, tables)
    left, right = primary.cells, None if other is None else other.cells
    is_last = task["stage"] == STAGES[-1].name
    with attempt.folder("links", lasting=is_last) as (output, folder), files.scratch() as shared:
        for earlier in task["earlier"]:
            for path in files.local(earlier).glob("[!.]*"):
                (shared / path.name).symlink_to(path)

        def run(part: int) -> Links | None:
            return run_stage(
                task["stage"],
                part,
                task["of"],
                shared,
                left,
                right,
                spec,
                verdicts=verdicts,
                seed=recipe.seed,
                threads=pa.cpu_count(),
                progress=lambda _, phrase: attempt.progress(0, phrase),
            )

        with files.flushed_meanwhile(shared), ThreadPoolExecutor(pa.cpu_count()) as pool:
            links, *_ = pool.map(run, task["parts"])
        if links is not None:
            links.save(output)
        for path in shared.iterdir():
            if not path.is_symlink():
                path.rename(output / path.name)
    return folder
