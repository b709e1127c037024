"""The steps of one link. Each reads what earlier steps stored, so any process can run any of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from linkage.arrays import Array, find, pair_keys, run_starts
from linkage.common import ignored_keys
from linkage.compare import Comparer, Pairs
from linkage.frequencies import add_counts, count_words, word_shares
from linkage.links import Links
from linkage.model import Model
from linkage.parties import (
    Claims,
    Kinship,
    find_parties,
    may_repeat,
    repeats_are_usual,
    second_hand,
    settle,
    weigh_alone,
    weigh_parties,
)
from linkage.plan import Plan, plan_search
from linkage.records import Records, value_keys
from linkage.results import Found, to_links
from linkage.search import Search
from linkage.spec import LinkSpec, Verdict
from linkage.store import Store

QUICK_ROUNDS = 6


@dataclass(frozen=True)
class Job:
    """With no `right` table, the left one is linked to itself."""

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

    @cached_property
    def bounds(self) -> Array:
        return np.arange(self.parts + 1) * self.right_rows // self.parts

    def index(self, _: int) -> None:
        """Read the left table, and build the forest on its distinct rows in an order that depends only on them."""
        left = Records.read(self.left, self.spec, "left")
        ignored = ignored_keys(left, self.spec)
        for words, keys in zip(left.fields, ignored, strict=True):
            words.blank(keys)
        prints, first, distinct = np.unique(
            left.fingerprints(np.arange(len(left))), return_index=True, return_inverse=True
        )
        left = left.take(first)
        self.tick()
        self.store["left"] = {"distinct": distinct, "prints": prints} | {
            f"ignored_{n}": keys for n, keys in enumerate(ignored)
        }
        self.store["left-words"] = count_words(left, self.spec)
        self.store["direct"] = Search.build(self._plan("direct"), left, self.threads).arrays()

    def survey(self, part: int) -> None:
        """Read a slice of the right table, count its words, and run it through the forest."""
        table, side = (self.left, "left") if self.right is None else (self.right, "right")
        right = Records.read(table.slice(self.bounds[part], self.bounds[part + 1] - self.bounds[part]), self.spec, side)
        for index, words in enumerate(right.fields):
            words.blank(self.store["left"][f"ignored_{index}"])
        self.tick()
        self.store[f"right-{part}"] = right.arrays()
        self.store[f"right-words-{part}"] = count_words(right, self.spec)
        self.store[f"direct-survey-{part}"] = self._search("direct").survey(right)

    def choose(self, _: int) -> None:
        right = add_counts(self.store[f"right-words-{part}"] for part in range(self.parts))
        self.store["shares"] = word_shares(self.store["left-words"], right, self.spec.same == "household")
        self._choose("direct")

    def compare(self, part: int) -> None:
        self._compare("direct", part)
        if self.right is not None:
            self._compare_repeats(part)

    def weigh(self, _: int) -> None:
        """Learn the model and the parties, and index the sure records that say something new about a party."""
        if self.right is None:
            return
        pairs, prints, rows = self._gather("direct")
        left = self._search("direct").left
        verdicts = self._verdict_column(pairs, prints)
        model = Model.default(self.spec, self.right_rows)
        self.tick()
        repeats = Pairs.concatenate([Pairs(**self.store[f"repeats-{part}"]) for part in range(self.parts)])
        repeats = repeats.take(np.flatnonzero(may_repeat(repeats)))
        usual = repeats_are_usual(repeats, len(left), len(self.left) - len(left))
        model, matched = weigh_alone(model, pairs, len(left), verdicts, QUICK_ROUNDS, rival=not usual)
        among_left = replace(model, right_rows=max(len(left), 1), first=0.1, further=1.0)
        _, repeated = weigh_alone(among_left, repeats, len(left), np.zeros(len(repeats)), QUICK_ROUNDS, rates=False)
        kinship = find_parties(len(left), repeats, repeated, pairs, matched, usual)
        self.tick()
        model, claims, bridges = weigh_parties(model, pairs, verdicts, kinship, self._records(rows, prints))
        self.tick()
        self.store["model"] = {
            "patterns": model.patterns,
            "lookalikes": model.lookalikes,
            "priors": np.array([model.first, model.further, model.taken, self._records(rows, prints)]),
            "bridge_parties": claims.party[bridges],
            "bridge_prints": prints[claims.record[bridges]],
        } | {f"rates_{index}": rates for index, rates in enumerate(model.rates)}
        self.store["kinship"] = vars(kinship)
        self.store["claims"] = vars(replace(claims, record=prints[claims.record]))
        lenders = self._take_right(self._one_row_each(rows)[claims.record[bridges]])
        self.store["hop"] = Search.build(self._plan("hop"), lenders, self.threads).arrays()

    def survey_again(self, part: int) -> None:
        if self.right is not None:
            self.store[f"hop-survey-{part}"] = self._search("hop").survey(self._right(part))

    def choose_again(self, _: int) -> None:
        if self.right is not None:
            self._choose("hop")

    def compare_again(self, part: int) -> None:
        if self.right is not None:
            self._compare("hop", part)

    def finish(self, _: int) -> Links:
        found, model, rows = self._settle_repeats() if self.right is None else self._settle()
        self.tick()
        distinct = self.store["left"]["distinct"]
        comparer = self._comparer("direct")

        def compare(left_rows: Array, right_rows: Array) -> Pairs:
            needed, position = np.unique(right_rows, return_inverse=True)
            return comparer.compare(self._take_right(needed), distinct[left_rows], position)

        return to_links(found, distinct, rows, self.verdicts, compare, model, self.right is None)

    def _settle(self) -> tuple[Found, Model, Array]:
        stored = self.store["model"]
        first, further, taken, records = stored["priors"].tolist()
        rates = tuple(values for name, values in stored.items() if name.startswith("rates_"))
        model = Model(
            self.spec, max(self.right_rows, 1), rates, stored["patterns"], stored["lookalikes"], first, further, taken
        )
        hops, hop_prints, _ = self._gather("hop")
        prints, rows = self._right_rows("direct", "hop")
        hops = hops.take(np.flatnonzero(hop_prints[hops.right] != stored["bridge_prints"][hops.left]))
        hops = replace(hops, right=np.searchsorted(prints, hop_prints)[hops.right])
        direct = Claims(**self.store["claims"])
        direct = replace(direct, record=np.searchsorted(prints, direct.record))
        claims = second_hand(model, hops, stored["bridge_parties"])
        return Found(*settle(model, direct, claims, Kinship(**self.store["kinship"]), records)), model, rows

    def _settle_repeats(self) -> tuple[Found, Model, Array]:
        pairs, prints, rows = self._gather("direct")
        left = self.store["left"]
        copies = np.bincount(left["distinct"], minlength=len(left["prints"]))
        pairs = pairs.take(
            np.flatnonzero((left["prints"][pairs.left] != prints[pairs.right]) | (copies[pairs.left] > 1))
        )
        model = Model.default(self.spec, self.right_rows)
        model, probability = weigh_alone(
            model, pairs, len(copies), self._verdict_column(pairs, prints), 2 * QUICK_ROUNDS
        )
        return Found(pairs.left, pairs.right, probability, np.zeros(len(pairs), np.uint8)), model, rows

    def _plan(self, name: str) -> Plan:
        return plan_search(self.spec, self.seed, max(len(self.left), self.right_rows), exact=name == "hop")

    def _search(self, name: str) -> Search:
        return Search.from_arrays(self._plan(name), self.store[name])

    def _right(self, part: int) -> Records:
        return Records.from_arrays(self.store[f"right-{part}"])

    def _take_right(self, rows: Array) -> Records:
        order = np.argsort(rows, kind="stable")
        pieces = np.split(rows[order], np.searchsorted(rows[order], self.bounds[1:-1]))
        taken = Records.concatenate(
            [self._right(part).take(piece - self.bounds[part]) for part, piece in enumerate(pieces)]
        )
        return taken if np.array_equal(rows, rows[order]) else taken.take(np.argsort(order))

    def _choose(self, name: str) -> None:
        surveys = (self.store[f"{name}-survey-{part}"] for part in range(self.parts))
        self.store[f"{name}-choice"] = self._search(name).choose(surveys, self.threads)

    def _comparer(self, name: str) -> Comparer:
        shares = dict(self.store["shares"])
        if name == "hop":
            shares |= {key: order[[1, 1, 2]] for key, order in shares.items() if key.startswith("order_")}
        return self._search(name).comparer(self.store[f"{name}-choice"], shares, self.right_rows)

    def _compare(self, name: str, part: int) -> None:
        right, survey = self._right(part), self.store[f"{name}-survey-{part}"]
        pairs = self._search(name).pairs(self._comparer(name), self.store[f"{name}-choice"], right, survey)
        self.tick()
        rows = pairs.right[run_starts(pairs.right)]
        self.store[f"{name}-rows-{part}"] = {"rows": rows + self.bounds[part], "prints": right.fingerprints(rows)}
        self.store[f"{name}-pairs-{part}"] = vars(replace(pairs, right=np.cumsum(run_starts(pairs.right)) - 1))

    def _compare_repeats(self, part: int) -> None:
        """Compare a slice of the left rows with all of them. The forest already knows where each one falls."""
        search = self._search("direct")
        start, stop = part * len(search.left) // self.parts, (part + 1) * len(search.left) // self.parts
        shares = {
            key: values[[0, 0, 2]] if key.startswith("order_") else values
            for key, values in self.store["shares"].items()
        }
        # A row is paired with itself where it has copies, which show how usual repeats are.
        copied = np.bincount(self.store["left"]["distinct"]) > 1
        pairs = search.repeats(shares, start, stop, lambda one, other: (one != other) | copied[one])
        self.store[f"repeats-{part}"] = vars(pairs)

    def _right_rows(self, *names: str) -> tuple[Array, Array]:
        """The fingerprints of the distinct right rows in some pair; and each such row, packed under its fingerprint's place."""
        parts = [self.store[f"{name}-rows-{part}"] for name in names for part in range(self.parts)]
        prints, record = np.unique(np.concatenate([part["prints"] for part in parts]), return_inverse=True)
        rows = np.sort(pair_keys(record, np.concatenate([part["rows"] for part in parts])))
        return prints, rows[run_starts(rows)]

    def _gather(self, name: str) -> tuple[Pairs, Array, Array]:
        """All slices' pairs, with identical right rows as one record, in an order that no file's order can change."""
        prints, rows = self._right_rows(name)
        parts = []
        for part in range(self.parts):
            pairs = Pairs(**self.store[f"{name}-pairs-{part}"])
            parts.append(
                replace(pairs, right=np.searchsorted(prints, self.store[f"{name}-rows-{part}"]["prints"])[pairs.right])
            )
        pairs = Pairs.concatenate(parts)
        keys = pair_keys(pairs.left, pairs.right)
        order = np.argsort(keys)
        return pairs.take(order[run_starts(keys[order])]), prints, rows

    def _one_row_each(self, rows: Array) -> Array:
        return np.asarray(rows[run_starts(rows >> 32)] & 0xFFFFFFFF)

    def _records(self, rows: Array, prints: Array) -> int:
        """The right rows, less those known to be copies."""
        return self.right_rows - len(rows) + len(prints)

    def _verdict_column(self, pairs: Pairs, prints: Array) -> Array:
        """1 for each pair that a person called the same, -1 for different, else 0."""
        column = np.zeros(len(pairs))
        if self.verdicts:
            left, right, same = np.array([(each.left, each.right, each.same) for each in self.verdicts], np.int64).T
            record = find(prints, self._take_right(right).fingerprints(np.arange(len(right))))
            pair = find(pair_keys(pairs.left, pairs.right), pair_keys(self.store["left"]["distinct"][left], record))
            np.add.at(column, pair[pair >= 0], 2 * same[pair >= 0] - 1)
        return np.sign(column)


def load_kernels() -> None:
    """Load the compiler, which takes a moment, for a caller that has other threads at work meanwhile."""
    value_keys([""], "name")
