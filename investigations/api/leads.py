"""The list, the queue, one lead, and their exports."""

import re

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api import shapes
from investigations.api.base import InvestigationView, Paging, Shape, page_of
from investigations.downloads import CONTENT_TYPES
from investigations.errors import Invalid
from investigations.models import Role, Status
from investigations.selectors.history import history
from investigations.selectors.leads import Leads, Page
from investigations.selectors.records import MOST_ROWS, sources
from investigations.selectors.views import LABELLED, MARKED, View
from investigations.services import outputs
from investigations.turns import in_turn

CURSOR = re.compile(r"(\d{1,18})\.(\d{1,18})")


class OnRanking(Shape):
    ranking = serializers.IntegerField(
        required=False, min_value=1, help_text="An earlier ranking, not the current one."
    )


class Filters(OnRanking):
    search = serializers.CharField(required=False, allow_blank=True, help_text="Words of any name, address or key.")
    status = serializers.ChoiceField(Status.choices, required=False)
    assignee = serializers.CharField(required=False, help_text="`me`, `nobody`, or a user's id.")
    labelled = serializers.ChoiceField(list(LABELLED.items()), required=False)
    marked = serializers.ChoiceField(list(MARKED.items()), required=False)
    matched = serializers.CharField(required=False, help_text="A linked dataset's name: the leads with a row in it.")
    where = serializers.ListField(child=serializers.CharField(), required=False, help_text="Such as `score>=5`.")
    sort = serializers.CharField(
        required=False, help_text="`score`, `team_label` or a measure; `-` first for highest first."
    )


class ListQuery(Filters, Paging):
    pass


class ExportQuery(Filters):
    records = serializers.BooleanField(default=False, help_text="One row for each linked record, not one a lead.")
    notes = serializers.BooleanField(default=False)
    labellers = serializers.BooleanField(default=False, help_text="Who gave which label.")


class PagedLeadsView(InvestigationView):
    def resume(self, query: dict[str, object]) -> tuple[Leads, int]:
        """A cursor holds its ranking's id, so that paging stays on one ranking through a retrain."""
        if "cursor" not in query:
            return Leads(self.member, str(query.get("ranking", ""))), 0
        if not (cursor := CURSOR.fullmatch(str(query["cursor"]))):
            raise Invalid("cursor: Take it from a page's `next`.")
        return Leads(self.member, cursor[1]), int(cursor[2])

    def reply(self, leads: Leads, page: Page) -> Response:
        cursor = None if page.next is None else f"{leads.ranking.pk}.{page.next}"
        return self.page(shapes.Lead(page.leads, many=True).data, cursor)


class LeadsView(PagedLeadsView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="The list, best score first", parameters=[ListQuery], responses=page_of(shapes.Lead))
    def get(self, request: Request) -> Response:
        query = self.query(ListQuery)
        leads, start = self.resume(query)
        return self.reply(leads, leads.page(View.parse(request.query_params), start, query["limit"]))


class QueueView(PagedLeadsView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="What you should review next", parameters=[Paging], responses=page_of(shapes.Lead))
    def get(self, request: Request) -> Response:
        query = self.query(Paging)
        leads, start = self.resume(query)
        return self.reply(leads, leads.queue(start, query["limit"], skip_open=True))


class LeadView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(
        summary="One lead, with its reasons, rows and history", parameters=[OnRanking], responses=shapes.LeadInFull
    )
    @in_turn()
    def get(self, request: Request, lead_id: str) -> Response:
        leads = Leads(self.member, self.query(OnRanking).get("ranking"))
        position = leads.position(lead_id)
        story = history(leads, position)
        more = {
            "explanation": leads.stored.explain(position),
            "measures": leads.measures_of(position),
            "sources": sources(leads, position, MOST_ROWS),
            "labels": story.labels,
            "settled": story.settled,
            "history": story.events,
        }
        return Response(shapes.LeadInFull(vars(leads.describe([position])[0]) | more).data)


class LeadsCsvView(InvestigationView):
    roles = {"GET": Role.REPORTER}
    kind: outputs.Kind = "csv"

    @extend_schema(
        summary="The list as CSV", parameters=[ExportQuery], responses={(200, "text/csv"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request) -> FileResponse:
        query = self.query(ExportQuery)
        layout = {name: query[name] for name in ("records", "notes", "labellers")}
        return outputs.send(self.member, outputs.Order.of(request, "leads", self.kind, **layout))


class LeadsXlsxView(LeadsCsvView):
    kind: outputs.Kind = "xlsx"

    @extend_schema(
        summary="The list for Excel",
        parameters=[ExportQuery],
        responses={(200, CONTENT_TYPES["xlsx"]): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> FileResponse:
        return super().get(request)


class PacketView(InvestigationView):
    roles = {"GET": Role.EDITOR}

    @extend_schema(
        summary="The fact-check packet",
        parameters=[Filters],
        responses={(200, CONTENT_TYPES["zip"]): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> FileResponse:
        self.query(Filters)
        return outputs.send(self.member, outputs.Order.of(request, "packet", "zip"))


routes = [
    path("leads/", LeadsView.as_view()),
    path("leads.csv", LeadsCsvView.as_view()),
    path("leads.xlsx", LeadsXlsxView.as_view()),
    path("leads/<slug:lead_id>/", LeadView.as_view()),
    path("queue/", QueueView.as_view()),
    path("packet.zip", PacketView.as_view()),
]
