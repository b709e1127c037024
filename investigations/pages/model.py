"""The Model pages: what a ranking weighs, its plots, its settings, and the rankings before it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from investigations.errors import EXPLAINED
from investigations.models import Membership, Role
from investigations.pages import model_charts
from investigations.pages.guards import back, is_background, page, show, whole_number
from investigations.pipeline.recipe import RankingRecipe
from investigations.selectors import recipes
from investigations.selectors.rankings import RankingReport, get_ranking, list_rankings
from investigations.services import rankings
from scoring.options import DETECTORS, POWER_RANGE

RANKINGS_A_PAGE, LABELS_A_PAGE = 10, 100
MODELS = {"guided": "Guided", "plain": "Plain", "formula": "The formula fitted to the labels"}
DEFAULT_WEIGHTS = {name: float(detector.share) for name, detector in DETECTORS.items()}


class SettingsForm(forms.Form):
    model = forms.ChoiceField(choices=list(MODELS.items()))
    components = forms.IntegerField(
        min_value=1, max_value=1000, help_text="How many of the measures' main patterns to keep. Published: 8."
    )
    power = forms.FloatField(
        min_value=POWER_RANGE[0],
        max_value=POWER_RANGE[1],
        help_text="2 is the straight-line distance. A higher power lets a lead's most extreme pattern count for more.",
    )

    def __init__(self, data: Any, settings: RankingRecipe) -> None:
        weights = {name: f"{(settings.weights or DEFAULT_WEIGHTS).get(name, 0):g}" for name in DETECTORS}
        super().__init__(data, initial=dict(settings) | weights | {"power": f"{settings.power:g}"})
        for name, detector in DETECTORS.items():
            self.fields[name] = forms.FloatField(label=detector.title, help_text=detector.description, min_value=0)

    def weights(self) -> list[forms.BoundField]:
        return [self[name] for name in DETECTORS]

    def components_and_power(self) -> list[forms.BoundField]:
        return [self["components"], self["power"]]

    def changes(self) -> dict[str, Any]:
        weights = {name: self.cleaned_data[name] for name in DETECTORS}
        chosen = {name: self.cleaned_data[name] for name in ("model", "components", "power")}
        return chosen | {"weights": None if weights == DEFAULT_WEIGHTS else weights}


@page(get=Role.VIEWER)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    if not (report := _report(request, member)):
        return show(request, member, "model/unranked.html")
    effects = report.description.effects
    return show(
        request,
        member,
        "model/overview.html",
        report=report,
        weighted=[(effect, model_charts.sketch(effect)) for effect in effects if effect.use == "weighted"],
        unweighted=[effect for effect in effects if effect.use != "weighted"],
        largest=max((abs(effect.lift) for effect in effects), default=0),
        fed_by_all=any(effect.is_detector for effect in effects),
        switched_off=recipes.required(member).ranking.left_out,
        switches=member.is_reporter and report.in_use,
    )


@page(post=Role.REPORTER)
def use_measure(request: HttpRequest, member: Membership) -> HttpResponse:
    rankings.set_left_out(member, request.POST.get("measure", ""), left_out="use" not in request.POST)
    return show(request, member, "retraining.html") if is_background(request) else back(request, member)


@page(get=Role.VIEWER)
def plots(request: HttpRequest, member: Membership) -> HttpResponse:
    if not (report := _report(request, member)):
        return show(request, member, "model/unranked.html")
    found, lead_url = report.plots, reverse("review", args=[member.investigation_id]) + "?lead="
    return show(
        request,
        member,
        "model/plots.html",
        report=report,
        histograms=[(plot, model_charts.histogram(plot.histogram)) for plot in found.scores],
        variance=model_charts.variance(found.components) if found.components else None,
        kept=[component for component in found.components if component.kept],
        scatter=model_charts.scatter_matrix(found, lead_url) if len(found.axes) > 1 else None,
    )


@page(get=Role.VIEWER, post=Role.REPORTER)
def settings(request: HttpRequest, member: Membership) -> HttpResponse:
    if (recipe := recipes.current(member)) is None:
        return show(request, member, "model/unranked.html")
    form = SettingsForm(request.POST if request.method == "POST" else None, recipe.ranking)
    if "reset" in request.POST or form.is_valid():
        try:
            defaults = RankingRecipe().model_dump(exclude={"left_out"})
            rankings.change_settings(member, defaults if "reset" in request.POST else form.changes())
            messages.success(request, "Saved. Retrain to rank with these settings.")
            return redirect("model-settings", member.investigation_id)
        except EXPLAINED as error:
            form.add_error(None, str(error))
    return show(request, member, "model/settings.html", 400 if form.errors else 200, form=form)


@page(get=Role.VIEWER)
def history(request: HttpRequest, member: Membership) -> HttpResponse:
    listed = Paginator(list_rankings(member), RANKINGS_A_PAGE).get_page(request.GET.get("page"))
    if not listed:
        return show(request, member, "model/unranked.html")
    return show(
        request, member, "model/history.html", listed=listed, reports=[RankingReport(member, r) for r in listed]
    )


@page(get=Role.VIEWER)
def past_ranking(request: HttpRequest, member: Membership, ranking_id: int) -> HttpResponse:
    report = RankingReport(member, get_ranking(member, ranking_id))
    listed = Paginator(report.labels, LABELS_A_PAGE).get_page(request.GET.get("page"))
    new = sum(label.is_new for label in report.labels)
    return show(request, member, "model/ranking.html", report=report, listed=listed, new=new)


@page(post=Role.REPORTER)
def restore(request: HttpRequest, member: Membership, ranking_id: int) -> HttpResponse:
    ranking = rankings.restore(member, ranking_id)
    messages.success(request, f"The list and the queue are those of {ranking} again. No label has changed.")
    return redirect("model-history", member.investigation_id)


def _report(request: HttpRequest, member: Membership) -> RankingReport | None:
    """Of the ranking that the address asks for, or else of the one in use."""
    asked = request.GET.get("ranking")
    ranking = get_ranking(member, whole_number(asked, "The ranking")) if asked else member.investigation.ranking
    return RankingReport(member, ranking) if ranking else None


routes = [
    path("model/", overview, name="model"),
    path("model/use/", use_measure, name="use-measure"),
    path("model/plots/", plots, name="model-plots"),
    path("model/settings/", settings, name="model-settings"),
    path("model/history/", history, name="model-history"),
    path("model/history/<int:ranking_id>/", past_ranking, name="ranking"),
    path("model/history/<int:ranking_id>/restore/", restore, name="restore-ranking"),
]
