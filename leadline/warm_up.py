"""Doing a tiny job's work, so that the first real one waits neither for imports nor for the compiler."""

import tempfile
from pathlib import Path

import pandas as pd

from investigations import pipeline
from investigations.pipeline.example import write_county

PERMITS = 100


def warm_up() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_county(folder, PERMITS)
        recipe = pipeline.read_recipe(folder / "recipe.toml")
        run = pipeline.link_and_run(recipe, pipeline.read_tables(recipe, folder, folder), folder)
        pipeline.build_ranking(run, pd.Series([0.0, 10.0]), folder / "ranking")
