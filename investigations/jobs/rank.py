"""Retraining: fit the model to today's labels on the current run."""

from collections.abc import Callable
from typing import Any

from investigations import files
from investigations.errors import Invalid
from investigations.jobs.attempt import Attempt
from investigations.jobs.audit import examine
from investigations.models import Investigation, Ranking, Run
from investigations.pipeline import StoredRun, build_ranking
from investigations.selectors import recipes
from investigations.selectors.decisions import Decisions
from investigations.selectors.stored import stored_ranking, stored_run
from investigations.services import activity

TITLE = "Retraining"
EXCLUSIVE = True

Publish = Callable[[], dict[str, Any]]


def work(attempt: Attempt) -> Publish:
    current = attempt.member.investigation.ranking
    if current is None:
        raise Invalid("Nothing has been ranked yet. Press Find matches first.")
    return rank(attempt, current.run, stored_run(current.run), start=0)


def rank(attempt: Attempt, run: Run, stored: StoredRun, start: float) -> Publish:
    member = attempt.member
    current = member.investigation.ranking
    labels = Decisions(member, stored).training_labels()
    with attempt.folder("ranking") as (path, folder):
        built = build_ranking(
            stored,
            labels,
            path,
            model=recipes.required(member).ranking.model,
            # It serves only for comparison, so a retrain is the way to replace a damaged ranking.
            previous=stored_ranking(current) if current and files.is_whole(current.folder) else None,
            progress=attempt.part(start, 1),
        )
        kind = built.model.kind
        record_audit = examine(member, run, built)

    def publish() -> dict[str, Any]:
        investigation = activity.lock(member)
        investigation.last_ranking_number += 1
        ranking = Ranking.objects.create(
            number=investigation.last_ranking_number,
            investigation=member.investigation,
            author=member.user,
            run=run,
            kind=kind,
            label_count=len(labels),
            folder=folder,
        )
        investigation.save(update_fields=["last_ranking_number"])
        if (audit := record_audit(ranking)) and audit.holds_back:
            return {"ranking": ranking.pk, "held_by_audit": audit.pk}
        Investigation.objects.filter(pk=member.investigation_id).update(ranking=ranking)
        return {"ranking": ranking.pk}

    return publish
