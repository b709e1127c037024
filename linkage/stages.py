"""Runs a link: all at once on threads, or stage by stage in separate processes that share a folder."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from linkage.links import Links
from linkage.spec import LinkError, LinkSpec, Progress, Verdict
from linkage.store import Store

if TYPE_CHECKING:
    from linkage.job import Job

SLICE_ROWS = 1_000_000  # A slice this long takes a few seconds and under a gigabyte.
LEFT_ROW_COST = 2  # Left rows bring pairs with them, so a long left table needs more slices too.
SHORTEST_SLICE = 2_000
ROWS_IN_MEMORY = 2_000_000  # Above this, `link` keeps its work in temporary files.


@dataclass(frozen=True)
class Stage:
    """A `sliced` stage runs once for each slice, in any order or all at once. `share` is its part of the time."""

    name: str
    sliced: bool
    share: float
    phrase: str


STAGES = (
    Stage("index", False, 0.05, "Reading names and addresses"),
    Stage("survey", True, 0.35, "Looking for similar records"),
    Stage("choose", False, 0.02, "Looking for similar records"),
    Stage("compare", True, 0.3, "Comparing records"),
    Stage("weigh", False, 0.12, "Weighing the evidence"),
    Stage("survey_again", True, 0.04, "Following other addresses and spellings"),
    Stage("choose_again", False, 0.01, "Following other addresses and spellings"),
    Stage("compare_again", True, 0.04, "Following other addresses and spellings"),
    Stage("finish", False, 0.07, "Settling the matches"),
)


def slice_count(left_rows: int, right_rows: int) -> int:
    """Enough slices to keep each within memory. Any other number gives the same links."""
    return max(1, math.ceil(max(right_rows, LEFT_ROW_COST * left_rows) / SLICE_ROWS))


def link(
    left: pa.Table,
    right: pa.Table | None,
    spec: LinkSpec,
    *,
    verdicts: Sequence[Verdict] = (),
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = None,
) -> Links:
    """The pairs of rows that seem to name the same party. With no `right` table, the repeats within `left`."""
    from linkage.compiled import in_threads, thread_count

    threads, rows = thread_count(threads), len(left if right is None else right)
    parts = min(threads * math.ceil(slice_count(len(left), rows) / threads), max(1, rows // SHORTEST_SLICE))
    with tempfile.TemporaryDirectory(prefix="leadline-link-") as folder:
        store = Store(Path(folder) if rows > ROWS_IN_MEMORY else None)
        job, done = _job(left, right, spec, verdicts, seed, parts, threads, store), 0.0
        for stage in STAGES:
            if progress:
                job = replace(job, tick=partial(progress, done, stage.phrase))
                job.tick()
            results = in_threads(
                getattr(job, stage.name), range(parts if stage.sliced else 1), threads if stage.sliced else 1
            )
            done += stage.share
    links: Links = results[0]
    return links


def run_stage(
    name: str,
    part: int,
    parts: int,
    folder: Path,
    left: pa.Table,
    right: pa.Table | None,
    spec: LinkSpec,
    *,
    verdicts: Sequence[Verdict] = (),
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = None,
) -> Links | None:
    """Run one of `STAGES`, or one slice of it, once every earlier stage is done. The last one returns the links.

    A call adds files of its own to `folder` and changes no others, so it can be run again after a crash. Every call of
    one link takes the same tables, spec, verdicts, seed and `parts`.
    """
    from linkage.compiled import thread_count

    job = _job(left, right, spec, verdicts, seed, parts, thread_count(threads), Store(folder))
    position = [stage.name for stage in STAGES].index(name)
    if progress:
        done = sum(stage.share for stage in STAGES[:position]) + STAGES[position].share * part / parts
        job = replace(job, tick=partial(progress, done, STAGES[position].phrase))
        job.tick()
    links: Links | None = getattr(job, name)(part)
    return links


def _job(
    left: pa.Table,
    right: pa.Table | None,
    spec: LinkSpec,
    verdicts: Sequence[Verdict],
    seed: int,
    parts: int,
    threads: int,
    store: Store,
) -> Job:
    from linkage.job import Job

    for side, table in (("left", left), ("right", right)):
        wanted = [name for field in spec.fields for name in getattr(field, side)]
        if table is not None and (missing := [name for name in wanted if name not in table.column_names]):
            raise LinkError(f"The {side} table has no column “{missing[0]}”. It has: {', '.join(table.column_names)}.")
    job = Job(left, right, spec, verdicts, seed, parts, threads, store, lambda: None)
    for verdict in verdicts:
        if not (0 <= verdict.left < len(left) and 0 <= verdict.right < job.right_rows):
            raise LinkError(
                f"A verdict names rows {verdict.left} and {verdict.right}, which are not both in the tables."
            )
    return job
