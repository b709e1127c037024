"""Small tables from text, runs of them, and one small invented county."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pandas as pd
import pytest

from investigations import pipeline
from investigations.pipeline.example import write_county
from investigations.tables import read_table


class Workshop:
    def __init__(self, folder):
        self.folders = (folder / str(number) for number in itertools.count())

    def table(self, content):
        path = next(self.folders).with_suffix(".csv")
        path.write_text(content.to_csv(index=False) if isinstance(content, pd.DataFrame) else dedent(content).lstrip())
        return read_table(path)

    def recipe(self, tables, **parts):
        return pipeline.parse_recipe({"primary": next(iter(tables)), "datasets": {name: {} for name in tables}} | parts)

    def run(self, tables, *, verdicts=(), previous=None, **parts):
        return pipeline.link_and_run(self.recipe(tables, **parts), tables, next(self.folders), verdicts, previous)

    def rank(self, run, labels=None, **options):
        return pipeline.build_ranking(run, pd.Series(labels or {}, dtype=float), next(self.folders), **options)

    def measures(self, run):
        """A row for each lead, under the key that stands for it."""
        columns = {measure.name: pd.Series(run.column(measure.id)).to_numpy() for measure in run.measures}
        return pd.DataFrame(columns, index=run.keys.to_pylist()).sort_index()


@pytest.fixture
def make(tmp_path):
    return Workshop(tmp_path)


@dataclass
class County:
    folder: Path
    recipe: pipeline.Recipe
    tables: dict
    link_sets: dict
    run: pipeline.StoredRun

    def run_again(self, folder, verdicts=(), previous=None, **parts):
        return pipeline.build_run(self.recipe.changed(**parts), self.tables, self.link_sets, verdicts, folder, previous)


@pytest.fixture(scope="session")
def county(tmp_path_factory):
    folder = tmp_path_factory.mktemp("county")
    write_county(folder, permits=400)
    recipe = pipeline.read_recipe(folder / "recipe.toml")
    tables = pipeline.read_tables(recipe, folder, folder)
    link_sets = {name: folder / f"links-{name}" for name in pipeline.link_names(recipe)}
    for name, link_set in link_sets.items():
        pipeline.link_dataset(recipe, name, tables, link_set)
    return County(folder, recipe, tables, link_sets, pipeline.build_run(recipe, tables, link_sets, [], folder / "run"))
