"""Running one job: claim its row, do the work under a heartbeat, and publish only if the claim still holds."""

import importlib
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from statistics import fmean
from types import ModuleType
from typing import Any
from uuid import UUID

from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from investigations import files
from investigations.jobs import clearing, failures, sweeper
from investigations.jobs.attempt import Attempt, Split, Superseded
from investigations.models import Job
from investigations.services import broker, jobs

# Also how soon a progress bar moves, and how soon a cancelled job notices.
HEARTBEAT_SECONDS = 0.4

logger = logging.getLogger(__name__)


def definition(kind: str) -> ModuleType:
    """A kind of job is a module here with `work`, a TITLE, and perhaps EXCLUSIVE or SIDE_BY_SIDE.

    The title is shown until the work reports its progress, and before "failed" or "was cancelled".
    """
    return importlib.import_module(f"investigations.jobs.{kind}")


def runs_side_by_side(job_id: UUID | str) -> bool:
    """Whether the job mostly keeps one core busy, so that a worker with more should take others like it meanwhile."""
    kind = Job.objects.filter(pk=job_id).values_list("kind", flat=True).first()
    return kind is not None and getattr(definition(kind), "SIDE_BY_SIDE", False)


def execute(job_id: UUID | str, worker: str = "") -> bool:
    """Make one attempt. False if there was nothing to do: a repeated message, or a job that must wait its turn."""
    job = _claim(job_id, worker)
    if job is None:
        return False
    attempt = Attempt(job)
    try:
        with _heartbeat(attempt):
            kind = definition(job.kind)
            attempt.progress(0, kind.TITLE)
            _publish(attempt, kind.work(attempt))
        return True
    except Split as split:
        _share_out(attempt, split)
    except Superseded:
        pass
    except Exception as error:
        if isinstance(error, OperationalError | InterfaceError) and not failures.is_disk_full(error):
            # Even the commit may have gone through, so touch nothing: the sweeper will see what became of the job.
            logger.warning("Job %s lost the database, and will be tried again.", job, exc_info=error)
            return True
        with _holding(attempt) as current:
            if current:
                jobs.end(job, Job.State.FAILED, failures.reason(job, error))
    if attempt.folders and not Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.DONE).exists():
        # A row that was saved ahead of publishing keeps its folder until the two are cleared away together.
        for folder in set(attempt.folders) - clearing.folders_in_use():
            files.delete(folder)
    return True


@transaction.atomic
def _claim(job_id: UUID | str, worker: str) -> Job | None:
    job = Job.objects.filter(pk=job_id).first()
    if job is None or not job.is_unfinished:
        return None
    sweeper.lock(job)
    claimed = sweeper.ready_jobs().filter(pk=job.pk)
    if _must_wait(job) or not claimed.update(
        state=Job.State.RUNNING, waiting=False, attempt=F("attempt") + 1, worker=worker, seen_at=timezone.now()
    ):
        return None
    return Job.objects.select_related("author").get(pk=job.pk)


def _must_wait(job: Job) -> bool:
    others = Job.objects.filter(investigation_id=job.investigation_id, state=Job.State.RUNNING).exclude(pk=job.pk)
    kinds = list(others.values_list("kind", flat=True))
    return any(_is_exclusive(kind) for kind in kinds) and _is_exclusive(job.kind)


def _is_exclusive(kind: str) -> bool:
    return bool(getattr(definition(kind), "EXCLUSIVE", False))


@contextmanager
def _holding(attempt: Attempt) -> Iterator[bool]:
    """A transaction in which nobody else can cancel or take the job, and whether the attempt is still current."""
    with transaction.atomic():
        sweeper.lock(attempt.job)
        yield attempt.row.exists()


def _publish(attempt: Attempt, publish: Callable[[], dict[str, Any]]) -> None:
    job = attempt.job
    with _holding(attempt) as current:
        if not current:
            raise Superseded
        result = publish()
        attempt.row.update(
            state=Job.State.DONE, progress=1, message="", result=result, steps={}, finished_at=timezone.now()
        )
        if job.parent_id:
            broker.send(sweeper.ready_jobs().filter(pk=job.parent_id))
        else:
            jobs.send_next(job)


def _share_out(attempt: Attempt, split: Split) -> None:
    job = attempt.job
    with _holding(attempt) as current:
        if current:
            attempt.row.update(waiting=True, worker="", progress=attempt.report[0], message=attempt.report[1])
            for arguments in split.slices:
                job.slices.create(
                    investigation_id=job.investigation_id, author=job.author, kind=split.kind, arguments=arguments
                )
            broker.send(job.slices.filter(state=Job.State.QUEUED))


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    if connection.in_atomic_block:  # No other connection could see the row, to cancel it or to take it for lost.
        yield
        return
    over = threading.Event()

    def beat() -> None:
        while not over.wait(HEARTBEAT_SECONDS):
            try:
                _report(attempt)
            except Error:
                connection.close()
        with suppress(Error):
            connection.close()

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _report(attempt: Attempt) -> None:
    share, phrase = report = attempt.report
    if not attempt.row.update(progress=share, message=phrase, seen_at=timezone.now()):
        attempt.superseded.set()
    elif report != attempt.passed_up:  # It reads every sibling's row, so on each beat it would slow a large job.
        _pass_up(attempt.job)
        attempt.passed_up = report


def _pass_up(job: Job) -> None:
    """A job that waits for its slices has no heartbeat, so they move its bar."""
    if parent := Job.objects.filter(pk=job.parent_id, waiting=True).first() if job.parent_id else None:
        start, end = stretch = job.arguments["stretch"]
        siblings = [each for each in parent.slices.all() if each.arguments["stretch"] == stretch]
        share = fmean([each.progress for each in siblings], [each.arguments["weight"] for each in siblings])
        progress = max(parent.progress, start + share * (end - start))
        # One slice speaks for all, or the words would jump between their stages.
        speaker = max(siblings, key=lambda each: (each.is_unfinished, each.arguments["weight"], each.pk == job.pk))
        message = speaker.message or parent.message
        Job.objects.filter(pk=parent.pk, waiting=True).update(progress=progress, message=message)
        _pass_up(parent)
