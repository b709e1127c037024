"""Matching in the API: setting it up, and how it came out."""

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Paging, Shape, Started, page_of, started
from investigations.errors import Invalid
from investigations.models import Role
from investigations.pipeline.recipe import DatasetName, MatchField
from investigations.pipeline.schema import Part
from investigations.selectors import matches, matching
from investigations.selectors.stored import stored_table
from investigations.services import outputs
from investigations.services.matches import find, survey
from linkage.spec import LOWEST_PROBABILITY, MOST_FIELDS


class Survey(Part):
    primary: DatasetName
    dataset: DatasetName
    fields: tuple[MatchField, ...] = Field(min_length=1, max_length=MOST_FIELDS)


class OutcomeSerializer(Shape):
    dataset = serializers.CharField(help_text="The primary dataset itself stands for its repeats.")
    rows = serializers.IntegerField(help_text="The rows of the primary dataset.")
    matched = serializers.IntegerField()
    unmatched = serializers.IntegerField()
    cut_off = serializers.FloatField()
    histogram = serializers.ListField(
        child=serializers.IntegerField(), help_text="Stored pairs, in equal steps of probability from 0 to 1."
    )


class PairRowSerializer(Shape):
    key = serializers.CharField()
    line = serializers.IntegerField()
    cells = serializers.DictField(child=serializers.CharField(allow_null=True))


class WeightSerializer(Shape):
    field = serializers.CharField()
    weight = serializers.FloatField()
    sentence = serializers.CharField()


class PairSerializer(Shape):
    left = PairRowSerializer()
    right = PairRowSerializer()
    probability = serializers.FloatField(source="evidence.probability")
    sentence = serializers.CharField(source="evidence.sentence")
    prior = serializers.FloatField(source="evidence.prior", help_text="With the weights, adds up to the log-odds.")
    weights = WeightSerializer(many=True, source="evidence.fields")
    other_rows = WeightSerializer(source="evidence.context")
    same = serializers.BooleanField(source="verdict.same", allow_null=True, help_text="A person's verdict, if any.")


class PairsSerializer(Shape):
    above = PairSerializer(many=True)
    below = PairSerializer(many=True)


class UnmatchedRowSerializer(Shape):
    line = serializers.IntegerField()
    nearest_miss = serializers.FloatField(allow_null=True, help_text="The probability of its best pair.")
    cells = serializers.DictField(child=serializers.CharField(allow_null=True))


class SuggestionQuery(Shape):
    primary = serializers.CharField(required=False)


class PairsQuery(Shape):
    count = serializers.IntegerField(min_value=1, max_value=100, default=5, help_text="On each side.")
    around = serializers.FloatField(min_value=LOWEST_PROBABILITY, max_value=1, required=False)


class UnmatchedQuery(Shape):
    search = serializers.CharField(default="", allow_blank=True)


class MatchesView(InvestigationView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}

    @extend_schema(summary="How many rows matched, by dataset", responses=page_of(OutcomeSerializer))
    def get(self, request: Request) -> Response:
        return self.page(OutcomeSerializer(matches.outcomes(self.member), many=True).data, None)

    @extend_schema(summary="Say what to match, and find matches", request=matching.Matching, responses={202: Started})
    def post(self, request: Request) -> Response:
        return started(find(self.member, matching.checked(matching.Matching, request.data)))


class MatchSuggestionView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="A guess to post to `matches/`", parameters=[SuggestionQuery], responses=matching.Matching)
    def get(self, request: Request) -> Response:
        return Response(matching.suggestion(self.member, **self.query(SuggestionQuery)).model_dump(mode="json"))


class CommonValuesView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Find placeholders and hubs",
        description="The job's result lists `values`. Put one in a link's `ignore` or `keep` to overrule it.",
        request=Survey,
        responses={202: Started},
    )
    def post(self, request: Request) -> Response:
        asked = matching.checked(Survey, request.data)
        return started(survey(self.member, asked.primary, asked.dataset, asked.fields))


class PairsView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="Pairs on both sides of the cut-off", parameters=[PairsQuery], responses=PairsSerializer)
    def get(self, request: Request, dataset: str) -> Response:
        above, below = matches.outcome(self.member, dataset).samples(**self.query(PairsQuery))
        return Response(PairsSerializer({"above": above, "below": below}).data)


class UnmatchedView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(
        summary="The rows that did not match",
        parameters=[UnmatchedQuery, Paging],
        responses=page_of(UnmatchedRowSerializer),
    )
    def get(self, request: Request, dataset: str) -> Response:
        outcome, paging = matches.outcome(self.member, dataset), self.query(Paging)
        # The cursor is a row of one reading, so that paging neither skips nor repeats when a verdict shortens the list.
        reading, _, first = paging.get("cursor", f"{outcome.primary.pk}-0").partition("-")
        if reading != str(outcome.primary.pk) or not (first.isdecimal() and len(first) < 19):
            raise Invalid("cursor: Take it from a page's `next`. If the list's file has changed, start again.")
        found = outcome.unmatched_rows(**self.query(UnmatchedQuery))
        found = found[found >= int(first)]
        rows, table = found[: paging["limit"]], stored_table(outcome.primary.folder)
        parts = zip(table.lines[rows].tolist(), outcome.nearest_misses(rows), table.take(rows).to_pylist(), strict=True)
        results = [{"line": line, "nearest_miss": miss, "cells": cells} for line, miss, cells in parts]
        return self.page(results, f"{reading}-{found[len(rows)]}" if len(found) > len(rows) else None)


class UnmatchedFileView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(
        summary="The rows that did not match, as a file",
        parameters=[UnmatchedQuery],
        responses={(200, "text/csv"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, dataset: str) -> FileResponse:
        self.query(UnmatchedQuery)
        return outputs.send(self.member, outputs.Order.of(request, "unmatched", "csv", dataset=dataset))


routes = [
    path("matches/", MatchesView.as_view()),
    path("matches/suggestion/", MatchSuggestionView.as_view()),
    path("matches/common-values/", CommonValuesView.as_view()),
    path("matches/<str:dataset>/pairs/", PairsView.as_view()),
    path("matches/<str:dataset>/unmatched/", UnmatchedView.as_view()),
    path("matches/<str:dataset>/unmatched.csv", UnmatchedFileView.as_view()),
]
