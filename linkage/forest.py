"""An LSH forest over the left rows, which any slice of the right rows can be run through on its own.

A tree sorts rows by a few hash values in turn. A left row is paired with the right rows at the shallowest node on its
path that few of them reach, so a tower block or a common name splits by the next value, with no threshold to tune.
How many rows reach a node is a sum over slices, which is why the pairs do not depend on the slicing.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from linkage.arrays import Array
from linkage.compiled import kernel, prefetch, signed, step

NO_HASH = 0xFFFFFFFF  # The hash of a blank, as in datasketch.
ROOT = 0  # Also stands for "no node".
BATCH = 4096
AHEAD = 16
MOST_NODE_PAIRS = 1_000_000
LEFT_CROWD = 4  # A node may hold this many times more left rows than right ones: a landlord has many permits.


@dataclass(frozen=True)
class Tree:
    """`left` and `right` say which hash values make the path; with a `skip` of 1 the first makes no node of its own.

    Where even the deepest node is crowded, all of it is taken up to `widest` right rows.
    """

    left: tuple[int, ...]
    right: tuple[int, ...]
    skip: int
    widest: int


@dataclass(frozen=True)
class Index:
    """One tree's nodes. `table` finds a node by its key, and `paths[depth, row]` is a left row's node.

    `sieve` has a bit for the key of each top node. It fits the processor's cache, and stops most right rows.
    """

    table: Array
    sieve: Array
    parents: Array
    paths: Array

    @classmethod
    def build(cls, tree: Tree, hashes: Array) -> Self:
        depth, rows = len(tree.left) - tree.skip, hashes.shape[1]
        table = np.zeros(1 << (3 * depth * rows // 2 + 1).bit_length(), np.int64)
        parents, paths = np.zeros(depth * rows + 1, np.int32), np.zeros((depth, rows), np.int32)
        sieve = np.zeros(1 << (2 * rows).bit_length(), np.uint8)
        nodes = _grow(hashes, np.array(tree.left), tree.skip, table, sieve, parents, paths)
        return cls(table, sieve, parents[:nodes], paths)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], tree: int) -> Self:
        return cls(*(arrays[f"{part.name}_{tree}"] for part in fields(cls)))

    def arrays(self, tree: int) -> dict[str, Array]:
        return {f"{name}_{tree}": values for name, values in vars(self).items()}

    def descend(self, tree: Tree, hashes: Array) -> Array:
        """The right rows that reach a node, each with its deepest."""
        reached = np.empty((hashes.shape[1] + 1, 2), np.int32)
        batch = np.empty((BATCH, 3), np.int64)
        return reached[: _descend(hashes, np.array(tree.right), tree.skip, self.table, self.sieve, batch, reached)]

    def count(self, slices: Iterable[Array]) -> Array:
        """How many rows reach each node, from the deepest nodes of each slice's rows."""
        counts = np.zeros(len(self.parents), np.int32)
        for nodes in slices:
            _count(nodes, counts)
        _add_to_parents(self.parents, counts)
        return counts

    def choose(self, tree: Tree, counts: Array, neighbours: int) -> Array:
        """Each left row's node, given how many of all right rows reach each."""
        last = self.paths[-1]
        crowd = self.count([last])
        few = (counts <= neighbours) & (crowd <= LEFT_CROWD * neighbours)
        theirs, ours = counts[last], crowd[last].astype(np.int64)
        bearable = (theirs <= tree.widest) & (ours <= LEFT_CROWD * tree.widest) & (ours * theirs <= MOST_NODE_PAIRS)
        chosen = np.where(bearable, last, ROOT)
        for nodes in self.paths[::-1]:
            chosen = np.where(few[nodes], nodes, chosen)
        return np.where(counts[chosen] > 0, chosen, ROOT).astype(np.int32)

    def pairs(self, chosen: Array, reached: Array, most: int) -> Array:
        """`right << 32 | left` for each right row that reaches a left row's chosen node: `most` at most."""
        found = np.empty(most, np.int64)
        chains = np.zeros(len(self.parents), np.int32), np.empty(len(chosen), np.int32)
        return found[: _pair(self.parents, chosen, reached, *chains, found)]


@step
def _extend(key: int, value: int) -> int:
    return ((key ^ key >> 32) + value + 1) * 0x2545F4914F6CDD1D


@step
def _home(table: Array, key: int) -> int:
    return key >> 36 & len(table) - 1


