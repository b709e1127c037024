"""Compares two names: as people, each of a couple in turn, or else as organisations."""

import math

from linkage.arrays import Array
from linkage.compare_words import EQUAL, NICKNAME, SHORTENED, TYPO, UNLIKE, compare_phrases, likeness, share
from linkage.compiled import kernel, step
from linkage.frequencies import CELLS
from linkage.levels import Level
from linkage.parse_names import ENDS_GIVEN, GENERATION, GIVEN, HAS_COMMA, INITIAL, LONG, ORGANISATION, STARTS_GIVEN
from linkage.records import EXTRA, WHOLE, Words, look_ahead
from linkage.spelling import length, role, run_together

Person = tuple[int, int, int, int, int, int]

MOST_PEOPLE = 4
GIVEN_ROWS = 3  # A well-known first name is not rare just because a short file holds it once.
COINED = 0.02  # A name of one word that no other name uses is a brand's, and strangers seldom share it.
SAME_INITIAL = 0.07  # The chance that two first names begin alike.
# A variant of a word is rarer than the word. Two words that are both common are more likely two names.
VARIANT, BOTH_COMMON = 0.3, 10.0


@step
def _person(words: Array, start: int, stop: int, person: int, flags: int, surname_first: bool) -> Person:
    """One person of a name, as bits for its words: all its own, the surname it may share, its surname, its first
    name; then its generation, and the word that may have been cut off."""
    surname_first = surname_first or flags & HAS_COMMA != 0
    cut = 1 << stop - start - 1 if flags & LONG else 0
    own = first = second = last = opening = closing = generation = early = 0
    for word in range(start, stop):
        tag, bit = words[word, 1], 1 << word - start
        full = role(tag) != INITIAL and role(tag) != GENERATION
        if full:
            opening, closing = opening or bit, bit
        if tag >> 24 & 255 != person:
            continue
        if role(tag) == GENERATION:
            generation = tag >> 32
            continue
        second = bit if own and own == early else second
        early, own = early or bit, own | bit
        if full:
            first, last = first or bit, bit
    if surname_first and person == 0:
        return own, 0, first, second, generation, cut
    if surname_first:
        return own, opening, opening | (last if last != first else 0), first, generation, cut
    shared = closing & ~own if first == last else 0
    return own, shared, shared or last, early if shared or early != last else 0, generation, cut


