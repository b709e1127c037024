"""The audit page: mark the measures, read what each model leans on, and decide about one that fails."""

from itertools import groupby
from typing import Any, get_args

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from investigations.models import Membership, Role
from investigations.pages.guards import back, page, show, whole_number
from investigations.pipeline.model_recipes import Mark
from investigations.selectors import audits as stored
from investigations.selectors import jobs, recipes
from investigations.selectors.rankings import get_ranking, list_rankings
from investigations.services import audits

MARKS: tuple[Mark, ...] = get_args(Mark)
SCOPES = {"all": "All", "top": "Top of the queue", "right": "Right predictions", "wrong": "Wrong predictions"}


@page(get=Role.VIEWER, post=Role.REPORTER)
def audit(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        return _act(request, member)
    if (recipe := recipes.current(member)) is None:
        return show(request, member, "audit/audit.html")
    rankings = list_rankings(member).order_by("-pk")
    ranking = stored.held_ranking(member) or member.investigation.ranking
    if "ranking" in request.GET:
        ranking = get_ranking(member, whole_number(request.GET["ranking"], "The ranking"))
    found, markable = stored.audit_of(member, ranking), stored.markable(member)
    in_use = {each.name for each in markable if not each.left_out}
    tables = recipes.tables(recipes.readings(member, recipe))
    return show(
        request,
        member,
        "audit/audit.html",
        markable=markable,
        marks=MARKS,
        marked=bool(recipe.audit.marks),
        ranking=ranking,
        rankings=rankings,
        audit=found,
        models=[_laid_out(model, in_use) for model in found.report["models"]] if found else [],
        job=jobs.latest(member, "audit"),
        columns=[(dataset, table.names) for dataset, table in tables.items()],
    )


def _laid_out(model: dict[str, Any], in_use: set[str]) -> dict[str, Any]:
    """The findings kind by kind, and the culprits that can still be left out."""
    order = list(dict.fromkeys((finding["kind"], finding["role"]) for finding in model["findings"]))
    findings = sorted(model["findings"], key=lambda finding: order.index((finding["kind"], finding["role"])))
    kinds = [
        (kind, [finding | {"where": SCOPES[finding["scope"]]} for finding in rows if _says_something(finding)])
        for (kind, _), rows in groupby(findings, lambda finding: (finding["kind"], finding["role"]))
    ]
    return model | {"kinds": kinds, "culprits": [name for name in model["culprits"] if name in in_use]}


def _says_something(finding: dict[str, Any]) -> bool:
    """One line is enough for a kind that the model does not use."""
    return finding["ratio"] is not None or finding["scope"] == "all"


def _act(request: HttpRequest, member: Membership) -> HttpResponse:
    form = request.POST
    if "leave_out" in form:
        audits.leave_out(member, form["leave_out"])
        return redirect("audit", member.investigation_id)
    if "accept" in form:
        audits.accept(member, whole_number(form["accept"], "The audit"), form.get("reason", ""))
        messages.success(request, "Accepted. The queue now follows this ranking.")
    elif "watch" in form:
        dataset, _, column = form["watch"].partition(":")
        audits.watch(member, dataset, column)
    elif "name" in form:
        # Only what she changed is saved, so that a colleague's marks from the meantime stay.
        rows = zip(form.getlist("name"), form.getlist("was"), form.getlist("mark"), strict=False)
        by_text: dict[str, Mark] = {mark: mark for mark in MARKS}
        audits.mark(member, {name: by_text.get(mark) for name, was, mark in rows if mark != was})
    else:
        audits.start(member, whole_number(form["ranking"], "The ranking") if form.get("ranking") else None)
    return back(request, member)


routes = [path("model/audit/", audit, name="audit")]
