"""The Files page, and each file's receipt with its corrections."""

import re
from typing import IO, Any, cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from investigations.errors import Invalid
from investigations.models import Membership, Role
from investigations.pages.cells import drawn_rows
from investigations.pages.guards import is_background, page, show
from investigations.selectors import datasets as selectors
from investigations.selectors import recipes
from investigations.services import datasets
from investigations.tables import TYPES, ReadOptions, RowQuery

PREVIEW_ROWS = 8
# A form may have 1,000 fields, and nobody corrects types in a preview that is wider than this.
PREVIEW_COLUMNS = 150
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe (|)", "~": "Tilde (~)", "^": "Caret (^)"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 without a mark",
    "cp1252": "Western (Windows-1252)",
    "iso8859-1": "Western (Latin-1)",
    "mac-roman": "Western (old Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp037": "Mainframe (EBCDIC)",
}


class LayoutForm(forms.Form):
    """Offers only what applies to the file's format. A file that could not be read is offered everything."""

    sheet = forms.ChoiceField(required=False)
    header_row = forms.IntegerField(required=False, min_value=0, max_value=10**9, label="Header on line (0: none)")
    separator = forms.ChoiceField(required=False)
    encoding = forms.ChoiceField(required=False)
    plain_quotes = forms.BooleanField(required=False, label="Quotes are plain characters")

    def __init__(self, upload: selectors.Upload, data: Any = None) -> None:
        options, receipt = upload.options, upload.receipt
        super().__init__(data, label_suffix="", initial={**options.to_json(), "plain_quotes": not options.quotes})
        origin = receipt.origin if receipt else None
        sheets = {sheet: sheet for sheet in origin.sheets} if origin else {}
        for name, labels in (("sheet", sheets), ("separator", SEPARATORS), ("encoding", ENCODINGS)):
            chosen, found = getattr(options, name), getattr(origin, name, None)
            automatic = f"Found: {labels.get(found, found.upper())}" if found and not chosen else "Work it out"
            choices = {"": automatic, **labels, **({chosen: labels.get(chosen, chosen)} if chosen else {})}
            cast(forms.ChoiceField, self.fields[name]).choices = list(choices.items())
        self.fields["header_row"].widget.attrs["placeholder"] = f"Found: {receipt.header_row}" if receipt else ""
        unused = {
            "workbook": ["separator", "encoding", "plain_quotes"],
            "json": ["header_row", "separator", "plain_quotes"],
            "parquet": ["header_row", "separator", "encoding", "plain_quotes"],
        }.get(origin.format if origin else "", [])
        for name in unused + (["sheet"] if len(sheets) < 2 else []):
            del self.fields[name]

    def changes(self) -> dict[str, Any]:
        if not self.is_valid():
            name, (problem, *_) = next(iter(self.errors.items()))
            raise Invalid(f"{self[name].label}: {problem}")
        given = {name: None if value == "" else value for name, value in self.cleaned_data.items()}
        return {"quotes": not given.pop("plain_quotes", False), **given}


