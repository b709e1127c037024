"""Opening stored tables, runs and rankings. They never change, so the most recent ones stay open."""

from functools import lru_cache

from investigations import files
from investigations.models import LinkSet, Ranking, Reading, Run
from investigations.pipeline import StoredRanking, StoredRun
from investigations.tables import StoredTable

# An open run of a million leads holds a few hundred megabytes of columns.
OPEN_RUNS = 6


@lru_cache(maxsize=4 * OPEN_RUNS)
def stored_table(folder: str) -> StoredTable:
    return StoredTable(files.local(folder))


def stored_run(run: Run) -> StoredRun:
    return _open_run(run.folder)


def stored_ranking(ranking: Ranking) -> StoredRanking:
    return _open_ranking(ranking.folder, ranking.run.folder)


def run_readings(run: Run) -> dict[str, Reading]:
    """The tables as they were when the run was made, by dataset name."""
    return {reading.dataset.name: reading for reading in run.readings.select_related("dataset")}


def close_all() -> None:
    """Whatever was read from an open file counts towards the process's memory."""
    for opened in (stored_table, _open_run, _open_ranking):
        opened.cache_clear()


@lru_cache(maxsize=OPEN_RUNS)
def _open_run(folder: str) -> StoredRun:
    link_sets = {
        link_set.name: files.local(link_set.folder) for link_set in LinkSet.objects.filter(runs__folder=folder)
    }
    return StoredRun(files.local(folder), link_sets)


@lru_cache(maxsize=OPEN_RUNS)
def _open_ranking(folder: str, run_folder: str) -> StoredRanking:
    return StoredRanking(files.local(folder), _open_run(run_folder))
