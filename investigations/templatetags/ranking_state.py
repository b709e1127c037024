"""The Retrain control, which several pages show."""

from typing import Any

from django import template

from investigations.models import Membership
from investigations.selectors import audits, jobs, recipes

register = template.Library()


@register.simple_tag
def retraining_state(member: Membership) -> dict[str, Any]:
    """The latest job that makes a ranking, and what the current ranking does not reflect."""
    return {
        "job": jobs.latest_ranking_job(member, "example", "run", "rank"),
        "changes": recipes.changes_since_run(member),
        "audit": audits.failure(member),
    }
