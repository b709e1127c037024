"""What the team has decided about each lead of a run, and how much of that one member may see."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from investigations import access
from investigations.models import Membership
from investigations.pipeline import StoredRun
from investigations.selectors.ledger import Decided, Ledger, flat, ledger


class Decisions:
    def __init__(self, member: Membership, run: StoredRun) -> None:
        self.member, self.run = member, run

    @cached_property
    def ledger(self) -> Ledger:
        return ledger(self.member, self.run)

    @cached_property
    def team(self) -> dict[int, Membership]:
        """Every member by her user's id, in the order of joining."""
        members = access.owned(self.member, Membership).select_related("user").order_by("pk")
        return {other.user_id: other for other in members}

    @cached_property
    def by_position(self) -> dict[int, Decided]:
        """Only the leads that somebody has touched. Pass labels through `may_see_labels` before showing them."""
        decided = flat(self.ledger.by_position)
        return decided | {at: self.of(at) for at, lead in decided.items() if lead.assignee_id}

    def forget(self) -> None:
        """Read afresh next time, after a change."""
        for name in ("ledger", "by_position"):
            vars(self).pop(name, None)

    def of(self, position: int) -> Decided:
        lead = self.ledger.by_position.get(position) or Decided()
        if lead.assignee_id is None or (lead.assignee_id in self.team and self.team[lead.assignee_id].is_reporter):
            return lead
        return replace(lead, assignee_id=None)  # A lead whose reporter has left is nobody's again.

    def my_label(self, lead: Decided) -> int | None:
        return lead.labels.get(self.member.user_id)

    def changed(self, lead: Decided) -> bool:
        """A colleague's fresh label does not stand in for this member's own."""
        return lead.changed or self.member.user_id in lead.outdated_labels

    def may_see_labels(self, lead: Decided) -> bool:
        """Whether this member may know who gave which label."""
        member = self.member
        if member.is_editor or not member.is_reporter:
            return member.is_editor
        return not member.investigation.hide_labels or member.user_id in lead.labels

    def team_label(self, lead: Decided) -> float | None:
        """The team's label, unless it would sway a reporter who has yet to give her own."""
        return lead.team_label if self.may_see_labels(lead) or not self.member.is_reporter else None

    def training_labels(self) -> pd.Series[float]:
        labels = {position: lead.team_label for position, lead in self.by_position.items()}
        return pd.Series(labels, index=pd.Index(sorted(labels), dtype="int64"), dtype=float).dropna()
