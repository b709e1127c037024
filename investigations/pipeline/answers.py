"""What `leadline run` says of a recipe's formulas, ratio studies and audit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from investigations.pipeline.local import build_studies
from investigations.pipeline.ranking import StoredRanking
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Tables
from investigations.pipeline.studies import read_study


def model_reports(recipe: Recipe, tables: Tables, ranking: StoredRanking, folder: Path) -> dict[str, Any]:
    """The same reports that the site stores. The audit is None when nothing is marked."""
    folders, audit = build_studies(recipe, recipe.studies, tables, folder), None
    if recipe.audit.marks:
        from investigations.pipeline.audits import audit_models

        audit = audit_models(recipe, tables, folders, ranking)
    known = {measure.name for measure in ranking.run.measures}.union(*(table.names for table in tables.values()))
    return {
        "formulas": {spec.name: read_study(folders[spec.name]) for spec in recipe.formulas},
        "ratio_studies": {spec.name: read_study(folders[spec.name]) for spec in recipe.ratio_studies},
        "audit": audit,
        "idle_marks": [name for name in recipe.audit.marks if name not in known],
    }


def in_lines(reports: dict[str, Any]) -> Iterator[str]:
    for name, formula in reports["formulas"].items():
        accuracy = ", ".join(f"{model} {share:.3f}" for model, share in formula["accuracy"].items())
        yield f"{name} (held-out R²: {accuracy})\n{formula['text']}"
    for name, study in reports["ratio_studies"].items():
        figures = f"COD {study['cod']['value']:.1f}, PRD {study['prd']['value']:.3f}, PRB {study['prb']['value']:.3f}"
        yield f"{name}: {figures}, from {study['sales']:,} sales."
    for name in reports["idle_marks"]:
        yield f"The audit marks “{name}”, which is neither a ranked measure nor a column. Check its spelling."
    for model in reports["audit"]["models"] if reports["audit"] else ():
        yield " ".join([f"{model['name']} {'FAILS' if model['failed'] else 'passes'} the audit.", *model["reasons"]])
