"""The story of one lead: who decided what, and when."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from django.db.models import QuerySet

from investigations import access
from investigations.models import (
    Assignment,
    Label,
    Membership,
    Note,
    RecordsRequest,
    Status,
    StatusChange,
    User,
)
from investigations.models.decisions import Decision
from investigations.selectors.leads import Leads


@dataclass(frozen=True)
class Event:
    kind: str
    author: User
    at: datetime
    text: str
    detail: str
    snapshot_id: int


@dataclass(frozen=True)
class GivenLabel:
    user: User
    value: int
    outdated: bool


@dataclass(frozen=True)
class History:
    """Newest first. `labels` is empty where this member may not know who gave which."""

    events: list[Event]
    labels: list[GivenLabel]
    settled: int | None
    requests: list[RecordsRequest]

    @property
    def other_than_labels(self) -> list[Event]:
        return [event for event in self.events if event.kind != "label"]


def history(leads: Leads, position: int) -> History:
    member, decided = leads.member, leads.decisions.of(position)
    snapshots = leads.decisions.ledger.snapshots_at.get(position, ())
    if not (snapshots and member.is_reporter):
        return History([], [], None, [])
    visible = leads.decisions.may_see_labels(decided)
    story = events(member, snapshots, all_labels=visible)
    authors = {event.author.pk: event.author for event in story}
    labels = [
        GivenLabel(authors[pk], value, pk in decided.outdated_labels)
        for pk, value in decided.labels.items()
        if pk in authors
    ]
    requests = access.owned(member, RecordsRequest).filter(snapshots__in=snapshots).distinct().order_by("pk")
    return History(story, labels if visible else [], decided.settled if visible else None, list(requests))


def events(member: Membership, snapshots: Collection[int], all_labels: bool) -> list[Event]:
    def on_lead[Made: Decision](model: type[Made]) -> QuerySet[Made]:
        return access.owned(member, model).filter(snapshot__in=snapshots).select_related("author")

    labels = on_lead(Label) if all_labels else on_lead(Label).filter(author=member.user, settles=False)
    decisions = chain(labels, on_lead(Note), on_lead(StatusChange), on_lead(Assignment).select_related("assignee"))
    return sorted(map(_event, decisions), key=lambda event: event.at, reverse=True)


def _event(decision: Decision) -> Event:
    match decision:
        case Label(settles=True, value=value):
            words = ("label", "reopened the labels" if value is None else f"settled the labels at {value}", "")
        case Label(value=value):
            words = ("label", "withdrew a label" if value is None else f"labelled it {value}", "")
        case Note(text=text):
            words = ("note", "noted", text)
        case StatusChange(status=status, reason=reason):
            words = ("status", f"set the status to {Status(status).label}", reason)
        case Assignment(assignee=assignee):
            words = (
                "assignment",
                "took it" if assignee == decision.author else f"assigned it to {assignee or 'nobody'}",
                "",
            )
    kind, text, detail = words
    return Event(kind, decision.author, decision.created_at, text, detail, decision.snapshot_id)
