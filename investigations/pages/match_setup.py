"""The form that says what is matched to what. Its slow parts, the guesses and the common values, load afterwards."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from investigations import access
from investigations.errors import EXPLAINED, NotFound
from investigations.models import Job, LeadSnapshot, Membership, Role, Verdict
from investigations.pages.guards import page, show
from investigations.pages.match_draft import Draft, FileDraft
from investigations.selectors import matching, recipes
from investigations.selectors.jobs import get_job, latest, unfinished_jobs
from investigations.services import matches
from linkage.spec import HASH_SIZES, MOST_INDEXES, SURE

KINDS = {"name": "Name", "address": "Address", "date": "Date", "identifier": "ID or phone", "text": "Other text"}
CHOICES = {"kinds": KINDS, "hash_sizes": HASH_SIZES, "most_indexes": MOST_INDEXES, "sure": SURE}
VALUES_SHOWN = 9


@dataclass(frozen=True)
class ValueRow:
    value: str
    count: int | None  # None for one that somebody typed in
    usually_ignored: bool
    ignored: bool

    @property
    def stands_out(self) -> bool:
        """Whatever is ignored, or would have been, is never folded away."""
        return self.ignored or self.usually_ignored


@page(get=Role.REPORTER, post=Role.REPORTER)
def setup(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method != "POST":
        return show_form(request, member)
    draft = _posted(request, member)
    try:
        wanted = draft.wanted()
        matches.find(member, wanted)
    except EXPLAINED as error:
        return show_form(request, member, draft, str(error))
    if not wanted.links:  # There will be no matches to look at.
        return redirect(reverse("review", args=[member.investigation_id]) + "?retrained=")
    return redirect("matches", member.investigation_id)


def show_form(request: HttpRequest, member: Membership, draft: Draft | None = None, error: str = "") -> HttpResponse:
    readings, recipe = matching.ready(member), recipes.for_editing(member)
    # A file that is still being read would be missing from the form, and so from the first run.
    being_read = unfinished_jobs(member).filter(kind="read").first()
    if draft is None and (not readings or (being_read and recipe is None)):
        return show(request, member, "matches/waiting.html", job=being_read)
    draft = draft or Draft.start(
        readings, request.GET.get("primary") or matching.usual_primary(member, readings), recipe
    )
    return show(
        request,
        member,
        "matches/setup.html",
        400 if error else 200,
        draft=draft,
        readings=readings,
        error=error,
        job=None if member.investigation.ranking else latest(member, "example", "run"),
        replaced=recipe if draft.recipe is None else None,
        has_decisions=_has_decisions(member),
        **CHOICES,
    )


@page(post=Role.REPORTER)
def card(request: HttpRequest, member: Membership) -> HttpResponse:
    """One file's part of the form, drawn again after a change."""
    draft, file = _posted_file(request, member)
    if "add" in request.POST and file.may_add_field:
        file.add_field()
    file.guess()
    template = "matches/list_key.html" if "list_key" in request.POST else "matches/file.html"
    return show(request, member, template, 200, draft=draft, file=file, has_decisions=_has_decisions(member), **CHOICES)


@page(post=Role.REPORTER)
def common_values(request: HttpRequest, member: Membership) -> HttpResponse:
    draft, file = _posted_file(request, member)
    if "job" in request.POST:
        job = get_job(member, request.POST["job"])
    else:
        job = matches.survey(member, draft.primary.name, file.name, file.complete_fields)
    if job.is_unfinished and "job" in request.POST:
        return HttpResponse(status=204)  # Nothing is redrawn under her while she waits.
    rows = _value_rows(file, job)
    shown = max(VALUES_SHOWN, sum(row.stands_out for row in rows))
    return show(request, member, "matches/common.html", file=file, job=job, rows=rows[:shown], others=rows[shown:])


def _value_rows(file: FileDraft, job: Job) -> list[ValueRow]:
    """What was found, and her own edits, whether or not they were found."""
    found = {one["value"]: (one["count"], one["ignored"]) for one in reversed(job.result.get("values", []))}
    edits = {value: (None, value in file.keep) for value in [*file.ignore, *file.keep] if value not in found}
    rows = [
        ValueRow(value, count, usual, value in file.ignore or (usual and value not in file.keep))
        for value, (count, usual) in (found | edits).items()
    ]
    return sorted(rows, key=lambda row: (not row.stands_out, -(row.count or 0)))


def _posted(request: HttpRequest, member: Membership) -> Draft:
    draft = Draft.start(matching.ready(member), request.POST.get("list", ""), recipes.for_editing(member))
    for file in draft.files.values():
        file.fill_from_form(request.POST)
    return draft


def _posted_file(request: HttpRequest, member: Membership) -> tuple[Draft, FileDraft]:
    draft = _posted(request, member)
    if request.POST.get("file") not in draft.files:
        raise NotFound("That file is no longer here. Reload the page.")
    return draft, draft.files[request.POST["file"]]


def _has_decisions(member: Membership) -> bool:
    return access.owned(member, LeadSnapshot).exists() or access.owned(member, Verdict).exists()


routes = [
    path("matches/setup/", setup, name="match-setup"),
    path("matches/setup/file/", card, name="match-card"),
    path("matches/setup/common-values/", common_values, name="match-common-values"),
]
