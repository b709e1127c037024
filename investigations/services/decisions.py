"""Labelling, noting, assigning and setting a status, on one lead or many."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from investigations import access
from investigations.errors import Invalid
from investigations.models import Assignment, Label, Membership, Note, OpenLead, Role, Status, StatusChange
from investigations.models.decisions import Decision
from investigations.selectors.leads import Leads
from investigations.services import activity, snapshots

LONGEST_NOTE = 10_000


def label(leads: Leads, values: Mapping[int, int | None]) -> None:
    """Give the member's own label to each position. None withdraws it."""
    for value in values.values():
        _check_label(value)
    # The log never holds the value, so that it cannot show a label that is hidden.
    text = "withdrew a label" if all(value is None for value in values.values()) else "gave a label"
    _decide(leads, Role.REPORTER, Label, {position: {"value": value} for position, value in values.items()}, text)


def settle(leads: Leads, position: int, value: int | None) -> None:
    """An editor's ruling stands in for the team's mean, until an editor withdraws it."""
    _check_label(value)
    text = "reopened the labels" if value is None else "settled the labels"
    _decide(leads, Role.EDITOR, Label, {position: {"value": value, "settles": True}}, text)


def note(leads: Leads, positions: Sequence[int], text: str) -> None:
    if not 0 < len(text.strip()) <= LONGEST_NOTE:
        raise Invalid(f"A note needs some text, and at most {LONGEST_NOTE:,} characters.")
    _decide(leads, Role.REPORTER, Note, {one: {"text": text.strip()} for one in positions}, "wrote a note")


def set_status(leads: Leads, positions: Sequence[int], status: str, reason: str = "") -> None:
    if status not in Status.values:
        raise Invalid(f"A status is one of {', '.join(Status.values)}.")
    if status == Status.RULED_OUT and not reason.strip():
        raise Invalid("Say why the lead is ruled out.")
    if len(reason) > LONGEST_NOTE:
        raise Invalid(f"A reason may have at most {LONGEST_NOTE:,} characters.")
    change = {"status": status, "reason": reason.strip()}
    text = f"set the status to {Status(status).label}"
    _decide(leads, Role.REPORTER, StatusChange, dict.fromkeys(positions, change), text)


def assign(leads: Leads, positions: Sequence[int], user_id: int | str | None) -> None:
    assignee = None
    if user_id is not None:
        team = access.owned(leads.member, Membership).exclude(role=Role.VIEWER).select_related("user")
        assignee = access.one(team, "reporter or editor in this investigation", user_id=user_id).user
    text = "took the lead" if assignee == leads.member.user else f"assigned the lead to {assignee or 'nobody'}"
    _decide(leads, Role.REPORTER, Assignment, {one: {"assignee": assignee} for one in positions}, text)


def open_lead(
    leads: Leads, candidates: Sequence[int], following: Sequence[int] = (), *, unlabelled: bool = False
) -> tuple[int, int | None]:
    """The lead that this member has open from now on, and the one that is kept for her next.

    Each is the first of its kind that no colleague has taken (nor, with `unlabelled`, labelled since her page was
    drawn), or else the very first.
    """
    if not leads.member.is_reporter:
        return candidates[0], next(iter(following), None)

    def first_free(some: Sequence[int]) -> int:
        free = (one for one in some if one not in leads.taken and not (unlabelled and leads.decisions.of(one).labels))
        return next(free, some[0])

    with transaction.atomic():
        activity.lock(leads.member)  # Two who ask at the same moment must get different leads.
        position, kept = first_free(candidates), first_free(following) if following else None
        OpenLead(
            membership=leads.member,
            lead_id=leads.run.ids[position].as_py(),
            next_lead_id="" if kept is None else leads.run.ids[kept].as_py(),
            seen_at=timezone.now(),
        ).save()
    return position, kept


def _check_label(value: int | None) -> None:
    if value is not None and not Label.LOWEST <= value <= Label.HIGHEST:
        raise Invalid(f"A label is a whole number from {Label.LOWEST} to {Label.HIGHEST}, not {value}.")


@transaction.atomic
def _decide(
    leads: Leads, role: Role, model: type[Decision], fields: Mapping[int, Mapping[str, Any]], text: str
) -> None:
    member = leads.member
    access.require(member, role)
    taken = snapshots.take(leads, list(fields))
    model._default_manager.bulk_create(
        model(investigation=member.investigation, author=member.user, snapshot=snapshot, **values)
        for snapshot, values in zip(taken, fields.values(), strict=True)
    )
    activity.record(member, str(model._meta.model_name), text, taken)
    leads.decisions.forget()
