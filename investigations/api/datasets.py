"""Datasets in the API: uploading, the receipt, corrections, the profile and the rows."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Paging, Shape, Started, page_of
from investigations.errors import Invalid
from investigations.models import Job, Role
from investigations.selectors import datasets as selectors
from investigations.services import datasets
from investigations.tables import TYPES, RowQuery
from investigations.tables.receipt import REASONS

MAX_LINE = 10**12


@extend_schema_field(OpenApiTypes.BINARY)
class FileField(serializers.FileField):
    """Described as bytes, not as the address of a file."""


class Replacement(Shape):
    file = FileField(allow_empty_file=True)


class NewDataset(Replacement):
    name = serializers.CharField(
        default="", help_text="What the recipe will call it. Made from the file's name if unset."
    )
    is_list = serializers.BooleanField(default=False, help_text="Suggest it as the primary dataset.")


class Corrections(Shape):
    """What is left out stays as it is, and null goes back to working it out."""

    sheet = serializers.CharField(required=False, allow_null=True, max_length=500, trim_whitespace=False)
    header_row = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=MAX_LINE)
    separator = serializers.CharField(required=False, allow_null=True, max_length=10, trim_whitespace=False)
    encoding = serializers.CharField(required=False, allow_null=True, max_length=40)
    types = serializers.DictField(required=False, child=serializers.ChoiceField(list(TYPES), allow_null=True))
    quotes = serializers.BooleanField(required=False)
    keep_lines = serializers.ListField(required=False, child=serializers.IntegerField(min_value=1, max_value=MAX_LINE))
    skip_lines = serializers.ListField(required=False, child=serializers.IntegerField(min_value=1, max_value=MAX_LINE))


class StartedReading(Started):
    dataset = serializers.IntegerField()


class DatasetSummary(Shape):
    id = serializers.IntegerField(source="dataset.pk")
    name = serializers.CharField(source="dataset.name")
    file_name = serializers.CharField(source="dataset.file_name")
    size = serializers.IntegerField(source="dataset.size")
    checksum = serializers.CharField(source="dataset.checksum", help_text="SHA-256 of the original.")
    is_list = serializers.BooleanField(source="dataset.is_list")
    created_at = serializers.DateTimeField(source="dataset.created_at")
    state = serializers.CharField(help_text="reading, ready, failed or replaced")
    rows = serializers.IntegerField(source="dataset.reading.rows", allow_null=True)
    job = serializers.UUIDField(source="job.pk", allow_null=True, help_text="The latest try at reading it.")


class DatasetDetail(DatasetSummary):
    options = serializers.DictField(source="options.to_json", help_text="The corrections in force.")
    receipt = serializers.DictField(source="receipt.to_json", allow_null=True)
    same_file_as: Any = serializers.PrimaryKeyRelatedField(
        source="twins", many=True, read_only=True, pk_field=serializers.IntegerField()
    )
    column_changes = serializers.ListField(child=serializers.CharField(), help_text="Since the file that it replaced.")


class DatasetProfile(Shape):
    columns = serializers.ListField(child=serializers.DictField())


class RowSearch(Paging):
    search = serializers.CharField(default="", max_length=200, help_text="All these words, in any column.")
    sort = serializers.CharField(required=False, help_text="A column's name.")
    descending = serializers.BooleanField(default=False)
    remark = serializers.IntegerField(required=False, min_value=0, help_text="The rows of this remark on the receipt.")
    column = serializers.CharField(required=False, help_text="The rows where this column has `value`.")
    value = serializers.CharField(default="", help_text="Blank cells if unset.")


class SourceRow(Shape):
    line = serializers.IntegerField()
    cells = serializers.DictField(child=serializers.CharField(allow_null=True), help_text="As the file has them.")
    values = serializers.DictField(help_text="As they are understood.")


class SourceRows(Shape):
    count = serializers.IntegerField()
    next = serializers.CharField(allow_null=True)
    results = SourceRow(many=True)


class SetAsideSearch(Paging):
    reason = serializers.CharField(default="", help_text=", ".join(REASONS))


class SetAsideRow(Shape):
    line = serializers.IntegerField()
    reason = serializers.CharField()
    text = serializers.CharField()


def _started(job: Job) -> Response:
    return Response({"job": job.id, "dataset": job.arguments["dataset"]}, status=202)


class PlacedView(InvestigationView):
    """Pages through what never changes, so a cursor is a place. It holds the reading, which a correction replaces."""

    def window(self, asked: dict[str, Any], version: object) -> tuple[int, int, Callable[[object, int], Response]]:
        given, _, place = asked.pop("cursor", f"{version}-0").partition("-")
        if given != str(version) or not (place.isascii() and place.isdecimal() and len(place) < 12):
            raise Invalid("cursor: Take it from a page's `next`. After a correction, start again.")
        start, limit = int(place), asked.pop("limit")

        def reply(results: object, total: int) -> Response:
            return self.page(results, f"{version}-{start + limit}" if start + limit < total else None)

        return start, limit, reply


class DatasetListView(PlacedView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}
    parser_classes = [MultiPartParser]

    @extend_schema(summary="The uploaded files", parameters=[Paging], responses=page_of(DatasetSummary))
    def get(self, request: Request) -> Response:
        start, limit, reply = self.window(self.query(Paging), 0)
        uploads = selectors.uploads(self.member)
        return reply(DatasetSummary(uploads[start : start + limit], many=True).data, len(uploads))

    @extend_schema(summary="Upload a file", request=NewDataset, responses={202: StartedReading})
    def post(self, request: Request) -> Response:
        given = self.body(NewDataset)
        return _started(datasets.add(self.member, file_name=given["file"].name, **given))


class DatasetView(InvestigationView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.REPORTER, "DELETE": Role.REPORTER}

    @extend_schema(summary="A dataset with its receipt", responses=DatasetDetail)
    def get(self, request: Request, dataset_id: int) -> Response:
        return Response(DatasetDetail(selectors.get_upload(self.member, dataset_id)).data)

    @extend_schema(summary="Correct how a file is read", request=Corrections, responses={202: StartedReading})
    def patch(self, request: Request, dataset_id: int) -> Response:
        selectors.get_dataset(self.member, dataset_id)
        return _started(datasets.correct(self.member, dataset_id, self.body(Corrections)))

    @extend_schema(summary="Delete a dataset (editors), or one's own unread upload", responses={204: None})
    def delete(self, request: Request, dataset_id: int) -> Response:
        datasets.delete(self.member, dataset_id)
        return Response(status=204)


class DatasetReplacementView(InvestigationView):
    roles = {"POST": Role.REPORTER}
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Replace a dataset with a newer file", request=Replacement, responses={202: StartedReading})
    def post(self, request: Request, dataset_id: int) -> Response:
        selectors.get_dataset(self.member, dataset_id)
        file = self.body(Replacement)["file"]
        return _started(datasets.replace_file(self.member, dataset_id, file, file.name))


class DatasetProfileView(InvestigationView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(summary="Each column's type, share filled, range and commonest values", responses=DatasetProfile)
    def get(self, request: Request, dataset_id: int) -> Response:
        table = selectors.table_of(selectors.get_dataset(self.member, dataset_id))
        return Response({"columns": [asdict(a) | asdict(b) for a, b in zip(table.columns, table.profile, strict=True)]})


class DatasetRowsView(PlacedView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="Browse, sort and search a dataset's rows", parameters=[RowSearch], responses=SourceRows)
    def get(self, request: Request, dataset_id: int) -> Response:
        dataset, asked = selectors.get_dataset(self.member, dataset_id), self.query(RowSearch)
        start, limit, reply = self.window(asked, dataset.reading_id)
        found = selectors.rows(self.member, dataset, RowQuery(**asked), start, limit)
        values = selectors.table_of(dataset).take_values(found.rows)
        parts = zip(found.lines.tolist(), found.cells.to_pylist(), values.to_pylist(), strict=True)
        response = reply([{"line": line, "cells": cells, "values": typed} for line, cells, typed in parts], found.total)
        response.data["count"] = found.total
        return response


class DatasetSetAsideView(PlacedView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="The rows that are not records", parameters=[SetAsideSearch], responses=page_of(SetAsideRow))
    def get(self, request: Request, dataset_id: int) -> Response:
        dataset, asked = selectors.get_dataset(self.member, dataset_id), self.query(SetAsideSearch)
        start, limit, reply = self.window(asked, dataset.reading_id)
        aside = selectors.set_aside(self.member, dataset, asked["reason"])
        return reply(aside.slice(min(start, len(aside)), limit).to_pylist(), len(aside))


class DatasetOriginalView(InvestigationView):
    roles = {"GET": Role.EDITOR}

    @extend_schema(summary="The file as it was uploaded", responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, dataset_id: int) -> FileResponse:
        return datasets.download(self.member, dataset_id)


routes = [
    path("datasets/", DatasetListView.as_view()),
    path("datasets/<int:dataset_id>/", DatasetView.as_view()),
    path("datasets/<int:dataset_id>/replacement/", DatasetReplacementView.as_view()),
    path("datasets/<int:dataset_id>/profile/", DatasetProfileView.as_view()),
    path("datasets/<int:dataset_id>/rows/", DatasetRowsView.as_view()),
    path("datasets/<int:dataset_id>/set-aside/", DatasetSetAsideView.as_view()),
    path("datasets/<int:dataset_id>/original/", DatasetOriginalView.as_view()),
]
