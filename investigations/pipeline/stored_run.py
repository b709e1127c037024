"""A finished run, read from its folder. It never changes, so threads may share one."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa

from investigations.pipeline.files import read_columns, read_json
from investigations.pipeline.keys import find_rows
from investigations.pipeline.members import Leads, Members
from investigations.pipeline.recipe import Recipe, parse_recipe
from investigations.pipeline.renaming import keeps_name, name_words
from investigations.pipeline.search import SearchIndex
from investigations.pipeline.text import find
from investigations.pipeline.verdicts import KeyedVerdict
from investigations.tables import Source
from scoring.measures.categories import Flags, Positions

if TYPE_CHECKING:
    from linkage import Links
    from scoring.ranker import Ranker

GROUPS_AT_ONCE = 10_000


@dataclass(frozen=True)
class MeasureInfo:
    id: str
    name: str
    kind: Literal["number", "category"]
    description: str
    found: Mapping[str, float | None] = field(default_factory=dict, compare=False)  # blanks, fills and range
    unit: str = ""  # as in `Values`


class StoredRun:
    """Ranked leads have the positions 0 to len - 1. In the files, the leads that a filter dropped follow them."""

    def __init__(self, folder: Path, link_sets: Mapping[str, Path]) -> None:
        self.folder, self._link_sets = folder, link_sets
        self._files: dict[str, dict[str, pa.Array]] = {}
        self._links: dict[str, Links] = {}

    def __len__(self) -> int:
        return int(self.summary["leads"])

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_json(self.folder / "run.json")

    @property
    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = self.manifest["summary"]
        return summary

    @cached_property
    def recipe(self) -> Recipe:
        """The recipe that was followed, with the keys and the title that were guessed."""
        return parse_recipe(self.manifest["recipe"])

    @cached_property
    def lost_verdicts(self) -> frozenset[KeyedVerdict]:
        return frozenset(KeyedVerdict(**verdict) for verdict in self.summary["lost_verdicts"])

    @cached_property
    def measures(self) -> tuple[MeasureInfo, ...]:
        return tuple(MeasureInfo(**measure) for measure in self.manifest["measures"])

    @cached_property
    def ranker(self) -> Ranker:
        from scoring.ranker import Ranker
        from scoring.wording import with_units

        ranker = Ranker.load(self.folder / "ranker")
        ranker.leads = with_units(ranker.leads, {measure.name: measure.unit for measure in self.measures})
        return ranker

    @property
    def ids(self) -> pa.Array:
        return self._ranked("id")

    @property
    def keys(self) -> pa.Array:
        """The key of one primary row of each lead."""
        return self._ranked("key")

    @property
    def titles(self) -> pa.Array:
        return self._ranked("title")

    @property
    def subtitles(self) -> pa.Array:
        return self._ranked("subtitle")

    @property
    def fingerprints(self) -> Positions:
        fingerprints: Positions = self._ranked("fingerprint").to_numpy().view(np.int64)
        return fingerprints

    @cached_property
    def is_new(self) -> Flags:
        return np.asarray(self._ranked("is_new"))

    def position(self, lead_id: str) -> int | None:
        """A retired id leads to the lead that now holds its rows."""
        directory = self.file("ids")
        place = bisect_left(directory["id"], lead_id, key=lambda entry: entry.as_py())
        if place == len(directory["id"]) or directory["id"][place].as_py() != lead_id:
            return None
        return int(directory["position"][place].as_py())

    def positions(self, lead_ids: Sequence[str | None] | pa.Array) -> Positions:
        """As `position`, for many ids, with -1 for none."""
        directory = self.file("ids")
        return np.append(directory["position"], -1)[find(directory["id"], pa.array(lead_ids, pa.string()))]

    def locate(self, row_keys: Sequence[str | None] | pa.Array) -> Positions:
        """The position of the lead that holds each primary row, or -1."""
        primary = self._members_of(self.recipe.primary)
        found = find(primary["key"], pa.array(row_keys, pa.string()))
        positions = primary["position"].to_numpy()[found]
        return np.where((found >= 0) & (positions < len(self)), positions, -1)

    def row_keys(self, position: int) -> list[str]:
        keys: list[str] = self.members_in(self.recipe.primary, position)["key"].to_pylist()
        return keys

    def link_groups(self) -> Iterator[tuple[str, dict[str, list[str]]]]:
        """The id, and the row keys by dataset, of each lead that has more than one row."""
        starts = {dataset: bounds[: len(self) + 1] for dataset, bounds in self.file("starts").items()}
        linked = np.flatnonzero(sum(np.diff(bounds) for bounds in starts.values()) > 1)
        rows = {name: pa.LargeListArray.from_arrays(starts[name], self._members_of(name)["key"]) for name in starts}
        for batch in pa.table([self.ids, *rows.values()], ["", *rows]).take(linked).to_batches(GROUPS_AT_ONCE):
            for keys in batch.to_pylist():
                yield keys.pop(""), keys

    def still_named(self, position: int, old_title: str) -> bool:
        """Whether the lead is still the party of that title, so that its id has not passed to somebody else."""
        title = self.titles[position].as_py()
        if keeps_name(old_title, title) or keeps_name(title, old_title):
            return True
        # After a merge, the title may come from another of its rows.
        is_merged = len(self.row_keys(position)) > 1
        return is_merged and all(self._index.holds(position, word) for word in name_words(old_title))

    def search(self, text: str) -> Flags:
        """Whether each lead has all the words, or words that begin with them, in its names, addresses and keys."""
        return self._index.search(text)

    def column(self, name: str) -> Any:
        """A measure by its id, or a detector: floats with NaN for a blank, or Arrow text for a category."""
        measures = self.file("measures")
        if name not in measures:
            return self._detectors[name]
        return measures[name].to_numpy() if pa.types.is_floating(measures[name].type) else measures[name]

    def filled(self, measure_id: str) -> Flags:
        """Where a measure rests on a value that was filled from peers."""
        marks = self.file("measures").get(f"{measure_id} filled")
        return np.zeros(len(self), dtype=bool) if marks is None else marks.to_numpy().view(np.bool_)

    @property
    def filled_inputs(self) -> pa.Array:
        """For each lead, the names of the values that were filled from its peers, or null."""
        return self.file("measures")["filled"]

    def members(self, positions: int | Sequence[int] | Positions) -> pa.Table:
        """The rows of these leads, lead by lead in the order given, each lead's primary rows first."""
        parts, places = [], []
        for dataset in self.recipe.used_datasets:
            chosen, place = self._spans(dataset, positions)
            parts.append(_member_table(dataset, self._members_of(dataset), chosen))
            places.append(place)
        return pa.concat_tables(parts).take(np.argsort(np.concatenate(places), kind="stable"))

    def members_in(self, dataset: str, positions: int | Sequence[int] | Positions) -> pa.Table:
        return _member_table(dataset, self._members_of(dataset), self._spans(dataset, positions)[0])

    def near(self, position: int) -> pa.Table:
        """As `members`, for the few likeliest rows of each dataset that are not in the lead."""
        parts = [self.members_in(self.recipe.primary, [])]
        for dataset in self.recipe.used_datasets if self.recipe.links else ():
            near = self._dataset_file("near", dataset)
            start, end = np.searchsorted(near["position"].to_numpy(), [position, position + 1])
            parts.append(_member_table(dataset, near, np.arange(start, end)))
        return pa.concat_tables(parts)

    def pair_keys(self, name: str, pairs: Sequence[int] | Positions) -> tuple[list[str], list[str]]:
        """The left and right row keys of some pairs of a link set."""

        def keys(dataset: str, side: str) -> list[str]:
            known, rows = self._dataset_file("keys", dataset), self.links(name).column(side)[list(pairs)]
            return list(known["key"].take(np.searchsorted(known["row"].to_numpy(), rows)).to_pylist())

        return keys(self.recipe.primary, "left"), keys(name, "right")

    def find_rows(self, dataset: str, table: Source, keys: Sequence[str]) -> Positions:
        """The row with each key, or -1. Rows in a pair are found without searching the whole table."""
        if keys and dataset in self._link_sets:
            known = self._dataset_file("keys", dataset)
            if (places := find(known["key"], pa.array(keys, pa.string()))).min() >= 0:
                return np.asarray(known["row"].take(places))
        return find_rows(table, self.recipe.datasets[dataset].key, keys)

    def row_counts(self, dataset: str, positions: Positions) -> Positions:
        bounds = np.asarray(self.file("starts")[dataset])
        counts: Positions = bounds[positions + 1] - bounds[positions]
        return counts

    def first_rows(self, positions: Positions) -> Positions:
        """The primary row whose key stands for each lead."""
        starts = np.asarray(self.file("starts")[self.recipe.primary])
        return np.asarray(self._members_of(self.recipe.primary)["row"].take(starts[positions]))

    @property
    def all_members(self) -> pa.Table:
        return self.members(np.arange(len(self)))

    def unmatched(self, dataset: str) -> Positions:
        """The primary rows whose lead has no row in this dataset, whether or not a filter dropped it."""
        members = self.all_leads.members
        return np.sort(self.all_leads.primary.row[~np.isin(self.all_leads.primary.lead, members[dataset].lead)])

    def links(self, name: str) -> Links:
        from linkage import Links

        if name not in self._links:
            self._links[name] = Links.load(self._link_sets[name])
        return self._links[name]

    @cached_property
    def all_leads(self) -> Leads:
        """Every lead, dropped or not, as measures need them."""
        columns = ("position", "row", "primary_row", "pair", "probability")
        members = {
            dataset: Members(*(np.asarray(self._members_of(dataset)[name]) for name in columns))
            for dataset in self.recipe.used_datasets
        }
        links = {dataset: self.links(dataset) for dataset in self.recipe.linked_datasets}
        return Leads(len(self.file("leads")["id"]), members, links)

    def file(self, name: str) -> dict[str, pa.Array]:
        if name not in self._files:
            self._files[name] = read_columns(self.folder / f"{name}.arrow")
        return self._files[name]

    @cached_property
    def _detectors(self) -> dict[str, Any]:
        return {str(name): scores.to_numpy() for name, scores in self.ranker.detectors.items()}

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self.folder / "search.arrow", len(self))

    def _ranked(self, column: str) -> pa.Array:
        return self.file("leads")[column][: len(self)]

    def _members_of(self, dataset: str) -> dict[str, pa.Array]:
        return self._dataset_file("members", dataset)

    def _dataset_file(self, kind: str, dataset: str) -> dict[str, pa.Array]:
        return self.file(f"{kind}-{self.recipe.used_datasets.index(dataset)}")

    def _spans(self, dataset: str, positions: int | Sequence[int] | Positions) -> tuple[Positions, Positions]:
        """The places of these leads' members in a dataset's file, and which of the leads each belongs to."""
        wanted = np.atleast_1d(np.asarray(positions, dtype=np.int64))
        starts, counts = self.file("starts")[dataset].to_numpy()[wanted], self.row_counts(dataset, wanted)
        place = np.repeat(np.arange(len(wanted)), counts)
        return np.arange(len(place)) + (starts - np.cumsum(counts) + counts)[place], place


def _member_table(dataset: str, columns: dict[str, pa.Array], chosen: Positions) -> pa.Table:
    table = pa.table(columns).take(chosen)
    return table.add_column(1, "dataset", pa.repeat(dataset, len(chosen)))
