"""Labels, notes, statuses, assignments and verdicts in the API."""

from typing import Any

from django.db import transaction
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from investigations import access
from investigations.api import shapes
from investigations.api.base import InvestigationView, Paging, Shape, page_of
from investigations.models import Label, Role, Status, Verdict
from investigations.selectors.leads import Leads
from investigations.services import decisions, label_import, records_requests, verdicts
from investigations.services.snapshots import MOST_AT_ONCE


class NewLabel(Shape):
    value = serializers.IntegerField(min_value=Label.LOWEST, max_value=Label.HIGHEST)


class Changes(Shape):
    """Whichever of these are given are done to every lead, or none of it is."""

    leads = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=MOST_AT_ONCE)
    label = serializers.IntegerField(min_value=Label.LOWEST, max_value=Label.HIGHEST, required=False, allow_null=True)  # type: ignore[assignment]
    note = serializers.CharField(required=False)
    status = serializers.ChoiceField(Status.choices, required=False)
    reason = serializers.CharField(required=False, allow_blank=True, help_text="Needed for `ruled_out`.")
    assignee = serializers.IntegerField(required=False, allow_null=True, help_text="A user's id.")
    request = serializers.IntegerField(required=False, help_text="A records request that is to cover them.")
    off_request = serializers.IntegerField(required=False, help_text="A records request to take them off.")


class LabelFile(Shape):
    file = serializers.FileField(help_text="A table with the columns `label`, and `id` or `key`.")


class ImportedLabels(Shape):
    saved = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    lost_lines = serializers.ListField(child=serializers.IntegerField())


class VerdictSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    dataset = serializers.CharField(help_text="The primary's own name for a verdict between two primary rows.")
    left_key = serializers.CharField(help_text="A primary row's key.")
    right_key = serializers.CharField()
    same = serializers.BooleanField(allow_null=True, help_text="Null withdraws the verdict on this pair.")
    left_name = serializers.CharField(read_only=True, help_text="The row's name when it was judged.")
    right_name = serializers.CharField(read_only=True)
    author = shapes.Person(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class LabelView(InvestigationView):
    roles = {"PUT": Role.REPORTER, "DELETE": Role.REPORTER}

    @extend_schema(summary="Give your label", request=NewLabel, responses=shapes.Lead)
    def put(self, request: Request, lead_id: str) -> Response:
        return self.reply(lead_id, self.body(NewLabel)["value"])

    @extend_schema(summary="Withdraw your label", responses={200: shapes.Lead})
    def delete(self, request: Request, lead_id: str) -> Response:
        return self.reply(lead_id, None)

    def reply(self, lead_id: str, value: int | None) -> Response:
        leads = Leads(self.member)
        position = leads.position(lead_id)
        self.save(leads, position, value)
        return Response(shapes.Lead(leads.describe([position])[0]).data)

    def save(self, leads: Leads, position: int, value: int | None) -> None:
        decisions.label(leads, {position: value})


class SettlementView(LabelView):
    roles = {"PUT": Role.EDITOR, "DELETE": Role.EDITOR}

    @extend_schema(summary="Settle the labels on one value", request=NewLabel, responses=shapes.Lead)
    def put(self, request: Request, lead_id: str) -> Response:
        return super().put(request, lead_id)

    @extend_schema(summary="Go back to the team's mean", responses={200: shapes.Lead})
    def delete(self, request: Request, lead_id: str) -> Response:
        return super().delete(request, lead_id)

    def save(self, leads: Leads, position: int, value: int | None) -> None:
        decisions.settle(leads, position, value)


class DecisionsView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Label, note, assign or set the status of some leads", request=Changes, responses=page_of(shapes.Lead)
    )
    def post(self, request: Request) -> Response:
        changes, leads = self.body(Changes), Leads(self.member)
        positions = list(dict.fromkeys(map(leads.position, changes["leads"])))
        _apply(leads, positions, changes)
        return self.page(shapes.Lead(leads.describe(positions), many=True).data, None)


@transaction.atomic
def _apply(leads: Leads, positions: list[int], changes: dict[str, Any]) -> None:
    if "off_request" in changes:
        records_requests.uncover(leads, changes["off_request"], positions)
    if "request" in changes:
        records_requests.cover(leads, changes["request"], positions)
    if "label" in changes:
        decisions.label(leads, dict.fromkeys(positions, changes["label"]))
    if "note" in changes:
        decisions.note(leads, positions, changes["note"])
    if "status" in changes:
        decisions.set_status(leads, positions, changes["status"], changes.get("reason", ""))
    if "assignee" in changes:
        decisions.assign(leads, positions, changes["assignee"])


class LabelImportView(InvestigationView):
    roles = {"POST": Role.REPORTER}
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Import your labels from a file", request=LabelFile, responses=ImportedLabels)
    def post(self, request: Request) -> Response:
        return Response(
            ImportedLabels(label_import.import_labels(Leads(self.member), self.body(LabelFile)["file"])).data
        )


class VerdictsView(InvestigationView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}

    @extend_schema(summary="Every verdict, newest first", parameters=[Paging], responses=page_of(VerdictSerializer))
    def get(self, request: Request) -> Response:
        return self.paged(access.owned(self.member, Verdict).select_related("author"), VerdictSerializer)

    @extend_schema(
        summary="Say whether two rows are one party", request=VerdictSerializer, responses={201: VerdictSerializer}
    )
    def post(self, request: Request) -> Response:
        return Response(VerdictSerializer(verdicts.give(self.member, **self.body(VerdictSerializer))).data, status=201)


routes = [
    path("leads/<slug:lead_id>/label/", LabelView.as_view()),
    path("leads/<slug:lead_id>/settlement/", SettlementView.as_view()),
    path("decisions/", DecisionsView.as_view()),
    path("labels/", LabelImportView.as_view()),
    path("verdicts/", VerdictsView.as_view()),
]
