"""Brings the slices' pairs together, with identical right rows as one record, in an order that no file's can change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linkage.arrays import Array, pair_keys, run_starts
from linkage.compare import Pairs
from linkage.records import Records

Stored = Sequence[Mapping[str, Array]]


@dataclass(frozen=True)
class Distinct:
    """The right rows that are in some pair. A record is a position among the sorted `prints`; `rows[i]` is a copy of
    `record[i]`, in order of record."""

    prints: Array
    record: Array
    rows: Array

    @classmethod
    def of(cls, slices: Stored) -> Self:
        prints, record = np.unique(np.concatenate([each["prints"] for each in slices]), return_inverse=True)
        keys = np.sort(pair_keys(record, np.concatenate([each["rows"] for each in slices])))
        keys = keys[run_starts(keys)]
        return cls(prints, keys >> 32, keys & 0xFFFFFFFF)

    @property
    def first_rows(self) -> Array:
        return np.asarray(self.rows[run_starts(self.record)])

    @property
    def copies(self) -> int:
        return len(self.rows) - len(self.prints)


def set_aside(pairs: Pairs, right: Records, first_row: int) -> tuple[dict[str, Array], dict[str, Array]]:
    """What `gather` needs of a slice's pairs, which come in order of right row: the pairs, and their rows."""
    starts = run_starts(pairs.right)
    rows = pairs.right[starts]
    numbered = replace(pairs, right=np.cumsum(starts) - 1)
    return vars(numbered), {"rows": rows + first_row, "prints": right.fingerprints(rows)}


def gather(pairs: Stored, rows: Stored, records: Distinct) -> Pairs:
    """Pairs of a left row and a record, in order of both."""
    slices = [Pairs(**stored) for stored in pairs]
    prints = np.concatenate([found["prints"][each.right] for each, found in zip(slices, rows, strict=True)])
    # Sorted needles make the search run through memory in order.
    record, order = np.empty(len(prints), np.int64), np.argsort(prints)
    record[order] = np.searchsorted(records.prints, prints[order])
    together = replace(Pairs.concatenate(slices), right=record)
    keys = pair_keys(together.left, together.right)
    order = np.argsort(keys)
    return together.take(order[run_starts(keys[order])])
