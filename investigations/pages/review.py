"""The review desk: the queue or the list on the left, one lead on the right."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from investigations.models import Membership, Role, Status
from investigations.pages.guards import page, show, whole_number
from investigations.pages.lead import lead_context
from investigations.selectors import desk
from investigations.selectors.leads import Leads, Page
from investigations.selectors.views import LABELLED, MARKED, SCORE, TEAM_LABEL, Condition, View, column_title
from investigations.services import decisions
from scoring import DETECTORS

ROWS = 50


@page(get=Role.VIEWER)
def review(request: HttpRequest, member: Membership) -> HttpResponse:
    if member.investigation.ranking is None:
        return show(request, member, "review/unranked.html")
    if "direction" in request.GET:
        return redirect(f"{request.path}?{_tidy_query(request)}")
    leads, view = Leads(member), View.parse(request.GET)
    listed = _listed(request, leads, view)
    asked = request.GET.get("lead")
    if asked and member.is_reporter and leads.run.position(asked) is None:
        messages.info(request, "That lead is not in this ranking. Any work on it is listed here.")
        return redirect("earlier-work", member.investigation_id)
    candidates = [leads.position(asked)] if asked else [lead.position for lead in listed.leads]
    if not _is_queue(request, member, view) and view.labelled != "nobody":
        candidates = candidates[:1]
    team = leads.colleagues
    assignees = [("me", "Me"), ("nobody", "Nobody"), *((str(user.pk), user) for user in team if user != member.user)]
    lead = lead_context(leads, decisions.open_lead(leads, candidates)[0]) if candidates else {}
    return show(
        request,
        member,
        "review/desk.html",
        200,
        **_list_context(request, leads, view, listed) | lead,
        after_retrain=f"{request.path}?{urlencode([*view.parameters(), ('retrained', '')])}",
        set_aside=desk.set_aside(leads) if "retrained" in request.GET and member.is_reporter else None,
        choices={
            "status": Status.choices,
            "labelled": LABELLED.items(),
            "marked": MARKED.items(),
            "assignee": assignees,
            "matched": [(name, name) for name in leads.run.recipe.linked_datasets],
        },
        columns=[(name, column_title(name)) for name in sorted(leads.columns, key=_menu_order)],
        sorted_by=view.sort.removeprefix("-"),
    )


@page(get=Role.VIEWER)
def more(request: HttpRequest, member: Membership) -> HttpResponse:
    """The next rows, on the ranking that the page began with."""
    leads, view = Leads(member, request.GET.get("ranking")), View.parse(request.GET)
    context = _list_context(request, leads, view, _listed(request, leads, view))
    return render(request, "review/rows.html", {"member": member, **context})


def _is_queue(request: HttpRequest, member: Membership, view: View) -> bool:
    return member.is_reporter and view == View() and "all" not in request.GET


def _listed(request: HttpRequest, leads: Leads, view: View) -> Page:
    start = whole_number(request.GET.get("start", "0"), "The start")
    return leads.queue(start, ROWS) if _is_queue(request, leads.member, view) else leads.page(view, start, ROWS)


def _list_context(request: HttpRequest, leads: Leads, view: View, listed: Page) -> dict[str, Any]:
    is_queue = _is_queue(request, leads.member, view)
    parameters = view.parameters()
    sorted_by = view.sort.removeprefix("-")
    shown = [lead.position for lead in listed.leads]
    return {
        "leads": leads,
        "view": view,
        "listed": listed,
        "rows": zip(
            listed.leads, [None] * len(shown) if sorted_by == SCORE else leads.values_of(sorted_by, shown), strict=True
        ),
        "is_queue": is_queue,
        "parameters": parameters,
        "query": urlencode(parameters if is_queue else parameters or [("all", "")]),
        "chips": [
            (
                _chip(leads, name, value),
                urlencode([other for other in parameters if other != (name, value)] or [("all", "")]),
            )
            for name, value in parameters
        ],
    }


def _tidy_query(request: HttpRequest) -> str:
    """The filter form's fields as the shortest address for that view."""
    query = request.GET.copy()
    if query.get("measure") and query.get("value"):
        query.appendlist("where", f"{query['measure']}{query.get('sign', '=')}{query['value']}")
    query["sort"] = f"{query['direction']}{query.get('sort') or SCORE}"
    return urlencode(View.parse(query).parameters() or [("all", "")])


def _chip(leads: Leads, name: str, value: str) -> str:
    match name:
        case "search":
            return f"“{value}”"
        case "assignee":
            return f"Assigned to {leads.people.get(int(value), 'a former member') if value.isdecimal() else value}"
        case "matched":
            return f"Has a match in {value}"
        case "sort":
            return f"{column_title(value.removeprefix('-'))}, {'highest' if value.startswith('-') else 'lowest'} first"
        case "where":
            condition = Condition.parse(value, leads.columns)
            return f"{column_title(condition.name)} {condition.sign} {condition.value}"
    return {**dict(Status.choices), **LABELLED}[value] if name != "marked" else MARKED[value]


def _menu_order(name: str) -> tuple[bool, bool]:
    return name not in (SCORE, TEAM_LABEL), name in DETECTORS


routes = [path("review/", review, name="review"), path("review/more/", more, name="more-leads")]
