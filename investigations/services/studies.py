"""Asking for formulas and ratio studies, and putting a formula to work as measures or as the ranking."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from investigations import access
from investigations.errors import Invalid
from investigations.models import Job, Membership, Role, Study
from investigations.pipeline import Recipe
from investigations.pipeline.measures import Expected
from investigations.pipeline.model_recipes import FormulaRecipe, RatioStudyRecipe, StudyRecipe
from investigations.pipeline.recipe import explain_invalid
from investigations.selectors import recipes as today
from investigations.selectors import studies
from investigations.services import activity, jobs, recipes

PARTS: dict[type[StudyRecipe], tuple[str, str]] = {
    FormulaRecipe: ("formulas", "formula"),
    RatioStudyRecipe: ("ratio_studies", "ratio study"),
}


@transaction.atomic
def save(member: Membership, kind: type[StudyRecipe], settings: Mapping[str, Any]) -> Job:
    """Adds it to the recipe, in place of any of the same name, and starts to make it."""
    access.require(member, Role.REPORTER)
    try:
        spec = kind.model_validate(settings)
    except ValidationError as error:
        raise Invalid(explain_invalid(error)) from None
    part, noun = PARTS[kind]

    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        by_name = {each.name: each for each in getattr(recipe, part)} | {spec.name: spec}
        return recipe.changed(**{part: tuple(by_name.values())})

    recipes.change(member, edit, f"asked for the {noun} “{spec.name}”")
    return start(member, spec.name)


def start(member: Membership, name: str) -> Job:
    return jobs.start(member, "study", {"name": name}, queue="heavy")


@transaction.atomic
def remove(member: Membership, kind: type[StudyRecipe], name: str) -> None:
    """A formula's measures go with it."""
    access.require(member, Role.REPORTER)
    part, noun = PARTS[kind]

    def edit(_: Recipe | None) -> Recipe:
        recipe, study = today.required(member), studies.get_study(member, kind, name)
        others = [each for each in getattr(recipe, part) if each.name != name]
        measures = [measure for measure in recipe.measures if measure not in study.measures]
        return recipe.changed(**{part: others}, measures=measures)

    recipes.change(member, edit, f"removed the {noun} “{name}”")
    access.owned(member, Study).filter(name=name).delete()


def add_measure(member: Membership, formula: str, actual: str | None) -> Expected:
    """Adds the formula's expected value as a measure or, given an actual column, that column's gap from it."""
    access.require(member, Role.REPORTER)
    spec = studies.get_study(member, FormulaRecipe, formula).spec
    expected = f"expected {spec.name[0].lower()}{spec.name[1:]}"
    name = f"Gap of {actual} from {expected}" if actual else expected[0].upper() + expected[1:]
    measure = Expected(name=name, kind="gap" if actual else "expected", formula=formula, actual=actual or None)

    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        return recipe.changed(measures=[*recipe.measures, measure])

    recipes.change(member, edit, f"added the measure “{name}”")
    return measure


@transaction.atomic
def try_label_formula(member: Membership) -> Job:
    access.require(member, Role.REPORTER)
    if member.investigation.ranking is None:
        raise Invalid("Nothing has been ranked yet, so there are no labels to explain.")
    activity.record(member, "ranking", "asked for a formula on the labels")
    return start(member, studies.LABELS)


@transaction.atomic
def rank_by_label_formula(member: Membership, wanted: bool) -> Job:
    """Makes the formula the ranking's model, or goes back to the Lasso, and retrains."""
    access.require(member, Role.REPORTER)
    if wanted and not studies.label_formula(member).offered:
        raise Invalid(
            "A formula is offered as the ranking once it has predicted held-out labels better than the Lasso."
        )

    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        return recipe.changed(ranking=dict(recipe.ranking) | {"model": "formula" if wanted else "guided"})

    recipes.change(member, edit, f"chose {'a formula on the labels' if wanted else 'the Lasso'} as the model")
    return recipes.retrain(member)
