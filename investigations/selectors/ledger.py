"""The history of decisions, played onto the leads of a run. It only ever grows, so each entry is played once."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any
from weakref import WeakKeyDictionary

from django.db import connection
from django.db.models import Model

from investigations import access
from investigations.models import Assignment, Label, LeadSnapshot, Membership, Status, StatusChange
from investigations.pipeline import StoredRun
from investigations.selectors.placement import Place, Seen, places

# Labels this far apart are a disagreement that an editor should look at.
DISAGREEMENT = 4
MOST_RECENT = 200


@dataclass(slots=True)
class Decided:
    """All that stands on one lead."""

    labels: dict[int, int] = field(default_factory=dict)
    settled: int | None = None
    status: Status = Status.NEW
    assignee_id: int | None = None
    # Decisions made before the lead's rows changed, which need another look.
    outdated_labels: set[int] = field(default_factory=set)
    outdated_status: bool = False

    @property
    def team_label(self) -> float | None:
        if self.settled is not None:
            return float(self.settled)
        return fmean(self.labels.values()) if self.labels else None

    @property
    def spread(self) -> int:
        return max(self.labels.values()) - min(self.labels.values()) if self.labels else 0

    @property
    def disputed(self) -> bool:
        return self.settled is None and self.spread >= DISAGREEMENT

    @property
    def changed(self) -> bool:
        """One fresh label counts as the other look; a status must be set again."""
        return self.outdated_status or (bool(self.labels) and self.outdated_labels == self.labels.keys())


@dataclass(frozen=True)
class Ledger:
    """Threads share one, so it is never changed: playing new entries makes another."""

    by_position: ChainMap[int, Decided] = field(default_factory=ChainMap)
    places: ChainMap[int, Place | None] = field(default_factory=ChainMap)
    snapshots_at: ChainMap[int, tuple[int, ...]] = field(default_factory=ChainMap)
    # For each model, the last id that was played. `snapshots.take` makes them commit in the order of their ids.
    played: dict[type[Model], int] = field(default_factory=dict)


# Snapshots come last: each is committed no later than its decisions, so none of those can then be missing.
COLUMNS: dict[type[Model], tuple[str, ...]] = {
    Label: ("snapshot_id", "author_id", "value", "settles"),
    StatusChange: ("snapshot_id", "status"),
    Assignment: ("snapshot_id", "assignee_id"),
    LeadSnapshot: ("lead_id", "fingerprint", "title", "row_keys"),
}

_kept: WeakKeyDictionary[StoredRun, Ledger] = WeakKeyDictionary()


def ledger(member: Membership, run: StoredRun) -> Ledger:
    # What a transaction sees may yet be rolled back, so it must not be kept.
    keep, known = not connection.in_atomic_block, _kept.get(run, Ledger())
    new = {model: _entries_after(member, model, known.played.get(model, 0)) for model in COLUMNS}
    current = _play(run, known, new) if any(new.values()) else known
    if keep:
        _kept[run] = current
    return current


def _entries_after(member: Membership, model: type[Model], last: int) -> list[tuple[Any, ...]]:
    return list(access.owned(member, model).filter(pk__gt=last).order_by("pk").values_list("pk", *COLUMNS[model]))


def _play(run: StoredRun, known: Ledger, new: dict[type[Model], list[tuple[Any, ...]]]) -> Ledger:
    after = Ledger(_copy(known.by_position), _copy(known.places), _copy(known.snapshots_at), dict(known.played))
    snapshots = new[LeadSnapshot]
    for (pk, *_), place in zip(snapshots, places(run, [Seen(*row[1:]) for row in snapshots]), strict=True):
        after.places[pk] = place
        if place:
            after.snapshots_at[place.position] = (*after.snapshots_at.get(place.position, ()), pk)

    def entries(model: type[Model]) -> Iterator[tuple[Any, ...]]:
        for _, snapshot, *values in new[model]:
            if place := after.places[snapshot]:
                lead = after.by_position.get(place.position, Decided())
                lead = replace(lead, labels=dict(lead.labels), outdated_labels=set(lead.outdated_labels))
                after.by_position[place.position] = lead
                yield lead, place.changed, *values

    for lead, changed, author, value, settles in entries(Label):
        if settles:
            lead.settled = value
            continue
        lead.labels.pop(author, None)
        lead.outdated_labels.discard(author)
        if value is not None:
            lead.labels[author] = value
            if changed:
                lead.outdated_labels.add(author)
    for lead, changed, status in entries(StatusChange):
        lead.status, lead.outdated_status = Status(status), changed and status != Status.NEW
    for lead, _, assignee in entries(Assignment):
        lead.assignee_id = assignee
    after.played.update({model: rows[-1][0] for model, rows in new.items() if rows})
    return after


def flat[Value](layers: ChainMap[int, Value]) -> dict[int, Value]:
    """As `dict(layers)`, which would look each key up in Python."""
    whole: dict[int, Value] = {}
    for layer in reversed(layers.maps):
        whole.update(layer)
    return whole


def _copy[Value](layers: ChainMap[int, Value]) -> ChainMap[int, Value]:
    """Copies only the recent entries, so that saving a label takes no longer after months of work."""
    return layers.copy() if len(layers.maps[0]) < MOST_RECENT else ChainMap({}, flat(layers))
