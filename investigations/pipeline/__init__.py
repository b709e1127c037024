"""Recipe and tables in; link groups, measures and rankings out. Jobs and `leadline run` share it."""

from investigations.pipeline.automatic import all_measures
from investigations.pipeline.checking import check_recipe
from investigations.pipeline.conditions import Condition, Filter
from investigations.pipeline.decisions import read_labels, read_verdicts
from investigations.pipeline.export import lead_table, record_table
from investigations.pipeline.keys import find_rows, row_keys
from investigations.pipeline.linking import link_dataset, link_inputs, link_names, link_signature, link_spec
from investigations.pipeline.local import link_and_run, read_tables
from investigations.pipeline.measures import Measure
from investigations.pipeline.preview import preview_filter, preview_measure
from investigations.pipeline.ranking import StoredRanking, build_ranking
from investigations.pipeline.recipe import Recipe, parse_filter, parse_measure, parse_recipe, read_recipe, recipe_toml
from investigations.pipeline.run import build_run
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import Tables
from investigations.pipeline.spelling import respelled
from investigations.pipeline.starters import STARTERS
from investigations.pipeline.stored_run import MeasureInfo, StoredRun
from investigations.pipeline.suggest import key_columns, suggest_key, suggest_recipe
from investigations.pipeline.verdicts import KeyedVerdict, learn_from_verdicts, lessons, row_names

__all__ = [
    "STARTERS",
    "Condition",
    "Filter",
    "KeyedVerdict",
    "Measure",
    "MeasureInfo",
    "Recipe",
    "RecipeError",
    "StoredRanking",
    "StoredRun",
    "Tables",
    "all_measures",
    "build_ranking",
    "build_run",
    "check_recipe",
    "find_rows",
    "key_columns",
    "lead_table",
    "learn_from_verdicts",
    "lessons",
    "link_and_run",
    "link_dataset",
    "link_inputs",
    "link_names",
    "link_signature",
    "link_spec",
    "parse_filter",
    "parse_measure",
    "parse_recipe",
    "preview_filter",
    "preview_measure",
    "read_labels",
    "read_recipe",
    "read_tables",
    "read_verdicts",
    "recipe_toml",
    "record_table",
    "respelled",
    "row_keys",
    "row_names",
    "suggest_key",
    "suggest_recipe",
]
