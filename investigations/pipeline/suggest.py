"""Guesses what a recipe leaves unsaid: keys, titles, and the fields to match on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa

import linkage
from investigations.pipeline.keys import content_columns
from investigations.pipeline.recipe import MatchField, Recipe, parse_recipe
from investigations.pipeline.scope import Tables
from investigations.tables import Source

# An id that repeats more than this names something else, such as the row's agency, and many parties share it.
UNIQUE_SHARE = 0.95
# Enough to tell a name from an address.
SAMPLE_ROWS = 500
# Enough for two files to show that they share names or identifiers.
ROWS_TO_COMPARE = 50_000


@dataclass(frozen=True)
class Naming:
    """The primary columns that name a lead, that place it, and that a search looks in."""

    title: tuple[str, ...]
    subtitle: tuple[str, ...]
    searched: tuple[str, ...]


def suggest_recipe(tables: Tables, primary: str) -> Recipe:
    """Link the primary to every other table that has something to match on."""
    links = []
    for name, table in tables.items():
        if name != primary and (
            fields := linkage.guess_fields(_head(tables[primary], ROWS_TO_COMPARE), _head(table, ROWS_TO_COMPARE))
        ):
            links.append({"dataset": name, "fields": [asdict(field) for field in fields]})
    return completed(
        parse_recipe({"primary": primary, "datasets": {name: {} for name in tables}, "links": links}), tables
    )


def suggest_key(table: Source, match_columns: Sequence[str] = ()) -> tuple[str, ...]:
    """An id column; or else the match fields; or else columns that next month's file is unlikely to change."""
    ids = [profile for column, profile in zip(table.columns, table.profile, strict=True) if column.role == "id"]
    best = max(ids, key=lambda profile: profile.distinct, default=None)
    if best and best.distinct >= UNIQUE_SHARE * best.rows:
        return (best.name,)
    if match_columns:
        return tuple(match_columns)
    kinds = linkage.guess_kinds(_head(table, SAMPLE_ROWS))
    content = [column for column in table.columns if column.name in content_columns(table)] or list(table.columns)
    steady = [column for column in content if column.role != "amount"]
    naming = [column for column in steady if column.role in ("id", "code") or kinds.get(column.name, "text") != "text"]
    if not any(column.role != "date" for column in naming):
        naming = steady if any(column.role == "text" for column in steady) else content
    return tuple(column.name for column in naming)


def key_columns(recipe: Recipe, dataset: str, tables: Tables) -> tuple[str, ...]:
    return recipe.datasets[dataset].key or suggest_key(tables[dataset], recipe.match_columns(dataset))


def completed(recipe: Recipe, tables: Tables) -> Recipe:
    """The recipe with its keys written out."""
    keyed = {
        name: recipe.datasets[name].model_copy(update={"key": key_columns(recipe, name, tables)})
        for name in recipe.used_datasets
    }
    return recipe.model_copy(update={"datasets": recipe.datasets | keyed})


def naming_columns(recipe: Recipe, tables: Tables) -> Naming:
    table = tables[recipe.primary]
    sample = _head(table, SAMPLE_ROWS)
    fields: list[MatchField | linkage.Field] = [field for link in recipe.links for field in link.fields]
    fields += linkage.guess_fields(sample)
    names, addresses = ([field.left for field in fields if field.kind == kind] for kind in ("name", "address"))
    texts = [(column.name,) for column in table.columns if column.role == "text"]
    title = recipe.title or next(iter(names + addresses + texts), ())
    subtitle = next((address for address in addresses if address[0] not in title), ())
    others = [name for name, kind in linkage.guess_kinds(sample).items() if kind in ("name", "address", "identifier")]
    return Naming(title, subtitle, (*title, *subtitle, *others))


def _head(table: Source, rows: int) -> pa.Table:
    return table.take(np.arange(min(len(table), rows)))
