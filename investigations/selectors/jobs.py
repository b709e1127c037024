"""Reading the state of background work."""

from uuid import UUID

from django.db.models import QuerySet

from investigations import access
from investigations.models import Job, Membership


def list_jobs(member: Membership) -> QuerySet[Job]:
    """Newest first. The slices of a split job are not listed: their progress shows on the whole."""
    return access.owned(member, Job).filter(parent=None).select_related("author").order_by("-created_at")


def unfinished_jobs(member: Membership) -> QuerySet[Job]:
    return list_jobs(member).filter(state__in=Job.UNFINISHED)


def get_job(member: Membership, job_id: UUID | str) -> Job:
    return access.one(list_jobs(member), "job", pk=job_id)


def latest(member: Membership, *kinds: str) -> Job | None:
    return list_jobs(member).filter(kind__in=kinds).first()
