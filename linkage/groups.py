"""Turns stored links and people's verdicts into one group for each party."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linkage.arrays import Array, best_of_each, components, find, pair_keys
from linkage.levels import Route
from linkage.links import Links
from linkage.spec import SURE, Verdict

LARGE_PARTY = 100  # More primary rows than this are as likely a chain of look-alikes as one landlord...
SURE_FOR_LARGE = 0.99  # ...so they stay together only by links this likely.
DECIDED = 2.0  # A verdict's strength: above every probability.


@dataclass(frozen=True)
class Members:
    """One dataset's linked rows, by party and then row.

    `pair` is the position of the row's best link to the party, or -1 for a verdict alone; `primary_row` is that link's
    other end, and `probability` is 1 where a person said "same".
    """

    party: Array
    row: Array
    pair: Array
    primary_row: Array
    probability: Array


@dataclass(frozen=True)
class Groups:
    """`party` numbers each primary row's party from 0, in order of the parties' first rows."""

    party: Array
    members: Mapping[str, Members]

    def __len__(self) -> int:
        return int(self.party.max(initial=-1)) + 1


@dataclass(frozen=True)
class _Edges:
    """One link set's accepted pairs, and the pairs that people have ruled out."""

    left: Array
    right: Array
    strength: Array
    pair: Array
    route: Array
    apart: Array

    def take(self, kept: Array) -> _Edges:
        return _Edges(
            self.left[kept], self.right[kept], self.strength[kept], self.pair[kept], self.route[kept], self.apart
        )


def group(
    primary_rows: int,
    links: Mapping[str, Links],
    repeats: Links | None = None,
    verdicts: Mapping[str | None, Sequence[Verdict]] | None = None,
    cut_offs: Mapping[str | None, float] | None = None,
) -> Groups:
    """Primary rows are one party when they surely repeat each other or surely share a record.

    A weaker link adds its record to a party but never joins two. The key None stands for the primary dataset, and a
    missing cut-off is the link set's own. Of two verdicts on one pair the later holds.
    """
    verdicts, cut_offs = verdicts or {}, cut_offs or {}
    edges = {name: _edges(links[name], verdicts.get(name, ()), cut_offs.get(name)) for name in sorted(links)}
    # Primary rows and records are nodes of one graph, each dataset's records in a range of their own.
    ordered = [
        Verdict(min(each.left, each.right), max(each.left, each.right), each.same) for each in verdicts.get(None, ())
    ]
    sets = [_edges(repeats, ordered, cut_offs.get(None)), *edges.values()]
    offsets = np.cumsum([0, primary_rows, *(links[name].right_rows for name in edges)])
    first = np.concatenate([each.left for each in sets])
    second = np.concatenate([each.right + offset for each, offset in zip(sets, offsets, strict=False)])
    strength = np.concatenate([each.strength for each in sets])
    apart = np.concatenate([each.apart + np.array([0, offset]) for each, offset in zip(sets, offsets, strict=False)])

    joins = (strength >= SURE) & (np.concatenate([each.route for each in sets]) != Route.ONE_OF_SEVERAL)
    accepted = np.ones(len(strength), bool)
    root = components(offsets[-1], first[joins], second[joins])
    large = np.bincount(root[:primary_rows], minlength=primary_rows)[root[first]] > LARGE_PARTY
    if (doubtful := joins & large & (strength < SURE_FOR_LARGE)).any():
        joins &= ~doubtful
        root = components(offsets[-1], first[joins], second[joins])
    if len(disputed := root[apart[root[apart[:, 0]] == root[apart[:, 1]], 0]]):
        again = np.flatnonzero(joins & np.isin(root[first], disputed))
        # Verdicts first, then repeats: ruling a record out should drop that record, not split the party.
        again = again[np.lexsort((-strength[again], second[again] >= primary_rows, strength[again] < DECIDED))]
        joins[again] = _allowed(first[again], second[again], apart)
        # A record stays with one side of a split.
        accepted[again] = joins[again] | (strength[again] == DECIDED)
        root = components(offsets[-1], first[joins], second[joins])

    party = np.unique(root[:primary_rows], return_inverse=True)[1]
    kept = np.split(accepted, np.cumsum([len(each.left) for each in sets]))[1:]
    return Groups(
        party, {name: _members(party, edges[name].take(keep)) for name, keep in zip(edges, kept, strict=False)}
    )


def _edges(links: Links | None, verdicts: Sequence[Verdict], cut_off: float | None) -> _Edges:
    keys, strength, route = np.empty(0, np.int64), np.empty(0), np.empty(0, np.uint8)
    if links is not None:
        keys, strength = pair_keys(links.column("left"), links.column("right")), links.column("probability")
        route = links.column("route")
        cut_off = links.spec.min_probability if cut_off is None else cut_off
    latest = {(verdict.left, verdict.right): verdict.same for verdict in verdicts}
    decided, same = np.array(list(latest), np.int64).reshape(-1, 2), np.array(list(latest.values()), bool)
    decided_keys = pair_keys(decided[:, 0], decided[:, 1])
    stored = find(keys, decided_keys)
    accepted = strength >= (cut_off or 0)
    accepted[stored[stored >= 0]] = False
    keys = np.concatenate([keys[accepted], decided_keys[same]])
    strength = np.concatenate([strength[accepted], np.full(same.sum(), DECIDED)])
    pair = np.concatenate([np.flatnonzero(accepted), stored[same]])
    route = np.concatenate([route[accepted], np.full(same.sum(), Route.VERDICT)])
    return _Edges(keys >> 32, keys & 0xFFFFFFFF, strength, pair, route, decided[~same])


def _allowed(first: Array, second: Array, apart: Array) -> list[bool]:
    """Join along the edges in turn, refusing each that would bring two nodes of an `apart` pair together."""
    parent: dict[int, int] = {}
    disputes: defaultdict[int, set[int]] = defaultdict(set)
    for dispute, nodes in enumerate(apart.tolist()):
        for node in nodes:
            disputes[node].add(dispute)

    def root(node: int) -> int:
        while node in parent:
            parent[node] = parent.get(parent[node], parent[node])
            node = parent[node]
        return node

    allowed = []
    for start, end in zip(first.tolist(), second.tolist(), strict=True):
        one, other = root(start), root(end)
        allowed.append(one == other or disputes[one].isdisjoint(disputes[other]))
        if allowed[-1] and one != other:
            parent[other] = one
            disputes[one] |= disputes.pop(other)
    return allowed


def _members(party: Array, edges: _Edges) -> Members:
    keys = pair_keys(party[edges.left], edges.right)
    # A row's own evidence reads better than a second hop's, though the party's strongest link gives the probability.
    strength = edges.strength[best_of_each(keys, edges.strength)]
    best = best_of_each(keys, edges.strength + ~np.isin(edges.route, [Route.REPEAT, Route.RECORD]))
    allowed = ~np.isin(keys[best], pair_keys(party[edges.apart[:, 0]], edges.apart[:, 1]))
    # A record names one party: where a person has said which, the model's other candidates lose it.
    claimed = edges.right[best[allowed & (strength == DECIDED)]]
    allowed &= (strength == DECIDED) | ~np.isin(edges.right[best], claimed)
    best = best[allowed]
    left = edges.left[best]
    return Members(party[left], edges.right[best], edges.pair[best], left, np.minimum(strength[allowed], 1))
