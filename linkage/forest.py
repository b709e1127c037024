"""An LSH forest over the left rows, which any slice of the right rows can be run through on its own.

A tree sorts rows by a few hash values in turn. A left row is paired with the right rows at the shallowest node on its
path that few of them reach, so a tower block or a common name splits by the next value, with no threshold to tune.
How many rows reach a node is a sum over slices, which is why the pairs do not depend on the slicing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from linkage.arrays import Array, run_starts
from linkage.compiled import kernel

NO_HASH = 0xFFFFFFFF  # The hash of a blank, as in datasketch.
ROOT = 0  # Also stands for "no node".
LEFT_CROWD = 4  # A node may hold this many times more left rows than right ones: a landlord has many permits.


@dataclass(frozen=True)
class Tree:
    """`left` and `right` say which hash values make the path; nodes begin `skip` values down.

    Where even the deepest node is crowded, all of it is taken up to `widest` right rows.
    """

    left: tuple[int, ...]
    right: tuple[int, ...]
    skip: int
    widest: int


@dataclass(frozen=True)
class Index:
    """One tree's nodes. `table` finds a node by its key, and `paths[depth, row]` is a left row's node."""

    table: Array
    parents: Array
    paths: Array

    @classmethod
    def build(cls, tree: Tree, hashes: Array) -> Self:
        depth, rows = len(tree.left) - tree.skip, hashes.shape[1]
        table = np.zeros(1 << (3 * depth * rows // 2 + 1).bit_length(), np.int64)
        parents, paths = np.zeros(depth * rows + 1, np.int32), np.zeros((depth, rows), np.int32)
        nodes = _grow(hashes, np.array(tree.left), tree.skip, table, parents, paths)
        return cls(table, parents[:nodes], paths)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], tree: int) -> Self:
        return cls(arrays[f"table_{tree}"], arrays[f"parents_{tree}"], arrays[f"paths_{tree}"])

    def arrays(self, tree: int) -> dict[str, Array]:
        return {f"{name}_{tree}": values for name, values in vars(self).items()}

    def descend(self, tree: Tree, hashes: Array) -> tuple[Array, Array]:
        """The deepest node that each right row reaches, and how many rows reach each node."""
        rows = hashes.shape[1]
        deepest, counts = np.zeros(rows, np.int32), np.zeros(len(self.parents), np.int32)
        scratch = np.empty((2, _BATCH), np.int64)
        _descend(hashes, np.array(tree.right), tree.skip, self.table, scratch, deepest, counts)
        return deepest, counts

    def choose(self, tree: Tree, counts: Array, neighbours: int) -> Array:
        """Each left row's node, given how many of all right rows reach each."""
        crowd = np.bincount(self.paths.ravel(), minlength=len(counts))
        few = (counts <= neighbours) & (crowd <= LEFT_CROWD * neighbours)
        last = self.paths[-1]
        chosen = np.where((counts[last] <= tree.widest) & (crowd[last] <= LEFT_CROWD * tree.widest), last, ROOT)
        for nodes in self.paths[::-1]:
            chosen = np.where(few[nodes], nodes, chosen)
        return np.where(counts[chosen] > 0, chosen, ROOT).astype(np.int32)


def candidates(trees: Sequence[tuple[Array, Array, Array, Array]]) -> tuple[Array, Array]:
    """The distinct (left, right) pairs in order of right row, from each tree's parents, chosen nodes, deepest nodes
    and this slice's counts."""
    found = np.empty(sum(int(counts[chosen].sum()) for _, chosen, _, counts in trees), np.int64)
    size = 0
    for parents, chosen, deepest, _ in trees:
        links = np.zeros((2, len(parents)), np.int32)
        size += _pair(parents, chosen, deepest, links, np.empty(len(chosen), np.int32), found[size:])
    found.sort()
    found = found[run_starts(found)]
    return found & 0xFFFFFFFF, found >> 32


_BATCH = 2048
_SCATTER = 0x2545F4914F6CDD1D


@kernel
def _grow(hashes: Array, path: Array, skip: int, table: Array, parents: Array, paths: Array) -> int:
    nodes, mask = 1, len(table) - 1
    for row in range(hashes.shape[1]):
        key = parent = 0
        for depth in range(len(path) if hashes[path[0], row] != NO_HASH else 0):
            key = ((key ^ key >> 32) + np.int64(hashes[path[depth], row]) + 1) * _SCATTER
            if depth < skip:
                continue
            cell = key >> 36 & mask
            while table[cell] and table[cell] >> 32 != key << 28 >> 32:
                cell = cell + 1 & mask
            if not table[cell]:
                table[cell], parents[nodes] = key << 28 >> 32 << 32 | nodes, parent
                nodes += 1
            parent = paths[depth - skip, row] = table[cell] & 0xFFFFFFFF
    return nodes


@kernel
def _descend(
    hashes: Array, path: Array, skip: int, table: Array, scratch: Array, deepest: Array, counts: Array
) -> None:
    """A batch of rows goes down one level at a time, so that the processor can overlap their trips to memory."""
    mask = len(table) - 1
    for start in range(0, len(deepest), _BATCH):
        alive = 0
        for row in range(start, start + _BATCH if start + _BATCH < len(deepest) else len(deepest)):
            scratch[0, alive], scratch[1, alive] = row, 0
            alive += hashes[path[0], row] != NO_HASH
        for depth in range(len(path)):
            values, entering, alive = hashes[path[depth]], alive, 0
            for index in range(entering):
                key = scratch[1, index]
                scratch[1, index] = ((key ^ key >> 32) + np.int64(values[scratch[0, index]]) + 1) * _SCATTER
            if depth < skip:
                alive = entering
                continue
            occupied = 0
            for index in range(entering):
                row, key = scratch[0, index], scratch[1, index]
                scratch[0, occupied], scratch[1, occupied] = row, key
                occupied += table[key >> 36 & mask] != 0
            for index in range(occupied):
                row, key = scratch[0, index], scratch[1, index]
                cell = key >> 36 & mask
                while table[cell] and table[cell] >> 32 != key << 28 >> 32:
                    cell = cell + 1 & mask
                node = table[cell] & 0xFFFFFFFF
                if node:
                    deepest[row] = node
                    counts[node] += 1
                    scratch[0, alive], scratch[1, alive] = row, key
                    alive += 1


@kernel
def _pair(parents: Array, chosen: Array, deepest: Array, links: Array, following: Array, found: Array) -> int:
    """`links[0]` starts each node's chain of left rows, from 1; `links[1]` is the nearest node at or above with one."""
    for left in range(len(chosen)):
        following[left], links[0, chosen[left]] = links[0, chosen[left]], left + 1
    for node in range(1, len(parents)):
        links[1, node] = node if links[0, node] else links[1, parents[node]]
    size = 0
    for right in range(len(deepest)):
        node = links[1, deepest[right]]
        while node:
            entry = links[0, node]
            while entry:
                found[size] = right << 32 | entry - 1
                size, entry = size + 1, following[entry - 1]
            node = links[1, parents[node]]
    return size
