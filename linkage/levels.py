"""The ways in which two values can agree: each level's words for a reporter, and what to expect before learning."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Level(IntEnum):
    """Stored with every pair, so a number never changes its meaning within a format version."""

    BLANK = 0

    PERSON_SAME = 1
    PERSON_TYPO = 2
    PERSON_NICKNAME = 3
    PERSON_INITIAL = 4
    PERSON_PART = 5
    PERSON_ONE_WORD = 6
    PERSON_OTHER_MIDDLE = 7
    PERSON_ONE_GENERATION = 8
    PERSON_OTHER_GENERATION = 9
    PERSON_SURNAME = 10
    PERSON_GIVEN = 11
    PERSON_DIFFERENT = 12

    WORDS_SAME = 13
    WORDS_TYPO = 14
    WORDS_OTHER_NUMBER = 15
    WORDS_NEARLY_ALL = 16
    WORDS_WITHIN = 17
    WORDS_FEW_WITHIN = 18
    WORDS_MOST = 19
    WORDS_HALF = 20
    WORDS_SOME = 21
    WORDS_DIFFERENT = 22

    ADDRESS_UNIT = 23
    ADDRESS_SAME = 24
    ADDRESS_BUILDING = 25
    ADDRESS_CROSSED = 26
    ADDRESS_REPEATED = 27
    ADDRESS_NEARLY = 28
    ADDRESS_OTHER_UNIT = 29
    ADDRESS_STREET = 30
    ADDRESS_AREA = 31
    ADDRESS_DIFFERENT = 32
    ADDRESS_ONLY_ONE = 33

    VALUE_SAME = 34
    VALUE_SWAPPED = 35
    VALUE_TYPO = 36
    VALUE_DIFFERENT = 37

    PERSON_MIDDLE_AS_FIRST = 38


class Route(IntEnum):
    """How a pair came to be a link."""

    DIRECT = 0
    REPEAT = 1
    RECORD = 2
    VERDICT = 3
    ONE_OF_SEVERAL = 4  # A person and a couple: a match, but no reason to make the couple one party.


@dataclass(frozen=True)
class Meaning:
    """`matches` is the share of true pairs expected at this level.

    `lookalikes` says how readily a relative, neighbour or sister company reaches it, against 1 for plain disagreement.
    """

    phrase: str
    agrees: bool
    matches: float
    lookalikes: float


MEANINGS = {
    Level.BLANK: Meaning("no {noun} to compare", False, 1, 1),
    Level.PERSON_SAME: Meaning("same name", True, 0.75, 0.0005),
    Level.PERSON_TYPO: Meaning("same name but for spelling", True, 0.08, 0.0005),
    Level.PERSON_NICKNAME: Meaning("same name, with a nickname or short form", True, 0.07, 0.001),
    Level.PERSON_INITIAL: Meaning("same surname and initial", True, 0.03, 0.005),
    Level.PERSON_PART: Meaning("one name is part of the other", True, 0.02, 0.005),
    Level.PERSON_MIDDLE_AS_FIRST: Meaning(
        "one's first name is the other's middle name (they may be relatives)", False, 0.01, 0.005
    ),
    Level.PERSON_ONE_WORD: Meaning("one name is a single word of the other", False, 0.01, 0.005),
    Level.PERSON_OTHER_MIDDLE: Meaning("names differ in one part, such as the middle name", False, 0.005, 0.02),
    Level.PERSON_ONE_GENERATION: Meaning("same name, but only one has a suffix such as Jr", False, 0.005, 0.03),
    Level.PERSON_OTHER_GENERATION: Meaning("same name but another generation", False, 0.0001, 0.03),
    Level.PERSON_SURNAME: Meaning("same surname, different first name", False, 0.01, 0.5),
    Level.PERSON_GIVEN: Meaning("same first name, different surname", False, 0.005, 0.02),
    Level.PERSON_DIFFERENT: Meaning("different name", False, 0.003, 1),
    Level.WORDS_SAME: Meaning("same {noun}", True, 0.65, 0.002),
    Level.WORDS_TYPO: Meaning("same {noun} but for spelling", True, 0.1, 0.002),
    Level.WORDS_OTHER_NUMBER: Meaning("same {noun} but for a number, such as II", False, 0.002, 0.1),
    Level.WORDS_NEARLY_ALL: Meaning("one {noun} adds a little to the other", True, 0.08, 0.02),
    Level.WORDS_WITHIN: Meaning("one {noun} is part of the other", True, 0.06, 0.05),
    Level.WORDS_FEW_WITHIN: Meaning("one {noun} is a small part of the other", False, 0.02, 0.1),
    Level.WORDS_MOST: Meaning("{noun} mostly the same", True, 0.03, 0.05),
    Level.WORDS_HALF: Meaning("{noun} about half the same", False, 0.025, 0.2),
    Level.WORDS_SOME: Meaning("{noun} shares a word or two", False, 0.015, 0.5),
    Level.WORDS_DIFFERENT: Meaning("different {noun}", False, 0.01, 1),
    Level.ADDRESS_UNIT: Meaning("same unit", True, 0.7, 0.3),
    Level.ADDRESS_SAME: Meaning("same address", True, 0.7, 0.3),
    Level.ADDRESS_BUILDING: Meaning("same building", True, 0.7, 0.3),
    Level.ADDRESS_CROSSED: Meaning("same as the record's other address", True, 0.03, 0.02),
    Level.ADDRESS_REPEATED: Meaning("that address again", True, 0.3, 0.3),
    Level.ADDRESS_NEARLY: Meaning("nearly the same address", False, 0.04, 0.02),
    Level.ADDRESS_OTHER_UNIT: Meaning("same building, different unit", False, 0.01, 0.05),
    Level.ADDRESS_STREET: Meaning("same street", False, 0.02, 0.05),
    Level.ADDRESS_AREA: Meaning("same area", False, 0.04, 0.1),
    Level.ADDRESS_DIFFERENT: Meaning("different address", False, 0.15, 1),
    Level.ADDRESS_ONLY_ONE: Meaning("different address", False, 0.15, 0.3),
    Level.VALUE_SAME: Meaning("same {noun}", True, 0.85, 0.02),
    Level.VALUE_SWAPPED: Meaning("same date with day and month swapped", True, 0.02, 0.001),
    Level.VALUE_TYPO: Meaning("{noun} differs by one character", True, 0.04, 0.005),
    Level.VALUE_DIFFERENT: Meaning("different {noun}", False, 0.05, 1),
}

AGREES = np.array([MEANINGS[level].agrees for level in Level])
OF_PERSONS = np.array([level.name.startswith("PERSON_") for level in Level])

# In a household a partner may hold the account, under the same surname or their own.
HOUSEHOLD_MATCHES = {Level.PERSON_SURNAME: 0.2, Level.PERSON_DIFFERENT: 0.03}
