"""Marking measures for the audit, and deciding what becomes of a model that fails it."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from investigations import access
from investigations.errors import Invalid
from investigations.models import Audit, Investigation, Job, Membership, Ranking, Role
from investigations.pipeline import Recipe, all_measures
from investigations.pipeline.measures import Summary
from investigations.pipeline.model_recipes import FormulaRecipe, Mark
from investigations.pipeline.scope import find_column
from investigations.selectors import audits
from investigations.selectors import recipes as today
from investigations.selectors.rankings import get_ranking
from investigations.services import activity, jobs, recipes, studies


@transaction.atomic
def mark(member: Membership, changes: Mapping[str, Mark | None]) -> Job:
    """Changes these marks and leaves the others, so that two members never undo each other. None removes a mark."""
    access.require(member, Role.REPORTER)
    known = {each.name for each in audits.markable(member)}
    if unknown := [name for name in changes if name not in known]:
        raise Invalid(f"“{unknown[0]}” is neither a ranked measure nor a column that a formula uses.")

    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        marks = {name: role for name, role in {**recipe.audit.marks, **changes}.items() if role}
        return recipe.changed(audit={"marks": marks})

    if changes:
        said = "; ".join(f"“{name}” {role or 'no longer'}" for name, role in changes.items())
        recipes.change(member, edit, f"marked {said}")
    return start(member)


@transaction.atomic
def watch(member: Membership, dataset: str, column: str) -> Job:
    """Audits against a column that no model may use: it becomes a measure that is sensitive and left out."""
    name = f"{column} ({dataset})"

    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        tables = today.tables(today.readings(member, recipe))
        if dataset not in tables:
            raise Invalid(f"The recipe does not use {dataset}. Choose from: {', '.join(tables)}.")
        is_number = find_column(dataset, tables[dataset], column).type == "number"
        measure = Summary(name=name, dataset=dataset, how="mean" if is_number else "commonest", column=column)
        marked = [name, column] if any(formula.dataset == dataset for formula in recipe.formulas) else [name]
        return recipe.changed(
            measures=[*recipe.measures, measure],
            ranking=dict(recipe.ranking) | {"left_out": (*recipe.ranking.left_out, name)},
            audit={"marks": {**recipe.audit.marks, **dict.fromkeys(marked, "sensitive")}},
        )

    recipes.change(member, edit, f"marked the column “{column}” of {dataset} sensitive")
    return recipes.retrain(member)


def start(member: Membership, ranking_id: int | None = None) -> Job:
    """Audits one ranking, or else the one in use and any that is held back, with the formulas."""
    today.required(member)
    if ranking_id is not None:
        get_ranking(member, ranking_id)
    return jobs.start(member, "audit", {"ranking": ranking_id}, queue="fast")


def record(member: Membership, ranking: Ranking | None, marks: Mapping[str, Mark], report: dict[str, Any]) -> Audit:
    """Replaces the ranking's audit. An editor's acceptance stands while the model fails for the very same reasons."""
    earlier = access.owned(member, Audit).filter(ranking=ranking)
    accepted = next(
        (old for old in earlier.exclude(accepted_by=None) if old.report["reasons"] == report["reasons"]), None
    )
    earlier.delete()
    return Audit.objects.create(
        investigation=member.investigation,
        author=member.user,
        ranking=ranking,
        marks=marks,
        report=report,
        failed=report["failed"],
        accepted_by=accepted.accepted_by if accepted else None,
        accepted_because=accepted.accepted_because if accepted else "",
    )


@transaction.atomic
def accept(member: Membership, audit_id: int, reason: str) -> Audit:
    """Lets this one failed ranking take over the queue. The next that fails must be accepted again."""
    access.require(member, Role.EDITOR)
    member.investigation = activity.lock(member)
    audit = audits.get_audit(member, audit_id)
    if not audit.holds_back:
        raise Invalid("This model is not waiting to be accepted.")
    if audit.marks != audits.marks(member):
        raise Invalid("The marks have changed since this audit. Audit the model again first.")
    if not reason.strip():
        raise Invalid("Say why the model may be used all the same. The reason is kept with the audit.")
    audit.accepted_by, audit.accepted_because = member.user, reason.strip()
    audit.save(update_fields=["accepted_by", "accepted_because"])
    Investigation.objects.filter(pk=member.investigation_id).update(ranking=audit.ranking)
    activity.record(member, "ranking", f"accepted {audit.ranking}, which failed its audit: {reason.strip()}")
    return audit


@transaction.atomic
def leave_out(member: Membership, name: str) -> Job:
    """Takes a measure out of the ranking, and a column out of every formula, and makes those again."""
    access.require(member, Role.REPORTER)
    if name not in {each.name for each in audits.markable(member) if not each.left_out}:
        raise Invalid(f"No model uses “{name}”.")
    refitted = [formula.name for formula in today.required(member).formulas if name in formula.columns]

    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        measures = all_measures(recipe, today.tables(today.readings(member, recipe)))
        left_out = {*recipe.ranking.left_out, *(measure.name for measure in measures if measure.name == name)}
        return recipe.changed(
            ranking=dict(recipe.ranking) | {"left_out": sorted(left_out)},
            formulas=[_without(formula, name) for formula in recipe.formulas],
        )

    recipes.change(member, edit, f"left out “{name}”")
    for formula in refitted:
        studies.start(member, formula)
    return recipes.retrain(member)


def require_cleared(member: Membership, ranking: Ranking) -> None:
    obstacle = audits.obstacle(member, ranking)
    if obstacle == "unaudited":
        raise Invalid(f"Ranking {ranking.number} has not been audited by today’s marks. Choose it under Audit first.")
    if obstacle == "fails":
        raise Invalid(f"Ranking {ranking.number} fails its audit. An editor can accept it under Audit.")


def _without(formula: FormulaRecipe, column: str) -> dict[str, Any]:
    using = [name for name in formula.columns if name != column] if column in formula.columns else formula.using
    place = None if column in (formula.place or ()) else formula.place
    return dict(formula) | {"using": [name for name in using if name not in (place or ())], "place": place}
