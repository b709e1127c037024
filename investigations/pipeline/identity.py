"""Gives leads their public ids, and carries them from run to run through merges and splits."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.files import read_columns, write_columns
from investigations.pipeline.hashing import Hashes, mix
from scoring.measures.categories import Flags, Positions

# Crockford's base 32, in sorted order, so that ids sort as their numbers do. The letter in front stops a spreadsheet
# from reading an id as a number.
DIGITS = np.frombuffer(b"0123456789ABCDEFGHJKMNPQRSTVWXYZ", dtype=np.uint8)
ID_DIGITS = 12
SPARE_BITS = np.uint64(64 - 5 * ID_DIGITS)


@dataclass(frozen=True)
class Ledger:
    """Every primary row of every run so far, by the hash of its key, and the rows that each retired id last held."""

    key: Hashes
    id: Hashes
    present: Flags
    new: Flags
    retired_id: Hashes
    retired_key: Hashes

    @classmethod
    def empty(cls) -> Ledger:
        hashes, flags = np.empty(0, dtype=np.uint64), np.empty(0, dtype=bool)
        return cls(hashes, hashes, flags, flags, hashes, hashes)

    @classmethod
    def load(cls, folder: Path) -> Ledger:
        columns = read_columns(folder / "known.arrow") | read_columns(folder / "retired.arrow")
        return cls(*(columns[field.name].to_numpy(zero_copy_only=False) for field in fields(cls)))

    def save(self, folder: Path) -> None:
        write_columns(
            folder / "known.arrow", {"key": self.key, "id": self.id, "present": self.present, "new": self.new}
        )
        write_columns(folder / "retired.arrow", {"retired_id": self.retired_id, "retired_key": self.retired_key})


@dataclass(frozen=True)
class Identities:
    """An id and a mark of newness per lead; and the lead that each retired id now leads to."""

    ids: Hashes
    is_new: Flags
    redirected_ids: Hashes
    redirected_to: Positions
    ledger: Ledger


def identify(keys: Hashes, leads: Positions, before: Ledger, *, same_file: bool) -> Identities:
    """`keys` are the primary rows' key hashes, and `leads` their leads, in ascending order."""
    starts = np.flatnonzero(np.diff(leads, prepend=-1))
    entry = look_up(before.key, keys)
    known = entry >= 0
    old_ids = before.id[entry[known]]
    # A row counts for more if it was in the last run, and then if the id was made from its key.
    claims = _claims(leads[known], old_ids, before.present[entry[known]], old_ids == keys[known] >> SPARE_BITS)
    ids, inherited = _award(*claims, len(starts))
    ids[~inherited] = _unused_ids(keys[starts[~inherited]], np.concatenate([before.id, before.retired_id]))

    new_rows = ~known if len(before.key) else np.zeros(len(keys), dtype=bool)
    if same_file:
        new_rows[known], new_rows[~known] = before.new[entry[known]], False
    absent = np.ones(len(before.key), dtype=bool)
    absent[entry[known]] = False
    retired_id = np.concatenate([before.retired_id, old_ids])
    retired_key = np.concatenate([before.retired_key, keys[known]])
    retired = look_up(ids, retired_id) < 0
    ledger = Ledger(
        key=np.concatenate([keys, before.key[absent]]),
        id=np.concatenate([ids[leads], before.id[absent]]),
        present=np.arange(len(keys) + absent.sum()) < len(keys),
        new=np.concatenate([new_rows, np.zeros(absent.sum(), dtype=bool)]),
        retired_id=retired_id[retired],
        retired_key=retired_key[retired],
    )
    row = look_up(keys, ledger.retired_key)
    holders, retired_ids = _claims(leads[row[row >= 0]], ledger.retired_id[row >= 0])
    best = _first_of_each(retired_ids)
    return Identities(ids, np.logical_and.reduceat(new_rows, starts), retired_ids[best], holders[best], ledger)


def id_texts(ids: Hashes) -> pa.Array:
    letters = np.full((len(ids), ID_DIGITS + 1), ord("L"), dtype=np.uint8)
    for place in range(ID_DIGITS):
        letters[:, ID_DIGITS - place] = DIGITS[(ids >> np.uint64(5 * place)).astype(np.uint8) & 31]
    offsets = np.arange(len(ids) + 1, dtype=np.int32) * (ID_DIGITS + 1)
    return pa.Array.from_buffers(pa.string(), len(ids), [None, pa.py_buffer(offsets), pa.py_buffer(letters)])


def look_up(known: Hashes, wanted: Hashes) -> Positions:
    """Where each wanted hash first is among the known ones, or -1."""
    if not len(wanted):
        return np.empty(0, dtype=np.int64)
    places: Positions = pc.index_in(wanted, value_set=pa.array(known)).fill_null(-1).to_numpy().astype(np.int64)
    return places


def _claims(leads: Positions, ids: Hashes, *merits: Flags) -> tuple[Positions, Hashes]:
    """Each pair of a lead and an id that share rows, the strongest first: by the first merit, the rows, the others."""
    if not len(leads):
        return leads, ids
    order = np.lexsort((ids, leads))
    leads, ids = leads[order], ids[order]
    starts = np.flatnonzero(np.concatenate([[True], (leads[1:] != leads[:-1]) | (ids[1:] != ids[:-1])]))
    totals = [np.add.reduceat(merit[order].astype(np.int64), starts) for merit in merits]
    totals.insert(1, np.diff(starts, append=len(leads)))
    strongest = starts[np.lexsort([-total for total in reversed(totals)])]
    return leads[strongest], ids[strongest]


def _award(leads: Positions, ids: Hashes, size: int) -> tuple[Hashes, Flags]:
    """Grant claims from the strongest down, each lead and each id once."""
    awarded, inherited = np.zeros(size, dtype=np.uint64), np.zeros(size, dtype=bool)
    while len(leads):
        granted = _first_of_each(leads) & _first_of_each(ids)
        awarded[leads[granted]], inherited[leads[granted]] = ids[granted], True
        still_open = ~inherited[leads]
        still_open[still_open] = look_up(ids[granted], ids[still_open]) < 0
        leads, ids = leads[still_open], ids[still_open]
    return awarded, inherited


def _first_of_each(values: Positions | Hashes) -> Flags:
    first = np.zeros(len(values), dtype=bool)
    first[np.unique(values, return_index=True)[1]] = True
    return first


def _unused_ids(keys: Hashes, used: Hashes) -> Hashes:
    """The id that a key gives, hashed again for as long as it is one that has been used."""
    keys = keys.copy()
    while True:
        ids = keys >> SPARE_BITS
        taken = (look_up(used, ids) >= 0) | ~_first_of_each(ids)
        if not taken.any():
            return ids
        keys[taken] = mix(keys[taken])
