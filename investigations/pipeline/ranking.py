"""Makes a ranking from a run and labels, and reads it back."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from investigations.pipeline.files import read_columns, read_json, write_columns, write_json
from investigations.pipeline.progress import Progress, part_of
from investigations.pipeline.stored_run import StoredRun
from scoring.measures.categories import Numbers, Positions

if TYPE_CHECKING:
    import pandas as pd

    from scoring.explain import Explanation
    from scoring.model import Model

# About as many leads as one reporter gets through.
TOP = 100
MOVES_LISTED = 10


class StoredRanking:
    def __init__(self, folder: Path, run: StoredRun) -> None:
        self.folder, self.run = folder, run

    @property
    def order(self) -> Positions:
        """Positions, best first."""
        return np.asarray(self._columns["order"])

    @property
    def ranks(self) -> Positions:
        """By position, from 1."""
        return np.asarray(self._columns["rank"])

    @property
    def scores(self) -> Numbers:
        """By position."""
        return np.asarray(self._columns["score"])

    @property
    def queue(self) -> Positions:
        """The unlabelled positions in the order for review, which may explore."""
        return np.asarray(self._queue)

    @property
    def labels(self) -> pd.Series[float]:
        """What the model was fitted on, by position."""
        import pandas as pd

        columns = read_columns(self.folder / "labels.arrow")
        return pd.Series(np.asarray(columns["label"]), index=np.asarray(columns["position"]), dtype=float)

    @cached_property
    def model(self) -> Model:
        from scoring.model import Model

        return Model.from_json(self._manifest["model"])

    @property
    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = self._manifest["summary"]
        return summary

    def explain(self, position: int) -> Explanation:
        return self.run.ranker.explain(self.model, position)

    @cached_property
    def _columns(self) -> Mapping[str, pa.Array]:
        return read_columns(self.folder / "scores.arrow")

    @cached_property
    def _queue(self) -> pa.Array:
        return read_columns(self.folder / "queue.arrow")["position"]

    @cached_property
    def _manifest(self) -> dict[str, Any]:
        return read_json(self.folder / "ranking.json")


def build_ranking(
    run: StoredRun,
    labels: pd.Series[float],
    folder: Path,
    *,
    model: str | None = None,
    previous: StoredRanking | None = None,
    progress: Progress | None = None,
) -> StoredRanking:
    """`labels` is indexed by position. The model is the recipe's unless one is named."""
    report = part_of(progress, 0, 1)
    report(0, "Learning from the labels")
    ranking = run.ranker.rank(labels, model=model or run.recipe.ranking.model)
    report(0.3, "Scoring every lead")
    order = np.asarray(ranking.order, dtype=np.int64)
    ranks = np.empty(len(run), dtype=np.int64)
    ranks[order] = np.arange(1, len(run) + 1)
    queue = np.asarray(ranking.review_order, dtype=np.int64)
    report(0.7, "Checking the model")
    summary = {
        "kind": ranking.model.kind,
        "labels": len(ranking.labelled),
        "explores": ranking.explores,
        "check": asdict(ranking.check(None if previous is None else _unseen_scores(previous, run, ranking.labelled))),
        "moved": _moves(run, order, previous) if previous is not None else None,
    }
    folder.mkdir(parents=True, exist_ok=True)
    scores = ranking.scores.to_numpy(dtype=np.float64)
    write_columns(folder / "scores.arrow", {"order": order, "rank": ranks, "score": scores})
    write_columns(folder / "queue.arrow", {"position": queue})
    write_columns(folder / "labels.arrow", {"position": ranking.labelled, "label": ranking.labels})
    write_json(folder / "ranking.json", {"model": ranking.model.to_json(), "summary": summary})
    return StoredRanking(folder, run)


def _unseen_scores(previous: StoredRanking, run: StoredRun, positions: Positions) -> Numbers:
    """These leads' previous scores, or NaN where that ranking lacked the lead or was fitted on its label."""
    before = previous.run.positions(run.ids.take(positions))
    return np.where((before < 0) | np.isin(before, previous.labels.index), np.nan, previous.scores[before])


def _moves(run: StoredRun, order: Positions, previous: StoredRanking) -> dict[str, Any]:
    """How the top of the list differs from the previous ranking's, which may be of another run."""
    top = order[:TOP]
    leads = []
    for rank, (lead_id, title) in enumerate(
        zip(run.ids.take(top).to_pylist(), run.titles.take(top).to_pylist(), strict=True), 1
    ):
        before = previous.run.position(lead_id)
        was = None if before is None else int(previous.ranks[before])
        leads.append({"id": lead_id, "title": title, "rank": rank, "was": was})
    risers = [lead for lead in leads if lead["was"] is not None and lead["was"] > lead["rank"]]
    return {
        "top": len(top),
        "entered": sum(lead["was"] is None or lead["was"] > len(top) for lead in leads),
        "risers": sorted(risers, key=lambda lead: lead["rank"] / lead["was"])[:MOVES_LISTED],
    }
