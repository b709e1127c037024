"""Fitting a formula, on a dataset or on the team's labels, or making a ratio study."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from investigations import access, files
from investigations.errors import Invalid
from investigations.jobs.attempt import Attempt, Progress
from investigations.models import Reading, Study
from investigations.pipeline import Recipe
from investigations.pipeline.model_recipes import RatioStudyRecipe, StudyRecipe
from investigations.pipeline.studies import build_label_study, build_study
from investigations.selectors import recipes, studies
from investigations.selectors.decisions import Decisions
from investigations.selectors.stored import stored_run
from investigations.services import audits

TITLE = "Working out the figures"


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    member, name = attempt.member, attempt.arguments["name"]
    recipe = recipes.required(member)
    spec = next((study for study in recipe.studies if study.name == name), None)
    if spec is not None:
        ensure(attempt, recipe, spec, recipes.readings(member, recipe), attempt.progress)
    elif name == studies.LABELS:
        _explain_labels(attempt, recipe)
    else:
        raise Invalid(f"“{name}” is no longer in the recipe.")

    def publish() -> dict[str, Any]:
        if recipe.audit.marks and not isinstance(spec, RatioStudyRecipe):
            audits.start(member)
        return {"name": name}

    return publish


def ensure(
    attempt: Attempt, recipe: Recipe, spec: StudyRecipe, readings: Mapping[str, Reading], progress: Progress
) -> Path:
    """The study's folder, made now unless one from the same file and settings is there."""
    signature = studies.signature(recipe, spec, readings)
    study = access.owned(attempt.member, Study).filter(signature=signature).first()
    if study is None:
        tables = recipes.tables(readings)
        study = _keep(
            attempt, spec.name, signature, lambda path: build_study(spec, tables, recipe.seed, path, progress)
        )
    return files.local(study.folder)


def _explain_labels(attempt: Attempt, recipe: Recipe) -> None:
    ranking = attempt.member.investigation.ranking
    if ranking is None:
        raise Invalid("Nothing has been ranked yet, so there are no labels to explain.")
    run = stored_run(ranking.run)
    labels = Decisions(attempt.member, run).training_labels()
    lasso = run.ranker.rank(labels, "plain" if recipe.ranking.model == "plain" else "guided")
    _keep(
        attempt,
        studies.LABELS,
        ranking.run.folder,
        lambda path: build_label_study(lasso, path, attempt.progress),
    )


def _keep(attempt: Attempt, name: str, signature: str, build: Callable[[Path], None]) -> Study:
    """A study is whole once its folder is stored, so it is kept even if the job that needed it fails later."""

    def stored() -> str:
        with attempt.folder("study") as (path, folder):
            build(path)
        return folder

    member, folder = attempt.member, attempt.once(f"study {signature}", stored)
    study = Study.objects.create(
        investigation=member.investigation, author=member.user, name=name, signature=signature, folder=folder
    )
    access.owned(member, Study).filter(name=name, pk__lt=study.pk).delete()
    return study
