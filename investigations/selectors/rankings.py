"""Rankings past and present: their models, the labels they learned from, and their plots."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from django.db.models import QuerySet

from investigations import access
from investigations.models import Label, Membership, Ranking
from investigations.pipeline import StoredRanking
from investigations.selectors.decisions import Decisions
from investigations.selectors.stored import stored_ranking
from scoring import plots
from scoring.describe import Description, describe
from scoring.options import DETECTORS, UNUSUALNESS, UNUSUALNESS_TITLE

# The leads whose scores a model's description accounts for: about as many as a reporter gets through.
TOP = 100


@dataclass(frozen=True)
class UsedLabel:
    id: str
    name: str
    rank: int
    score: float
    team_label: float | None  # None while the team's label is hidden from this member
    is_new: bool  # the ranking before had not learned from this lead


@dataclass(frozen=True)
class ScorePlot:
    name: str
    title: str
    description: str
    histogram: plots.Histogram


@dataclass(frozen=True)
class Axis:
    name: str
    is_count: bool
    median: float
    spread: float


@dataclass(frozen=True)
class Dot:
    id: str
    name: str
    rank: int
    score: float
    values: list[float | None]


@dataclass(frozen=True)
class Plots:
    scores: list[ScorePlot]
    components: tuple[plots.Component, ...]
    axes: list[Axis]
    dots: list[Dot]


# Kept for as long as the ranking stays open, since every score must be sorted to draw it.
_plotted: WeakKeyDictionary[StoredRanking, Plots] = WeakKeyDictionary()


def list_rankings(member: Membership) -> QuerySet[Ranking]:
    return access.owned(member, Ranking).select_related("run", "author").order_by("-pk")


def get_ranking(member: Membership, ranking_id: int) -> Ranking:
    return access.one(list_rankings(member), "ranking", pk=ranking_id)


def has_new_labels(member: Membership) -> bool:
    """Whether anybody has labelled since the ranking in use was made."""
    ranking = member.investigation.ranking
    return ranking is not None and access.owned(member, Label).filter(created_at__gt=ranking.created_at).exists()


class RankingReport:
    def __init__(self, member: Membership, ranking: Ranking) -> None:
        self.member, self.ranking = member, ranking

    @property
    def in_use(self) -> bool:
        return self.ranking.pk == self.member.investigation.ranking_id

    @cached_property
    def stored(self) -> StoredRanking:
        return stored_ranking(self.ranking)

    @property
    def summary(self) -> dict[str, Any]:
        return self.stored.summary

    @cached_property
    def description(self) -> Description:
        leads = self.stored.run.ranker.leads
        return describe(leads, self.stored.model, self.stored.order[: max(1, min(TOP, len(leads) // 10))])

    @property
    def plots(self) -> Plots:
        if self.stored not in _plotted:
            _plotted[self.stored] = _plots(self.stored, self.description)
        return _plotted[self.stored]

    @property
    def left_out(self) -> list[str]:
        return list(self.stored.run.ranker.leads.options.left_out)

    @cached_property
    def labels(self) -> list[UsedLabel]:
        """The team's labels as they were when the model was fitted, best lead first."""
        stored, run = self.stored, self.stored.run
        labels, decisions = stored.labels, Decisions(self.member, run)
        positions = labels.index.to_numpy()
        ids, names = run.ids.take(positions).to_pylist(), run.titles.take(positions).to_pylist()
        earlier = list_rankings(self.member).filter(pk__lt=self.ranking.pk).first()
        before = stored_ranking(earlier) if earlier else None
        known = set(before.run.ids.take(before.labels.index.to_numpy()).to_pylist()) if before else set()
        is_viewer = not self.member.is_reporter  # gives no labels, so cannot be swayed
        used = [
            UsedLabel(
                id=lead_id,
                name=name,
                rank=int(stored.ranks[position]),
                score=float(stored.scores[position]),
                team_label=label if decisions.may_see_labels(decisions.of(position)) or is_viewer else None,
                is_new=lead_id not in known,
            )
            for position, lead_id, name, label in zip(positions.tolist(), ids, names, labels.tolist(), strict=True)
        ]
        return sorted(used, key=lambda each: each.rank)


def _plots(stored: StoredRanking, description: Description) -> Plots:
    run, leads = stored.run, stored.run.ranker.leads
    about = {UNUSUALNESS: (UNUSUALNESS_TITLE, "The blend of the scores below, from 0 to 1")}
    about |= {name: (detector.title, detector.description) for name, detector in DETECTORS.items()}
    scores = [ScorePlot("score", "Score", "What the list is ordered by", plots.histogram(stored.scores))]
    scores += [ScorePlot(name, *words, plots.histogram(run.column(name))) for name, words in about.items()]
    columns = plots.leading_measures(leads, description, stored.order[:TOP])
    rows = plots.scattered_leads(leads, stored.order)
    values = np.array([column.values(rows) for column in columns]).reshape(len(columns), len(rows)).T
    ids, names = run.ids.take(rows).to_pylist(), run.titles.take(rows).to_pylist()
    dots = [
        Dot(
            lead_id,
            name,
            int(stored.ranks[row]),
            float(stored.scores[row]),
            [None if math.isnan(v) else v for v in own.tolist()],
        )
        for lead_id, name, row, own in zip(ids, names, rows, values, strict=True)
    ]
    axes = [Axis(column.name, column.is_count, column.quantile(0.5), column.spread) for column in columns]
    return Plots(scores, plots.components(leads), axes, dots)