@step
def _compare_people(
    ours: Array,
    start: int,
    stop: int,
    our: Person,
    theirs: Array,
    begin: int,
    end: int,
    their: Person,
    shares: Array,
    nicknames: Array,
) -> tuple[int, float]:
    our_words, their_words = our[0] | our[1], their[0] | their[1]
    mine = yours = matched = worst = typos = 0
    chance = 1.0
    for exact in range(1, -1, -1):
        for one in range(start, stop):
            spelling, tag, bit = ours[one, 0], ours[one, 1], 1 << one - start
            for other in range(begin, end if our_words & ~mine & bit and role(tag) != INITIAL else 0):
                other_spelling, other_tag, other_bit = theirs[other, 0], theirs[other, 1], 1 << other - begin
                if not their_words & ~yours & other_bit or (exact and tag >> 32 != other_tag >> 32):
                    continue
                if role(other_tag) == INITIAL:
                    continue
                alike = likeness(spelling, tag, other_spelling, other_tag, nicknames)
                if not exact and alike != TYPO and spelling & 63 == other_spelling & 63:
                    if one + 1 < stop and run_together(ours, one, other_spelling, length(other_tag)):
                        alike, bit = EQUAL, 3 * bit
                    elif other + 1 < end and run_together(theirs, other, spelling, length(tag)):
                        alike, other_bit = EQUAL, 3 * other_bit
                surnames = bit & our[2] and other_bit & their[2]
                if alike == UNLIKE or (surnames and alike == NICKNAME):
                    continue
                cut = our[5] & bit if length(tag) < length(other_tag) else their[5] & other_bit
                if surnames and alike == SHORTENED and not cut:
                    continue
                usual, rare = share(shares, tag), share(shares, other_tag)
                if usual < rare:
                    usual, rare = rare, usual
                if role(tag) == GIVEN and role(other_tag) == GIVEN:
                    usual += GIVEN_ROWS * shares[CELLS]
                if alike != EQUAL:
                    usual = VARIANT * usual + (BOTH_COMMON if alike == TYPO else 2.0) * rare
                    if alike == TYPO and role(tag) == GIVEN and role(other_tag) == GIVEN:
                        alike = NICKNAME
                chance *= usual if usual < 1 else 1.0
                mine, yours, matched = mine | bit, yours | other_bit, matched + 1
                worst, typos = alike if alike > worst else worst, typos + (alike != EQUAL)
                break
    if not matched:
        return Level.PERSON_DIFFERENT.value, 0.0
    our_full, their_full = mine, yours
    for one in range(start, stop):
        for other in range(begin, end if our[0] & ~mine & 1 << one - start else 0):
            initial = role(ours[one, 1]) == INITIAL or role(theirs[other, 1]) == INITIAL
            if their[0] & ~yours & 1 << other - begin and initial and ours[one, 0] & 63 == theirs[other, 0] & 63:
                if 1 << one - start & our[2] or 1 << other - begin & their[2]:
                    continue
                mine, yours = mine | 1 << one - start, yours | 1 << other - begin
                chance *= SAME_INITIAL
                break
    our_rest, their_rest = our[0] & ~mine, their[0] & ~yours
    # Both halves of each name are accounted for, wherever in the other name they were found.
    ours_whole, theirs_whole = mine & our[2] and mine & our[3], yours & their[2] and yours & their[3]
    surname = our_full & our[2] and their_full & their[2]
    if stop - start == 1 and end - begin == 1 and worst == EQUAL:
        level, chance = Level.PERSON_SAME, chance * (COINED if chance < shares[CELLS] else 1.0)
    elif matched == 1 and (not our[3] or not their[3]):
        level = Level.PERSON_ONE_WORD if our[3] or their[3] else Level.PERSON_PART
    elif not (ours_whole and theirs_whole):
        if matched > 1 and not (our_rest and their_rest) and (surname or matched > 2 or ours_whole or theirs_whole):
            level = Level.PERSON_PART
        elif matched > 2:
            level = Level.PERSON_OTHER_MIDDLE
        else:
            given = our_full & our[3] and their_full & their[3]
            level = Level.PERSON_SURNAME if surname else Level.PERSON_GIVEN if given else Level.PERSON_DIFFERENT
            if level == Level.PERSON_DIFFERENT and (our_full & our[2] or their_full & their[2]):
                level = Level.PERSON_GIVEN
    elif our[4] != their[4]:
        level = Level.PERSON_OTHER_GENERATION if our[4] and their[4] else Level.PERSON_ONE_GENERATION
    elif our_rest and their_rest:
        level = Level.PERSON_OTHER_MIDDLE
    elif matched == 1:
        level = Level.PERSON_INITIAL
    else:
        level = Level.PERSON_SAME if worst == EQUAL else Level.PERSON_TYPO if worst == TYPO else Level.PERSON_NICKNAME
    return level.value, 0.0 if level == Level.PERSON_DIFFERENT else -math.log(chance)


@kernel
def compare_names(
    ours: Words,
    theirs: Words,
    pairs: Array,
    shares: Array,
    nicknames: Array,
    order: Array,
    levels: Array,
    surprise: Array,
) -> None:
    """`order` says for each table whether a name with no comma starts with the surname."""
    for pair in range(pairs.shape[1]):
        look_ahead(ours, pairs[0], pair)
        look_ahead(theirs, pairs[1], pair)
        left, right = pairs[0, pair], pairs[1, pair]
        if not ours.keys[left, WHOLE] or not theirs.keys[right, WHOLE]:
            continue
        start, stop, begin, end = (
            ours.starts[left],
            ours.starts[left + 1],
            theirs.starts[right],
            theirs.starts[right + 1],
        )
        our_flags, their_flags = ours.keys[left, EXTRA], theirs.keys[right, EXTRA]
        personal = our_flags & their_flags & (STARTS_GIVEN | ENDS_GIVEN)
        if (our_flags | their_flags) & ORGANISATION or (order[2] and not personal):
            levels[pair], surprise[pair] = compare_phrases(
                ours.words, start, stop, theirs.words, begin, end, shares, nicknames
            )
            continue
        best, most = Level.PERSON_DIFFERENT.value, 0.0
        for one in range((ours.words[stop - 1, 1] >> 24 & 255) % MOST_PEOPLE + 1):
            our = _person(ours.words, start, stop, one, our_flags, order[0])
            for other in range((theirs.words[end - 1, 1] >> 24 & 255) % MOST_PEOPLE + 1):
                their = _person(theirs.words, begin, end, other, their_flags, order[1])
                level, weight = _compare_people(
                    ours.words, start, stop, our, theirs.words, begin, end, their, shares, nicknames
                )
                if level < best or (level == best and weight > most):
                    best, most = level, weight
        levels[pair], surprise[pair] = best, most
