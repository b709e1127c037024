"""Downloads: a small file comes at once, and a large one after a progress bar."""

from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from investigations.models import Job, Membership, Role
from investigations.pages.guards import page, show
from investigations.services import outputs
from investigations.services.outputs import Order


@page(get=Role.REPORTER)
def leads(request: HttpRequest, member: Membership) -> HttpResponseBase:
    query = request.GET
    layout = {"records": query.get("rows") == "records", "notes": "notes" in query, "labellers": "labellers" in query}
    return _deliver(member, Order.of(request, "leads", _kind(request), **layout))


@page(get=Role.EDITOR)
def packet(request: HttpRequest, member: Membership) -> HttpResponseBase:
    return _deliver(member, Order.of(request, "packet", "zip"))


@page(get=Role.REPORTER)
def unmatched(request: HttpRequest, member: Membership, dataset: str) -> HttpResponseBase:
    return _deliver(member, Order.of(request, "unmatched", _kind(request), dataset=dataset))


@page(get=Role.REPORTER, post=Role.REPORTER)
def making(request: HttpRequest, member: Membership, job_id: UUID) -> HttpResponse:
    if request.method == "POST":
        return redirect("making-export", member.investigation_id, outputs.start_again(member, job_id).pk)
    job, order = outputs.ordered(member, job_id)
    return show(request, member, "review/download.html", job=job, order=order)


@page(get=Role.REPORTER)
def collect(request: HttpRequest, member: Membership, job_id: UUID) -> FileResponse:
    return outputs.collect(member, job_id)


def _kind(request: HttpRequest) -> outputs.Kind:
    return "xlsx" if request.GET.get("kind") == "xlsx" else "csv"


def _deliver(member: Membership, order: Order) -> HttpResponseBase:
    made = outputs.send_or_start(member, order)
    return redirect("making-export", member.investigation_id, made.pk) if isinstance(made, Job) else made


routes = [
    path("review/export/", leads, name="export"),
    path("review/packet/", packet, name="packet"),
    path("matches/with/<str:dataset>/unmatched/export/", unmatched, name="export-unmatched"),
    path("exports/<uuid:job_id>/", making, name="making-export"),
    path("exports/<uuid:job_id>/file/", collect, name="collect-export"),
]
