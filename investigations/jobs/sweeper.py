"""Finding jobs whose message or worker was lost, and sending them again. No broker can be trusted to do that."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from investigations.models import Investigation, Job
from investigations.services import broker, jobs

# A job that outlasts this many workers is probably what kills them.
MOST_LOSSES = 3
NO_WORKER = "Waiting for a worker"
GAVE_UP = (
    f"The worker stopped {MOST_LOSSES} times in one step of this, perhaps for lack of memory. "
    "Nothing was lost. Ask whoever runs this site to look at the server, then start it again."
)

logger = logging.getLogger(__name__)


def lock(job: Job) -> None:
    """Every change to a job's state is made under its investigation's lock, which gives them one order."""
    Investigation.objects.select_for_update(no_key=True).filter(pk=job.investigation_id).values("pk").first()


def ready_jobs() -> QuerySet[Job]:
    """Those that want a worker: the queued, and the split ones whose slices are all done."""
    undone = Job.objects.filter(parent=OuterRef("pk")).exclude(state=Job.State.DONE)
    return Job.objects.filter(Q(state=Job.State.QUEUED) | Q(~Exists(undone), state=Job.State.RUNNING, waiting=True))


def sweep() -> None:
    silent = Q(seen_at__lt=timezone.now() - timedelta(seconds=settings.JOB_TIMEOUT_SECONDS))
    _take_back(silent, lost=True)
    _send_again(ready_jobs().filter(silent))
    at_work = Job.objects.filter(investigation=OuterRef("investigation"), state=Job.State.RUNNING, waiting=False)
    split = Job.objects.filter(state=Job.State.RUNNING, waiting=True, parent=None)
    split.filter(~Exists(at_work)).update(message=NO_WORKER)


def recover(worker: str) -> None:
    """A worker is starting. What one of the same name held is lost, and so may be any message that it had taken."""
    _take_back(Q(worker=worker), lost=True)
    _send_again(ready_jobs())


def release(worker: str) -> None:
    """A worker was asked to stop, which is no fault of its job."""
    _take_back(Q(worker=worker), lost=False)


def _take_back(which: Q, *, lost: bool) -> None:
    held = Job.objects.filter(which, state=Job.State.RUNNING, waiting=False)
    for job in held:
        with transaction.atomic():
            lock(job)
            row, losses = held.filter(pk=job.pk, attempt=job.attempt), job.losses + lost
            if not row.update(state=Job.State.QUEUED, losses=losses, progress=0, message="Starting again"):
                continue
            if lost:
                logger.warning("Job %s lost its worker.", job)
            if losses >= MOST_LOSSES:
                jobs.end(job, Job.State.FAILED, GAVE_UP)
            else:
                _send_again(Job.objects.filter(pk=job.pk))


def _send_again(ready: QuerySet[Job]) -> None:
    """Waiting is not a loss: the job may only be behind a long one."""
    for job_id in ready.order_by("created_at").values_list("pk", flat=True):
        row = Job.objects.filter(pk=job_id)
        row.update(seen_at=timezone.now())
        broker.send(row)
