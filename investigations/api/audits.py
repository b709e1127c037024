"""Audits, and the marks that they judge by, in the API."""

from typing import get_args

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Paging, Shape, Started, page_of, started
from investigations.models import Role
from investigations.pipeline.model_recipes import Mark
from investigations.selectors import audits as stored
from investigations.services import audits

MARKS = list(get_args(Mark))


class AuditFindingSerializer(Shape):
    kind = serializers.CharField()
    role = serializers.CharField()
    scope = serializers.CharField(help_text="all, top, right or wrong")
    inputs = serializers.IntegerField(help_text="How many predictions were explained.")
    score = serializers.FloatField()
    benchmark = serializers.FloatField()
    ratio = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="With `high`, the ratio's 95% interval.")
    high = serializers.FloatField(allow_null=True)
    leading = serializers.ListField(child=serializers.ListField(), help_text="Pairs of a name and its score.")
    failed = serializers.BooleanField()


class AuditedModelSerializer(Shape):
    kind = serializers.CharField(help_text="ranking, formula or labels")
    name = serializers.CharField()
    failed = serializers.BooleanField()
    reasons = serializers.ListField(child=serializers.CharField())
    culprits = serializers.ListField(child=serializers.CharField(), help_text="What to leave out.")
    findings = AuditFindingSerializer(many=True)
    sensitive = serializers.ListField(
        child=serializers.DictField(), help_text="For each sensitive column, its `stand_ins` and its `groups`."
    )


class AuditSerializer(Shape):
    id = serializers.IntegerField()
    ranking = serializers.IntegerField(source="ranking_id", allow_null=True)
    created_at = serializers.DateTimeField()
    marks = serializers.DictField(child=serializers.CharField())
    failed = serializers.BooleanField(help_text="Whether the ranking fails.")
    accepted_by = serializers.CharField(source="accepted_by.email", allow_null=True)
    accepted_because = serializers.CharField(allow_blank=True)
    models = AuditedModelSerializer(source="report.models", many=True)


class AuditStartSerializer(Shape):
    ranking = serializers.IntegerField(required=False, help_text="By default the one in use, and any held back.")


class AcceptanceSerializer(Shape):
    reason = serializers.CharField(max_length=1000)


class CulpritSerializer(Shape):
    name = serializers.CharField()


class SensitiveColumnSerializer(Shape):
    dataset = serializers.CharField()
    column = serializers.CharField()


class MarkableSerializer(Shape):
    name = serializers.CharField()
    description = serializers.CharField()
    mark = serializers.CharField(allow_null=True)
    left_out = serializers.BooleanField()


class MarkChangesSerializer(Shape):
    marks = serializers.DictField(
        child=serializers.ChoiceField(MARKS, allow_null=True), help_text="By name. Null takes a mark away."
    )


class AuditsView(InvestigationView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}

    @extend_schema(summary="Each ranking's latest audit", parameters=[Paging], responses=page_of(AuditSerializer))
    def get(self, request: Request) -> Response:
        return self.paged(stored.list_audits(self.member), AuditSerializer)

    @extend_schema(summary="Audit by today's marks", request=AuditStartSerializer, responses={202: Started})
    def post(self, request: Request) -> Response:
        return started(audits.start(self.member, self.body(AuditStartSerializer).get("ranking")))


class AuditView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="One audit", responses=AuditSerializer)
    def get(self, request: Request, audit_id: int) -> Response:
        return Response(AuditSerializer(stored.get_audit(self.member, audit_id)).data)


class AcceptanceView(InvestigationView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(
        summary="Let a failed ranking take over the queue", request=AcceptanceSerializer, responses=AuditSerializer
    )
    def post(self, request: Request, audit_id: int) -> Response:
        audit = audits.accept(self.member, audit_id, self.body(AcceptanceSerializer)["reason"])
        return Response(AuditSerializer(audit).data)


class MarksView(InvestigationView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.REPORTER}

    @extend_schema(summary="What can be marked, with its mark", responses=page_of(MarkableSerializer))
    def get(self, request: Request) -> Response:
        return self.page(MarkableSerializer(stored.markable(self.member), many=True).data, None)

    @extend_schema(summary="Change some marks, and audit", request=MarkChangesSerializer, responses={202: Started})
    def patch(self, request: Request) -> Response:
        return started(audits.mark(self.member, self.body(MarkChangesSerializer)["marks"]))


class CulpritView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Leave a measure or column out of every model, and retrain",
        request=CulpritSerializer,
        responses={202: Started},
    )
    def post(self, request: Request) -> Response:
        return started(audits.leave_out(self.member, self.body(CulpritSerializer)["name"]))


class SensitiveColumnView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Audit against a column that is not a measure, and retrain",
        request=SensitiveColumnSerializer,
        responses={202: Started},
    )
    def post(self, request: Request) -> Response:
        return started(audits.watch(self.member, **self.body(SensitiveColumnSerializer)))


routes = [
    path("audits/", AuditsView.as_view()),
    path("audits/marks/", MarksView.as_view()),
    path("audits/leave-out/", CulpritView.as_view()),
    path("audits/sensitive-columns/", SensitiveColumnView.as_view()),
    path("audits/<int:audit_id>/", AuditView.as_view()),
    path("audits/<int:audit_id>/accept/", AcceptanceView.as_view()),
]
