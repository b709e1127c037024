"""Chooses the forest's trees for a spec and a size of table, and computes the hash values that they use."""

import itertools
import random
from dataclasses import dataclass

import numpy as np

from linkage import parse_addresses as addresses
from linkage import parse_names as names
from linkage.arrays import Array
from linkage.forest import NO_HASH, Tree
from linkage.records import BASE, LOCAL, WHOLE, Records
from linkage.signatures import hyperplanes, minhash, shingles
from linkage.spec import LinkSpec

SMALL = 60_000  # Up to this many rows in a table, a far wider search still takes no time.
# For large tables, then for small ones:
SIGNATURES = 8, 32  # hash values kept for each field,
INDEXES = 12, 48  # trees of them,
NEIGHBOURS = 6, 12  # the most right rows in a node that counts as uncrowded,
WIDEST = 24, 200  # and the most that are taken from a deepest node.
DEPTH = 4
PLANES = 32
WIDEST_EXACT = 20_000  # Rows that agree outright on the main field and another: one landlord may have thousands.
KEYS = 4  # A field's keys come before its signature among the hash values.
_WORDS = ~(1 << names.INITIAL | 1 << names.GENERATION)
_HASHED_ROLES = {
    "name": _WORDS,
    "text": _WORDS | 1 << names.GENERATION,
    "address": 1 << addresses.HOUSE | 1 << addresses.STREET | 1 << addresses.POSTCODE,
    "identifier": 1,
    "date": 1,
}


@dataclass(frozen=True)
class Plan:
    """`counters[field, other, key]` is the tree and depth that count the right rows whose field `other` has the key
    of a left row's `field`."""

    spec: LinkSpec
    seed: int
    signature: int
    neighbours: int
    trees: tuple[Tree, ...]
    counters: dict[tuple[int, int, int], tuple[int, int]]

    def hashes(self, records: Records) -> Array:
        """For each field in turn, its keys and its signature: one row of the result each."""
        result = np.empty((len(records.fields), KEYS + self.signature, len(records)), np.uint32)
        for field, words, out in zip(self.spec.fields, records.fields, result, strict=True):
            for key in (WHOLE, BASE, LOCAL) if field.kind in ("name", "address") else (WHOLE, BASE):
                out[key] = words.keys[:, key]
                out[key, out[key] == 0] = NO_HASH
            if not self.signature:
                continue
            sets = shingles(words, _HASHED_ROLES[field.kind])
            if self.spec.family == "minhash":
                minhash(*sets, self.seed, out[KEYS:])
            else:
                hyperplanes(*sets, self.seed, (self.spec.hash_size or PLANES) // DEPTH, out[KEYS:])
        return result.reshape(len(records.fields) * (KEYS + self.signature), len(records))


def main_field(spec: LinkSpec) -> int:
    """The field that says most directly who is meant."""
    return next((index for index, field in enumerate(spec.fields) if field.kind == "name"), 0)


def plan_search(spec: LinkSpec, seed: int, rows: int, exact: bool = False) -> Plan:
    """A plan for tables of up to `rows` rows. An `exact` one has only the trees of whole values."""
    small = rows <= SMALL
    signature = 0 if exact else SIGNATURES[small]
    neighbours, widest = NEIGHBOURS[small], WIDEST[small]
    main, draw = main_field(spec), random.Random(seed)
    others = [index for index in range(len(spec.fields)) if index != main]
    places = [index for index, field in enumerate(spec.fields) if field.kind == "address"]
    trees: list[Tree] = []
    counters = {}

    def key(field: int, which: int) -> int:
        return field * (KEYS + signature) + which

    def drawn(*fields: int) -> list[int]:
        """One hash value from each field given, all different; with no signatures, the fields' base keys."""
        if exact:
            return [key(field, BASE) for field in dict.fromkeys(fields)]
        lanes = draw.sample(range(signature), len(fields))
        return [key(field, KEYS + lane) for field, lane in zip(fields, lanes, strict=True)]

    def add(*path: int, skip: int = 0, widest: int = widest, right: tuple[int, ...] = ()) -> None:
        trees.append(Tree(path, right or path, skip, widest))

    for other in others or [main]:
        counters[main, main, WHOLE] = len(trees), 0
        add(key(main, WHOLE), key(other, BASE), widest=WIDEST_EXACT)
    if others and not exact and spec.fields[main].kind == "name":
        # A company's name is enough, however many records repeat it at other addresses.
        add(key(main, LOCAL), widest=WIDEST_EXACT)
    counters[main, main, BASE] = len(trees), 0
    add(key(main, BASE), *drawn(*others[:2]))
    for other in others:
        counters[other, other, BASE], counters[other, other, WHOLE] = (len(trees), 0), (len(trees), 1)
        nested = spec.fields[other].kind not in ("name", "text")
        add(key(other, BASE), key(other, WHOLE), *drawn(main))
        if not nested:
            counters[other, other, WHOLE] = len(trees), 0
            add(key(other, WHOLE), *drawn(main))
        elif other in places:
            add(key(other, BASE), *drawn(main, main))
    for place in places:
        counters[place, place, LOCAL] = len(trees), 0
        add(key(place, LOCAL), *drawn(main))
    for one, other in itertools.permutations(places, 2):
        counters[one, other, WHOLE], rest = (len(trees), 0), drawn(main)
        add(key(one, WHOLE), *rest, right=(key(other, WHOLE), *rest))

    depth = (spec.hash_size or DEPTH) if spec.family == "minhash" else DEPTH
    # Most trees mix the main field with another; some hold it alone, and some leave it out.
    mixes = [*((main, other) for other in others), (main,), *((other, main) for other in others)]
    mixes += list(itertools.combinations(others, 2))[: len(spec.fields)]
    for fields in itertools.islice(itertools.cycle(mixes), 0 if exact else spec.indexes or INDEXES[small]):
        add(*drawn(*itertools.islice(itertools.cycle(fields), depth)), skip=int(not small and depth > 1))
    return Plan(spec, seed, signature, neighbours, tuple(trees), counters)
