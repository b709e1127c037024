"""Finds and compares the right rows that resemble a set of left rows, one slice of the right table at a time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from linkage.arrays import Array
from linkage.compare import Comparer, Pairs
from linkage.compiled import in_threads
from linkage.forest import ROOT, Index, candidates
from linkage.model import worth_keeping
from linkage.plan import Plan
from linkage.records import Records

BATCH = 1 << 16  # Pairs compared at a time: few enough to stay in the processor's cache.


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
        hashes, trees = self.plan.hashes(right), range(len(self.indexes))
        found = [self.indexes[tree].descend(self.plan.trees[tree], hashes) for tree in trees]
        return {
            f"{name}_{tree}": found[tree][part] for tree in trees for part, name in enumerate(("deepest", "counts"))
        }

    def choose(self, surveys: Iterable[Mapping[str, Array]], threads: int = 1) -> dict[str, Array]:
        """From every slice's survey: each left row's node in each tree, and how many right rows share its values."""
        surveys = list(surveys)

        def choose_in(tree: int) -> dict[str, Array]:
            index, counts = self.indexes[tree], surveys[0][f"counts_{tree}"].copy()
            for survey in surveys[1:]:
                counts += survey[f"counts_{tree}"]
            sharing = {
                f"sharing_{tree}_{depth}": counts[index.paths[depth]]
                for counter, depth in self.plan.counters.values()
                if counter == tree
            }
            return sharing | {f"chosen_{tree}": index.choose(self.plan.trees[tree], counts, self.plan.neighbours)}

        parts = in_threads(choose_in, range(len(self.indexes)), threads)
        return {name: values for part in parts for name, values in part.items()}

    def comparer(self, choice: Mapping[str, Array], shares: Mapping[str, Array], right_rows: int) -> Comparer:
        sharing = {key: choice[f"sharing_{tree}_{depth}"] for key, (tree, depth) in self.plan.counters.items()}
        return Comparer(self.plan.spec, self.left, shares, sharing, right_rows)

    def repeats(
        self, shares: Mapping[str, Array], start: int, stop: int, worth: Callable[[Array, Array], Array]
    ) -> Pairs:
        """The pairs of any left row and one from `start` to `stop`. The forest already knows where these fall."""
        everything, survey = {}, {}
        for tree, (index, shape) in enumerate(zip(self.indexes, self.plan.trees, strict=True)):
            paths = index.paths * (shape.left == shape.right)
            for part, nodes in ((everything, paths), (survey, paths[:, start:stop])):
                part[f"counts_{tree}"] = np.bincount(nodes.ravel(), minlength=len(index.parents)).astype(np.int32)
                part[f"counts_{tree}"][ROOT] = 0
            survey[f"deepest_{tree}"] = np.zeros(len(self.left), np.int32)
            survey[f"deepest_{tree}"][start:stop] = paths[-1, start:stop]
        choice = self.choose([everything])
        return self.pairs(self.comparer(choice, shares, len(self.left)), choice, self.left, survey, worth)

    def pairs(
        self,
        comparer: Comparer,
        choice: Mapping[str, Array],
        right: Records,
        survey: Mapping[str, Array],
        worth: Callable[[Array, Array], Array] | None = None,
    ) -> Pairs:
        """A slice's pairs that could turn out to be links."""
        left_rows, right_rows = candidates(
            [
                (index.parents, choice[f"chosen_{tree}"], survey[f"deepest_{tree}"], survey[f"counts_{tree}"])
                for tree, index in enumerate(self.indexes)
            ]
        )

        if worth:
            wanted = np.flatnonzero(worth(left_rows, right_rows))
            left_rows, right_rows = left_rows[wanted], right_rows[wanted]

        def compare(start: int) -> Pairs:
            pairs = comparer.compare(right, left_rows[start : start + BATCH], right_rows[start : start + BATCH])
            return pairs.take(np.flatnonzero(worth_keeping(pairs, self.plan.spec, comparer.right_rows)))

        return Pairs.concatenate([compare(start) for start in range(0, len(left_rows) + 1, BATCH)])
