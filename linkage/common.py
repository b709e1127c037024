"""Finds the values that appear a lot: placeholders, which are ignored, and hubs, which are weighed down."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linkage.arrays import Array, pair_keys, run_starts
from linkage.parse_names import ENDS_GIVEN, HAS_COMMA, ORGANISATION, STARTS_GIVEN
from linkage.records import BASE, EXTRA, WHOLE, Records, listed_placeholders, value_keys
from linkage.spec import Kind, LinkSpec

MANY_ROWS = 10
HUB_ROWS = 25
SCATTERED = 0.2  # A value is no one party's when no value of any other field is in more than this share of its rows.
FILLER_SHARE = 0.01  # A date or identifier in this share of the rows...
FILLER_EXCESS = 20  # ...and this many times as common as the usual one, is what a clerk types for "unknown".
OWN_WORDS = 0.5  # MARIA GARCIA is a small part of all the Marias; NAME SUPPRESSED is most of each of its words.
MOST_SHOWN = 15
SURVEYED_ROWS = 100_000
_PERSONAL = HAS_COMMA | STARTS_GIVEN | ENDS_GIVEN


@dataclass(frozen=True)
class CommonValue:
    """`field` is a position among the spec's fields, and `count` the rows that hold the value in both tables."""

    field: int
    value: str
    count: int
    ignored: bool


def ignored_keys(left: Records, spec: LinkSpec) -> list[Array]:
    """For each field, the keys to treat as blanks. A value that only the right table holds cannot match anyway."""
    ignored = []
    for index, field in enumerate(spec.fields):
        found = np.concatenate([listed_placeholders(field.kind), _placeholders(left, index, field.kind)])
        kept = found[~np.isin(found, value_keys(spec.keep, field.kind))]
        ignored.append(np.concatenate([kept, value_keys(spec.ignore, field.kind)]))
    return ignored


def common_values(left: pa.Table, right: pa.Table | None, spec: LinkSpec) -> list[CommonValue]:
    """Each field's placeholders and hubs, commonest first. A value can be given back in `ignore` or `keep`."""
    ignored = ignored_keys(Records.read(left, spec, "left"), spec)
    sides = [("left", left)] if right is None else [("left", left), ("right", right)]
    parts = [
        (side, table.slice(start, SURVEYED_ROWS))
        for side, table in sides
        for start in range(0, len(table), SURVEYED_ROWS)
    ]
    keys = [
        [words.keys[:, [WHOLE, EXTRA]] for words in Records.read(table, spec, side).fields] for side, table in parts
    ]
    ends = np.cumsum([len(table) for _, table in parts])
    common = []
    for index, field in enumerate(spec.fields if parts else ()):
        values, flags = np.concatenate([part[index] for part in keys]).T.copy()
        distinct, counts = np.unique(values[values != 0], return_counts=True)
        skipped = np.isin(distinct, ignored[index])
        edited = np.isin(distinct, value_keys(spec.keep, field.kind))
        hubs = counts >= max(HUB_ROWS, FILLER_EXCESS * np.median(counts) if len(counts) else 0)
        if field.kind == "name":
            # JOHN SMITH is common, but nobody should be asked to ignore him.
            hubs[hubs] = ~np.isin(distinct[hubs], values[(flags & ORGANISATION == 0) & (flags & _PERSONAL != 0)])
        order = np.argsort(-counts, kind="stable")
        shown = (skipped | edited)[order] | (hubs[order] & (np.cumsum((hubs & ~skipped)[order]) <= MOST_SHOWN))
        for position in order[shown]:
            row = int(np.argmax(values == distinct[position]))
            part = int(np.searchsorted(ends, row, side="right"))
            side, table = parts[part]
            cells = [table[name][row - int(ends[part])].as_py() for name in getattr(field, side)]
            text = ", ".join(str(cell).strip() for cell in cells if cell)
            common.append(CommonValue(index, text, int(counts[position]), bool(skipped[position])))
    return common


def _placeholders(records: Records, index: int, kind: Kind) -> Array:
    field = records.fields[index]
    keys = field.keys[:, WHOLE]
    values, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    suspect = (counts >= MANY_ROWS) & (values != 0)
    if kind == "name":
        suspect &= field.keys[first, EXTRA] & ORGANISATION == 0
        words = np.sort(field.words[:, 1] >> 32) if suspect.any() else np.empty(0)
        for value in np.flatnonzero(suspect):
            own = field.words[field.starts[first[value]] : field.starts[first[value] + 1], 1] >> 32
            uses = np.searchsorted(words, own, side="right") - np.searchsorted(words, own)
            suspect[value] = counts[value] >= OWN_WORDS * uses.max()
    elif kind == "address":
        suspect &= field.keys[first, EXTRA] == 0
    elif kind != "text" and len(keys):
        suspect &= (counts >= FILLER_SHARE * len(keys)) & (counts >= FILLER_EXCESS * np.median(counts))
    rows = np.flatnonzero(suspect[inverse])
    others = [other for position, other in enumerate(records.fields) if position != index]
    for other in others:
        filled = rows[other.keys[rows, BASE] != 0]
        together = np.sort(pair_keys(inverse[filled], other.keys[filled, BASE]))
        starts = np.flatnonzero(run_starts(together))
        sizes, held = np.diff(starts, append=len(together)), together[starts] >> 32
        suspect[held[sizes > SCATTERED * counts[held]]] = False
        suspect &= np.bincount(inverse[filled], minlength=len(values)) > counts / 2
    return np.asarray(values[suspect & bool(others) & (kind != "text")])
