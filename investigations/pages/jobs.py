"""Watching and cancelling a job."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from investigations.models import Job, Membership, Role
from investigations.pages.guards import back, local_url, page
from investigations.selectors.jobs import get_job
from investigations.services import jobs


@page(get=Role.VIEWER)
def progress(request: HttpRequest, member: Membership, job_id: UUID) -> HttpResponse:
    job = get_job(member, job_id)
    if job.is_unfinished:
        return render(request, "jobs/bar.html", {"job": job})
    onward = local_url(request, request.GET.get("next")) if job.state == Job.State.DONE else None
    return HttpResponse(headers={"HX-Redirect": onward} if onward else {"HX-Refresh": "true"})


@page(post=Role.REPORTER)
def cancel(request: HttpRequest, member: Membership, job_id: UUID) -> HttpResponse:
    jobs.cancel(member, job_id)
    return back(request, member)


routes = [
    path("jobs/<uuid:job_id>/", progress, name="job"),
    path("jobs/<uuid:job_id>/cancel/", cancel, name="cancel-job"),
]
