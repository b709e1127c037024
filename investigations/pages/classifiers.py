"""What the pages of text and photo models share: setting one up, its report, and what can be done with it."""

from itertools import groupby
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path

from investigations.errors import EXPLAINED, Invalid
from investigations.models import Membership, Role
from investigations.pages.classifier_forms import ROLES, PhotoForm, TextForm
from investigations.pages.guards import back, page, show, whole_number
from investigations.selectors import albums
from investigations.selectors.classifiers import Taught, get_classifier
from investigations.selectors.stored import stored_table
from investigations.services import classifiers

SCOPES = {"all": "All", "top": "Highest scores", "right": "Classed rightly", "wrong": "Classed wrongly"}
SPARE_KINDS = 2


@page(get=Role.REPORTER, post=Role.REPORTER)
def set_up(request: HttpRequest, member: Membership, medium: str, classifier_id: int | None = None) -> HttpResponse:
    taught = None if classifier_id is None else get_classifier(member, classifier_id, medium)
    readings, before = albums.readings(member), taught.classifier.settings if taught else {}
    with_photos = {album.dataset for album in albums.list_albums(member)}
    offered = [name for name in readings if medium == "text" or name in with_photos]
    if not offered:
        return redirect(f"{medium}-models", member.investigation_id)
    dataset = next(name for name in (request.GET.get("dataset"), before.get("dataset"), *offered) if name in offered)
    posted = request.POST if request.method == "POST" else None
    form = (TextForm if medium == "text" else PhotoForm)(posted, stored_table(readings[dataset].folder), before)
    if form.is_valid():
        try:
            saved = classifiers.save(member, form.settings() | {"medium": medium, "dataset": dataset}, classifier_id)
            return redirect(f"{medium}-model", member.investigation_id, saved.classifier.pk)
        except EXPLAINED as error:
            form.add_error(None, str(error))
    context = {"medium": medium, "taught": taught, "form": form, "dataset": dataset, "datasets": offered}
    kinds = [*form.kinds, *[{}] * SPARE_KINDS]
    return show(
        request, member, "classifiers/set_up.html", 400 if form.errors else 200, kinds=kinds, roles=ROLES, **context
    )


@page(post=Role.REPORTER)
def act(request: HttpRequest, member: Membership, medium: str, classifier_id: int) -> HttpResponse:
    taught, form = get_classifier(member, classifier_id, medium), request.POST
    columns = [column for column in form.getlist("column") if column]
    match form.get("action"):
        case "train":
            classifiers.train(taught)
            return redirect(f"{medium}-model", member.investigation_id, classifier_id)
        case "accept":
            classifiers.accept(taught, form.get("reason", ""))
        case "leave_out":
            classifiers.leave_out(taught, form.get("kind", ""))
        case "measure":
            classifiers.add_measure(taught, form.get("dataset", ""), columns, form.get("name", "").strip())
            messages.success(request, "Added the measure. Retrain to rank with it.")
        case "update":
            classifiers.update_measures(taught)
            messages.success(request, "The measure now uses the latest training. Retrain to rank with it.")
        case "score_column":
            classifiers.score_column(taught, form.get("dataset", ""), columns)
        case "withdraw":
            classifiers.withdraw(taught, whole_number(form.get("correction"), "A correction"))
        case "delete":
            classifiers.delete(taught)
            return redirect(f"{medium}-models", member.investigation_id)
        case _:
            raise Invalid("There is no such action.")
    return back(request, member)


@page(get=Role.REPORTER)
def download(request: HttpRequest, member: Membership, medium: str, classifier_id: int) -> HttpResponseBase:
    return classifiers.download(get_classifier(member, classifier_id, medium))


def report_context(taught: Taught) -> dict[str, Any]:
    """The latest training's confusion matrices and findings, laid out for tables."""
    if taught.training is None:
        return {"taught": taught}
    report = taught.training.report
    order = [finding["kind"] for finding in report["audit"]["findings"]]
    findings = sorted(report["audit"]["findings"], key=lambda finding: order.index(finding["kind"]))
    if all(finding["scope"] != "wrong" for finding in findings):
        findings = [finding for finding in findings if finding["scope"] != "right"]
    return {
        "taught": taught,
        "report": report,
        "results": [
            result | {"rows": list(zip(report["classes"], result["confusion"], strict=True))}
            for result in report["accuracies"]
        ],
        "kinds": [
            (f"{kind} ({role})", [finding | {"where": SCOPES[finding["scope"]]} for finding in rows])
            for (kind, role), rows in groupby(findings, lambda finding: (finding["kind"], finding["role"]))
        ],
        "undecided": [
            finding["kind"]
            for finding in findings
            if (finding["role"], finding["scope"]) == ("irrelevant", "all") and (finding["ratio"] or 0) > 1
        ],
        "failed_kinds": list(dict.fromkeys(finding["kind"] for finding in findings if finding["failed"])),
    }


def shared_routes(medium: str, root: str) -> list[URLPattern]:
    given, one = {"medium": medium}, f"{root}<int:classifier_id>/"
    return [
        path(f"{root}new/", set_up, given, name=f"new-{medium}-model"),
        path(f"{one}settings/", set_up, given, name=f"{medium}-model-settings"),
        path(f"{one}act/", act, given, name=f"{medium}-model-act"),
        path(f"{one}model.npz", download, given, name=f"{medium}-model-file"),
    ]
