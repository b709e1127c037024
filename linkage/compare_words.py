"""Aligns the words of two values in any order, and compares company names and free text by what they share."""

import math
from functools import cache

import numpy as np

from linkage.arrays import Array, join, strings
from linkage.compiled import signed, step
from linkage.frequencies import CELLS
from linkage.levels import Level
from linkage.lexicon import counterparts, nickname_pairs
from linkage.parse_names import GENERATION, INITIAL, PREFIXED, TRADE
from linkage.records import open_table
from linkage.spelling import CODES, LETTERS, SPELLED, head, length, look_up, one_edit, role, run_together, shape
from linkage.text import split

# How two words are alike, best first.
EQUAL, NICKNAME, TYPO, SHORTENED, UNLIKE = range(5)
SHORTEST_TYPO = 4  # Among shorter words, one letter changed is usually another word.
SHORTEST_STEM = 3
LONGEST_PARTICLES = 6  # VAN DER, which some offices leave out.
_VOWELS = sum(1 << int(CODES[letter]) for letter in b"AEIOU")
# Words of one name go together, so the second and later ones say less than their rarity suggests.
LATER_WORDS = 0.7
# The shared words count by this power of their share of all words: for less where each name has words of its own.
BOTH_ADD, ONE_ADDS = 0.5, 0.15


@cache
def nickname_table() -> Array:
    """The product of two words' hashes, and how alike they are: for each name and its nickname, for two nicknames of
    one name, and for counterparts such as JUAN and JUANA."""
    formal, short = _hashes(nickname_pairs())
    name = np.unique(formal, return_inverse=True)[1]
    one, other = join(name, name)
    alike, unlike = np.concatenate([formal * short, short[one] * short[other]]), np.multiply(*_hashes(counterparts()))
    verdicts = np.repeat([NICKNAME, UNLIKE], [len(alike), len(unlike)])
    return open_table(np.column_stack([np.concatenate([alike, unlike]), verdicts]))


def _hashes(pairs: list[tuple[str, str]]) -> list[Array]:
    return [split(strings(column))[0][:, 1] >> 32 for column in zip(*pairs, strict=True)]


@step
def share(shares: Array, tag: int) -> float:
    return np.float64(shares[tag >> 33 & CELLS - 1])


@step
def likeness(one: int, one_tag: int, other: int, other_tag: int, nicknames: Array) -> int:
    if one_tag >> 32 == other_tag >> 32:
        return EQUAL
    if shape(one_tag) & shape(other_tag) != LETTERS:
        return UNLIKE
    cell = look_up(nicknames, (one_tag >> 32) * (other_tag >> 32))
    if nicknames[cell, 0]:
        return signed(nicknames[cell, 1])
    size, other_size = length(one_tag), length(other_tag)
    shorter, longer = (size, other_size) if size < other_size else (other_size, size)
    if longer >= SHORTEST_TYPO and one_edit(one, size, other, other_size):
        return TYPO
    if SHORTEST_STEM <= shorter < longer:
        if head(one, shorter) == head(other, shorter):
            return SHORTENED
        word, tag, stem = (one, one_tag, other) if size == longer else (other, other_tag, one)
        extra = longer - shorter
        if role(tag) == PREFIXED and extra <= LONGEST_PARTICLES and word >> 6 * extra == head(stem, SPELLED - extra):
            return TYPO
    return UNLIKE


@step
def _abbreviates(short: int, word: int) -> bool:
    """Whether the letters of `short` are the first of `word` and then some of its consonants: HLDGS and HOLDINGS."""
    if short & 63 != word & 63:
        return False
    short, word = short >> 6, word >> 6
    while short and word:
        short, word = short >> 6 if short & 63 == word & 63 and not _VOWELS >> (word & 63) & 1 else short, word >> 6
    return short == 0


@step
def _joined(parts: Array, start: int, stop: int, used: int, spelling: int, tag: int) -> int:
    """The unused words in a row that make up one word, as bits: MC DONALD, or A B C."""
    for first in range(start, stop - 1):
        if parts[first, 0] & 63 != spelling & 63:
            continue
        count = 2 if run_together(parts, first, spelling, length(tag)) else 0
        if not count and length(tag) <= SPELLED and first + length(tag) <= stop:
            count = length(tag)
            for letter in range(count):
                if parts[first + letter, 0] != spelling >> 6 * letter & 63:
                    count = 0
        bits = (1 << count) - 1 << first - start
        if count and not bits & used:
            return bits
    return 0


