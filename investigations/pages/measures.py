"""The Measures page, and the forms for a measure, a filter and a starter recipe."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from investigations.downloads import download
from investigations.errors import EXPLAINED
from investigations.models import Membership, Role
from investigations.pages.guards import is_background, page, show
from investigations.pages.measure_forms import FORMS, Inputs, ask_filter, ask_measure, given_by
from investigations.pages.menus import Menus
from investigations.pipeline import STARTERS, recipe_toml
from investigations.selectors import recipes
from investigations.selectors.measures import Measures, starter
from investigations.services import measures


@page(get=Role.VIEWER, post=Role.REPORTER)
def listing(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        measures.set_automatic(member, request.POST.get("automatic") == "on")
        return _to_listing(member)
    if recipes.current(member) is None:
        return show(request, member, "measures/list.html")
    state = Measures(member)
    return show(
        request,
        member,
        "measures/list.html",
        state=state,
        ranked=[listed for listed in state.measures if listed.settings.ranked],
        steps=[listed for listed in state.measures if not listed.settings.ranked],
        broken_steps=any(listed.fault and not listed.settings.ranked for listed in state.measures),
        starters=STARTERS,
        editable=FORMS,
    )


@page(get=Role.REPORTER, post=Role.REPORTER)
def measure(request: HttpRequest, member: Membership, measure_id: str | None = None) -> HttpResponse:
    state = Measures(member)
    editing = state.measure(measure_id) if measure_id else None
    return _builder(
        request,
        member,
        "measure",
        given_by(editing) if editing else {},
        ask=lambda menus: ask_measure(menus, Inputs(state, editing)),
        preview=lambda built: state.preview_measure(built, measure_id),
        save=lambda built: measures.save_measure(member, built, measure_id),
    )


@page(get=Role.REPORTER, post=Role.REPORTER)
def lead_filter(request: HttpRequest, member: Membership, filter_id: str | None = None) -> HttpResponse:
    state = Measures(member)
    return _builder(
        request,
        member,
        "filter",
        given_by(state.filter(filter_id)) if filter_id else {},
        ask=lambda menus: ask_filter(menus, Inputs(state)),
        preview=lambda built: state.preview_filter(built, filter_id),
        save=lambda built: measures.save_filter(member, built, filter_id),
    )


@page(post=Role.REPORTER)
def remove_measure(request: HttpRequest, member: Membership, measure_id: str) -> HttpResponse:
    measures.remove_measure(member, measure_id)
    return _to_listing(member)


@page(post=Role.REPORTER)
def remove_filter(request: HttpRequest, member: Membership, filter_id: str) -> HttpResponse:
    measures.remove_filter(member, filter_id)
    return _to_listing(member)


@page(get=Role.REPORTER, post=Role.REPORTER)
def use_starter(request: HttpRequest, member: Membership, name: str) -> HttpResponse:
    state, chosen, problem = Measures(member), starter(name), None
    posted = request.POST.dict()
    given = {question.name: posted[question.name] for question in chosen.questions if question.name in posted}
    if request.method == "POST" and not is_background(request):
        try:
            measures.apply_starter(member, name, given)
            messages.success(request, f"Added the measures of “{chosen.title}”. Retrain to rank by them.")
            return _to_listing(member)
        except EXPLAINED as error:
            problem = str(error)
    # A menu that was empty only because the one above it was is guessed again.
    given = {name: answer for name, answer in given.items() if answer or f"{name}.asked" in request.POST}
    menus = Menus(chosen.guess(state.recipe, state.tables, given))
    asked = []
    for question in chosen.questions:
        choices = chosen.choices(question, state.recipe, state.tables, menus.given)
        if question.kind == "text":
            menus.text(question.name, question.label)
        elif choices or not question.optional:
            menus.choose(question.name, question.label, choices, blank="None" if question.optional else "Choose…")
        asked += [question.name] if choices else []
    usable = bool(state.recipe.linked_datasets) or not chosen.needs_link
    context = {"starter": chosen, "menus": menus, "asked": asked, "problem": problem, "usable": usable}
    return show(request, member, "measures/starter.html", 400 if problem else 200, **context)


@page(get=Role.REPORTER)
def recipe_file(request: HttpRequest, member: Membership) -> HttpResponseBase:
    text = recipe_toml(recipes.required(member))
    return download("recipe.toml", lambda file: file.write(text.encode()))


def _builder(
    request: HttpRequest,
    member: Membership,
    noun: str,
    existing: dict[str, str],
    *,
    ask: Callable[[Menus], Any],
    preview: Callable[[Any], object],
    save: Callable[[Any], None],
) -> HttpResponse:
    """A form that htmx sends on every change, for new menus and a preview. Only its button saves."""
    menus = Menus(request.POST.dict() if request.method == "POST" else existing)
    saving = request.method == "POST" and not is_background(request)
    context: dict[str, Any] = {"noun": noun, "menus": menus, "editing": bool(existing)}
    try:
        context["built"] = ask(menus)
        if saving:
            save(context["built"])
            messages.success(request, f"Saved the {noun}. Retrain to rank with it.")
            return _to_listing(member)
        context["preview"] = preview(context["built"])
    except EXPLAINED as error:
        context["problem"] = str(error) if saving or not menus.missing else None
    return show(request, member, "measures/builder.html", 400 if saving else 200, **context)


def _to_listing(member: Membership) -> HttpResponse:
    return redirect("measures", member.investigation_id)


routes = [
    path("measures/", listing, name="measures"),
    path("measures/recipe.toml", recipe_file, name="recipe-file"),
    path("measures/new/", measure, name="new-measure"),
    path("measures/starters/<slug:name>/", use_starter, name="starter"),
    path("measures/filters/new/", lead_filter, name="new-filter"),
    path("measures/filters/<slug:filter_id>/", lead_filter, name="filter"),
    path("measures/filters/<slug:filter_id>/remove/", remove_filter, name="remove-filter"),
    path("measures/<slug:measure_id>/", measure, name="measure"),
    path("measures/<slug:measure_id>/remove/", remove_measure, name="remove-measure"),
]
