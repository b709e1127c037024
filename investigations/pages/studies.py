"""The pages for formulas and ratio studies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from investigations.errors import EXPLAINED, Invalid, NotFound
from investigations.models import Membership, Role
from investigations.pages import study_charts
from investigations.pages.guards import back, page, show
from investigations.pages.study_forms import ASSESSED, FormulaForm, RatioStudyForm, guess, likeliest_dataset, numbers_in
from investigations.pipeline.model_recipes import FormulaRecipe, RatioStudyRecipe, StudyRecipe
from investigations.selectors import audits, recipes
from investigations.selectors import studies as stored
from investigations.services import studies


@dataclass(frozen=True)
class Sort:
    """What differs between asking for a formula and asking for a ratio study."""

    recipe: type[StudyRecipe]
    form: type[FormulaForm] | type[RatioStudyForm]
    page: str
    noun: str


FORMULA = Sort(FormulaRecipe, FormulaForm, "formula", "formula")
RATIOS = Sort(RatioStudyRecipe, RatioStudyForm, "ratios", "ratio study")


@page(get=Role.VIEWER, post=Role.REPORTER)
def formula(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        return _act(request, member, FORMULA)
    listed, chosen = _listed(request, member, FORMULA)
    context: dict[str, Any] = {}
    if chosen and chosen.result:
        recipe = recipes.required(member)
        numbers = numbers_in(recipes.tables(recipes.readings(member, recipe))[chosen.spec.dataset])
        context = _drawn(chosen.result) | {
            "audit": audits.model_report(member, "formula", chosen.spec.name),
            "numbers": numbers,
            "likely_actual": guess(ASSESSED, numbers),
        }
    return show(request, member, "studies/formula.html", studies=listed, study=chosen, sort=FORMULA, **context)


@page(get=Role.VIEWER, post=Role.REPORTER)
def label_formula(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        if "use" in request.POST:
            studies.rank_by_label_formula(member, request.POST["use"] == "yes")
        else:
            studies.try_label_formula(member)
        return redirect("label-formula", member.investigation_id)
    labels = stored.label_formula(member)
    context = _drawn(labels.result) | {"audit": audits.model_report(member, "labels")} if labels.result else {}
    listed = stored.list_studies(member, FormulaRecipe)
    return show(request, member, "studies/labels.html", 200, studies=listed, labels=labels, sort=FORMULA, **context)


@page(get=Role.VIEWER, post=Role.REPORTER)
def ratios(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        return _act(request, member, RATIOS)
    listed, chosen = _listed(request, member, RATIOS)
    context = {}
    if chosen and (result := chosen.result):
        statistics = [(result["cod"], 1), (result["prd"], 3), (result["prb"], 3)]
        context = {"result": result, "statistics": statistics, "tenths": study_charts.ratio_by_tenth(result)}
    return show(request, member, "studies/ratios.html", 200, studies=listed, study=chosen, sort=RATIOS, **context)


@page(get=Role.REPORTER, post=Role.REPORTER)
def set_up(request: HttpRequest, member: Membership, sort: Sort) -> HttpResponse:
    if (recipe := recipes.current(member)) is None:
        return redirect(sort.page, member.investigation_id)
    tables = recipes.tables(recipes.readings(member, recipe))
    saved = stored.get_study(member, sort.recipe, request.GET["name"]).spec if "name" in request.GET else None
    dataset = request.GET.get("dataset") or (saved.dataset if saved else likeliest_dataset(tables))
    if dataset not in tables:
        raise NotFound(f"The recipe does not use {dataset}.")
    form = sort.form(
        request.POST if request.method == "POST" else None, tables[dataset], dict(saved) if saved else None
    )
    if form.is_valid():
        settings = form.settings() | {"dataset": dataset}
        try:
            if not saved and any(study.name == settings["name"] for study in recipe.studies):
                raise Invalid(f"The name “{settings['name']}” is taken. Choose another.")
            studies.save(member, sort.recipe, settings)
            return redirect(
                f"{reverse(sort.page, args=[member.investigation_id])}?{urlencode({'name': settings['name']})}"
            )
        except EXPLAINED as error:
            form.add_error(None, str(error))
    context = {"form": form, "sort": sort, "datasets": list(tables), "dataset": dataset, "saved": saved}
    usable = bool(numbers_in(tables[dataset]))
    return show(request, member, "studies/set_up.html", 400 if form.errors else 200, usable=usable, **context)


def _listed(
    request: HttpRequest, member: Membership, sort: Sort
) -> tuple[list[stored.StudyState], stored.StudyState | None]:
    listed = stored.list_studies(member, sort.recipe)
    named = (study for study in listed if study.spec.name == request.GET.get("name"))
    return listed, next(named, listed[0] if listed else None)


def _act(request: HttpRequest, member: Membership, sort: Sort) -> HttpResponse:
    name = stored.get_study(member, sort.recipe, request.POST.get("name", "")).spec.name
    match request.POST.get("action"):
        case "remove":
            studies.remove(member, sort.recipe, name)
            messages.success(request, f"Removed the {sort.noun} “{name}”.")
        case "expected" | "gap" as kind:
            measure = studies.add_measure(member, name, request.POST.get("actual") if kind == "gap" else None)
            messages.success(request, f"Added the measure “{measure.name}”. It counts from the next retrain.")
        case _:
            studies.start(member, name)
    return back(request, member)


def _drawn(result: Mapping[str, Any]) -> dict[str, Any]:
    accuracy = result["accuracy"]
    rivals = [("The Lasso", result["lasso"])] if "lasso" in result else []
    least = max(max(plot["trees"]) for plot in result["plots"]) / 5
    logarithm = bool(result.get("logarithm"))
    plots = [(plot["column"], study_charts.dependence(plot, logarithm, least)) for plot in result["plots"]]
    return {
        "result": result,
        "accuracies": [
            *rivals,
            ("Plain linear model", accuracy["linear"]),
            ("This formula", accuracy["formula"]),
            ("Boosted trees", accuracy["trees"]),
        ],
        "largest_effect": max((term["effect"] for term in result["terms"]), default=0),
        "plots": plots,
    }


routes = [
    path("model/formula/", formula, name="formula"),
    path("model/formula/labels/", label_formula, name="label-formula"),
    path("model/formula/set-up/", set_up, {"sort": FORMULA}, name="formula-set-up"),
    path("model/ratios/", ratios, name="ratios"),
    path("model/ratios/set-up/", set_up, {"sort": RATIOS}, name="ratios-set-up"),
]
