"""Keeping track of records requests."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from investigations import access
from investigations.errors import Invalid
from investigations.models import Membership, RecordsRequest, Role, Status
from investigations.selectors.leads import Leads
from investigations.services import activity, decisions, snapshots

DETAILS = ("agency", "number", "sent_on", "due_on", "answered_on", "answer")


@transaction.atomic
def save(member: Membership, details: Mapping[str, Any], request_id: int | None = None) -> RecordsRequest:
    """Start a request, or change the given details of one."""
    access.require(member, Role.REPORTER)
    if request_id is None:
        request = RecordsRequest(investigation=member.investigation, author=member.user)
    else:
        request = find(member, request_id)
    for name in DETAILS:
        if name in details:
            setattr(request, name, details[name] or (None if name.endswith("_on") else ""))
    try:
        request.full_clean()
    except ValidationError as error:
        name, (message, *_) = next(iter(error.message_dict.items()))
        raise Invalid(f"{name.replace('_', ' ').capitalize()}: {message}") from None
    if any(day and day < request.sent_on for day in (request.due_on, request.answered_on)):
        raise Invalid("A request cannot be due or answered before it was sent.")
    request.save()
    activity.record(member, "request", f"{'updated' if request_id else 'recorded'} the records request to {request}")
    return request


@transaction.atomic
def cover(leads: Leads, request_id: int | str, positions: Sequence[int]) -> None:
    """Add leads to a request. Those that had not got that far move to Records requested."""
    access.require(leads.member, Role.REPORTER)
    request, taken = find(leads.member, request_id), snapshots.take(leads, positions)
    request.snapshots.add(*taken)
    activity.record(leads.member, "request", f"added the lead to the records request to {request}", taken)
    if early := [one for one in positions if leads.decisions.of(one).status in (Status.NEW, Status.CHECKING)]:
        decisions.set_status(leads, early, Status.RECORDS_REQUESTED)


@transaction.atomic
def uncover(leads: Leads, request_id: int | str, positions: Sequence[int]) -> None:
    """Take leads off a request, in whichever version of the files they were added. Their status stays."""
    access.require(leads.member, Role.REPORTER)
    request, versions = find(leads.member, request_id), leads.decisions.ledger.snapshots_at
    ours = {pk for position in positions for pk in versions.get(position, ())}
    covered = [snapshot for snapshot in request.snapshots.defer("row_keys") if snapshot.pk in ours]
    request.snapshots.remove(*covered)
    one_each = list({snapshot.lead_id: snapshot for snapshot in covered}.values())
    activity.record(leads.member, "request", f"took the lead off the records request to {request}", one_each)


@transaction.atomic
def delete(member: Membership, request_id: int) -> None:
    access.require(member, Role.REPORTER)
    request = find(member, request_id)
    if request.author_id != member.user_id:
        access.require(member, Role.EDITOR)
    activity.record(member, "request", f"deleted the records request to {request}")
    request.delete()


def find(member: Membership, request_id: int | str) -> RecordsRequest:
    return access.one(access.owned(member, RecordsRequest), "records request", pk=request_id)
