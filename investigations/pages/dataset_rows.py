"""What is in a file: the profile of its columns, its rows, and the rows that were set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from investigations.errors import Invalid, NotFound
from investigations.models import Membership, Role
from investigations.pages.cells import drawn_rows
from investigations.pages.guards import is_background, page, show
from investigations.selectors import datasets
from investigations.tables import Column, ColumnProfile, RowQuery, Unfinished
from investigations.tables.receipt import REASONS, counted
from investigations.templatetags.display import figure

PAGE_ROWS = 50
# More than these at once make a page slow to draw.
PROFILE_COLUMNS, ROW_COLUMNS = 36, 60
CHART_HEIGHT = 48
FEW_VALUES = 3
# A search or a sort that takes longer gets a progress bar, whose requests take it further.
PAGE_SECONDS, POLL_SECONDS = 0.08, 0.4


class RowsForm(forms.Form):
    """Columns go by their place, counted from 0."""

    search = forms.CharField(required=False, max_length=200)
    sort = forms.IntegerField(required=False, min_value=0)
    descending = forms.BooleanField(required=False)
    remark = forms.IntegerField(required=False, min_value=0)
    column = forms.IntegerField(required=False, min_value=0)
    common = forms.IntegerField(
        required=False, min_value=0, help_text="Which of its commonest values; none for blanks."
    )
    line = forms.IntegerField(required=False, min_value=1, max_value=10**12)
    page = forms.IntegerField(required=False, min_value=1, max_value=10**9)


@dataclass(frozen=True)
class Card:
    """One column on the profile page."""

    place: int
    column: Column
    profile: ColumnProfile

    @property
    def filled_percent(self) -> int:
        """Rounded down, so that 100% means every row."""
        return 100 * self.profile.filled // max(1, self.profile.rows)

    @property
    def range(self) -> list[str]:
        return [self._spelled(value) for value in (self.profile.minimum, self.profile.median, self.profile.maximum)]

    @property
    def commonest(self) -> tuple[tuple[str, int], ...]:
        """Fewer beside a histogram, and where no value repeats."""
        brief = self.profile.histogram or self.profile.distinct == self.profile.filled
        return self.profile.commonest[: FEW_VALUES if brief else None]

    @property
    def zero_share(self) -> float:
        return (self.profile.zeros or 0) / max(1, self.profile.filled)

    @property
    def missing(self) -> int:
        return self.profile.rows - self.profile.filled

    @property
    def bars(self) -> list[dict[str, Any]]:
        """The histogram as rectangles, 10 units apart. A bar of one row is still tall enough to see."""
        tallest = max(bar.count for bar in self.profile.histogram)
        heights = [bar.count and max(1, round(CHART_HEIGHT * bar.count / tallest)) for bar in self.profile.histogram]
        return [
            {
                "x": 10 * place,
                "y": CHART_HEIGHT - height,
                "height": height,
                "apart": self.profile.log_scale and bar.high == 0,
                "title": f"{self._spelled(bar.low)} to {self._spelled(bar.high)}: {counted(bar.count, 'row')}",
            }
            for place, (bar, height) in enumerate(zip(self.profile.histogram, heights, strict=True))
        ]

    def _spelled(self, value: float | str | None) -> str:
        return f"{value:.7g}" if self.column.role in ("year", "coordinate") and value is not None else figure(value)


@page(get=Role.VIEWER)
def profile(request: HttpRequest, member: Membership, dataset_id: int) -> HttpResponse:
    upload = datasets.get_upload(member, dataset_id)
    if upload.table is None:
        return redirect("dataset", member.investigation_id, dataset_id)
    cards = [
        Card(place, *pair) for place, pair in enumerate(zip(upload.table.columns, upload.table.profile, strict=True))
    ]
    shown = Paginator(cards, PROFILE_COLUMNS).get_page(request.GET.get("page"))
    return show(request, member, "datasets/profile.html", upload=upload, tab="profile", page=shown)


@page(get=Role.REPORTER)
def rows(request: HttpRequest, member: Membership, dataset_id: int) -> HttpResponse:
    upload, form = datasets.get_upload(member, dataset_id), RowsForm(request.GET)
    if (table := upload.table) is None:
        return redirect("dataset", member.investigation_id, dataset_id)
    if not form.is_valid():
        raise Invalid(f"This address has a bad value for “{next(iter(form.errors))}”.")
    asked = form.cleaned_data
    narrowed = _at(table.profile, asked["column"])
    common = _at(narrowed.commonest, asked["common"]) if narrowed else None
    query = RowQuery(
        search=asked["search"],
        sort=_at(table.names, asked["sort"]),
        descending=asked["descending"],
        remark=asked["remark"],
        column=narrowed.name if narrowed else None,
        value=common[0] if common else "",
    )
    number = asked["page"] or (int(table.lines.searchsorted(asked["line"])) // PAGE_ROWS + 1 if asked["line"] else 1)
    columns = Paginator(list(enumerate(table.columns)), ROW_COLUMNS).get_page(request.GET.get("columns"))
    seconds = POLL_SECONDS if is_background(request) else PAGE_SECONDS
    result: dict[str, Any] = {}
    try:
        found = datasets.rows(member, upload.dataset, query, (number - 1) * PAGE_ROWS, PAGE_ROWS, seconds)
    except Unfinished as unfinished:
        result["scan"] = {"message": unfinished.doing, "progress": unfinished.share}
    else:
        result["rows"] = drawn_rows(table, found, [column for _, column in columns])
        result["page"] = Paginator(range(found.total), PAGE_ROWS).get_page(number)
    return show(
        request,
        member,
        "datasets/rows.html",
        upload=upload,
        tab="rows",
        query=query,
        asked=asked,
        kept=[
            (name, asked[name])
            for name in ("sort", "descending", "remark", "column", "common")
            if name in request.GET and asked[name] is not None
        ],
        remark=_at(table.receipt.remarks, query.remark),
        columns=columns,
        **result,
    )


@page(get=Role.REPORTER)
def set_aside(request: HttpRequest, member: Membership, dataset_id: int) -> HttpResponse:
    upload, reason = datasets.get_upload(member, dataset_id), request.GET.get("reason", "")
    if upload.table is None:
        return redirect("dataset", member.investigation_id, dataset_id)
    aside = datasets.set_aside(member, upload.dataset, reason)
    shown = Paginator(range(len(aside)), PAGE_ROWS).get_page(request.GET.get("page"))
    listed = aside.slice((shown.number - 1) * PAGE_ROWS, PAGE_ROWS).to_pylist()
    labelled = [{**row, "label": REASONS[row["reason"]][0]} for row in listed]
    return show(
        request, member, "datasets/set_aside.html", upload=upload, tab="aside", rows=labelled, page=shown, reason=reason
    )


def _at(items: Sequence[Any], place: int | None) -> Any:
    if place is not None and place >= len(items):
        raise NotFound("This address names something that the file no longer has.")
    return None if place is None else items[place]


routes = [
    path("files/<int:dataset_id>/columns/", profile, name="dataset-profile"),
    path("files/<int:dataset_id>/rows/", rows, name="dataset-rows"),
    path("files/<int:dataset_id>/set-aside/", set_aside, name="dataset-set-aside"),
]
