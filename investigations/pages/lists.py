"""What is done to the list as a whole: retraining, acting on many leads, and importing labels."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import path

from investigations.errors import Invalid
from investigations.models import Membership, Role, Status, User
from investigations.pages.guards import back, local_url, page
from investigations.pages.lead import act_on, label_in
from investigations.selectors.leads import Leads
from investigations.selectors.views import View
from investigations.services import label_import, recipes, records_requests


@page(post=Role.REPORTER)
def retrain(request: HttpRequest, member: Membership) -> HttpResponse:
    recipes.retrain(member, link_again="link_again" in request.POST)
    onward = local_url(request, request.POST.get("next"))
    return redirect(onward) if onward else back(request, member)


@page(post=Role.REPORTER)
def act_on_many(request: HttpRequest, member: Membership) -> HttpResponse:
    """On the ticked leads, or on every lead of the view."""
    form, leads = request.POST, Leads(member, request.POST.get("ranking"))
    if "everything" in form:
        positions = leads.select(View.parse(request.GET)).tolist()
    else:
        positions = list(dict.fromkeys(map(leads.position, form.getlist("lead"))))
    act_on(leads, positions, form)
    messages.success(request, _what_was_done(member, form, f"{len(positions):,} lead{pluralize(len(positions))}"))
    return back(request, member)


def _what_was_done(member: Membership, form: QueryDict, leads: str) -> str:
    """Of a form that `act_on` has accepted."""
    match form["action"]:
        case "label":
            label = label_in(form)
            return f"Took your label off {leads}." if label is None else f"Gave {leads} the label {label}."
        case "note":
            return f"Added the note to {leads}."
        case "status":
            return f"Set {leads} to {Status(form.get('status', '')).label}."
        case "assign":
            assignee = form.get("assignee")
            return f"Assigned {leads} to {User.objects.get(pk=assignee) if assignee else 'nobody'}."
        case action:
            done = f"Added {leads} to" if action == "request" else f"Took {leads} off"
            return f"{done} the records request to {records_requests.find(member, form.get('request', ''))}."


@page(post=Role.REPORTER)
def import_labels(request: HttpRequest, member: Membership) -> HttpResponse:
    if "file" not in request.FILES:
        raise Invalid("Choose a file of labels.")
    result = label_import.import_labels(Leads(member), request.FILES.getlist("file")[0])
    (messages.warning if result.lost_lines else messages.success)(request, result.sentence)
    return back(request, member)


routes = [
    path("retrain/", retrain, name="retrain"),
    path("review/many/", act_on_many, name="act-on-many"),
    path("review/import/", import_labels, name="import-labels"),
]
