"""Auditing the models against today's marks. A retrain does the same before its ranking may take over."""

from collections.abc import Callable
from typing import Any

from investigations.jobs.attempt import Attempt
from investigations.models import Audit, Membership, Ranking, Run
from investigations.pipeline import StoredRanking
from investigations.selectors import audits, recipes, studies
from investigations.selectors.rankings import get_ranking
from investigations.selectors.stored import stored_ranking
from investigations.services.audits import record

TITLE = "Working out the audit"
EXCLUSIVE = True

Record = Callable[[Ranking | None], Audit | None]


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    member = attempt.member
    rankings = [member.investigation.ranking, *filter(None, [audits.held_ranking(member)])]
    if attempt.arguments.get("ranking") is not None:
        rankings = [get_ranking(member, attempt.arguments["ranking"])]
    attempt.progress(0.1, "Explaining the models’ predictions")
    found = [
        (ranking, examine(member, ranking.run, stored_ranking(ranking)) if ranking else examine(member, None, None))
        for ranking in rankings
    ]

    def publish() -> dict[str, Any]:
        return {"audits": [audit.pk for ranking, keep in found if (audit := keep(ranking))]}

    return publish


def examine(member: Membership, run: Run | None, ranking: StoredRanking | None) -> Record:
    """Does the work now, and returns the step that records it. With nothing marked there is no work and no audit."""
    recipe = recipes.required(member)
    if not recipe.audit.marks:
        return lambda _: None
    from investigations.pipeline.audits import audit_models
    from scoring.model import Model

    readings = recipes.readings(member, recipe)
    stale = run.readings.exclude(pk__in=[reading.pk for reading in readings.values()]) if run else []
    labels = studies.label_formula(member)
    report = audit_models(
        recipe,
        recipes.tables(readings),
        studies.fitted(member, recipe, readings),
        ranking,
        replaced={reading.dataset.name for reading in stale},
        label_formula=Model.from_json(labels.result["model"])
        if labels.result and run and labels.run_folder == run.folder
        else None,
    )
    return lambda audited: record(member, audited, recipe.audit.marks, report)
