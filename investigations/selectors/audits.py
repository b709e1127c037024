"""The audits of rankings and formulas, and the marks that they judge by."""

from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import QuerySet

from investigations import access
from investigations.models import Audit, Membership, Ranking
from investigations.pipeline import all_measures
from investigations.pipeline.automatic import described
from investigations.pipeline.model_recipes import Mark
from investigations.selectors import recipes
from investigations.selectors.rankings import list_rankings


@dataclass(frozen=True)
class Markable:
    name: str
    description: str
    mark: Mark | None
    left_out: bool


def list_audits(member: Membership) -> QuerySet[Audit]:
    return access.owned(member, Audit).select_related("accepted_by")


def get_audit(member: Membership, audit_id: int) -> Audit:
    return access.one(list_audits(member), "audit", pk=audit_id)


def marks(member: Membership) -> dict[str, Mark]:
    recipe = recipes.current(member)
    return dict(recipe.audit.marks) if recipe else {}


def audit_of(member: Membership, ranking: Ranking | None) -> Audit | None:
    """The ranking's latest audit, if it was judged by today's marks."""
    today = marks(member)
    audit = list_audits(member).filter(ranking=ranking).order_by("pk").last() if today else None
    return audit if audit and audit.marks == today else None


def obstacle(member: Membership, ranking: Ranking) -> Literal["unaudited", "fails"] | None:
    """What keeps a ranking from being put in use: going back must not be a way round the audit."""
    if all(role == "relevant" for role in marks(member).values()):
        return None
    if (audit := audit_of(member, ranking)) is None:
        return "unaudited"
    return "fails" if audit.holds_back else None


def held_ranking(member: Membership) -> Ranking | None:
    """The newest ranking, if it failed its audit and so has not taken over the queue."""
    newest = list_rankings(member).order_by("pk").last()
    if newest is None or newest == member.investigation.ranking:
        return None
    audit = newest.audits.order_by("pk").last()
    return newest if audit and audit.holds_back else None


def failure(member: Membership) -> Audit | None:
    """The failed audit that the team should know of: of the model that is held back, or else of the one in use."""
    if not marks(member):
        return None
    audit = audit_of(member, held_ranking(member) or member.investigation.ranking)
    return audit if audit and audit.failed else None


def model_report(member: Membership, kind: str, name: str | None = None) -> dict[str, Any] | None:
    """What the latest audit by today's marks says of one formula."""
    audit = list_audits(member).order_by("pk").last()
    models = audit.report["models"] if audit and audit.marks == marks(member) else []
    return next((model for model in models if model["kind"] == kind and name in (None, model["name"])), None)


def markable(member: Membership) -> list[Markable]:
    """The ranked measures, then the columns that formulas use, then whatever else still has a mark."""
    recipe = recipes.required(member)
    measures = all_measures(recipe, recipes.tables(recipes.readings(member, recipe)))
    descriptions = {measure.name: described(measure, recipe) for measure in measures if measure.ranked}
    used = set(descriptions) - set(recipe.ranking.left_out)
    for formula in recipe.formulas:
        used.update(formula.columns)
        for column in formula.columns:
            descriptions.setdefault(column, f"A column of {formula.dataset}, in the formula “{formula.name}”")
    descriptions |= {name: "No model uses this" for name in recipe.audit.marks if name not in descriptions}
    return [Markable(name, text, recipe.audit.marks.get(name), name not in used) for name, text in descriptions.items()]
