"""Follows a recipe from its files to a ranking, in one process and one folder."""

from collections.abc import Sequence
from pathlib import Path

from investigations.pipeline.checking import check_recipe
from investigations.pipeline.linking import link_dataset, link_names
from investigations.pipeline.model_recipes import StudyRecipe
from investigations.pipeline.progress import Progress, part_of
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.run import build_run
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import NOTHING_FITTED, Fitted, Tables
from investigations.pipeline.stored_run import StoredRun
from investigations.pipeline.studies import build_study
from investigations.pipeline.verdicts import KeyedVerdict
from investigations.tables import StoredTable, read_table


def read_tables(recipe: Recipe, base: Path, folder: Path, progress: Progress | None = None) -> Tables:
    """Read the recipe's files, named relative to `base`. Each is stored in `folder`, so only one is ever in memory."""
    paths = {}
    for name in recipe.used_datasets:
        if (file := recipe.datasets[name].file) is None:
            raise RecipeError(f'The recipe names no file for {name}. Add file = "{name}.csv" under [datasets.{name}].')
        paths[name] = base / file
        if not paths[name].is_file():
            raise RecipeError(
                f"The file for {name}, {paths[name]}, does not exist. Paths start at the recipe’s folder."
            )
    tables = {}
    for number, (name, path) in enumerate(paths.items()):
        report = part_of(progress, number / len(paths), (number + 1) / len(paths))
        parsing, saving = part_of(report, 0, 0.5), part_of(report, 0.5, 1)
        read_table(path, recipe.datasets[name].read, progress=parsing).save(folder / f"table-{number}", saving)
        tables[name] = StoredTable(folder / f"table-{number}")
    return tables


def build_studies(recipe: Recipe, studies: Sequence[StudyRecipe], tables: Tables, folder: Path) -> dict[str, Path]:
    """The folder of each of these formulas or ratio studies. One that is already there is not made again."""
    folders = {study.name: folder / f"study-{recipe.studies.index(study)}" for study in studies}
    for study in studies:
        if not folders[study.name].exists():
            build_study(study, tables, recipe.seed, folders[study.name])
    return folders


def link_and_run(
    recipe: Recipe,
    tables: Tables,
    folder: Path,
    verdicts: Sequence[KeyedVerdict] = (),
    previous: StoredRun | None = None,
    progress: Progress | None = None,
    models: Fitted = NOTHING_FITTED,
) -> StoredRun:
    check_recipe(recipe, tables)
    link_sets = {name: folder / f"links-{number}" for number, name in enumerate(link_names(recipe))}
    steps = len(link_sets) + 1
    for number, (name, link_set) in enumerate(link_sets.items()):
        link_dataset(recipe, name, tables, link_set, part_of(progress, number / steps, (number + 1) / steps))
    fitted = {**build_studies(recipe, recipe.measured_formulas, tables, folder), **models}
    return build_run(
        recipe, tables, link_sets, verdicts, folder / "run", previous, part_of(progress, 1 - 1 / steps, 1), fitted
    )
