"""One lead on the review desk, and what a member can do to it."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path

from investigations.errors import Invalid
from investigations.models import Label, Membership, Role, Status
from investigations.pages.guards import page, whole_number
from investigations.selectors import evidence
from investigations.selectors.history import history
from investigations.selectors.leads import Leads
from investigations.selectors.records import MOST_ROWS, sources
from investigations.services import decisions, records_requests, verdicts
from investigations.turns import in_turn

# Enough for the desk to step over every lead that a large team has open.
MOST_CANDIDATES = 100
SAME = {"same": True, "different": False, "": None}

# What the desk's forms can do to one lead or to many, given the positions and the form.
ACTIONS: dict[str, Callable[[Leads, list[int], QueryDict], None]] = {
    "label": lambda leads, chosen, form: decisions.label(leads, dict.fromkeys(chosen, label_in(form))),
    "note": lambda leads, chosen, form: decisions.note(leads, chosen, form.get("text", "")),
    "status": lambda leads, chosen, form: decisions.set_status(
        leads, chosen, form.get("status", ""), form.get("reason", "")
    ),
    "assign": lambda leads, chosen, form: decisions.assign(leads, chosen, form.get("assignee") or None),
    "request": lambda leads, chosen, form: records_requests.cover(leads, form.get("request", ""), chosen),
    "off_request": lambda leads, chosen, form: records_requests.uncover(leads, form.get("request", ""), chosen),
}


def lead_context(leads: Leads, position: int, all_rows: bool = False) -> dict[str, object]:
    lead, explanation = leads.describe([position])[0], leads.stored.explain(position)
    shown = sources(leads, position, MOST_ROWS) if all_rows else sources(leads, position)
    measures = leads.measures_of(position)
    filled = {measure.name for measure in measures if measure.filled}
    return {
        "leads": leads,
        "lead": lead,
        "explanation": explanation,
        "largest_part": max((abs(reason.contribution) for reason in explanation.reasons), default=0),
        "sources": shown,
        "evidence": evidence.of_lead(leads, position, shown),
        "all_rows": all_rows,
        "measures": measures,
        "estimated": filled.intersection(reason.measure for reason in explanation.leading),
        "history": history(leads, position),
        # An editor may see every label, but while she reviews they stay folded away until she has given her own.
        "unswayed": leads.member.is_reporter and leads.member.investigation.hide_labels and lead.my_label is None,
        "looking": leads.open_elsewhere.get(lead.id),
        "scale": range(Label.LOWEST, Label.HIGHEST + 1),
        "statuses": Status.choices,
    }


def label_in(form: QueryDict) -> int | None:
    return whole_number(form["value"], "A label") if form.get("value") else None


def act_on(leads: Leads, positions: list[int], form: QueryDict) -> None:
    if (action := ACTIONS.get(form.get("action", ""))) is None:
        raise Invalid(f"The action must be one of {', '.join(ACTIONS)}.")
    action(leads, positions, form)


@page(post=Role.VIEWER)
def open_lead(request: HttpRequest, member: Membership) -> HttpResponse:
    """The first of the posted leads that no colleague has taken."""
    leads = Leads(member, request.POST.get("ranking"))
    candidates = _posted(request, leads, "lead")
    if not candidates:
        raise Invalid("Choose a lead.")
    return _pane(request, leads, decisions.open_lead(leads, candidates, unlabelled="unlabelled" in request.POST)[0])


@page(post=Role.VIEWER)
def hold(request: HttpRequest, member: Membership) -> HttpResponse:
    """Keeps her lead open. Answers with who is looking at what, and with her next lead to show when she moves on."""
    leads = Leads(member, request.POST.get("ranking"))
    position = leads.position(request.POST.get("lead", ""))
    following = _posted(request, leads, "next")
    _, kept = decisions.open_lead(leads, [position], following, unlabelled="unlabelled" in request.POST)
    if kept is None:
        return render(request, "review/presence.html", {"leads": leads, "member": member})
    return _pane(request, leads, kept, "review/held.html")


@page(post=Role.REPORTER)
def label(request: HttpRequest, member: Membership, lead_id: str) -> HttpResponse:
    """The desk has already moved on, and asks for the lead's row only if a label may clear one of its marks."""
    leads = Leads(member, request.POST.get("ranking"))
    position = leads.position(lead_id)
    decisions.label(leads, {position: label_in(request.POST)})
    if "row" not in request.POST:
        return HttpResponse(status=204)
    return render(request, "review/row.html", {"member": member, "lead": leads.describe([position])[0]})


@page(post=Role.REPORTER)
def act(request: HttpRequest, member: Membership, lead_id: str) -> HttpResponse:
    form, leads = request.POST, Leads(member, request.POST.get("ranking"))
    position = leads.position(lead_id)
    if form.get("action") == "settle":
        decisions.settle(leads, position, label_in(form))
    elif form.get("action") == "verdict" and (same := form.get("same", "")) in SAME:
        verdicts.give(member, form.get("dataset", ""), form.get("left_key", ""), form.get("right_key", ""), SAME[same])
    else:
        act_on(leads, [position], form)
    return _pane(request, leads, position)


def _posted(request: HttpRequest, leads: Leads, field: str) -> list[int]:
    return [leads.position(lead_id) for lead_id in request.POST.getlist(field)[:MOST_CANDIDATES]]


@in_turn()
def _pane(request: HttpRequest, leads: Leads, position: int, template: str = "review/lead.html") -> HttpResponse:
    context = lead_context(leads, position, all_rows="all_rows" in request.POST)
    return render(request, template, {"member": leads.member, **context})


routes = [
    path("review/open/", open_lead, name="open-lead"),
    path("review/hold/", hold, name="hold-lead"),
    path("review/leads/<slug:lead_id>/label/", label, name="label"),
    path("review/leads/<slug:lead_id>/", act, name="act"),
]
