"""Rankings and their models in the API."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Shape, Started, started
from investigations.models import Role
from investigations.services import recipes


class Retraining(Shape):
    link_again = serializers.BooleanField(default=False, help_text="Also let the linker learn from the verdicts.")


class RankingsView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(summary="Retrain", request=Retraining, responses={202: Started})
    def post(self, request: Request) -> Response:
        return started(recipes.retrain(self.member, **self.body(Retraining)))


routes = [path("rankings/", RankingsView.as_view())]
