"""Compares the names of two persons."""

import math

from linkage.arrays import Array
from linkage.compare_words import EQUAL, NICKNAME, SHORTENED, TYPO, UNLIKE, likeness, share
from linkage.compiled import step
from linkage.frequencies import CELLS
from linkage.levels import Level
from linkage.parse_names import FEW_SURNAMES, GIVEN, INITIAL
from linkage.persons import Person
from linkage.spelling import length, role, run_together, spell

GIVEN_ROWS = 3  # A well-known first name is not rare just because a short file holds it once.
COINED = 0.02  # A name of one word that no other name uses is a brand's, and strangers seldom share it.
SAME_INITIAL = 0.07  # The chance that two first names begin alike.
# A variant of a word is rarer than the word. Two words that are both common are more likely two names.
VARIANT, BOTH_COMMON = 0.3, 10.0
SECOND_VARIANT = 5.0  # Matches with two variants in one name are so many times fewer than their level suggests.
# Among a people with few surnames, one surname has about this share, and a first name at most that.
OF_ITS_PEOPLE, COMMONEST_GIVEN = 0.1, 0.05
_SURNAMES, _FIRST_NAMES = 1, 2
_C, _K = spell("C"), spell("K")


@step
def _rhymes(one: int, other: int) -> bool:
    """Whether two first names differ in their first sound alone. JASON and MASON are likelier brothers than a slip."""
    return one >> 6 == other >> 6 and (one & 63, other & 63) not in ((_C, _K), (_K, _C))


@step
def _reordered(places: int) -> bool:
    """Whether three words' places in the other name differ by more than moving the surname to the other end.
    GARCIA TARN is not TARN GARCIA."""
    one, two, three = places >> 12, places >> 6 & 63, places & 63
    return (one > two) + (two > three) + (three > one) > 1


@step
def _aligned(bit: int, our: Person, other_bit: int, their: Person) -> int:
    """Whether two words are both surnames, and whether they are both first names."""
    surnames = bit & our[2] != 0 and other_bit & their[2] != 0
    return _SURNAMES * surnames | _FIRST_NAMES * (bit & our[3] != 0 and other_bit & their[3] != 0)


@step
def _holds_given(words: Array, start: int, stop: int, bits: int) -> bool:
    found = False
    for word in range(start, stop):
        found |= bits >> word - start & 1 != 0 and role(words[word, 1]) == GIVEN
    return found


@step
def _is_middle_name(words: Array, start: int, stop: int, person: Person, given: int, family: int) -> bool:
    """Whether the other's first name is a middle name here. `given` and `family` are the words of this name that
    agree with the other's first name and surname."""
    # A partner who shares a surname may have a last word that is either a middle name or a surname of their own.
    first, surname = person[3], person[1] or person[2]
    if family and not family & person[2]:
        # One of the names is not in its table's usual order, and known first names tell which.
        rest = person[0] & ~family
        earliest, known = rest & -rest, _holds_given(words, start, stop, given)
        if given & surname and not known and _holds_given(words, start, stop, family):
            given = family
        elif _holds_given(words, start, stop, earliest) or (known and family & first):
            first, surname = earliest, family
    return first != 0 and given & ~surname != 0 and not given & first


@step
def compare_people(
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
    mine = yours = matched = worst = places = aligned = variants = 0
    our_given = our_family = their_given = their_family = 0
    chance, people, unlisted = 1.0, 1.0, 1.0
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
                if alike == TYPO and not surnames and _rhymes(spelling, other_spelling):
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
                if role(tag) == FEW_SURNAMES and (surnames or people == 1):
                    people = usual / OF_ITS_PEOPLE
                elif role(tag) != GIVEN and usual < unlisted:
                    unlisted = usual
                aligned |= _aligned(bit, our, other_bit, their)
                our_given |= bit if other_bit & their[3] else 0
                our_family |= bit if other_bit & their[2] else 0
                their_given |= other_bit if bit & our[3] else 0
                their_family |= other_bit if bit & our[2] else 0
                places = places << 6 | other - begin if exact else places
                mine, yours, matched = mine | bit, yours | other_bit, matched + 1
                worst, variants = alike if alike > worst else worst, variants + (alike != EQUAL)
                break
    if not matched:
        return Level.PERSON_DIFFERENT.value, 0.0
    if people < 1 and unlisted < COMMONEST_GIVEN:
        chance *= 1 / people if unlisted < COMMONEST_GIVEN * people else COMMONEST_GIVEN / unlisted
    if variants > 1:
        chance = min(chance * SECOND_VARIANT, 1.0)
    our_full, their_full = mine, yours
    for one in range(start, stop):
        for other in range(begin, end if our[0] & ~mine & 1 << one - start else 0):
            initial = role(ours[one, 1]) == INITIAL or role(theirs[other, 1]) == INITIAL
            if their[0] & ~yours & 1 << other - begin and initial and ours[one, 0] & 63 == theirs[other, 0] & 63:
                if 1 << one - start & our[2] or 1 << other - begin & their[2]:
                    continue
                mine, yours = mine | 1 << one - start, yours | 1 << other - begin
                aligned |= _aligned(1 << one - start, our, 1 << other - begin, their)
                our_given |= 1 << one - start if 1 << other - begin & their[3] else 0
                their_given |= 1 << other - begin if 1 << one - start & our[3] else 0
                chance *= SAME_INITIAL
                break
    our_rest, their_rest = our[0] & ~mine, their[0] & ~yours
    # Both halves of each name are accounted for, wherever in the other name they were found.
    ours_whole, theirs_whole = mine & our[2] and mine & our[3], yours & their[2] and yours & their[3]
    surname = our_full & our[2] and their_full & their[2]
    reordered = matched == 3 and worst == EQUAL and _reordered(places)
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
            if level == Level.PERSON_DIFFERENT and worst == EQUAL and (our_full & our[2] or their_full & their[2]):
                level = Level.PERSON_GIVEN
    elif (our_rest & ~our[2] and their_rest & ~their[2]) or (our_rest & our[2] and their_rest & their[2]):
        level = Level.PERSON_OTHER_MIDDLE
    elif matched == 1 or not (our_full & ~our[2] or their_full & ~their[2]):
        level = Level.PERSON_INITIAL
    elif our_rest & our[2] or their_rest & their[2] or aligned == _SURNAMES or reordered:
        level = Level.PERSON_PART
    else:
        level = Level.PERSON_SAME if worst == EQUAL else Level.PERSON_TYPO if worst == TYPO else Level.PERSON_NICKNAME
    if our[4] != their[4] and (level <= Level.PERSON_PART or (ours_whole and theirs_whole)):
        level = Level.PERSON_OTHER_GENERATION if our[4] and their[4] else Level.PERSON_ONE_GENERATION
    elif level <= Level.PERSON_PART and (
        _is_middle_name(ours, start, stop, our, our_given, our_family)
        or _is_middle_name(theirs, begin, end, their, their_given, their_family)
    ):
        level = Level.PERSON_MIDDLE_AS_FIRST
    return level.value, 0.0 if level == Level.PERSON_DIFFERENT else -math.log(chance)
