"""The steps of one link. Each reads what earlier steps stored, so any process can run any of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from linkage.arrays import Array, find, pair_keys
from linkage.common import ignored_keys
from linkage.compare import Comparer, Pairs
from linkage.frequencies import add_counts, count_words, one_table, word_shares
from linkage.gather import Distinct, gather, set_aside
from linkage.links import Links
from linkage.model import Model
from linkage.parties import Claims, Kinship, find_parties, second_hand, settle, weigh_parties, weigh_repeats
from linkage.plan import Plan, plan_search
from linkage.records import Records, value_keys
from linkage.results import Found, to_links
from linkage.search import Search
from linkage.spec import LinkSpec, Verdict
from linkage.store import Store

# Finding the left table's repeats has a cost for each slice that grows with the table, so it uses few slices.
REPEATS_SLICE = 100_000


@dataclass(frozen=True)
class Job:
    """With no `right` table, the left one is linked to itself.

    There are two searches. The "direct" one starts from the left rows, and the "hop" from the records that they match.
    """

    left: pa.Table
    right: pa.Table | None
    spec: LinkSpec
    verdicts: Sequence[Verdict]
    seed: int
    parts: int
    threads: int
    store: Store
    tick: Callable[[], None]

    @property
    def right_rows(self) -> int:
        return len(self.left if self.right is None else self.right)

    def index(self, _: int) -> None:
        """Read the left table, and build the forest on its distinct rows in an order that depends only on them."""
        left = Records.read(self.left, self.spec, "left")
        ignored = ignored_keys(left, self.spec)
        left.blank(ignored)
        prints = left.fingerprints(np.arange(len(left)))
        prints, first, distinct, copies = np.unique(prints, return_index=True, return_inverse=True, return_counts=True)
        left = left.take(first)
        self.tick()
        self.store["ignored"] = {str(field): keys for field, keys in enumerate(ignored)}
        self.store["left"] = {"distinct": distinct, "prints": prints, "copies": copies}
        self.store["left-words"] = count_words(left, self.spec)
        self.store["direct"] = Search.build(self._plan("direct"), left, self.threads).arrays()

    def survey(self, part: int) -> None:
        """Read a slice of the right table, count its words, and run it through the forest."""
        table, side = (self.left, "left") if self.right is None else (self.right, "right")
        start, stop = self._bounds[part : part + 2]
        right = Records.read(table.slice(start, stop - start), self.spec, side)
        right.blank(list(self.store["ignored"].values()))
        self.tick()
        self.store[f"right-{part}"] = right.arrays()
        self.store[f"right-words-{part}"] = count_words(right, self.spec)
        self.store[f"direct-survey-{part}"] = self._search("direct").survey(right)

    def choose(self, _: int) -> None:
        """Add up the slices' counts."""
        right = add_counts(self._all("right-words"))
        self.store["shares"] = word_shares(self.store["left-words"], right, self.spec.same == "household")
        self.store["direct-choice"] = self._search("direct").choose(self._all("direct-survey"), self.threads)

    def compare(self, part: int) -> None:
        self._compare("direct", part)
        if self.right is not None and part < self._repeats_parts:
            search, copies = self._search("direct"), self.store["left"]["copies"]
            start, stop = (end * len(copies) // self._repeats_parts for end in (part, part + 1))
            pairs = search.repeats(one_table(self.store["shares"], 0), start, stop, copies > 1)
            self.store[f"repeats-{part}"] = vars(pairs)

    def weigh(self, _: int) -> None:
        """Learn the model and the parties, and index the sure records that say something new about a party."""
        if self.right is None:
            return
        records = Distinct.of(self._all("direct-rows"))
        pairs = gather(self._all("direct-pairs"), self._all("direct-rows"), records)
        verdicts, model = self._verdict_column(pairs, records), Model.default(self.spec, self.right_rows)
        repeats = Pairs.concatenate([Pairs(**self.store[f"repeats-{part}"]) for part in range(self._repeats_parts)])
        self.tick()
        kinship = find_parties(model, pairs, verdicts, repeats, self.store["left"]["copies"])
        self.tick()
        model, claims, bridges = weigh_parties(model, pairs, verdicts, kinship, self.right_rows - records.copies)
        self.tick()
        self.store["model"], self.store["kinship"] = model.arrays(), vars(kinship)
        self.store["claims"] = vars(replace(claims, record=records.prints[claims.record]))
        self.store["bridges"] = {
            "party": claims.party[bridges],
            "prints": records.prints[claims.record[bridges]],
            "likelihood": claims.likelihood[bridges],
        }
        lenders = self._take_right(records.first_rows[claims.record[bridges]])
        self.store["hop"] = Search.build(self._plan("hop"), lenders, self.threads).arrays()

    def survey_again(self, part: int) -> None:
        if self.right is not None:
            self.store[f"hop-survey-{part}"] = self._search("hop").survey(self._right(part))

    def choose_again(self, _: int) -> None:
        if self.right is not None:
            self.store["hop-choice"] = self._search("hop").choose(self._all("hop-survey"), self.threads)

    def compare_again(self, part: int) -> None:
        if self.right is not None:
            self._compare("hop", part)

    def finish(self, _: int) -> Links:
        found, model, records = self._settle_repeats() if self.right is None else self._settle()
        self.tick()
        distinct, comparer = self.store["left"]["distinct"], self._comparer("direct")

        def compare(left_rows: Array, right_rows: Array) -> tuple[Pairs, Array]:
            needed, position = np.unique(right_rows, return_inverse=True)
            right, rows = self._take_right(needed), distinct[left_rows]
            uneven = comparer.left.several(self.spec)[rows] != right.several(self.spec)[position]
            return comparer.compare(right, rows, position), uneven

        right_rows = None if self.right is None else len(self.right)
        return to_links(found, distinct, records, self.verdicts, compare, model, right_rows)

    def _settle(self) -> tuple[Found, Model, Distinct]:
        model, bridges = Model.from_arrays(self.spec, self.right_rows, self.store["model"]), self.store["bridges"]
        records = Distinct.of([*self._all("direct-rows"), *self._all("hop-rows")])
        hops = gather(self._all("hop-pairs"), self._all("hop-rows"), records)
        hops = hops.take(np.flatnonzero(records.prints[hops.right] != bridges["prints"][hops.left]))
        direct = Claims(**self.store["claims"])
        direct = replace(direct, record=np.searchsorted(records.prints, direct.record))
        lent = second_hand(model, hops, bridges["party"], bridges["likelihood"])
        found = settle(model, direct, lent, Kinship(**self.store["kinship"]))
        return found, model, records

    def _settle_repeats(self) -> tuple[Found, Model, Distinct]:
        records, left = Distinct.of(self._all("direct-rows")), self.store["left"]
        pairs = gather(self._all("direct-pairs"), self._all("direct-rows"), records)
        itself = left["prints"][pairs.left] == records.prints[pairs.right]
        pairs = pairs.take(np.flatnonzero(~itself | (left["copies"][pairs.left] > 1)))
        model = Model.default(self.spec, self.right_rows)
        return *weigh_repeats(model, pairs, len(left["copies"]), self._verdict_column(pairs, records)), records

    @cached_property
    def _bounds(self) -> Array:
        return np.arange(self.parts + 1) * self.right_rows // self.parts

    @property
    def _repeats_parts(self) -> int:
        return min(self.parts, max(math.ceil(len(self.left) / REPEATS_SLICE), 2))

    def _all(self, name: str) -> list[Mapping[str, Array]]:
        return [self.store[f"{name}-{part}"] for part in range(self.parts)]

    def _plan(self, name: str) -> Plan:
        return plan_search(self.spec, self.seed, max(len(self.left), self.right_rows), exact=name == "hop")

    def _search(self, name: str) -> Search:
        return Search.from_arrays(self._plan(name), self.store[name])

    def _right(self, part: int) -> Records:
        return Records.from_arrays(self.store[f"right-{part}"])

    def _take_right(self, rows: Array) -> Records:
        order = np.argsort(rows, kind="stable")
        pieces = np.split(rows[order], np.searchsorted(rows[order], self._bounds[1:-1]))
        taken = Records.concatenate([self._right(n).take(piece - self._bounds[n]) for n, piece in enumerate(pieces)])
        return taken if np.array_equal(rows, rows[order]) else taken.take(np.argsort(order))

    def _comparer(self, name: str) -> Comparer:
        shares = one_table(self.store["shares"], 1) if name == "hop" else self.store["shares"]
        return self._search(name).comparer(self.store[f"{name}-choice"], shares, self.right_rows)

    def _compare(self, name: str, part: int) -> None:
        right, search = self._right(part), self._search(name)
        candidates = search.candidates(self.store[f"{name}-choice"], self.store[f"{name}-survey-{part}"])
        self.tick()
        pairs = search.compare(self._comparer(name), right, *candidates)
        self.tick()
        stored = set_aside(pairs, right, self._bounds[part])
        self.store[f"{name}-pairs-{part}"], self.store[f"{name}-rows-{part}"] = stored

    def _verdict_column(self, pairs: Pairs, records: Distinct) -> Array:
        """1 for each pair that a person called the same, -1 for different, else 0."""
        column = np.zeros(len(pairs))
        if latest := {(each.left, each.right): each.same for each in self.verdicts}:
            (left, right), same = np.array(list(latest), np.int64).T, np.array(list(latest.values()))
            record = find(records.prints, self._take_right(right).fingerprints(np.arange(len(right))))
            pair = find(pair_keys(pairs.left, pairs.right), pair_keys(self.store["left"]["distinct"][left], record))
            np.add.at(column, pair[pair >= 0], 2 * same[pair >= 0] - 1)
        return np.sign(column)


def load_kernels() -> None:
    """Load the compiler, which takes a moment, for a caller that has other threads at work meanwhile."""
    value_keys([""], "name")
