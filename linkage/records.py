"""A table's fields as words with roles and keys: the form in which rows are hashed and compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from linkage import parse_addresses as addresses
from linkage import parse_names as names
from linkage.arrays import Array, ranges, strings
from linkage.compiled import kernel, prefetch, signed, step
from linkage.lexicon import given_names, lines, road_kinds, word_list
from linkage.spec import Kind, LinkSpec
from linkage.spelling import look_up, mix, pair_key
from linkage.text import field_text, split

# A row's keys. A whole key of 0 means a blank; only an address or an organisation has a local key.
WHOLE, BASE, EXTRA, LOCAL = range(4)

AHEAD = 4

# Each list, the role it gives, and whether its spellings become the first of their line. Later lists win.
_LISTS: dict[Kind, tuple[tuple[str, int, bool], ...]] = {
    "name": (
        ("few_surnames", names.FEW_SURNAMES, False),
        ("double_surnames", names.DOUBLE_SURNAME, False),
        ("name_particles", names.PARTICLE, False),
        ("company_words", names.TRADE, True),
        ("company_forms", names.FORM, True),
        ("name_fillers", names.FILLER, False),
        ("name_joiners", names.JOINER, False),
        ("name_aliases", names.ALIAS, False),
        ("name_endings", names.ENDING, False),
        ("trust_dates", names.NOTE, False),
        ("generations", names.GENERATION, True),
    ),
    "text": (("generations", names.GENERATION, True),),
    "address": (
        ("street_words", addresses.STREET, True),
        ("street_types", addresses.STREET_TYPE, True),
        ("directions", addresses.DIRECTION, True),
        ("unit_markers", addresses.UNIT_MARKER, False),
        ("box_markers", addresses.BOX_MARKER, True),
        ("floor_markers", addresses.FLOOR_MARKER, False),
    ),
}


class Words(NamedTuple):
    """One field of many rows: row i has `words[starts[i]:starts[i + 1]]` and `keys[i]`."""

    words: Array
    starts: Array
    keys: Array

    def take(self, rows: Array) -> Words:
        sizes = self.starts[rows + 1] - self.starts[rows]
        words = self.words.take(ranges(self.starts[rows], sizes), axis=0)
        return Words(words, np.concatenate([[0], np.cumsum(sizes)]), self.keys.take(rows, axis=0))


@dataclass(frozen=True)
class Records:
    fields: tuple[Words, ...]

    def __len__(self) -> int:
        return len(self.fields[0].keys)

    @classmethod
    def read(cls, table: pa.Table, spec: LinkSpec, side: str) -> Self:
        return cls(tuple(parse(table, getattr(field, side), field.kind) for field in spec.fields))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        count = sum(name.startswith("words_") for name in arrays)
        return cls(tuple(Words(*(arrays[f"{part}_{index}"] for part in Words._fields)) for index in range(count)))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        fields = []
        for pieces in zip(*(part.fields for part in parts), strict=True):
            starts = np.cumsum(np.concatenate([[0], *(np.diff(piece.starts) for piece in pieces)]))
            words, _, keys = map(np.concatenate, zip(*pieces, strict=True))
            fields.append(Words(words, starts, keys))
        return cls(tuple(fields))

    def arrays(self) -> dict[str, Array]:
        return {
            f"{part}_{index}": values
            for index, field in enumerate(self.fields)
            for part, values in field._asdict().items()
        }

    def take(self, rows: Array) -> Self:
        return type(self)(tuple(field.take(rows) for field in self.fields))

    def slice(self, start: int, stop: int) -> Self:
        return type(self)(
            tuple(Words(words, starts[start : stop + 1], keys[start:stop]) for words, starts, keys in self.fields)
        )

    def blank(self, ignored: Sequence[Array]) -> None:
        """Treat each field's values with these whole keys as missing."""
        for field, keys in zip(self.fields, ignored, strict=True):
            _blank(field.keys, open_table(keys[keys != 0, None].astype(np.int64)))

    def several(self, spec: LinkSpec) -> Array:
        """Whether each row names more than one person."""
        found = np.zeros(len(self), bool)
        for field, words in zip(spec.fields, self.fields, strict=True):
            if field.kind == "name":
                found |= words.keys[:, EXTRA] & (names.SEVERAL | names.ORGANISATION) == names.SEVERAL
        return found

    def fingerprints(self, rows: Array) -> Array:
        """Equal for rows that read the same. Sorting by them gives an order that does not depend on the file's."""
        prints = np.zeros(len(rows), np.int64)
        for field in self.fields:
            _add_to_fingerprints(field, rows.astype(np.int64), prints)
        return prints


