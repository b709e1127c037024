"""Finds the rows that verdicts were given on, in files that may be newer than they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from investigations.pipeline.keys import find_rows
from investigations.pipeline.recipe import KnownPair, Recipe
from investigations.pipeline.renaming import keeps_name
from investigations.pipeline.scope import Tables
from investigations.pipeline.suggest import key_columns
from investigations.pipeline.text import cells
from linkage import Verdict
from scoring.measures.categories import Positions


@dataclass(frozen=True)
class KeyedVerdict:
    """`left_key` is a primary row. So is `right_key`, when `dataset` is the primary.

    The names are those that the rows had when they were judged, or blank if that is not known.
    """

    dataset: str
    left_key: str
    right_key: str
    same: bool
    left_name: str = ""
    right_name: str = ""


def row_names(recipe: Recipe, dataset: str, tables: Tables, rows: Positions) -> list[str]:
    """What these rows have in the columns that are matched as names."""
    columns = [cells(tables[dataset], name, rows).to_pylist() for name in recipe.match_columns(dataset, "name")]
    return [" ".join(column[place] for column in columns if column[place]) for place in range(len(rows))]


def place_verdicts(
    recipe: Recipe, name: str, tables: Tables, verdicts: Sequence[KeyedVerdict]
) -> tuple[list[Verdict], list[KeyedVerdict]]:
    """One dataset's verdicts by row, and those that found no row.

    A parcel keeps its id when it is sold, so "same" also needs the names. "Different" accuses nobody, and stands.
    """
    verdicts = [verdict for verdict in verdicts if verdict.dataset == name]
    if not verdicts:
        return [], []
    asked = [one if one.same else replace(one, left_name="", right_name="") for one in verdicts]
    left = _rows(recipe, recipe.primary, tables, [(one.left_key, one.left_name) for one in asked])
    right = _rows(recipe, name, tables, [(one.right_key, one.right_name) for one in asked])
    placed, lost = [], []
    for verdict, *rows in zip(verdicts, left, right, strict=True):
        if min(rows) < 0:
            lost.append(verdict)
        else:
            one, other = sorted(rows) if name == recipe.primary else rows
            placed.append(Verdict(one, other, verdict.same))
    return placed, lost


def learn_from_verdicts(recipe: Recipe, verdicts: Sequence[KeyedVerdict]) -> Recipe:
    """The recipe with these verdicts as the linker's known cases.

    They are written into the recipe so that later verdicts change no stored link, and a run can be made again exactly.
    """
    links = []
    for link in recipe.links:
        latest = {(one.left_key, one.right_key): one for one in verdicts if one.dataset == link.dataset}
        known = tuple(
            KnownPair(left=left, right=right, same=one.same, left_name=one.left_name, right_name=one.right_name)
            for (left, right), one in sorted(latest.items())
        )
        links.append(link.model_copy(update={"learn_from": known}))
    return recipe.changed(links=links)


def lessons(recipe: Recipe) -> list[KeyedVerdict]:
    """The known cases that are written in the recipe."""
    return [
        KeyedVerdict(link.dataset, pair.left, pair.right, pair.same, pair.left_name, pair.right_name)
        for link in recipe.links
        for pair in link.learn_from
    ]


def _rows(recipe: Recipe, dataset: str, tables: Tables, wanted: Sequence[tuple[str, str]]) -> list[int]:
    """The row with each key and name, or -1."""
    rows = find_rows(tables[dataset], key_columns(recipe, dataset, tables), [key for key, _ in wanted])
    if recipe.match_columns(dataset, "name"):
        found = np.flatnonzero(rows >= 0)
        for place, name in zip(found.tolist(), row_names(recipe, dataset, tables, rows[found]), strict=True):
            if not keeps_name(wanted[place][1], name):
                rows[place] = -1
    return list(rows.tolist())
