"""Starting and stopping background work."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from investigations import access, files
from investigations.models import Job, Membership, Role
from investigations.selectors.jobs import get_job
from investigations.services import activity, broker


@transaction.atomic
def start(
    member: Membership,
    kind: str,
    arguments: Mapping[str, Any] | None = None,
    *,
    queue: Literal["heavy", "fast"] = "heavy",
) -> Job:
    """A new job, or the member's identical one that has not begun and so will see all that this one would."""
    access.require(member, Role.REPORTER)
    activity.lock(member)  # A worker takes the same lock to begin a job.
    arguments = dict(arguments or {})
    waiting = access.owned(member, Job).filter(author=member.user, kind=kind, state=Job.State.QUEUED, attempt=0)
    for job in waiting:
        if job.arguments == arguments:
            return job
    job = Job.objects.create(
        investigation=member.investigation, author=member.user, kind=kind, arguments=arguments, queue=queue
    )
    broker.send(Job.objects.filter(pk=job.pk))
    return job


@transaction.atomic
def cancel(member: Membership, job_id: UUID | str) -> Job:
    """Takes effect at once: whatever the worker still does cannot be published. A finished job stays as it is."""
    access.require(member, Role.REPORTER)
    activity.lock(member)
    job = get_job(member, job_id)
    if job.is_unfinished:
        end(job, Job.State.CANCELLED, f"Cancelled by {member.user}.")
        activity.record(member, "job", "cancelled a job")
        job.refresh_from_db()
    return job


def end(job: Job, state: Job.State, message: str) -> None:
    """Stop a job without a result, and with it the whole that it belongs to. Hold the investigation's lock."""
    Job.objects.filter(family(job), state__in=Job.UNFINISHED).update(
        state=state, message=message, waiting=False, finished_at=timezone.now()
    )
    transaction.on_commit(partial(files.delete_meanwhile, _folders_of_slices(job)))
    send_next(job)


def _folders_of_slices(job: Job) -> list[str]:
    """They serve only the whole that they were made for."""
    made = Job.objects.filter(family(job), parent__isnull=False).values_list("steps", "result")
    values = (value for steps, result in made for value in (*steps.values(), *result.values()))
    return [value for value in values if isinstance(value, str) and files.FOLDER_NAME.fullmatch(value)]


def family(job: Job) -> Q:
    """The job that a member started, its slices and theirs."""
    while job.parent is not None:
        job = job.parent
    slices = Job.objects.filter(parent=job)
    return Q(pk=job.pk) | Q(parent=job) | Q(parent__in=slices)


def send_next(ended: Job) -> None:
    """Send the jobs that may have been held back until this one ended."""
    broker.send(Job.objects.filter(investigation_id=ended.investigation_id, state=Job.State.QUEUED, parent=None))
