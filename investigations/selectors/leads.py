"""The list and the queue. One selection serves the page, the API and the export."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from django.utils import timezone
from numpy.typing import NDArray

from investigations import access
from investigations.errors import Invalid, NotFound
from investigations.models import Membership, OpenLead, Ranking, RecordsRequest, Status, User
from investigations.pipeline import StoredRanking
from investigations.selectors.decisions import Decisions
from investigations.selectors.ledger import Decided
from investigations.selectors.stored import stored_ranking
from investigations.selectors.verdicts import Verdicts, keys_judged_after, verdicts
from investigations.selectors.views import COMPARISONS, DEFAULT_SORT, SCORE, TEAM_LABEL, Condition, View, column_title
from investigations.tables.kept import kept
from scoring import DETECTORS

Positions = NDArray[np.int64]
Flags = NDArray[np.bool_]

# An open desk says so every 30 seconds; a lead is free again after three silences.
OPEN_FOR = timedelta(seconds=90)
CLOSED = (Status.CONFIRMED, Status.RULED_OUT)


@dataclass(frozen=True)
class Lead:
    """A lead as one member may see it."""

    position: int
    id: str
    rank: int
    score: float
    ranking: int
    ranking_kind: str
    name: str
    address: str
    my_label: int | None
    team_label: float | None
    label_count: int
    status: Status
    assignee: User | None
    is_new: bool
    changed: bool
    score_is_stale: bool


@dataclass(frozen=True)
class MeasureValue:
    name: str
    value: float | str | None
    filled: bool
    unit: str

    @property
    def title(self) -> str:
        return column_title(self.name)


@dataclass(frozen=True)
class Page:
    leads: list[Lead]
    total: int
    next: int | None


def current_ranking(member: Membership) -> Ranking:
    if member.investigation.ranking is None:
        raise NotFound("Nothing has been ranked yet.")
    return member.investigation.ranking


class Leads:
    """The leads of the current ranking, or of an earlier one that a page or a cursor is still on."""

    def __init__(self, member: Membership, ranking_id: int | str | None = None) -> None:
        self.member, self.ranking = member, current_ranking(member)
        if ranking_id and str(ranking_id) != str(self.ranking.pk):
            self.ranking = access.one(access.owned(member, Ranking).select_related("run"), "ranking", pk=ranking_id)
        self.stored = stored_ranking(self.ranking)
        self.run = self.stored.run
        self.decisions = Decisions(member, self.run)

    def position(self, lead_id: str) -> int:
        if (position := self.run.position(lead_id)) is None:
            raise NotFound("There is no such lead in this ranking. Work on leads that have gone is under Desk.")
        return position

    @cached_property
    def columns(self) -> dict[str, str]:
        """What can be filtered and sorted by: each name, and the run's own id for it."""
        fixed = {name: name for name in (SCORE, TEAM_LABEL, *DETECTORS)}
        return {**{measure.name: measure.id for measure in self.run.measures}, **fixed}

    @cached_property
    def verdicts(self) -> Verdicts:
        return verdicts(self.member, self.run.recipe.primary)

    @cached_property
    def stale(self) -> set[int]:
        """Leads with a verdict that their scores do not reflect yet."""
        keys = keys_judged_after(self.member, self.run.recipe.primary, self.ranking.run.verdict_count)
        return set(self.run.locate(keys).tolist()) if keys else set()

    @cached_property
    def people(self) -> dict[int, User]:
        return {pk: other.user for pk, other in self.decisions.team.items()}

    @property
    def colleagues(self) -> list[User]:
        """Those who can take a lead."""
        return [other.user for other in self.decisions.team.values() if other.is_reporter]

    @cached_property
    def open_requests(self) -> list[RecordsRequest]:
        """The records requests that await an answer, newest first. Viewers see none."""
        unanswered = access.owned(self.member, RecordsRequest).filter(answered_on=None).order_by("-pk")
        return list(unanswered) if self.member.is_reporter else []

    @cached_property
    def open_elsewhere(self) -> dict[str, User]:
        """The leads that colleagues are looking at."""
        return {lead_id: self.people[user] for user, lead_id, _ in self._other_desks if user in self.people}

    @cached_property
    def taken(self) -> set[int]:
        """The leads that colleagues are looking at, or will be handed next."""
        ids = (lead_id for _, *held in self._other_desks for lead_id in held if lead_id)
        return {position for position in map(self.run.position, ids) if position is not None}

    @cached_property
    def _other_desks(self) -> list[tuple[int, str, str]]:
        desks = OpenLead.objects.filter(membership__investigation=self.member.investigation_id)
        fresh = desks.exclude(pk=self.member.pk).filter(seen_at__gt=timezone.now() - OPEN_FOR)
        return list(fresh.values_list("membership__user", "lead_id", "next_lead_id"))

    def select(self, view: View) -> Positions:
        order, chosen = self._order(view.sort), self._chosen(view)
        return order[chosen[order]]

    def page(self, view: View, start: int, size: int) -> Page:
        """`start` is a place in the unfiltered order, so that labelling while paging skips and repeats nothing."""
        return self._page(self._order(view.sort), self._chosen(view), start, size)

    def queue(self, start: int, size: int, skip_open: bool = False) -> Page:
        """What this member should review next: not what she has labelled, unless it changed, nor what is closed."""
        me = self.member.user_id

        def waiting(lead: Decided) -> bool:
            unseen = me not in lead.labels or me in lead.outdated_labels
            return lead.outdated_status or (unseen and lead.status not in CLOSED)

        chosen = self._where_decided(waiting)
        if skip_open:
            chosen[list(self.taken)] = False
        return self._page(_review_order(self.stored), chosen, start, size)

    def describe(self, positions: Iterable[int]) -> list[Lead]:
        return [self._lead(int(position)) for position in positions]

    def values_of(self, name: str, positions: Sequence[int]) -> list[float | str | None]:
        values = self._values(name)
        found: list[float | str | None] = (
            pa.array(values.take(list(positions)), from_pandas=True).to_pylist() if positions else []
        )
        return found

    def measures_of(self, position: int) -> list[MeasureValue]:
        """The lead's measures, then its single unusualness scores."""
        filled = {measure.name: self.run.filled(measure.id) for measure in self.run.measures}
        units = {measure.name: measure.unit for measure in self.run.measures}
        return [
            MeasureValue(
                name,
                self.values_of(name, [position])[0],
                filled=name in filled and bool(filled[name][position]),
                unit=units.get(name, ""),
            )
            for name in self.columns
            if name not in (SCORE, TEAM_LABEL)
        ]

    def _lead(self, position: int) -> Lead:
        decided = self.decisions.of(position)
        return Lead(
            position=position,
            id=self.run.ids[position].as_py(),
            rank=int(self.stored.ranks[position]),
            score=float(self.stored.scores[position]),
            ranking=self.ranking.pk,
            ranking_kind=self.ranking.kind,
            name=self.run.titles[position].as_py() or "",
            address=self.run.subtitles[position].as_py() or "",
            my_label=self.decisions.my_label(decided),
            team_label=self.decisions.team_label(decided),
            label_count=len(decided.labels),
            status=decided.status,
            assignee=self.people[decided.assignee_id] if decided.assignee_id else None,
            is_new=bool(self.run.is_new[position]),
            changed=self.decisions.changed(decided),
            score_is_stale=position in self.stale,
        )

    def _page(self, order: Positions, chosen: Flags, start: int, size: int) -> Page:
        places = np.flatnonzero(chosen[order])
        first = int(np.searchsorted(places, min(start, len(order))))
        following = int(places[first + size]) if first + size < len(places) else None
        return Page(self.describe(order[places[first : first + size]]), len(places), following)

    def _chosen(self, view: View) -> Flags:
        chosen = self.run.search(view.search).copy() if view.search else np.ones(len(self.run), dtype=bool)
        for test in self._decision_tests(view):
            chosen &= self._where_decided(test)
        if view.marked == "new":
            chosen &= self.run.is_new
        if view.matched:
            if view.matched not in self.run.recipe.linked_datasets:
                raise Invalid(f"The list was not checked against a file called “{view.matched}”.")
            chosen &= self.run.row_counts(view.matched, np.arange(len(self.run))) > 0
        for text in view.where:
            chosen &= self._holds(Condition.parse(text, self.columns))
        return chosen

    def _decision_tests(self, view: View) -> Iterable[Callable[[Decided], bool]]:
        me = self.member.user_id
        labelled: dict[str, Callable[[Decided], bool]] = {
            "me": lambda lead: me in lead.labels,
            "not_me": lambda lead: me not in lead.labels,
            "anyone": lambda lead: bool(lead.labels),
            "nobody": lambda lead: not lead.labels,
            "disputed": lambda lead: lead.disputed and self.decisions.may_see_labels(lead),
        }
        if view.labelled:
            yield labelled[view.labelled]
        if view.status:
            yield lambda lead: lead.status == view.status
        if view.assignee:
            wanted = int(view.assignee) if view.assignee.isdecimal() else me if view.assignee == "me" else None
            yield lambda lead: lead.assignee_id == wanted
        if view.marked == "changed":
            yield self.decisions.changed

    def _where_decided(self, test: Callable[[Decided], bool]) -> Flags:
        """Nearly every lead is untouched, so the test runs once for all of those."""
        chosen = np.full(len(self.run), test(Decided()))
        decided = self.decisions.by_position
        chosen[list(decided)] = [test(lead) for lead in decided.values()]
        return chosen

    def _holds(self, condition: Condition) -> Flags:
        values = _series(self._values(condition.name))
        is_number = pd.api.types.is_numeric_dtype(values)
        if not is_number and condition.sign not in ("=", "!="):
            raise Invalid(f"{condition.name} is a category. Compare it with = or !=.")
        holds = COMPARISONS[condition.sign](values, condition.number if is_number else condition.value)
        return np.asarray(holds & values.notna(), dtype=bool)

    def _values(self, name: str) -> Any:
        if name not in self.columns:
            raise Invalid(f"There is no measure named “{name}”.")
        if name != TEAM_LABEL:
            return _column(self.stored, self.columns[name])
        values = np.full(len(self.run), np.nan)
        decided = self.decisions.by_position
        values[list(decided)] = np.array([self.decisions.team_label(lead) for lead in decided.values()], dtype=float)
        return values

    def _order(self, sort: str) -> Positions:
        if sort == DEFAULT_SORT:
            return self.stored.order
        descending = sort.startswith("-") and sort not in self.columns
        name = sort.removeprefix("-") if descending else sort
        values = self._values(name)
        if name == TEAM_LABEL:
            return _sorted_by(values, self.stored.order, descending)
        return _sorted_by_column(self.stored, self.columns[name], descending)


