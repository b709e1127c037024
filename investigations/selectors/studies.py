"""The recipe's formulas and ratio studies, with what has become of each."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from investigations import access, files
from investigations.errors import NotFound
from investigations.models import Job, Membership, Reading, Study
from investigations.pipeline import Recipe
from investigations.pipeline.measures import Expected
from investigations.pipeline.model_recipes import FormulaRecipe, StudyRecipe
from investigations.pipeline.studies import read_study
from investigations.selectors import jobs, recipes

LABELS = ""  # the name of the study of the team's labels, which no other study can have


@dataclass(frozen=True)
class StudyState:
    """`result` is None until it has been made, and again once its file or its settings have changed."""

    spec: StudyRecipe
    result: dict[str, Any] | None
    job: Job | None
    measures: tuple[Expected, ...]

    @property
    def state(self) -> str:
        if self.result is not None:
            return "done"
        if self.job and self.job.is_unfinished:
            return "working"
        return "failed" if self.job and self.job.state == Job.State.FAILED else "out of date"


@dataclass(frozen=True)
class LabelFormula:
    """The last test of a formula on the labels. It is `current` while the leads and their measures are the same."""

    result: dict[str, Any] | None
    job: Job | None
    run_folder: str | None
    current: bool
    in_use: bool

    @property
    def offered(self) -> bool:
        return bool(self.result and self.result["beats_lasso"] and self.current and not self.in_use)


def signature(recipe: Recipe, spec: StudyRecipe, readings: Mapping[str, Reading]) -> str:
    folder = readings[spec.dataset].folder if spec.dataset in readings else None
    return hashlib.sha256(f"{folder} {recipe.seed} {spec.model_dump_json()}".encode()).hexdigest()


def fitted(member: Membership, recipe: Recipe, readings: Mapping[str, Reading]) -> dict[str, Path]:
    """The folders of the studies that are up to date."""
    wanted = [signature(recipe, spec, readings) for spec in recipe.studies]
    rows = access.owned(member, Study).filter(signature__in=wanted)
    return {study.name: files.local(study.folder) for study in rows}


def list_studies(member: Membership, kind: type[StudyRecipe]) -> list[StudyState]:
    recipe = recipes.current(member)
    if recipe is None or not (specs := [spec for spec in recipe.studies if isinstance(spec, kind)]):
        return []
    folders = fitted(member, recipe, recipes.readings(member, recipe))
    measures = [measure for measure in recipe.measures if isinstance(measure, Expected) and kind is FormulaRecipe]
    return [
        StudyState(
            spec,
            read_study(folders[spec.name]) if spec.name in folders else None,
            None if spec.name in folders else _latest_job(member, spec.name),
            tuple(measure for measure in measures if measure.formula == spec.name),
        )
        for spec in specs
    ]


def get_study(member: Membership, kind: type[StudyRecipe], name: str) -> StudyState:
    for study in list_studies(member, kind):
        if study.spec.name == name:
            return study
    raise NotFound(f"There is no such {'formula' if kind is FormulaRecipe else 'ratio study'}.")


def label_formula(member: Membership) -> LabelFormula:
    study, ranking = access.owned(member, Study).filter(name=LABELS).last(), member.investigation.ranking
    recipe = recipes.current(member)
    return LabelFormula(
        result=read_study(files.local(study.folder)) if study else None,
        job=_latest_job(member, LABELS),
        run_folder=study.signature if study else None,
        current=bool(study and ranking and study.signature == ranking.run.folder),
        in_use=bool(recipe and recipe.ranking.model == "formula"),
    )


def _latest_job(member: Membership, name: str) -> Job | None:
    return jobs.list_jobs(member).filter(kind="study", arguments__name=name).first()
