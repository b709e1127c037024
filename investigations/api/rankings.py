"""Rankings, their models and the settings of the next one in the API."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api import ranking_shapes as shapes
from investigations.api.base import InvestigationView, Paging, Shape, Started, page_of, started
from investigations.models import Role
from investigations.selectors.rankings import RankingReport, get_ranking, list_rankings
from investigations.selectors.recipes import required
from investigations.services import rankings, recipes


class Retraining(Shape):
    link_again = serializers.BooleanField(default=False, help_text="Also let the linker learn from the verdicts.")


class RankingSettings(Shape):
    model = serializers.CharField(required=False, help_text="guided, plain or formula")
    components = serializers.IntegerField(required=False)
    power = serializers.FloatField(required=False)
    weights = serializers.DictField(
        child=serializers.FloatField(),
        required=False,
        allow_null=True,
        help_text="Each score's share of overall unusualness, or null for the default blend.",
    )
    left_out = serializers.ListField(child=serializers.CharField(), read_only=True)


class LeavingOut(Shape):
    measure = serializers.CharField(trim_whitespace=False, help_text="Its name.")
    left_out = serializers.BooleanField()


class RankingsView(InvestigationView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}

    @extend_schema(summary="Rankings, newest first", parameters=[Paging], responses=page_of(shapes.ListedRanking))
    def get(self, request: Request) -> Response:
        return self.paged(list_rankings(self.member), shapes.ListedRanking)

    @extend_schema(summary="Retrain", request=Retraining, responses={202: Started})
    def post(self, request: Request) -> Response:
        return started(recipes.retrain(self.member, **self.body(Retraining)))


class OneRankingView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    def report(self, ranking_id: int) -> RankingReport:
        return RankingReport(self.member, get_ranking(self.member, ranking_id))


class RankingView(OneRankingView):
    @extend_schema(summary="A ranking's model, how well it predicts, and what moved", responses=shapes.RankingInFull)
    def get(self, request: Request, ranking_id: int) -> Response:
        return Response(shapes.RankingInFull(self.report(ranking_id), context={"view": self}).data)


class RankingLabelsView(OneRankingView):
    @extend_schema(summary="The team's labels that a ranking learned from", responses=shapes.UsedLabels)
    def get(self, request: Request, ranking_id: int) -> Response:
        return Response(shapes.UsedLabels(self.report(ranking_id)).data)


class RankingPlotsView(OneRankingView):
    @extend_schema(summary="The figures behind a ranking's plots", responses=shapes.RankingPlots)
    def get(self, request: Request, ranking_id: int) -> Response:
        return Response(shapes.RankingPlots(self.report(ranking_id).plots).data)


class RestoreRankingView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(summary="Go back to a ranking", request=None, responses=shapes.ListedRanking)
    def post(self, request: Request, ranking_id: int) -> Response:
        return Response(shapes.ListedRanking(rankings.restore(self.member, ranking_id), context={"view": self}).data)


class RankingSettingsView(InvestigationView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.REPORTER}

    @extend_schema(summary="The settings of the next ranking", responses=RankingSettings)
    def get(self, request: Request) -> Response:
        return Response(RankingSettings(required(self.member).ranking).data)

    @extend_schema(summary="Change some of those settings", request=RankingSettings, responses=RankingSettings)
    def patch(self, request: Request) -> Response:
        return Response(RankingSettings(rankings.change_settings(self.member, self.body(RankingSettings)).ranking).data)


class LeaveOutView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(summary="Leave a measure out, or put it back", request=LeavingOut, responses=RankingSettings)
    def post(self, request: Request) -> Response:
        asked = self.body(LeavingOut)
        recipe = rankings.set_left_out(self.member, asked["measure"], asked["left_out"])
        return Response(RankingSettings(recipe.ranking).data)


routes = [
    path("rankings/", RankingsView.as_view()),
    path("rankings/settings/", RankingSettingsView.as_view()),
    path("rankings/settings/left-out/", LeaveOutView.as_view()),
    path("rankings/<int:ranking_id>/", RankingView.as_view()),
    path("rankings/<int:ranking_id>/labels/", RankingLabelsView.as_view()),
    path("rankings/<int:ranking_id>/plots/", RankingPlotsView.as_view()),
    path("rankings/<int:ranking_id>/restore/", RestoreRankingView.as_view()),
]
