"""What the team has decided about each lead of a run, and how much of that one member may see."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

import pandas as pd

from investigations import access
from investigations.models import Assignment, Label, LeadSnapshot, Membership, Status, StatusChange
from investigations.models.decisions import Decision
from investigations.pipeline import StoredRun
from investigations.selectors.placement import Place, places

# Labels this far apart are a disagreement that an editor should look at.
DISAGREEMENT = 4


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


class Decisions:
    def __init__(self, member: Membership, run: StoredRun) -> None:
        self.member, self.run = member, run

    @cached_property
    def by_position(self) -> dict[int, Decided]:
        """Only the leads that somebody has touched. Pass labels through `may_see_labels` before showing them."""
        decided: defaultdict[int, Decided] = defaultdict(Decided)
        for place, author, value, settles in self._placed(Label, "author_id", "value", "settles"):
            lead = decided[place.position]
            if settles:
                lead.settled = value
                continue
            lead.labels.pop(author, None)
            lead.outdated_labels.discard(author)
            if value is not None:
                lead.labels[author] = value
                lead.outdated_labels.update([author] * place.changed)
        for place, status in self._placed(StatusChange, "status"):
            decided[place.position].status = Status(status)
            decided[place.position].outdated_status = place.changed and status != Status.NEW
        team = {other.user_id for other in access.owned(self.member, Membership) if other.is_reporter}
        for place, assignee in self._placed(Assignment, "assignee_id"):
            decided[place.position].assignee_id = assignee if assignee in team else None
        return dict(decided)

    def forget(self) -> None:
        """Read afresh next time, after a change."""
        vars(self).pop("by_position", None)

    def of(self, position: int) -> Decided:
        return self.by_position.get(position) or Decided()

    def my_label(self, lead: Decided) -> int | None:
        return lead.labels.get(self.member.user_id)

    def may_see_labels(self, lead: Decided) -> bool:
        """Whether this member may know who gave which label."""
        member = self.member
        if member.is_editor or not member.is_reporter:
            return member.is_editor
        return not member.investigation.hide_labels or member.user_id in lead.labels

    def team_label(self, lead: Decided) -> float | None:
        """The team's label, unless it would sway a reporter who has yet to give her own."""
        return lead.team_label if self.may_see_labels(lead) or not self.member.is_reporter else None

    def training_labels(self) -> "pd.Series[float]":
        labels = {position: lead.team_label for position, lead in self.by_position.items()}
        return pd.Series(labels, index=pd.Index(sorted(labels), dtype="int64"), dtype=float).dropna()

    def snapshots(self) -> dict[int, Place | None]:
        """Where each snapshot belongs, by its id."""
        rows = list(access.owned(self.member, LeadSnapshot).values_list("pk", "lead_id", "fingerprint"))
        placed = places(self.member, self.run, (row[1:] for row in rows))
        return {pk: placed[lead_id, fingerprint] for pk, lead_id, fingerprint in rows}

    def _placed(self, model: type[Decision], *columns: str) -> Iterator[tuple[Any, ...]]:
        history = access.owned(self.member, model).order_by("pk")
        rows = list(history.values_list("snapshot__lead_id", "snapshot__fingerprint", *columns))
        placed = places(self.member, self.run, (row[:2] for row in rows))
        return ((place, *row[2:]) for row in rows if (place := placed[row[:2]]))
