"""Times a link's stages as single-threaded worker processes run them through files, with one worker and with two."""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from investigations import pipeline
from investigations.pipeline.example import write_county
from investigations.tables import StoredTable, read_table
from linkage import STAGES, Field, LinkSpec, link, run_stage, slice_count


def store(source: Path, folder: Path) -> None:
    read_table(source).save(folder)


def fill_compiler_cache(scratch: Path, spec: LinkSpec) -> None:
    link(*(StoredTable(scratch / side).cells.slice(0, 100) for side in ("left", "right")), spec)


def work(scratch: Path, folder: Path, spec: LinkSpec, parts: int, stage: str, part: int) -> float:
    start = time.process_time()
    left, right = (StoredTable(scratch / side).cells for side in ("left", "right"))
    run_stage(stage, part, parts, folder, left, right, spec, threads=1)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds recipe.toml and its files; its last link is timed")
    parser.add_argument("--permits", type=int, default=200_000, help="the size of the invented county, if no folder")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name, ProcessPoolExecutor(1) as helper:
        scratch = Path(name)
        source = arguments.folder or scratch
        if arguments.folder is None:
            helper.submit(write_county, source, arguments.permits).result()
        recipe = pipeline.read_recipe(source / "recipe.toml")
        last = recipe.links[-1]
        for side, dataset in (("left", recipe.primary), ("right", last.dataset)):
            helper.submit(store, source / recipe.datasets[dataset].file, scratch / side).result()
        spec = LinkSpec(tuple(Field(each.kind, tuple(each.left), tuple(each.right)) for each in last.fields), last.same)
        parts = 2 * -(-slice_count(*(len(StoredTable(scratch / side)) for side in ("left", "right"))) // 2)
        helper.submit(fill_compiler_cache, scratch, spec).result()
        totals = []
        for workers in (1, 2):
            with TemporaryDirectory() as folder, ProcessPoolExecutor(workers) as pool:
                totals.append(0.0)
                for stage in STAGES:
                    start, task = time.perf_counter(), partial(work, scratch, Path(folder), spec, parts, stage.name)
                    processor = sum(pool.map(task, range(parts if stage.sliced else 1)))
                    totals[-1] += (seconds := time.perf_counter() - start)
                    print(f"{workers} worker(s)  {stage.name:<14}{seconds:7.2f} s{processor:7.2f} s CPU", flush=True)
        print(f"One worker {totals[0]:.1f} s, two {totals[1]:.1f} s: {totals[1] / totals[0]:.2f}")


if __name__ == "__main__":
    main()
