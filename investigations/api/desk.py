"""The overview, records requests, earlier work, the log and link groups in the API."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api import shapes
from investigations.api.base import InvestigationView, Paging, Shape, page_of
from investigations.api.decisions import VerdictSerializer
from investigations.models import Role
from investigations.selectors import desk
from investigations.selectors.leads import Leads, current_ranking
from investigations.services import records_requests


class RecordsRequestSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    agency = serializers.CharField(max_length=200)
    number = serializers.CharField(max_length=100, required=False, allow_blank=True)
    sent_on = serializers.DateField()
    due_on = serializers.DateField(required=False, allow_null=True)
    answered_on = serializers.DateField(required=False, allow_null=True)
    answer = serializers.CharField(required=False, allow_blank=True)
    leads = serializers.ListField(child=serializers.CharField(), source="lead_ids", read_only=True)


class Agreement(Shape):
    leads = serializers.IntegerField(help_text="How many leads have several labels.")
    mean_gap = serializers.FloatField(allow_null=True)
    share_close = serializers.FloatField(allow_null=True)


class Workload(Shape):
    user = shapes.Person()
    labels = serializers.IntegerField()
    open_leads = serializers.IntegerField()


class Overview(Shape):
    by_status = serializers.DictField(child=serializers.IntegerField())
    labelled = serializers.IntegerField()
    changed = serializers.IntegerField()
    disputed = serializers.IntegerField()
    agreement = Agreement()
    untaken = shapes.Lead(many=True)
    overdue = RecordsRequestSerializer(many=True)
    workload = Workload(many=True)


class GoneLead(Shape):
    id = serializers.CharField(source="snapshot.lead_id")
    name = serializers.CharField(source="snapshot.title")
    keys = serializers.ListField(child=serializers.CharField(), source="snapshot.row_keys")
    history = shapes.Event(many=True, source="events")


class SuspendedVerdict(VerdictSerializer):
    left_name_now = serializers.CharField(allow_null=True, help_text="Null if the row has gone.")
    right_name_now = serializers.CharField(allow_null=True)
    leads = serializers.ListField(child=serializers.CharField(), help_text="The leads that hold its primary rows.")


class EarlierWork(Shape):
    leads = GoneLead(many=True)
    verdicts = SuspendedVerdict(many=True)


class ActivityEntry(Shape):
    id = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    author = shapes.Person()
    kind = serializers.CharField()
    text = serializers.CharField()
    lead = serializers.CharField(source="snapshot.lead_id", allow_null=True)


class LinkGroupSerializer(Shape):
    lead = serializers.CharField(source="lead_id")
    rows = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()), help_text="Keys by dataset."
    )


class OverviewView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="Where the team stands", responses=Overview)
    def get(self, request: Request) -> Response:
        return Response(Overview(desk.overview(Leads(self.member))).data)


class RecordsRequestsView(InvestigationView):
    roles = {"GET": Role.REPORTER, "POST": Role.REPORTER}

    @extend_schema(summary="Records requests", parameters=[Paging], responses=page_of(RecordsRequestSerializer))
    def get(self, request: Request) -> Response:
        return self.paged(desk.records_requests(self.member), RecordsRequestSerializer)

    @extend_schema(
        summary="Record a request", request=RecordsRequestSerializer, responses={201: RecordsRequestSerializer}
    )
    def post(self, request: Request) -> Response:
        saved = records_requests.save(self.member, self.body(RecordsRequestSerializer))
        return Response(RecordsRequestSerializer(saved).data, status=201)


class RecordsRequestView(InvestigationView):
    roles = {"PATCH": Role.REPORTER, "DELETE": Role.REPORTER}

    @extend_schema(
        summary="Change a request, or record its answer",
        request=RecordsRequestSerializer,
        responses=RecordsRequestSerializer,
    )
    def patch(self, request: Request, request_id: int) -> Response:
        saved = records_requests.save(self.member, self.body(RecordsRequestSerializer, partial=True), request_id)
        return Response(RecordsRequestSerializer(saved).data)

    @extend_schema(summary="Delete a request", responses={204: None})
    def delete(self, request: Request, request_id: int) -> Response:
        records_requests.delete(self.member, request_id)
        return Response(status=204)


class EarlierWorkView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="Decisions whose rows are in no lead now", responses=EarlierWork)
    def get(self, request: Request) -> Response:
        leads = Leads(self.member)
        verdicts = [
            {
                **vars(one.verdict),
                "author": one.verdict.author,
                "left_name_now": one.rows[0].name_now,
                "right_name_now": one.rows[1].name_now,
                "leads": list(one.leads),
            }
            for one in desk.suspended_verdicts(leads)
        ]
        return Response(EarlierWork({"leads": desk.gone(leads), "verdicts": verdicts}).data)


class ActivityView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="The activity log, newest first", parameters=[Paging], responses=page_of(ActivityEntry))
    def get(self, request: Request) -> Response:
        return self.paged(desk.activity(self.member), ActivityEntry)


class LinkGroupsView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="The current run's link groups", parameters=[Paging], responses=page_of(LinkGroupSerializer))
    def get(self, request: Request) -> Response:
        return self.paged(current_ranking(self.member).run.link_groups.all(), LinkGroupSerializer)


routes = [
    path("overview/", OverviewView.as_view()),
    path("requests/", RecordsRequestsView.as_view()),
    path("requests/<int:request_id>/", RecordsRequestView.as_view()),
    path("earlier-work/", EarlierWorkView.as_view()),
    path("activity/", ActivityView.as_view()),
    path("groups/", LinkGroupsView.as_view()),
]
