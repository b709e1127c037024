"""Which lead of a run a past decision is about."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from investigations import access
from investigations.models import LeadSnapshot, Membership
from investigations.pipeline import StoredRun

Version = tuple[str, int]
"""A snapshot's lead id and fingerprint, which together fix its rows."""


@dataclass(frozen=True, slots=True)
class Place:
    position: int
    changed: bool


# Neither a run nor a snapshot ever changes, so each is placed once for as long as the run stays open.
_known: WeakKeyDictionary[StoredRun, dict[Version, Place | None]] = WeakKeyDictionary()
# Past this many, asking for all snapshots is quicker than naming them.
FEW = 500


def places(member: Membership, run: StoredRun, versions: Iterable[Version]) -> dict[Version, Place | None]:
    """At least these versions' places. None means that the lead has gone from this run."""
    known = _known.setdefault(run, {})
    missing = set()
    for lead_id, fingerprint in set(versions) - known.keys():
        position = run.position(lead_id)
        if position is not None and run.fingerprints[position] == fingerprint:
            known[lead_id, fingerprint] = Place(position, changed=False)
        else:
            missing.add(lead_id)
    if missing:
        snapshots = access.owned(member, LeadSnapshot)
        found = list(snapshots.filter(lead_id__in=missing) if len(missing) <= FEW else snapshots)
        located = iter(run.locate([key for snapshot in found for key in snapshot.row_keys]).tolist())
        for snapshot in found:
            holders = [next(located) for _ in snapshot.row_keys]
            known[snapshot.lead_id, snapshot.fingerprint] = _place(run, snapshot, holders)
    return known


def _place(run: StoredRun, snapshot: LeadSnapshot, holders: list[int]) -> Place | None:
    shares = Counter(position for position in holders if position >= 0)
    if not shares:
        return None
    position, rows = shares.most_common(1)[0]
    if 2 * rows <= len(holders):
        # No part holds most of the rows: only the one that kept the id inherits, and the others start as new.
        heir = run.position(snapshot.lead_id)
        if heir is None or shares[heir] < rows:
            return None
        position = heir
    if run.fingerprints[position] == snapshot.fingerprint:
        return Place(position, changed=False)
    # An agency may give an old id to a new party, and a 10 must never land on somebody else.
    return Place(position, changed=True) if run.still_named(position, snapshot.title) else None