@step
def compare_phrases(
    ours: Array, start: int, stop: int, theirs: Array, begin: int, end: int, shares: Array, nicknames: Array
) -> tuple[int, float]:
    """The level at which two lists of words agree, and the log of the chance that a random one agrees as well."""
    mine = yours = inexact = loose = distinctive = last_initial = 0
    common = rarest = 0.0
    for attempt in range(3):
        for one in range(start, stop):
            spelling, tag = ours[one, 0], ours[one, 1]
            for other in range(begin, end if not mine >> one - start & 1 else 0):
                other_spelling, other_tag = theirs[other, 0], theirs[other, 1]
                if yours >> other - begin & 1 or (attempt == 0 and tag >> 32 != other_tag >> 32):
                    continue
                our_bits, their_bits = 1 << one - start, 1 << other - begin
                if role(tag) == INITIAL and role(other_tag) == INITIAL:
                    if attempt or other < last_initial:
                        continue  # P & R is not R & P.
                    last_initial = other
                elif attempt == 1:
                    if length(tag) > length(other_tag) and spelling & 63 == other_spelling & 63:
                        their_bits = _joined(theirs, begin, end, yours, spelling, tag)
                    elif spelling & 63 == other_spelling & 63:
                        our_bits = _joined(ours, start, stop, mine, other_spelling, other_tag)
                    if not our_bits or not their_bits or spelling & 63 != other_spelling & 63:
                        continue
                elif attempt == 2:
                    if role(tag) == INITIAL:
                        continue
                    alike = likeness(spelling, tag, other_spelling, other_tag, nicknames)
                    if role(tag) == TRADE and role(other_tag) == TRADE:
                        continue
                    if alike == UNLIKE:
                        short = length(tag) < length(other_tag)
                        size = length(tag) if short else length(other_tag)
                        if size < SHORTEST_TYPO or 5 * size > 4 * (length(other_tag) if short else length(tag)):
                            continue
                        if not _abbreviates(
                            spelling if short else other_spelling, other_spelling if short else spelling
                        ):
                            continue
                    inexact += 1
                    # HALL and HILL, or MART and MARTINEZ, are one word only where the rest of the name says so.
                    closing = one == stop - 1 and other == end - 1
                    brief = length(tag) <= SHORTEST_TYPO and length(other_tag) <= SHORTEST_TYPO
                    loose += alike == NICKNAME or (alike == SHORTENED and not closing) or brief
                distinctive += attempt < 2 and role(tag) != TRADE
                usual = (
                    share(shares, tag) if share(shares, tag) > share(shares, other_tag) else share(shares, other_tag)
                )
                weight = -math.log(usual)
                mine, yours, common = mine | our_bits, yours | their_bits, common + weight
                rarest = weight if weight > rarest else rarest
                break
    if not mine:
        return Level.WORDS_DIFFERENT.value, 0.0
    our_rest = their_rest = 0.0
    words_left = numbers_left = initials_left = 0
    for side in range(2):
        words, first, last, used = (theirs, begin, end, yours) if side else (ours, start, stop, mine)
        rest = 0.0
        for word in range(first, last):
            if not used >> word - first & 1:
                tag = words[word, 1]
                rest -= math.log(share(shares, tag))
                number = role(tag) == GENERATION or (role(tag) == INITIAL and word == last - 1)
                numbers_left, words_left = numbers_left + number, words_left + (not number)
                initials_left |= (role(tag) == INITIAL) << side
        our_rest, their_rest = (our_rest, rest) if side else (rest, 0.0)
    surprise = rarest + LATER_WORDS * (common - rarest)
    if not words_left:
        level = Level.WORDS_OTHER_NUMBER if numbers_left else Level.WORDS_TYPO if inexact else Level.WORDS_SAME
        if loose and not distinctive and not numbers_left:
            return Level.WORDS_HALF.value, surprise / 2
        return level.value, surprise
    overlap = common / (common + our_rest + their_rest)
    if initials_left == 3:
        overlap = min(overlap, 0.5)  # Initials are common words, yet they are all that tells such firms apart.
    if our_rest == 0 or their_rest == 0:
        level = (
            Level.WORDS_NEARLY_ALL
            if overlap >= 0.7
            else Level.WORDS_WITHIN
            if overlap >= 0.4
            else Level.WORDS_FEW_WITHIN
        )
    else:
        level = Level.WORDS_MOST if overlap >= 0.55 else Level.WORDS_HALF if overlap >= 0.35 else Level.WORDS_SOME
        if overlap < 0.12:
            return Level.WORDS_DIFFERENT.value, 0.0
    return level.value, surprise * overlap ** (BOTH_ADD if our_rest and their_rest else ONE_ADDS)