@step
def _cell(table: Array, key: int) -> int:
    """The cell that holds this key, or else the empty one where it would go. A cell is 32 bits of key and a node."""
    cell = _home(table, key)
    while table[cell] and table[cell] >> 32 != key << 28 >> 32:
        cell = cell + 1 & len(table) - 1
    return cell


@kernel
def _grow(hashes: Array, path: Array, skip: int, table: Array, sieve: Array, parents: Array, paths: Array) -> int:
    nodes = 1
    for row in range(hashes.shape[1]):
        key = 0
        for depth in range(len(path) if row + AHEAD < hashes.shape[1] else 0):
            key = _extend(key, signed(hashes[path[depth], row + AHEAD]))
            prefetch(table, _home(table, key))
        key = parent = 0
        for depth in range(len(path) if hashes[path[0], row] != NO_HASH else 0):
            key = _extend(key, signed(hashes[path[depth], row]))
            if depth < skip:
                continue
            if depth == skip:
                sieve[key >> 35 & len(sieve) - 1] |= 1 << (key >> 32 & 7)
            cell = _cell(table, key)
            if not table[cell]:
                table[cell], parents[nodes] = key << 28 >> 32 << 32 | nodes, parent
                nodes += 1
            parent = paths[depth - skip, row] = table[cell] & 0xFFFFFFFF
    return nodes


@kernel
def _descend(hashes: Array, path: Array, skip: int, table: Array, sieve: Array, batch: Array, reached: Array) -> int:
    """A batch of rows goes down one level at a time, so that the processor can overlap their trips to memory."""
    size, first, second = 0, hashes[path[0]], hashes[path[skip]]
    for start in range(0, len(first), len(batch)):
        alive = 0
        for row in range(start, start + len(batch) if start + len(batch) < len(first) else len(first)):
            at = np.uint64(row)
            key = _extend(_extend(0, signed(first[at])) if skip else 0, signed(second[at]))
            batch[np.uint64(alive), 0], batch[np.uint64(alive), 1] = row, key
            alive += sieve[np.uint64(key >> 35 & len(sieve) - 1)] >> (key >> 32 & 7) & 1
        for depth in range(skip, len(path)):
            entering, alive, values = alive, 0, hashes[path[depth]]
            for index in range(entering):
                if depth > skip:
                    batch[index, 1] = _extend(batch[index, 1], signed(values[batch[index, 0]]))
                else:
                    batch[index, 2] = ROOT
                if index < AHEAD:
                    prefetch(table, _home(table, batch[index, 1]))
            for index in range(entering):
                if index + AHEAD < entering:
                    prefetch(table, _home(table, batch[index + AHEAD, 1]))
                row, key, above = batch[index, 0], batch[index, 1], batch[index, 2]
                node = table[_cell(table, key)] & 0xFFFFFFFF
                batch[alive, 0], batch[alive, 1], batch[alive, 2] = row, key, node
                reached[size, 0], reached[size, 1] = row, above
                alive, size = alive + (node != ROOT), size + ((node == ROOT) & (above != ROOT))
        for index in range(alive):
            reached[size, 0], reached[size, 1], size = batch[index, 0], batch[index, 2], size + 1
    return size


@kernel
def _count(nodes: Array, counts: Array) -> None:
    for index in range(len(nodes)):
        counts[nodes[index]] += 1


@kernel
def _add_to_parents(parents: Array, counts: Array) -> None:
    """A node is made after its parent, so it has the higher number."""
    for node in range(len(parents) - 1, ROOT, -1):
        counts[parents[node]] += counts[node]
    counts[ROOT] = 0


@kernel
def _pair(parents: Array, chosen: Array, reached: Array, first: Array, following: Array, found: Array) -> int:
    """The left rows that chose a node form a chain, numbered from 1: `first` starts it and `following` goes on."""
    for left in range(len(chosen)):
        if left + AHEAD < len(chosen):
            prefetch(first, chosen[left + AHEAD])
        if chosen[left]:
            following[left], first[chosen[left]] = first[chosen[left]], left + 1
    size = 0
    for index in range(len(reached)):
        if index + AHEAD < len(reached):
            prefetch(first, reached[index + AHEAD, 1])
            prefetch(parents, reached[index + AHEAD, 1])
        node = reached[index, 1]
        while node:
            entry = first[node]
            while entry:
                found[size] = signed(reached[index, 0]) << 32 | entry - 1
                size, entry = size + 1, following[entry - 1]
            node = parents[node]
    return size