def _column(stored: StoredRanking, column: str) -> Any:
    return stored.scores if column == SCORE else stored.run.column(column)


def _series(values: Any) -> pd.Series[Any]:
    return pd.Series(pd.arrays.ArrowExtensionArray(values) if isinstance(values, pa.Array) else values, copy=False)


@kept(8)
def _sorted_by_column(stored: StoredRanking, column: str, descending: bool) -> Positions:
    return _sorted_by(_column(stored, column), stored.order, descending)


def _sorted_by(values: Any, order: Positions, descending: bool) -> Positions:
    """Missing values last, and ties by rank."""
    ranked = _series(values).take(order)
    known = ranked.notna().to_numpy()
    numbers = ranked[known] if pd.api.types.is_numeric_dtype(ranked) else pd.factorize(ranked[known], sort=True)[0]
    places = _stable_order(np.asarray(numbers, np.float64) * (-1 if descending else 1))
    return np.concatenate([order[known][places], order[~known]])


def _stable_order(numbers: NDArray[np.float64]) -> Positions:
    """A stable argsort is quick only on what is nearly in order, which sorting packed 32-bit values first achieves."""
    with np.errstate(over="ignore"):
        bits = (numbers.astype(np.float32) + 0).view(np.int32).astype(np.int64)  # Adding makes -0 a plain 0.
    rough = np.sort(np.where(bits < 0, bits ^ 0x7FFFFFFF, bits) << 32 | np.arange(len(bits))) & 0xFFFFFFFF
    return np.asarray(rough[np.argsort(numbers[rough], kind="stable")])


@kept(4)
def _review_order(stored: StoredRanking) -> Positions:
    """The model orders the leads that had no label. The others keep their rank, and wait for a second opinion."""
    order = stored.order.copy()
    unlabelled = np.zeros(len(order), dtype=bool)
    unlabelled[stored.queue] = True
    order[unlabelled[order]] = stored.queue
    return order
