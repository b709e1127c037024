"""Investigations in the API."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Paging, Shape, TokenView, page_of
from investigations.errors import Forbidden
from investigations.models import Role
from investigations.selectors.investigations import memberships
from investigations.services import investigations


class InvestigationSerializer(Shape):
    id = serializers.UUIDField(source="investigation_id")
    name = serializers.CharField(source="investigation.name")
    guide = serializers.CharField(source="investigation.guide")
    hide_labels = serializers.BooleanField(source="investigation.hide_labels")
    ranking = serializers.IntegerField(source="investigation.ranking_id", allow_null=True)
    role = serializers.ChoiceField(Role.choices, help_text="Yours.")


class NewInvestigation(Shape):
    name = serializers.CharField(required=False, help_text="Needed unless it is the example.")
    example = serializers.BooleanField(default=False, help_text="Fill it with an invented county, in the background.")


class InvestigationSettings(Shape):
    name = serializers.CharField(required=False)
    guide = serializers.CharField(required=False, allow_blank=True)
    hide_labels = serializers.BooleanField(required=False)


class Confirmation(Shape):
    name = serializers.CharField(help_text="The investigation's name, to confirm.")


class InvestigationsView(TokenView):
    @extend_schema(summary="Your investigations", parameters=[Paging], responses=page_of(InvestigationSerializer))
    def get(self, request: Request) -> Response:
        mine, only = memberships(self.user), self.token.investigation_id
        return self.paged(mine.filter(investigation=only) if only else mine, InvestigationSerializer)

    @extend_schema(summary="Start an investigation", request=NewInvestigation, responses={201: InvestigationSerializer})
    def post(self, request: Request) -> Response:
        if self.token.investigation_id:
            raise Forbidden("This token is limited to one investigation.")
        body = self.body(NewInvestigation)
        member = (
            investigations.create_example(self.user)
            if body["example"]
            else investigations.create(self.user, body.get("name", ""))
        )
        return Response(InvestigationSerializer(member).data, status=201)


class OneInvestigationView(InvestigationView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.EDITOR}

    @extend_schema(summary="One investigation", responses=InvestigationSerializer)
    def get(self, request: Request) -> Response:
        return Response(InvestigationSerializer(self.member).data)

    @extend_schema(summary="Change its settings", request=InvestigationSettings, responses=InvestigationSerializer)
    def patch(self, request: Request) -> Response:
        self.member.investigation = investigations.update(self.member, **self.body(InvestigationSettings))
        return self.get(request)

    @extend_schema(summary="Delete it and its files", parameters=[Confirmation], responses={204: None})
    def delete(self, request: Request) -> Response:
        investigations.delete(self.member, self.query(Confirmation)["name"])
        return Response(status=204)


site_routes = [path("investigations/", InvestigationsView.as_view())]
routes = [path("", OneInvestigationView.as_view())]
