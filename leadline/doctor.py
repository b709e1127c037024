"""The checks of `leadline doctor`. Each yields its faults, and none changes anything."""

import shutil
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from investigations import files
from investigations.jobs.clearing import folders_in_use
from investigations.models import Investigation, Job, Ranking
from investigations.pipeline.progress import Progress, tracked
from investigations.services import broker
from leadline.startup import BUCKET_ADVICE

# Less than this will not hold one large upload and the table read from it.
LEAST_FREE_BYTES = 2**30


def examine(progress: Progress, *, contents: bool) -> Iterator[tuple[str, list[str]]]:
    services = {
        "Database": _faults(_database, "Check that it is running, and DATABASE_URL."),
        "Broker": broker_faults(),
        "File store": _faults(_store, BUCKET_ADVICE),
    }
    yield from services.items()
    if contents:
        yield "Data folder", _faults(_data_folder)
    if contents and not services["Database"]:
        yield "Rows", _faults(_rows)
        yield "Waiting jobs", _faults(_waiting_jobs)
        if not services["File store"]:
            yield "Stored files", _faults(partial(_stored_files, progress))


def broker_faults() -> list[str]:
    return _faults(_broker, "Check that it is running, and REDIS_URL.")


def _faults(check: Callable[[], Iterator[str]], *advice: str) -> list[str]:
    try:
        return list(check())
    except Exception as error:  # Each service's client has errors of its own, and all of them are findings.
        return [f"{type(error).__name__}: {' '.join(str(error).split())}", *advice]


def _database() -> Iterator[str]:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield "It is empty or from an older version. Start `leadline serve`, or check LEADLINE_DATA and DATABASE_URL."


def _broker() -> Iterator[str]:
    with broker.celery_app().connection_for_write() as link:
        link.connect()
    yield from ()


def _store() -> Iterator[str]:
    files.stored_folders()
    yield from ()


def _data_folder() -> Iterator[str]:
    folder = settings.DATA_FOLDER
    if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
        yield f"Only {free // 2**20} MB are free in {folder}. Make room."
    ours = [folder / name for name in ("files", "cache", "scratch", "secret", "leadline.sqlite3")]
    if folder.stat().st_mode & 0o077 and any(path.exists() and path.stat().st_mode & 0o077 for path in ours):
        yield f"Other accounts on this machine can read it. Run: chmod -R go= '{folder}'"


def _rows() -> Iterator[str]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if cursor.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                yield "The database file is damaged. Restore the latest backup."


def _waiting_jobs() -> Iterator[str]:
    long_ago = timezone.now() - timedelta(seconds=settings.JOB_TIMEOUT_SECONDS)
    waiting = Job.objects.filter(state__in=Job.UNFINISHED, parent=None, created_at__lt=long_ago).count()
    if waiting and not Job.objects.filter(state=Job.State.RUNNING, waiting=False, seen_at__gt=long_ago).exists():
        yield f"No worker is taking jobs ({waiting} waiting). Start `leadline serve` or `leadline worker`."


def _stored_files(progress: Progress) -> Iterator[str]:
    wanted, stored = folders_in_use(), files.stored_folders()
    if wanted and not stored:
        yield "The file store is empty. Check that LEADLINE_DATA and LEADLINE_S3_BUCKET are the site's own."
        return
    for folder in tracked(sorted(wanted), progress, "Checking the stored files"):
        try:
            files.check(folder)
        except files.DamagedFolder as fault:
            if folder in folders_in_use():  # Otherwise it was cleared away while we looked.
                yield f"{fault} {_remedy(folder)}"
    owners = {folder.partition("/")[0] for folder in stored}
    for stray in sorted(owners - {str(pk) for pk in Investigation.objects.values_list("pk", flat=True)}):
        yield f"The store's folder {stray} belongs to no investigation. If this is the right database, delete it."


def _remedy(folder: str) -> str:
    copy = f"Take it from a backup (tar -xf BACKUP files/{folder}) and put it in the file store."
    if Ranking.objects.filter(folder=folder).exists():
        return f"{copy} Or, as it is only a ranking, press Retrain on the Measures page for a new one."
    return copy
