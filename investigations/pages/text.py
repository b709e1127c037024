"""The pages of text models: the list, one model's report, and scoring a text."""

from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from investigations.errors import EXPLAINED
from investigations.models import Membership, Role
from investigations.pages.classifier_forms import guess_text_columns
from investigations.pages.classifiers import report_context, shared_routes
from investigations.pages.guards import page, show
from investigations.selectors import albums, recipes
from investigations.selectors.classifiers import get_classifier, list_classifiers
from investigations.selectors.stored import stored_table
from investigations.services import classifiers

CORRECTIONS_SHOWN = 50


@page(get=Role.VIEWER)
def listing(request: HttpRequest, member: Membership) -> HttpResponse:
    return show(
        request, member, "text/list.html", models=list_classifiers(member, "text"), files=albums.readings(member)
    )


@page(get=Role.VIEWER)
def model(request: HttpRequest, member: Membership, classifier_id: int) -> HttpResponse:
    taught = get_classifier(member, classifier_id, "text")
    context, readings, recipe = report_context(taught), albums.readings(member), recipes.current(member)
    learned_from = taught.settings.dataset if recipe and taught.settings.dataset in recipe.used_datasets else None
    wanted = (request.GET.get("dataset"), learned_from, recipe and recipe.primary, *readings)
    if member.is_reporter and (dataset := next((name for name in wanted if name and name in readings), None)):
        table = stored_table(readings[dataset].folder)
        context |= {
            "datasets": list(readings),
            "dataset": dataset,
            "columns": table.names,
            "guess": taught.settings if dataset == taught.settings.dataset else guess_text_columns(table),
            "in_recipe": recipe and dataset in recipe.used_datasets,
            "corrections": taught.corrections()[:CORRECTIONS_SHOWN],
        }
    return show(request, member, "text/model.html", **context)


@page(get=Role.REPORTER, post=Role.REPORTER)
def score(request: HttpRequest, member: Membership, classifier_id: int) -> HttpResponse:
    taught, scored, problem = get_classifier(member, classifier_id, "text"), None, None
    text, url = request.POST.get("text", ""), request.POST.get("url", "").strip()
    if label := request.POST.get("label"):
        classifiers.correct_text(taught, text, label)
        messages.success(request, f"Kept the text as “{label}” for the next training.")
        return redirect("score-text", member.investigation_id, classifier_id)
    if request.method == "POST":
        try:
            scored = classifiers.score(taught, text, url)
        except EXPLAINED as error:
            problem = str(error)
    typed = {"text": text, "url": url} if problem else {}
    context = {"taught": taught, "scored": scored, "problem": problem, "typed": typed}
    return show(request, member, "text/score.html", 400 if problem else 200, **context)


@page(get=Role.REPORTER)
def column_scores(request: HttpRequest, member: Membership, classifier_id: int, job_id: UUID) -> FileResponse:
    return FileResponse(
        get_classifier(member, classifier_id, "text").scores_file(job_id).open("rb"), as_attachment=True
    )


routes = [
    path("measures/text/", listing, name="text-models"),
    path("measures/text/<int:classifier_id>/", model, name="text-model"),
    path("measures/text/<int:classifier_id>/score/", score, name="score-text"),
    path("measures/text/<int:classifier_id>/scores/<uuid:job_id>/", column_scores, name="column-scores"),
    *shared_routes("text", "measures/text/"),
]
