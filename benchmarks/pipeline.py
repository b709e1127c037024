"""Times each step from tables to an export, on an invented county and on a single table, with peak memory."""

import argparse
import resource
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from investigations import pipeline
from investigations.pipeline.example import write_county
from investigations.tables import write_table

STATUS = Path("/proc/self/status")


def held_megabytes() -> float:
    """Memory that the process needs. Mapped files, which the system can take back, are left out where it says so."""
    if not STATUS.exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return next(int(line.split()[1]) for line in STATUS.read_text().splitlines() if line.startswith("RssAnon")) / 1024


@contextmanager
def timed(step: str) -> Iterator[None]:
    readings, done = [held_megabytes()], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            readings.append(held_megabytes())

    threading.Thread(target=watch, daemon=True).start()
    wall, processor = time.perf_counter(), time.process_time()
    yield
    done.set()
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"{step:<28}{wall:9.3f} s{processor:9.3f} s CPU{max(readings):8,.0f} MB", flush=True)


def single_table(folder: Path, rows: int) -> None:
    """The example's appraisal roll, repeated under new ids and values, to be ranked row by row."""
    write_county(folder, permits=min(rows, 300_000) // 15 + 1)
    roll = pyarrow.csv.read_csv(folder / "parcels.csv")
    roll = roll.take(np.arange(rows) % len(roll)).drop_columns(["parcel_id", "assessed_value"])
    values = np.random.default_rng(0).lognormal(12.7, 0.5, rows).round(-2)
    roll = roll.append_column("parcel_id", pa.array([f"R{row:08}" for row in range(rows)]))
    pyarrow.csv.write_csv(roll.append_column("assessed_value", pa.array(values)), folder / "parcels.csv")
    recipe = pipeline.parse_recipe({"primary": "parcels", "datasets": {"parcels": {"file": "parcels.csv"}}})
    (folder / "recipe.toml").write_text(pipeline.recipe_toml(recipe), encoding="utf-8")


def time_steps(source: Path, scratch: Path) -> None:
    recipe = pipeline.read_recipe(source / "recipe.toml")
    with timed("read"):
        tables = pipeline.read_tables(recipe, source, scratch)
    link_sets = {name: scratch / f"links-{name}" for name in pipeline.link_names(recipe)}
    for name, folder in link_sets.items():
        with timed(f"link {name}"):
            pipeline.link_dataset(recipe, name, tables, folder)
    with timed("run"):
        first = pipeline.build_run(recipe, tables, link_sets, [], scratch / "first")
    with timed("run again, carrying ids"):
        run = pipeline.build_run(recipe, tables, link_sets, [], scratch / "second", first)
    with timed(f"rank {len(run):,} leads"):
        before = pipeline.build_ranking(run, pd.Series(dtype=float), scratch / "unlabelled")
    labels = pd.Series(np.random.default_rng(0).integers(11, size=len(before.order[:100])), before.order[:100], float)
    with timed("retrain on 100 labels"):
        ranking = pipeline.build_ranking(run, labels, scratch / "labelled", previous=before)
    best = int(ranking.order[0])
    with timed("search for a name"):
        run.search(run.titles[best].as_py())
    with timed("search for one letter"):
        run.search("r")
    with timed("open a lead"):
        run.members(run.position(run.ids[best].as_py()) or 0), run.near(best), ranking.explain(best)
    with timed("preview a measure"):
        pipeline.preview_measure(recipe, tables, run.measures[2].name, run if recipe.links else None)
    for name, export in [("leads", pipeline.lead_table), ("records", pipeline.record_table)]:
        with timed(f"table of {name}"):
            table = export(ranking, tables, ranking.order)
        with timed(f"CSV of {name}"):
            write_table(table, scratch / f"{name}.csv")
        del table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--permits", type=int, default=20_000, help="the size of a county (default 20,000)")
    source.add_argument("--rows", type=int, help="the size of one table with no links")
    source.add_argument("--folder", type=Path, help="a folder with a recipe.toml and its files")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch) / "files"
        if options.rows:
            single_table(folder, options.rows)
        elif not options.folder:
            with timed("invent the county"):
                write_county(folder, options.permits)
        time_steps(folder, Path(scratch))


if __name__ == "__main__":
    main()
