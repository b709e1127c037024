"""Compares two names: as people, each of a couple in turn, or else as organisations."""

from linkage.arrays import Array
from linkage.compare_people import compare_people
from linkage.compare_words import compare_phrases
from linkage.compiled import kernel, step
from linkage.levels import Level
from linkage.parse_names import (
    ENDS_GIVEN,
    ORGANISATION,
    STARTS_GIVEN,
)
from linkage.persons import read_person
from linkage.records import EXTRA, WHOLE, Words, look_ahead

MOST_PEOPLE = 4


@step
def _part(start: int, stop: int, flags: int, alias: bool) -> tuple[int, int, int]:
    """Where a row's own name or its alias starts and stops, and its flags."""
    own = flags >> 8 & 255
    return (start + own, stop, flags >> 16) if alias else (start, start + own if own else stop, flags & 255)


@step
def _rank(level: int) -> int:
    """Orders the levels of persons, best first. Their numbers are stored, so one of them is out of place."""
    return 2 * Level.PERSON_PART.value + 1 if level == Level.PERSON_MIDDLE_AS_FIRST.value else 2 * level


@step
def _compare_parts(
    ours: Array,
    our_part: tuple[int, int, int],
    theirs: Array,
    their_part: tuple[int, int, int],
    shares: Array,
    nicknames: Array,
    order: Array,
) -> tuple[int, float]:
    (start, stop, our_flags), (begin, end, their_flags) = our_part, their_part
    personal = our_flags & their_flags & (STARTS_GIVEN | ENDS_GIVEN)
    if (our_flags | their_flags) & ORGANISATION or (order[2] and not personal):
        return compare_phrases(ours, start, stop, theirs, begin, end, shares, nicknames)
    best, most = Level.PERSON_DIFFERENT.value, 0.0
    for one in range((ours[stop - 1, 1] >> 24 & 255) % MOST_PEOPLE + 1):
        our = read_person(ours, start, stop, one, our_flags, order[0])
        for other in range((theirs[end - 1, 1] >> 24 & 255) % MOST_PEOPLE + 1):
            their = read_person(theirs, begin, end, other, their_flags, order[1])
            level, weight = compare_people(ours, start, stop, our, theirs, begin, end, their, shares, nicknames)
            if _rank(level) < _rank(best) or (level == best and weight > most):
                best, most = level, weight
    return best, most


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
        our_flags, their_flags = ours.keys[left, EXTRA], theirs.keys[right, EXTRA]
        our_alias, their_alias = our_flags >> 8 & 255, their_flags >> 8 & 255
        # Each alias is also tried against the other's own name. Two aliases may be two franchises of one brand.
        for attempt in range(3 if our_alias | their_alias else 1):
            if (attempt == 1 and not our_alias) or (attempt == 2 and not their_alias):
                continue
            our = _part(ours.starts[left], ours.starts[left + 1], our_flags, attempt == 1)
            their = _part(theirs.starts[right], theirs.starts[right + 1], their_flags, attempt == 2)
            level, weight = _compare_parts(ours.words, our, theirs.words, their, shares, nicknames, order)
            same = level <= Level.PERSON_NICKNAME or level in (Level.WORDS_SAME.value, Level.WORDS_TYPO.value)
            if same or not attempt:
                levels[pair], surprise[pair] = Level.WORDS_WITHIN.value if attempt else level, weight
            if same:
                break
