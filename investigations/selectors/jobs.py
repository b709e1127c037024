"""Reading the state of background work."""

from pathlib import Path
from uuid import UUID

from django.db.models import QuerySet

from investigations import access, files
from investigations.models import Investigation, Job, Membership


def list_jobs(member: Membership) -> QuerySet[Job]:
    """Newest first. The slices of a split job are not listed: their progress shows on the whole."""
    return access.owned(member, Job).filter(parent=None).select_related("author").order_by("-created_at")


def unfinished_jobs(member: Membership) -> QuerySet[Job]:
    return list_jobs(member).filter(state__in=Job.UNFINISHED)


def get_job(member: Membership, job_id: UUID | str) -> Job:
    return access.one(list_jobs(member), "job", pk=job_id)


def kept_folder(job: Job) -> Path | None:
    """What a job made for downloading, until that is cleared away."""
    folder = job.result.get("folder", "")
    return files.local(folder) if folder in files.stored_folders() else None


def latest(member: Membership, *kinds: str) -> Job | None:
    return list_jobs(member).filter(kind__in=kinds).first()


def latest_ranking_job(member: Membership, *kinds: str) -> Job | None:
    """As the page being drawn should see it.

    A quick job can end after the page has read the old ranking. It then counts as running, so that its bar loads the
    page again, and the old ranking is never announced as the new one.
    """
    job = latest(member, *kinds)
    if job and job.state == Job.State.DONE:
        as_read = Investigation.objects.filter(pk=member.investigation_id, ranking=member.investigation.ranking_id)
        if not as_read.exists():
            job.state = Job.State.RUNNING
    return job
