"""Finds and compares the right rows that resemble a set of left rows, one slice of the right table at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from linkage.arrays import Array, run_starts
from linkage.compare import Comparer, Pairs
from linkage.compiled import in_threads
from linkage.forest import Index
from linkage.model import worth_keeping
from linkage.plan import Plan
from linkage.records import Records

BATCH = 1 << 16  # Rows hashed or pairs compared at a time: few enough to stay in the processor's cache.


@dataclass(frozen=True)
class Search:
    plan: Plan
    left: Records
    indexes: tuple[Index, ...]

    @classmethod
    def build(cls, plan: Plan, left: Records, threads: int) -> Self:
        hashes = plan.hashes(left)
        return cls(plan, left, tuple(in_threads(lambda tree: Index.build(tree, hashes), plan.trees, threads)))

    @classmethod
    def from_arrays(cls, plan: Plan, arrays: Mapping[str, Array]) -> Self:
        indexes = tuple(Index.from_arrays(arrays, tree) for tree in range(len(plan.trees)))
        return cls(plan, Records.from_arrays(arrays), indexes)

    def arrays(self) -> dict[str, Array]:
        nodes = {name: part for tree, index in enumerate(self.indexes) for name, part in index.arrays(tree).items()}
        return self.left.arrays() | nodes

    def survey(self, right: Records) -> dict[str, Array]:
        """Where a slice's rows fall in each tree."""
        reached: list[list[Array]] = [[] for _ in self.indexes]
        size = max(BATCH, 2 * len(self.left))  # A larger tree needs more rows to repay fetching it into the cache.
        for start in range(0, len(right) + 1, size):
            hashes = self.plan.hashes(right.slice(start, start + size))
            for tree, index in enumerate(self.indexes):
                found = index.descend(self.plan.trees[tree], hashes).copy()
                found[:, 0] += start
                reached[tree].append(found)
        return {f"reached_{tree}": np.concatenate(parts) for tree, parts in enumerate(reached)}

    def choose(self, surveys: Sequence[Mapping[str, Array]], threads: int = 1) -> dict[str, Array]:
        """From every slice's survey: each left row's node in each tree, and how many right rows share its values."""

        def choose_in(tree: int) -> dict[str, Array]:
            index = self.indexes[tree]
            counts = index.count(survey[f"reached_{tree}"][:, 1] for survey in surveys)
            sharing = {
                f"sharing_{tree}_{depth}": counts[index.paths[depth]]
                for counter, depth in self.plan.counters.values()
                if counter == tree
            }
            chosen = index.choose(self.plan.trees[tree], counts, self.plan.neighbours)
            return sharing | {f"chosen_{tree}": chosen, f"pairs_{tree}": counts[chosen].sum(keepdims=True)}

        parts = in_threads(choose_in, range(len(self.indexes)), threads)
        return {name: values for part in parts for name, values in part.items()}

    def comparer(self, choice: Mapping[str, Array], shares: Mapping[str, Array], right_rows: int) -> Comparer:
        sharing = {key: choice[f"sharing_{tree}_{depth}"] for key, (tree, depth) in self.plan.counters.items()}
        return Comparer(self.plan.spec, self.left, shares, sharing, right_rows)

    def candidates(self, choice: Mapping[str, Array], survey: Mapping[str, Array]) -> tuple[Array, Array]:
        """The distinct pairs of a left row and a row of this slice, in order of the latter."""
        found = np.concatenate(
            [
                index.pairs(choice[f"chosen_{tree}"], survey[f"reached_{tree}"], choice[f"pairs_{tree}"][0])
                for tree, index in enumerate(self.indexes)
            ]
        )
        found.sort()
        found = found[run_starts(found)]
        return found & 0xFFFFFFFF, found >> 32

    def compare(self, comparer: Comparer, right: Records, left_rows: Array, right_rows: Array) -> Pairs:
        """Those of the candidates that could turn out to be links."""
        kept = []
        for start in range(0, len(left_rows) + 1, BATCH):
            pairs = comparer.compare(right, left_rows[start : start + BATCH], right_rows[start : start + BATCH])
            kept.append(pairs.take(np.flatnonzero(worth_keeping(pairs, self.plan.spec, comparer.right_rows))))
        return Pairs.concatenate(kept)

    def repeats(self, shares: Mapping[str, Array], start: int, stop: int, copied: Array) -> Pairs:
        """The pairs of any left row and one from `start` to `stop`. The forest already knows where these fall.

        A `copied` row is also paired with itself, since its copies show how usual repeats are.
        """
        survey = {}
        for tree, (index, shape) in enumerate(zip(self.indexes, self.plan.trees, strict=True)):
            rows = np.arange(len(self.left) if shape.left == shape.right else 0, dtype=np.int32)
            survey[f"reached_{tree}"] = np.column_stack([rows, index.paths[-1, : len(rows)]])
        choice = self.choose([survey])
        one, other = self.candidates(choice, {name: reached[start:stop] for name, reached in survey.items()})
        wanted = (one != other) | copied[one]
        return self.compare(self.comparer(choice, shares, len(self.left)), self.left, one[wanted], other[wanted])
