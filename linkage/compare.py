"""Compares pairs of rows on every field: the level at which each agrees, and how surprising that would be by chance."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from linkage.arrays import Array
from linkage.compare_addresses import compare_addresses, compare_values
from linkage.compare_names import compare_names
from linkage.compare_words import nickname_table
from linkage.levels import AGREES, OF_PERSONS, Level
from linkage.records import BASE, EXTRA, LOCAL, WHOLE, Records
from linkage.spec import LinkSpec

OWN_ROWS = 3  # So many rows with one value may well be one party's; more suggest that others share it.
STRANGERS = 0.02  # The least number of other parties to expect for each row with a value.
# A few rows cannot show how common a name is, so a person is taken to have this many namesakes until there are more.
NAMESAKES, FEW_ROWS = 0.03, 30
NAMESAKE_COMPANIES = 0.002  # A state registers each company name once.
NEAR_VALUES = 10  # A date or identifier has about this many plausible neighbours one slip away.
CLUMPING = 10  # How much commoner than its words suggest a person's name can be, as some names go together.


@dataclass(frozen=True)
class Pairs:
    """`levels`, `surprise` and `shared` have a row for each field.

    Surprise is minus the log of the chance that a random right row agrees as well, and `shared` counts the right rows
    that hold the value.
    """

    left: Array
    right: Array
    levels: Array
    surprise: Array
    shared: Array

    def __len__(self) -> int:
        return len(self.left)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([vars(part)[name] for part in parts], axis=-1) for name in vars(parts[0])))

    def take(self, positions: Array) -> Self:
        return type(self)(*(values.take(positions, axis=-1) for values in vars(self).values()))


@dataclass(frozen=True)
class Comparer:
    """The left rows and what is known of the whole right table.

    `sharing[field, other, key]` counts for each left row the right rows whose `other` field has that key of `field`.
    """

    spec: LinkSpec
    left: Records
    shares: Mapping[str, Array]
    sharing: Mapping[tuple[int, int, int], Array]
    right_rows: int

    def compare(self, right: Records, left_rows: Array, right_rows: Array) -> Pairs:
        rows = np.array([left_rows, right_rows], np.int64)
        shape = len(self.spec.fields), len(left_rows)
        pairs = Pairs(
            rows[0], rows[1], np.zeros(shape, np.uint8), np.zeros(shape, np.float32), np.zeros(shape, np.int32)
        )
        for index, field in enumerate(self.spec.fields):
            sides = self.left.fields[index], right.fields[index], rows
            levels, surprise = pairs.levels[index], pairs.surprise[index]
            if field.kind == "address":
                compare_addresses(*sides, self.shares[f"words_{index}"], levels, surprise)
            elif field.kind in ("name", "text"):
                order = self.shares.get(f"order_{index}", np.zeros(3, bool))
                compare_names(*sides, self.shares[f"words_{index}"], nickname_table(), order, levels, surprise)
            else:
                compare_values(*sides, field.kind == "date", levels)
            self._count_sharers(pairs, right, index)
        people = OF_PERSONS[pairs.levels]
        seen = len(self.left) + self.right_rows
        most = np.log(max(self.right_rows, 1) * (seen + FEW_ROWS) / (NAMESAKES * FEW_ROWS))
        np.minimum(pairs.surprise, np.float32(most), out=pairs.surprise, where=people)
        places = [index for index, field in enumerate(self.spec.fields) if field.kind == "address"]
        for one, other in itertools.combinations(places, 2):
            self._relate_addresses(pairs, right, one, other)
        return pairs

    def _surprise(self, sharing: Array) -> Array:
        strangers = np.maximum(sharing - OWN_ROWS, 0) + STRANGERS * np.maximum(sharing, 1)
        return np.asarray(np.maximum(np.log(max(self.right_rows, 1) / strangers), 0))

    def _count_sharers(self, pairs: Pairs, right: Records, field: int) -> None:
        """Where a whole value agrees, the number of rows that hold it says more than its words do."""
        levels, surprise = pairs.levels[field], pairs.surprise[field]
        found = np.flatnonzero(_COUNTED[levels])
        level, left, by_words = levels[found], pairs.left[found], surprise[found]
        whole, base = (
            self.sharing.get((field, field, key), self.sharing[field, field, WHOLE])[left] for key in (WHOLE, BASE)
        )
        shared = np.where(_BY_BUILDING[level], base, whole)
        kind = self.spec.fields[field].kind
        if kind == "address":
            # Every town has a 100 Main Street.
            local = self.left.fields[field].keys[left, LOCAL] == right.fields[field].keys[pairs.right[found], LOCAL]
            shared = np.where(local, np.minimum(shared, self.sharing[field, field, LOCAL][left]), shared)
        by_count = self._surprise(shared)
        if kind == "name":
            # A company's name is its own however many rows repeat it. A person's is not.
            person = np.minimum(by_words, np.maximum(by_count, by_words - np.log(CLUMPING)))
            by_count = np.where(
                OF_PERSONS[level],
                person,
                np.maximum(by_words, np.log(max(self.right_rows, 1) / NAMESAKE_COMPANIES)),
            )
        elif kind == "address":
            by_count = np.where(level == Level.ADDRESS_NEARLY, np.minimum(by_words, by_count), by_count)
        elif kind != "text":
            near = np.log(max(self.right_rows, 1) / (NEAR_VALUES * np.maximum(shared - OWN_ROWS, 0.1)))
            by_count = np.where(level == Level.VALUE_TYPO, np.maximum(near, 0), by_count)
        surprise[found], pairs.shared[field, found] = by_count, shared

    def _relate_addresses(self, pairs: Pairs, right: Records, one: int, other: int) -> None:
        """Two address fields often hold one address, which must count once; or hold each other's."""
        levels, surprise = pairs.levels, pairs.surprise
        ours, theirs = ([side.fields[index].keys for index in (one, other)] for side in (self.left, right))
        our_echo, their_echo = (
            (first[:, EXTRA] == second[:, EXTRA]) & ((first[:, EXTRA] != 0) | (first[:, WHOLE] == second[:, WHOLE]))
            for first, second in (ours, [keys.take(pairs.right, axis=0) for keys in theirs])
        )
        agree = AGREES[levels[one]], AGREES[levels[other]]
        twice = np.flatnonzero((our_echo[pairs.left] | their_echo) & (surprise[one] > 0) & (surprise[other] > 0))
        both = agree[0][twice] & agree[1][twice]
        kept = np.where(both | (surprise[one, twice] >= surprise[other, twice]), one, other)
        surprise[kept, twice] = np.maximum(surprise[one, twice], surprise[other, twice])
        surprise[one + other - kept, twice] = 0
        levels[other, twice[both]] = Level.ADDRESS_REPEATED
        single = np.flatnonzero(their_echo & (agree[0] != agree[1]))
        lacking = np.where(agree[0][single], other, one)
        filled = levels[lacking, single] != Level.BLANK
        levels[lacking[filled], single[filled]] = Level.ADDRESS_ONLY_ONE
        neither = np.flatnonzero(~agree[0] & ~agree[1])
        for side, (field, across) in enumerate([(one, other), (other, one)]):
            key = ours[side][pairs.left[neither], WHOLE]
            crossed = (key != 0) & (key == theirs[1 - side][pairs.right[neither], WHOLE])
            # A key leaves out what an address may omit, such as the kind of a numbered road.
            rows = np.array([pairs.left[neither[crossed]], pairs.right[neither[crossed]]], np.int64)
            level, weight = np.zeros(rows.shape[1], np.uint8), np.zeros(rows.shape[1], np.float32)
            sides = self.left.fields[field], right.fields[across], rows
            compare_addresses(*sides, self.shares[f"words_{field}"], level, weight)
            crossed[crossed] = AGREES[level]
            found, neither = neither[crossed], neither[~crossed]
            shared = self.sharing[field, across, WHOLE][pairs.left[found]]
            levels[field, found], surprise[across, found] = Level.ADDRESS_CROSSED, 0
            surprise[field, found], pairs.shared[field, found] = self._surprise(shared), shared


def _among(*levels: Level) -> Array:
    return np.isin(np.arange(len(Level)), levels)


_BY_BUILDING = _among(Level.ADDRESS_BUILDING, Level.ADDRESS_NEARLY, Level.ADDRESS_OTHER_UNIT)
_COUNTED = _BY_BUILDING | _among(
    Level.PERSON_SAME,
    Level.WORDS_SAME,
    Level.ADDRESS_UNIT,
    Level.ADDRESS_SAME,
    Level.VALUE_SAME,
    Level.VALUE_SWAPPED,
    Level.VALUE_TYPO,
)