def parse(table: pa.Table, columns: Sequence[str], kind: Kind) -> Words:
    words, starts = split(field_text(table, columns, kind), whole=kind not in _LISTS)
    keys = np.zeros((len(table), 4), np.int32)
    if kind == "address":
        addresses.parse_addresses(words, starts, _lists(kind), keys)
    elif kind in _LISTS:
        names.parse_names(words, starts, _lists(kind), kind == "text", keys)
    else:
        filled = np.diff(starts) > 0
        keys[filled, WHOLE] = keys[filled, BASE] = words[:, 1] >> 32
    return Words(words[: starts[-1]], starts, keys)


def value_keys(values: Sequence[str], kind: Kind) -> Array:
    """The whole key of each value, read as a field of this kind."""
    return parse(pa.Table.from_arrays([strings(values)], ["value"]), ["value"], kind).keys[:, WHOLE]


def listed_placeholders(kind: Kind) -> Array:
    return value_keys([*lines("placeholders"), "0"], kind)


def open_table(entries: Array) -> Array:
    """An open-addressed table for `look_up`, keyed by the entries' first column."""
    table = np.zeros((1 << (8 * len(entries)).bit_length(), entries.shape[1]), np.int64)
    _fill(table, entries)
    return table


@cache
def _lists(kind: Kind) -> Array:
    """For each listed word's hash: the spelling and the tag, with its role, of the word that it stands for."""
    entries = []
    if kind == "name":
        for name, role in (("name_fillers", names.CUT_FILLER), ("company_forms", names.CUT_FORM)):
            entries += [(word[:size], word, role) for word in word_list(name) for size in range(1, len(word))]
        entries = [entry for entry in entries if len(entry[0]) > 3 or entry[0] == "LL"]
        entries += [(name, name, names.GIVEN) for name in sorted(given_names())]
    elif kind == "address":
        entries += [(word, word, addresses.STREET if word.isupper() else 0) for word in road_kinds()]
    for name, role, standard in _LISTS[kind]:
        entries += [(word, first if standard else word, role) for word, first in word_list(name).items()]
    spelled, meant, roles = zip(*entries, strict=True)
    found, standards = split(strings(spelled))[0], split(strings(meant))[0]
    table = np.column_stack([found[:, 1] >> 32, standards[:, 0], standards[:, 1] | np.array(roles) << 16])
    if kind == "name":
        notes = split(strings(lines("name_notes")))[0][:, 1]
        keys = pair_key.py_func(notes[::2], notes[1::2])  # type: ignore[attr-defined]
        table = np.concatenate([table, np.outer(keys, [1, 0, 0])])
    elif kind == "address":
        roads = split(strings(list(road_kinds())))[0][:, 1] >> 32
        for key, (word, kinds) in zip(roads, road_kinds().items(), strict=True):
            table[table[:, 0] == key, 2] |= kinds << addresses.ROAD_KINDS | addresses.OPENS_STREET * word.islower()
    return open_table(table)


@step
def look_ahead(field: Words, rows: Array, position: int) -> None:
    """Fetch the rows that come next. In a large table, waiting for memory takes longer than comparing."""
    if position + 2 * AHEAD < len(rows):
        prefetch(field.starts, rows[position + 2 * AHEAD])
        prefetch(field.keys, rows[position + 2 * AHEAD])
        prefetch(field.words, field.starts[rows[position + AHEAD]])
        prefetch(field.words, field.starts[rows[position + AHEAD] + 1] - 1)


@kernel
def _fill(table: Array, entries: Array) -> None:
    for entry in range(len(entries)):
        cell = look_up(table, entries[entry, 0])
        for column in range(entries.shape[1]):
            table[cell, column] = entries[entry, column]


@kernel
def _blank(keys: Array, ignored: Array) -> None:
    for row in range(len(keys)):
        if ignored[look_up(ignored, signed(keys[row, WHOLE])), 0] or not keys[row, WHOLE]:
            for key in range(keys.shape[1]):
                keys[row, key] = 0


@kernel
def _add_to_fingerprints(field: Words, rows: Array, prints: Array) -> None:
    for index in range(len(rows)):
        look_ahead(field, rows, index)
        row = rows[index]
        value = mix(prints[index] + field.keys[row, EXTRA] + 1)
        if field.keys[row, WHOLE]:
            for word in range(field.starts[row], field.starts[row + 1]):
                value = mix(value + field.words[word, 1])
        prints[index] = value
