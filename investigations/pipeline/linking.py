"""Turns a recipe's links into the linker's terms."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import linkage
from investigations.pipeline.progress import Progress
from investigations.pipeline.recipe import LinkRecipe, MatchField, Recipe
from investigations.pipeline.scope import Tables
from investigations.pipeline.verdicts import lessons, place_verdicts
from investigations.tables import Source
from linkage import Field, LinkSpec, Verdict
from linkage.spec import MOST_FIELDS


class LinkInputs(NamedTuple):
    """What the linker needs. `right` is None for the primary's repeats."""

    left: Source
    right: Source | None
    spec: LinkSpec
    verdicts: list[Verdict]


def link_names(recipe: Recipe) -> tuple[str, ...]:
    """The datasets that need a link set. With any link, that includes the primary, for its repeats."""
    return (*recipe.linked_datasets, recipe.primary) if recipe.links else ()


def link_spec(recipe: Recipe, name: str) -> LinkSpec:
    link = _link(recipe, name)
    fields = tuple(Field(field.kind, field.left, field.right) for field in link.fields)
    return LinkSpec(fields, **link.model_dump(exclude={"dataset", "fields", "learn_from"}))


def link_signature(recipe: Recipe, name: str) -> str:
    """Changes when, with the same files, this dataset must be linked again. A new cut-off needs no new links."""
    known = _link(recipe, name).learn_from
    sides = [recipe.datasets[recipe.primary], recipe.datasets[name]]
    settings = [
        linkage.REVISION,
        recipe.seed,
        name == recipe.primary,
        asdict(replace(link_spec(recipe, name), min_probability=1)),
        [side.model_dump(mode="json", include={"read", "key"} if known else {"read"}) for side in sides],
        [pair.model_dump(exclude_defaults=True) for pair in known],
    ]
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()


def link_inputs(recipe: Recipe, name: str, tables: Tables) -> LinkInputs:
    right = None if name == recipe.primary else tables[name]
    placed, _ = place_verdicts(recipe, name, tables, lessons(recipe))
    return LinkInputs(tables[recipe.primary], right, link_spec(recipe, name), placed)


def link_dataset(recipe: Recipe, name: str, tables: Tables, folder: Path, progress: Progress | None = None) -> None:
    """Write one link set."""
    primary, other, spec, verdicts = link_inputs(recipe, name, tables)
    left_columns = [column for field in spec.fields for column in field.left]
    right_columns = [column for field in spec.fields for column in field.right]
    left = primary.select(list(dict.fromkeys(left_columns + right_columns if other is None else left_columns)))
    right = None if other is None else other.select(list(dict.fromkeys(right_columns)))
    linkage.link(left, right, spec, verdicts=verdicts, seed=recipe.seed, progress=progress).save(folder)


def _link(recipe: Recipe, name: str) -> LinkRecipe:
    """The recipe's link. Unless it says otherwise, repeats are found on every field that the primary is linked by."""
    if link := recipe.link_to(name):
        return link
    fields = [
        MatchField(kind=each.kind, left=each.left, right=each.left) for link in recipe.links for each in link.fields
    ]
    return LinkRecipe(
        dataset=name,
        fields=tuple(dict.fromkeys(fields))[:MOST_FIELDS],
        same="household" if all(link.same == "household" for link in recipe.links) else "person",
        ignore=tuple(sorted({value for link in recipe.links for value in link.ignore})),
        keep=tuple(sorted({value for link in recipe.links for value in link.keep})),
    )
