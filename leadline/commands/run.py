"""`leadline run`: files in, ranked leads out, with no database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from leadline.output_files import kind_of
from leadline.terminal import progress_bar, say

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
LINES_NAMED = 10
# Where the progress bar stands after each step.
READ, MEASURED, RANKED = 0.2, 0.85, 0.9


@click.command()
@click.argument("recipe_file", metavar="RECIPE.toml", type=EXISTING_FILE)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .csv or .xlsx file.")
@click.option("--labels", type=EXISTING_FILE, help="Labels to learn from: the columns label, and id or key.")
@click.option("--verdicts", type=EXISTING_FILE, help="Verdicts on matches: dataset, left_key, right_key, same.")
@click.option("--records", is_flag=True, help="Write one row for each record of a lead, not one row a lead.")
@click.option("--models", type=click.Path(dir_okay=False, path_type=Path), help="A .json file for formulas and audit.")
@click.option("--accept-failed-audit", is_flag=True, help="Write the leads even if the ranking fails its audit.")
def command(
    recipe_file: Path,
    out: Path,
    labels: Path | None,
    verdicts: Path | None,
    records: bool,
    models: Path | None,
    accept_failed_audit: bool,
) -> None:
    """Follow a recipe and write the ranked leads."""
    import pandas as pd

    from investigations import pipeline
    from investigations.pipeline.answers import in_lines, model_reports
    from investigations.pipeline.classifiers import model_files
    from investigations.pipeline.files import write_json
    from investigations.pipeline.progress import part_of
    from investigations.tables import read_table, write_table

    with _explained(), TemporaryDirectory(prefix="leadline-") as scratch, progress_bar("Starting") as progress:
        folder = Path(scratch)
        recipe = pipeline.read_recipe(recipe_file)
        inputs = [
            recipe_file,
            labels,
            verdicts,
            *(recipe_file.parent / (each.file or "") for each in recipe.datasets.values()),
        ]
        if out.resolve() in [path.resolve() for path in inputs if path]:
            raise click.ClickException(f"{out} is one of the inputs. Choose another file for --out.")
        if models and models.resolve() in [path.resolve() for path in (*inputs, out) if path]:
            raise click.ClickException(f"{models} is already in use. Choose another file for --models.")
        if not out.parent.is_dir():
            raise click.ClickException(f"The folder {out.parent} does not exist.")
        with _explained(verdicts):
            judged = pipeline.read_verdicts(read_table(verdicts)) if verdicts else []
        label_table = read_table(labels) if labels else None
        tables = pipeline.read_tables(recipe, recipe_file.parent, folder, part_of(progress, 0, READ))
        recipe = pipeline.respelled(recipe, tables)
        for source in tables.values():
            doubts = [question.message for question in source.receipt.questions]
            for doubt in doubts + [warning.message for warning in source.receipt.warnings]:
                say(f"{source.name}: {doubt}")
        known = [measure.name for measure in pipeline.all_measures(recipe, tables)]
        if unknown := [name for name in recipe.ranking.left_out if name not in known]:
            raise click.ClickException(f"left_out names “{unknown[0]}”, which is not a measure: {', '.join(known)}.")

        learned, linking = model_files(recipe, recipe_file.parent), part_of(progress, READ, MEASURED)
        run = pipeline.link_and_run(recipe, tables, folder, judged, progress=linking, models=learned)
        with _explained(labels):
            given, lost = (
                (pd.Series(dtype=float), []) if label_table is None else pipeline.read_labels(label_table, run)
            )
        ranking = pipeline.build_ranking(run, given, folder / "ranking", progress=part_of(progress, MEASURED, RANKED))
        progress(RANKED, "Checking the models")
        reports = model_reports(recipe, tables, ranking, folder)
        for line in in_lines(reports):
            say(line)
        if models:
            write_json(models, reports)
        if reports["audit"] and reports["audit"]["failed"] and not accept_failed_audit:
            raise click.ClickException("No leads were written. Leave the measure out, or pass --accept-failed-audit.")
        progress(RANKED, "Writing the leads")
        label_column = pd.Series(given.reindex(ranking.order), dtype="Float64")
        export = pipeline.record_table if records else pipeline.lead_table
        kind = kind_of(out)
        write_table(export(ranking, tables, ranking.order, {"label": label_column.array}, judged, kind), out, kind)
        for line in _account(run.summary, lost):
            say(line)
        say(f"Wrote {out}. Leads ranked: {len(run):,}. Labels learned from: {len(given):,}.")


def _account(summary: dict[str, Any], lost_lines: list[int]) -> Iterator[str]:
    for name, counts in summary["datasets"].items():
        yield f"{counts['matched']:,} of {summary['primary_rows']:,} rows have a match in {name}."
    for rule in summary["filters"]:
        yield f"Dropped {rule['dropped']:,} where {rule['description']}."
    for verdict in summary["lost_verdicts"]:
        left, right = _judged(verdict, "left"), _judged(verdict, "right")
        yield f"No row for the verdict on {left} and {right} in {verdict['dataset']}."
    if lost_lines:
        lines = ", ".join(map(str, lost_lines[:LINES_NAMED])) + (", …" if len(lost_lines) > LINES_NAMED else "")
        yield f"No ranked lead for {len(lost_lines):,} of the labels (line {lines})."


def _judged(verdict: dict[str, Any], side: str) -> str:
    key, name = verdict[f"{side}_key"], verdict[f"{side}_name"]
    return f"{key} named {name}" if name else str(key)


@contextmanager
def _explained(file: Path | None = None) -> Iterator[None]:
    """Show an error that is meant for users as a message. `file` is named where the error does not know it."""
    from investigations.pipeline import RecipeError
    from investigations.tables import TableError
    from linkage import LinkError
    from scoring.errors import ScoringError

    try:
        yield
    except RecipeError as error:
        raise click.ClickException(f"{file.name}: {error}" if file else str(error)) from None
    except (TableError, LinkError, ScoringError, OSError) as error:
        raise click.ClickException(str(error)) from None
