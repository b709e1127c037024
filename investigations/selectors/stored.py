"""Opening stored tables, runs and rankings. They never change, so the most recent ones stay open."""

import gc
from pathlib import Path

from investigations import files
from investigations.models import LinkSet, Ranking, Reading, Run
from investigations.pipeline import StoredRanking, StoredRun
from investigations.tables import StoredTable
from investigations.tables.kept import kept, let_go

# An open run of a million leads holds a few hundred megabytes of columns.
OPEN_RUNS = 6

_opened: set[Path] = set()


@kept(4 * OPEN_RUNS)
def stored_table(folder: str) -> StoredTable:
    return StoredTable(_open(folder))


def stored_run(run: Run) -> StoredRun:
    return _open_run(run.folder)


def stored_ranking(ranking: Ranking) -> StoredRanking:
    return _open_ranking(ranking.folder, ranking.run.folder)


def run_readings(run: Run) -> dict[str, Reading]:
    """The tables as they were when the run was made, by dataset name."""
    return {reading.dataset.name: reading for reading in run.readings.select_related("dataset")}


def close_all() -> None:
    """Whatever was read from an open file counts towards the process's memory."""
    _opened.clear()
    let_go()


def close_deleted() -> None:
    if not all(path.exists() for path in list(_opened)):
        close_all()
        gc.collect()  # A page that was drawn from them is a cycle, which an idle process might never collect.


def _open(folder: str) -> Path:
    _opened.add(path := files.local(folder))
    return path


@kept(OPEN_RUNS)
def _open_run(folder: str) -> StoredRun:
    link_sets = {
        link_set.name: files.local(link_set.folder) for link_set in LinkSet.objects.filter(runs__folder=folder)
    }
    return StoredRun(_open(folder), link_sets)


@kept(OPEN_RUNS)
def _open_ranking(folder: str, run_folder: str) -> StoredRanking:
    return StoredRanking(files.local(folder), _open_run(run_folder))
