"""The state of the team's work: overview, disagreements, records requests, the log, and leads that have gone."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations, groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import F, QuerySet
from django.utils import timezone

from investigations import access
from investigations.models import Activity, LeadSnapshot, Membership, RecordsRequest, Role, Status, User, Verdict
from investigations.selectors import suspended
from investigations.selectors.history import Event, events
from investigations.selectors.leads import CLOSED, Lead, Leads
from investigations.selectors.ledger import DISAGREEMENT
from investigations.selectors.stored import run_readings
from investigations.selectors.views import View

TOP = 8


@dataclass(frozen=True)
class Agreement:
    """Over every pair of labels on one lead."""

    leads: int
    mean_gap: float | None
    share_close: float | None


class Workload(NamedTuple):
    user: User
    labels: int
    open_leads: int


@dataclass(frozen=True)
class Overview:
    by_status: dict[Status, int]
    labelled: int
    changed: int
    disputed: int
    agreement: Agreement
    untaken: list[Lead]
    overdue: list[RecordsRequest]
    workload: list[Workload]


@dataclass(frozen=True)
class Disagreement:
    lead: Lead
    labels: list[tuple[User, int]]


@dataclass(frozen=True)
class Gone:
    snapshot: LeadSnapshot
    events: list[Event]


def overview(leads: Leads) -> Overview:
    member, decided = leads.member, leads.decisions.by_position.values()
    statuses = Counter(lead.status for lead in decided)
    statuses[Status.NEW] += len(leads.run) - len(decided)
    visible = [lead for lead in decided if leads.decisions.may_see_labels(lead)]
    gaps = [abs(one - other) for lead in visible for one, other in combinations(lead.labels.values(), 2)]
    labels = Counter(user for lead in decided for user in lead.labels)
    assigned = Counter(lead.assignee_id for lead in decided if lead.status not in CLOSED)
    overdue = (
        records_requests(member).filter(answered_on=None, due_on__lt=timezone.localdate()) if member.is_reporter else []
    )
    return Overview(
        by_status={status: statuses[status] for status in Status},
        labelled=sum(bool(lead.labels) for lead in decided),
        changed=sum(map(leads.decisions.changed, decided)),
        disputed=sum(lead.disputed for lead in visible),
        agreement=Agreement(
            leads=sum(len(lead.labels) > 1 for lead in visible),
            mean_gap=sum(gaps) / len(gaps) if gaps else None,
            share_close=sum(gap < DISAGREEMENT for gap in gaps) / len(gaps) if gaps else None,
        ),
        untaken=leads.page(View(status=Status.NEW, assignee="nobody"), 0, TOP).leads,
        overdue=list(overdue),
        workload=[
            Workload(user, labels[pk], assigned[pk]) for pk, user in leads.people.items() if labels[pk] or assigned[pk]
        ],
    )


def disagreements(leads: Leads, most: int) -> list[Disagreement]:
    """Widest first."""
    access.require(leads.member, Role.EDITOR)
    decided = leads.decisions.by_position
    disputed = (position for position, lead in decided.items() if lead.disputed)
    positions = sorted(disputed, key=lambda one: (-decided[one].spread, leads.stored.ranks[one]))[:most]
    users = User.objects.in_bulk({user for position in positions for user in decided[position].labels})
    return [
        Disagreement(lead, [(users[user], value) for user, value in decided[lead.position].labels.items()])
        for lead in leads.describe(positions)
    ]


def records_requests(member: Membership) -> QuerySet[RecordsRequest]:
    """Unanswered first, by the date they are due."""
    access.require(member, Role.REPORTER)
    order = (F("answered_on").desc(nulls_first=True), F("due_on").asc(nulls_last=True), "pk")
    return access.owned(member, RecordsRequest).prefetch_related("snapshots").order_by(*order)


def activity(member: Membership) -> QuerySet[Activity]:
    access.require(member, Role.REPORTER)
    return (
        access.owned(member, Activity).select_related("author", "snapshot").defer("snapshot__row_keys").order_by("-pk")
    )


def _lost_verdicts(leads: Leads) -> list[Verdict]:
    """Those that still stand, though one of their rows is not in today's files, or has another name there."""
    access.require(leads.member, Role.REPORTER)
    return leads.verdicts.lost_in(leads.run)


def suspended_verdicts(leads: Leads) -> list[suspended.Suspended]:
    return suspended.describe(leads.run, run_readings(leads.ranking.run), _lost_verdicts(leads))


def set_aside(leads: Leads) -> dict[str, int]:
    """How much is listed under Earlier work."""
    places = leads.decisions.ledger.places
    lost = access.owned(leads.member, LeadSnapshot).filter(pk__in=[pk for pk in places if places[pk] is None])
    verdicts = _lost_verdicts(leads) if leads.run.lost_verdicts else []
    return {"leads": lost.values("lead_id").distinct().count(), "verdicts": len(verdicts)}


def gone(leads: Leads) -> list[Gone]:
    """Work whose rows are in no lead of this run. It returns to its lead if the rows come back."""
    member = leads.member
    access.require(member, Role.REPORTER)
    lost = [pk for pk, place in leads.decisions.ledger.places.items() if place is None]
    story = events(member, lost, all_labels=member.is_editor or not member.investigation.hide_labels)
    by_snapshot = {
        pk: list(some) for pk, some in groupby(sorted(story, key=attrgetter("snapshot_id")), attrgetter("snapshot_id"))
    }
    snapshots = access.owned(member, LeadSnapshot).filter(pk__in=lost).order_by("title", "pk")
    return [Gone(snapshot, by_snapshot.get(snapshot.pk, [])) for snapshot in snapshots]