@page(get=Role.VIEWER, post=Role.REPORTER)
def file_list(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        for number, file in enumerate(_files(request)):
            is_list = request.POST.get("purpose") == "list" and not number
            datasets.add(member, cast(IO[bytes], file), file.name or "", is_list=is_list)
        return _onward(request, request.path)
    uploads = [upload for upload in selectors.uploads(member) if upload.state != "replaced"]
    recipe = recipes.current(member)
    lists = [one for one in uploads if (one.dataset.name == recipe.primary if recipe else one.dataset.is_list)]
    return show(
        request,
        member,
        "datasets/files.html",
        lists=lists,
        others=[upload for upload in uploads if not any(upload is one for one in lists)],
        reading=any(upload.state == "reading" for upload in uploads),
        ready=any(upload.state == "ready" for upload in uploads),
        has_recipe=recipe is not None,
        limit=settings.MAX_UPLOAD_BYTES,
    )


@page(get=Role.VIEWER, post=Role.REPORTER)
def receipt(request: HttpRequest, member: Membership, dataset_id: int) -> HttpResponse:
    upload = selectors.get_upload(member, dataset_id)
    if request.method == "POST":
        datasets.correct(member, dataset_id, _corrections(request, upload))
        return redirect(request.path)
    context: dict[str, Any] = {"form": LayoutForm(upload), "types": TYPES, "limit": settings.MAX_UPLOAD_BYTES}
    if upload.table is not None and member.is_reporter:
        columns = upload.table.columns[:PREVIEW_COLUMNS]
        context["columns"] = [(column, upload.options.types.get(column.name)) for column in columns]
        context["rows"] = drawn_rows(
            upload.table, selectors.rows(member, upload.dataset, RowQuery(), 0, PREVIEW_ROWS), columns
        )
    if upload.table is not None:
        names = upload.table.names
        context["questions"] = [(names.index(question.column), question) for question in upload.table.receipt.questions]
        context["stale"] = selectors.is_stale(member, upload.dataset)
    may_delete = datasets.may_delete(member, upload.dataset)
    return show(
        request, member, "datasets/receipt.html", upload=upload, tab="receipt", may_delete=may_delete, **context
    )


def _corrections(request: HttpRequest, upload: selectors.Upload) -> dict[str, Any]:
    """Columns go by their place in the reading that the page showed, so that no name from a file names a field."""
    form, options = request.POST, upload.options
    if "reset" in form:
        return {**vars(ReadOptions()), "types": dict.fromkeys(options.types)}
    changes = LayoutForm(upload, form).changes() if "layout" in form else {}
    names = upload.table.names if upload.table is not None else []
    if form.get("reading", "") not in ("", str(upload.dataset.reading_id)):
        raise Invalid("The file has been read again since this page was opened. Look it over, and try once more.")
    changes["types"] = {name: form[f"type{at}"] or None for at, name in enumerate(names) if f"type{at}" in form}
    if "sheet" in changes and changes["sheet"] != options.sheet and changes.get("header_row") == options.header_row:
        changes["header_row"] = None  # It was chosen for the other sheet.
    if "header" in form:
        changes["header_row"] = _line(form["header"])
    for action, undone in (("keep", "skip"), ("skip", "keep")):
        if action in form:
            line, earlier = _line(form[action]), getattr(options, f"{undone}_lines")
            changes[f"{undone}_lines"] = [other for other in earlier if other != line]
            if line not in earlier:
                changes[f"{action}_lines"] = sorted({*getattr(options, f"{action}_lines"), line})
    return changes


def _line(given: object) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,11}", str(given)):
        raise Invalid("That is not a line of the file.")
    return int(str(given))


@page(post=Role.REPORTER)
def replace(request: HttpRequest, member: Membership, dataset_id: int) -> HttpResponse:
    selectors.get_dataset(member, dataset_id)
    file = _files(request)[0]
    job = datasets.replace_file(member, dataset_id, cast(IO[bytes], file), file.name or "")
    return _onward(request, reverse("dataset", args=[member.investigation_id, job.arguments["dataset"]]))


@page(post=Role.REPORTER)
def delete(request: HttpRequest, member: Membership, dataset_id: int) -> HttpResponse:
    dataset = selectors.get_dataset(member, dataset_id)
    datasets.delete(member, dataset_id)
    messages.success(request, f"{dataset.file_name} is deleted.")
    return redirect("files", member.investigation_id)


@page(get=Role.EDITOR)
def original(request: HttpRequest, member: Membership, dataset_id: int) -> FileResponse:
    return datasets.download(member, dataset_id)


def _files(request: HttpRequest) -> list[UploadedFile[Any]]:
    if not (files := request.FILES.getlist("file")):
        raise Invalid("Choose a file to upload.")
    return files


def _onward(request: HttpRequest, url: str) -> HttpResponse:
    return JsonResponse({"next": url}) if is_background(request) else redirect(url)


routes = [
    path("files/", file_list, name="files"),
    path("files/<int:dataset_id>/", receipt, name="dataset"),
    path("files/<int:dataset_id>/replace/", replace, name="replace-dataset"),
    path("files/<int:dataset_id>/delete/", delete, name="delete-dataset"),
    path("files/<int:dataset_id>/original/", original, name="dataset-original"),
]
