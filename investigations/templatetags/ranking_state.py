"""What several pages say about rankings: whether a retrain is due, and whether one can be put in use."""

from typing import Any

from django import template

from investigations.models import Membership
from investigations.selectors import audits, jobs, rankings, recipes

register = template.Library()
register.simple_tag(audits.obstacle, name="ranking_obstacle")


@register.simple_tag
def retraining_state(member: Membership) -> dict[str, Any]:
    """The latest job that makes a ranking, and what another retrain would take in.

    A ranking that its audit holds back has taken in all that came before it. To retrain for that would fail again.
    """
    in_use, audit = member.investigation.ranking, audits.failure(member)
    held = audit.ranking if audit and audit.holds_back and audit.ranking != in_use else None
    own_audit = audits.audit_of(member, in_use) if held and in_use else None
    return {
        "job": jobs.latest_ranking_job(member, "example", "run", "rank"),
        "changes": recipes.changes_since_run(member, held),
        "new_labels": not held and rankings.has_new_labels(member),
        "audit": audit,
        "held": held,
        "in_use_fails": own_audit and own_audit.holds_back,
    }
