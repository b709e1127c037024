"""Finds each person in a parsed name, and which of the words are the surname and the first name."""

from linkage.arrays import Array
from linkage.compiled import step
from linkage.parse_names import (
    DOUBLE_SURNAME,
    FEW_SURNAMES,
    GENERATION,
    GIVEN,
    HAS_COMMA,
    INITIAL,
    LONG,
)
from linkage.spelling import COLUMN, COMMA, HYPHEN, gap, role

Person = tuple[int, int, int, int, int, int]


@step
def _ends(words: Array, start: int, stop: int, person: int) -> tuple[int, int, int, int, int, int]:
    """One person's words as bits: all of them, the surname if it comes first, the first name that would follow it, and
    the surname if it comes last. Then the generation, and the mark that parts the name, if any.

    A surname has several words where hyphens, a comma, its column or the word lists say so.
    """
    own = leading = following = trailing = generation = mark = previous = 0
    for word in range(start, stop):
        tag, bit = words[word, 1], 1 << word - start
        if tag >> 24 & 255 != person:
            continue
        if role(tag) == GENERATION:
            generation = tag >> 32
            continue
        if own and not mark and gap(tag) >= COMMA:
            leading, following, mark = own if leading else 0, bit, gap(tag)
        elif leading and not following and gap(tag) != HYPHEN and role(tag) != DOUBLE_SURNAME:
            following = bit
        if role(tag) != INITIAL:
            leading = leading | bit if not leading or not following else leading
            joined = gap(tag) == HYPHEN or previous == DOUBLE_SURNAME
            joined |= mark == COLUMN and gap(tag) != COLUMN and trailing == bit - 1 & -following
            trailing = trailing | bit if joined else bit
        own, previous = own | bit, role(tag)
    return own, leading, following, trailing, generation, mark


@step
def read_person(words: Array, start: int, stop: int, person: int, flags: int, surname_first: bool) -> Person:
    """One person of a name, as bits for its words: all its own, the surname it may share, its surname, its first
    name; then its generation, and the word that may have been cut off."""
    surname_first = surname_first or flags & HAS_COMMA != 0
    cut = 1 << stop - start - 1 if flags & LONG else 0
    own, leading, following, trailing, generation, mark = _ends(words, start, stop, person)
    early = own & -own
    if surname_first and person == 0:
        if leading == own:
            leading, following = early, own - early & early - own
        return own, 0, leading, following or early & ~leading, generation, cut
    if surname_first:
        if following and (mark or _starts_with_surname(words, start, stop, early)):
            return own, 0, leading, following, generation, cut
        shared = 0 if _has_surname(words, start, stop, trailing & ~leading) else _ends(words, start, stop, 0)[1]
        return own, shared, shared | trailing & ~leading, leading & -leading, generation, cut
    last = words[stop - 1, 1] >> 24 & 255
    if leading == trailing and person != last:
        shared = _ends(words, start, stop, last)[3]
        return own, shared, shared, early, generation, cut
    trailing = trailing & ~early or trailing
    return own, 0, trailing, early & ~trailing, generation, cut


@step
def _starts_with_surname(words: Array, start: int, stop: int, first: int) -> bool:
    """Whether a partner is written out surname first, as in QUILL ROBERT & QUILL MARY."""
    for word in range(start, stop - 1):
        if first >> word - start & 1:
            tag, following = words[word, 1], words[word + 1, 1]
            known = role(tag) == FEW_SURNAMES or (role(tag) != GIVEN and role(following) == GIVEN)
            return role(following) != INITIAL and (tag >> 32 == words[start, 1] >> 32 or known)
    return False


@step
def _has_surname(words: Array, start: int, stop: int, last: int) -> bool:
    """Whether a partner's last word is no known first name, as in QUILL MARY & ROBERT TARN."""
    found = False
    for word in range(start, stop):
        found |= last >> word - start & 1 != 0 and role(words[word, 1]) != GIVEN
    return found
