"""Gathers rows into leads, in an order that follows their keys and not the files."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

import linkage
from investigations.pipeline.hashing import Hashes, hash_texts
from investigations.pipeline.keys import row_keys
from investigations.pipeline.linking import link_names, link_spec
from investigations.pipeline.members import Leads, Members
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Tables
from investigations.pipeline.verdicts import KeyedVerdict, place_verdicts
from investigations.tables import Source
from scoring.measures.categories import Positions


class RowKeys:
    """The keys of some rows of a table, or of all."""

    def __init__(self, table: Source, columns: Sequence[str], rows: Positions | None) -> None:
        self._texts = row_keys(table, columns, rows)
        self._hashes = hash_texts(self._texts)
        self.rows = np.arange(len(table)) if rows is None else rows
        self._places = np.zeros(len(table), dtype=np.int32)
        self._places[self.rows] = np.arange(len(self.rows))

    def texts_of(self, rows: Positions) -> pa.Array:
        return self._texts.take(self._places[rows])

    def hashes_of(self, rows: Positions) -> Hashes:
        return self._hashes[self._places[rows]]


@dataclass(frozen=True)
class Grouped:
    leads: Leads
    keys: Mapping[str, RowKeys]
    lost_verdicts: Sequence[KeyedVerdict]


def group_rows(
    recipe: Recipe, tables: Tables, link_sets: Mapping[str, Path], verdicts: Sequence[KeyedVerdict]
) -> Grouped:
    """Leads go in the order of their lowest key hash. So do the rows in a lead, which makes every sum repeatable."""
    size, names = len(tables[recipe.primary]), link_names(recipe)
    links = {name: linkage.Links.load(link_sets[name]) for name in names}
    placed, cut_offs, lost = {}, {}, [verdict for verdict in verdicts if verdict.dataset not in names]
    for name in names:
        side = None if name == recipe.primary else name
        placed[side], missing = place_verdicts(recipe, name, tables, verdicts)
        cut_offs[side] = link_spec(recipe, name).min_probability
        lost += missing
    repeats, others = links.get(recipe.primary), {name: links[name] for name in recipe.linked_datasets}

    def keys_of(name: str) -> RowKeys:
        rows = None if name == recipe.primary else _offered_rows(links[name], placed[name])
        return RowKeys(tables[name], recipe.datasets[name].key, rows)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        keyed = {name: pool.submit(keys_of, name) for name in (recipe.primary, *recipe.linked_datasets)}
        groups = (
            linkage.group(size, others, repeats, placed, cut_offs) if names else linkage.Groups(np.arange(size), {})
        )
    keys = {name: each.result() for name, each in keyed.items()}
    by_key = np.argsort(keys[recipe.primary].hashes_of(np.arange(size)))
    first_place = np.full(len(groups), size)
    np.minimum.at(first_place, groups.party[by_key], np.arange(size))
    lead_of_party = np.empty(len(groups), dtype=np.int64)
    lead_of_party[np.argsort(first_place)] = np.arange(len(groups))

    tied = _ties(groups.party, by_key[first_place][groups.party], repeats)
    members = {recipe.primary: tied.take(by_key).renumbered(lead_of_party)}
    for name in recipe.linked_datasets:
        found = groups.members[name]
        party, row, primary_row, pair = (
            np.asarray(column, dtype=np.int64) for column in (found.party, found.row, found.primary_row, found.pair)
        )
        linked = Members(party, row, primary_row, pair, np.asarray(found.probability, dtype=np.float64))
        members[name] = linked.take(np.argsort(keys[name].hashes_of(row))).renumbered(lead_of_party)
    return Grouped(Leads(len(groups), members, links), keys, lost)


def _offered_rows(links: linkage.Links, verdicts: Sequence[linkage.Verdict]) -> Positions:
    """The rows of the other dataset that a stored pair or a person ties to a primary row."""
    offered = np.zeros(links.right_rows, dtype=bool)
    offered[links.column("right")] = offered[[verdict.right for verdict in verdicts if verdict.same]] = True
    return np.flatnonzero(offered)


def _ties(party: Positions, first_row: Positions, repeats: linkage.Links | None) -> Members:
    """The primary rows by party. Each but a party's first is tied to its likeliest repeat, or else to that first."""
    rows = np.arange(len(party))
    tied = Members(party, rows, first_row.copy(), np.full(len(rows), -1), np.full(len(rows), np.nan))
    if repeats is not None:
        left, right, probability = (repeats.column(name) for name in ("left", "right", "probability"))
        pair = np.tile(np.flatnonzero(party[left] == party[right]), 2)
        forwards = np.arange(len(pair)) < len(pair) // 2
        row, other = np.where(forwards, left[pair], right[pair]), np.where(forwards, right[pair], left[pair])
        order = np.lexsort((other != first_row[row], -probability[pair], row))
        best = order[np.diff(row[order], prepend=-1) > 0]
        best = best[row[best] != first_row[row[best]]]
        tied.primary_row[row[best]], tied.pair[row[best]] = other[best], pair[best]
        tied.probability[row[best]] = probability[pair[best]]
    return tied
