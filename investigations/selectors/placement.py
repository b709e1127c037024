"""Which lead of a run a past decision is about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from investigations.pipeline import StoredRun


@dataclass(frozen=True, slots=True)
class Place:
    position: int
    changed: bool


@dataclass(frozen=True, slots=True)
class Seen:
    """What a snapshot recorded of its lead."""

    lead_id: str
    fingerprint: int
    title: str
    row_keys: list[str]


def places(run: StoredRun, snapshots: Sequence[Seen]) -> list[Place | None]:
    """None means that the lead has gone from this run."""
    found = [_unchanged(run, snapshot) for snapshot in snapshots]
    moved = [number for number, place in enumerate(found) if place is None]
    keys = [key for number in moved for key in snapshots[number].row_keys]
    located = iter(run.locate(keys).tolist() if keys else ())
    for number in moved:
        found[number] = _by_rows(run, snapshots[number], [next(located) for _ in snapshots[number].row_keys])
    return found


def _unchanged(run: StoredRun, snapshot: Seen) -> Place | None:
    position = run.position(snapshot.lead_id)
    if position is None or run.fingerprints[position] != snapshot.fingerprint:
        return None
    return Place(position, changed=False)


def _by_rows(run: StoredRun, snapshot: Seen, holders: list[int]) -> Place | None:
    shares = Counter(position for position in holders if position >= 0)
    position, rows = shares.most_common(1)[0] if shares else (-1, 0)
    if 2 * rows <= len(holders):
        # No part holds most of the rows: only the one that kept the id inherits, and the others start as new.
        # It may have none of them left, if month by month they were all replaced by newer ones.
        heir = run.position(snapshot.lead_id)
        if heir is None or shares[heir] < rows or not (rows or run.ids[heir].as_py() == snapshot.lead_id):
            return None
        position = heir
    if run.fingerprints[position] == snapshot.fingerprint:
        return Place(position, changed=False)
    # An agency may give an old id to a new party, and a 10 must never land on somebody else.
    return Place(position, changed=True) if run.still_named(position, snapshot.title) else None
