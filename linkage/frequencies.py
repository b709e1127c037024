"""Counts how common each word is, in a form that adds up over slices of a table."""

from collections.abc import Iterable, Mapping

import numpy as np

from linkage import parse_addresses as addresses
from linkage import parse_names as names
from linkage.arrays import Array
from linkage.compiled import kernel
from linkage.records import BASE, EXTRA, WHOLE, Records, Words
from linkage.spec import LinkSpec
from linkage.spelling import role

CELLS = (
    1 << 19
)  # Words are counted by their hash. The few that share a cell only seem commoner, which is the safe side.
# Two rows that share a word have used it twice themselves. Only its other uses show that strangers have it.
OWN_USES, FEWEST_USES = 1.8, 0.15
# Where some names are plainly organisations' and few of the rest look like people's, the rest are organisations' too.
SOME_ORGANISATIONS, FEW_PEOPLE = 0.1, 0.3
UNSEEN_ROWS = 1000  # In a tiny file every word is in a large share of the rows, yet most words are rare in the world.
_COUNTED_ROLES = {
    "name": -1,
    "text": -1,
    "address": 1 << addresses.STREET | 1 << addresses.POSTCODE | 1 << addresses.PLACE,
}


def count_words(records: Records, spec: LinkSpec) -> dict[str, Array]:
    """For each field of words, how many rows hold each word and a bitmap of the distinct values that do.

    For a name, also how many rows have each set of flags.
    """
    counts = {"rows": np.array([len(records)])}
    for index, (field, words) in enumerate(zip(spec.fields, records.fields, strict=True)):
        if field.kind in _COUNTED_ROLES:
            counts[f"words_{index}"] = np.zeros((CELLS, 2), np.uint32)
            values = words.keys[:, WHOLE].copy()
            if field.kind == "name" and len(spec.fields) > 1:
                # One name at many addresses may be many people, but is one company.
                values += records.fields[int(index == 0)].keys[:, BASE] * (
                    words.keys[:, EXTRA] & names.ORGANISATION == 0
                )
            _count(words, values, _COUNTED_ROLES[field.kind], counts[f"words_{index}"])
        if field.kind == "name":
            rows = np.bincount(words.keys[:, EXTRA] % names.LONG, minlength=names.LONG)
            counts[f"styles_{index}"] = rows
    return counts


def add_counts(parts: Iterable[Mapping[str, Array]]) -> dict[str, Array]:
    total: dict[str, Array] = {}
    for part in parts:
        for name, values in part.items():
            if name not in total:
                total[name] = values.copy()
            elif values.ndim == 1:
                total[name] += values
            else:
                total[name][:, 0] += values[:, 0]
                total[name][:, 1] |= values[:, 1]
    return total


def word_shares(left: Mapping[str, Array], right: Mapping[str, Array], household: bool) -> dict[str, Array]:
    """Each word's share of the rows of both tables, then the share of one row. For a name, also whether each table
    puts surnames first, and whether the names are organisations' unless they look like people's.

    A value that is repeated many times counts once, as far as the bitmap can tell: one company's thousand
    contracts do not make its name a common word.
    """
    total = add_counts([left, right])
    shares = {}
    with np.errstate(divide="ignore"):
        distinct = np.ceil(-32 * np.log(1 - np.arange(33) / 32) * 1.2 - 0.3).astype(np.float32)
    for name, values in total.items():
        if name.startswith("words_"):
            counts = np.minimum(values[:, 0].astype(np.float32), distinct[np.bitwise_count(values[:, 1])])
            counts = np.append(counts, np.float32(1 + OWN_USES))
            shares[name] = np.maximum(counts - np.float32(OWN_USES), np.float32(FEWEST_USES)) / np.float32(
                total["rows"][0] + UNSEEN_ROWS
            )
        elif name.startswith("styles_"):
            organisations, people = values[names.ORGANISATION :: 2].sum(), values[2::2].sum()
            things = (
                not household
                and people < FEW_PEOPLE * values[::2].sum()
                and organisations > SOME_ORGANISATIONS * values.sum()
            )
            surname_first = [side[name][names.STARTS_GIVEN] < side[name][names.ENDS_GIVEN] for side in (left, right)]
            shares[name.replace("styles", "order")] = np.array([*surname_first, things])
    return shares


def one_table(shares: Mapping[str, Array], side: int) -> dict[str, Array]:
    """The shares for comparing the left (0) or right (1) table's rows with each other."""
    return {name: values[[side, side, 2]] if name.startswith("order_") else values for name, values in shares.items()}


@kernel
def _count(field: Words, values: Array, roles: int, counts: Array) -> None:
    for row in range(len(field.keys)):
        for word in range(field.starts[row], field.starts[row + 1] if field.keys[row, WHOLE] else 0):
            tag = field.words[word, 1]
            if roles >> role(tag) & 1:
                counts[tag >> 33 & CELLS - 1, 0] += 1
                counts[tag >> 33 & CELLS - 1, 1] |= 1 << (values[row] >> 1 & 31)
