"""The team's desk: the overview, disagreements, records requests, earlier work and the activity log."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone

from investigations.models import Membership, Role
from investigations.pages.guards import page, show
from investigations.pages.lead import label_in
from investigations.selectors import desk
from investigations.selectors.leads import Leads
from investigations.selectors.ledger import DISAGREEMENT
from investigations.services import decisions, records_requests

ROWS = 100


@page(get=Role.VIEWER)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    state = desk.overview(Leads(member)) if member.investigation.ranking else None
    return show(request, member, "desk/overview.html", overview=state, gap=DISAGREEMENT)


@page(get=Role.EDITOR, post=Role.EDITOR)
def disagreements(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        leads = Leads(member)
        position, value = leads.position(request.POST.get("lead", "")), label_in(request.POST)
        decisions.settle(leads, position, value)
        if value is not None:
            name = leads.describe([position])[0].name or "the lead"
            messages.success(request, f"Settled {name} at {value}. You can reopen it on the lead's page.")
        return redirect(request.path)
    found = desk.disagreements(Leads(member), ROWS) if member.investigation.ranking else []
    return show(request, member, "desk/disagreements.html", disagreements=found, gap=DISAGREEMENT)


@page(get=Role.REPORTER, post=Role.REPORTER)
def requests(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        records_requests.save(member, request.POST)
        return redirect(request.path)
    return show(
        request, member, "desk/requests.html", requests=desk.records_requests(member), today=timezone.localdate()
    )


@page(post=Role.REPORTER)
def change_request(request: HttpRequest, member: Membership, request_id: int) -> HttpResponse:
    if "delete" in request.POST:
        records_requests.delete(member, request_id)
    else:
        records_requests.save(member, request.POST, request_id)
    return redirect("requests", member.investigation_id)


@page(get=Role.REPORTER)
def earlier_work(request: HttpRequest, member: Membership) -> HttpResponse:
    leads = Leads(member) if member.investigation.ranking else None
    gone = Paginator(desk.gone(leads) if leads else [], ROWS).get_page(request.GET.get("page"))
    return show(
        request, member, "desk/earlier_work.html", gone=gone, verdicts=desk.suspended_verdicts(leads) if leads else []
    )


@page(get=Role.REPORTER)
def activity(request: HttpRequest, member: Membership) -> HttpResponse:
    entries = Paginator(desk.activity(member), ROWS).get_page(request.GET.get("page"))
    return show(request, member, "desk/activity.html", entries=entries)


routes = [
    path("overview/", overview, name="overview"),
    path("disagreements/", disagreements, name="disagreements"),
    path("requests/", requests, name="requests"),
    path("requests/<int:request_id>/", change_request, name="change-request"),
    path("earlier-work/", earlier_work, name="earlier-work"),
    path("activity/", activity, name="activity"),
]
