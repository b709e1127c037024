"""Compares two addresses part by part, and two dates or identifiers character by character."""

import math

from linkage.arrays import Array
from linkage.compare_words import SHORTEST_TYPO, share
from linkage.compiled import kernel, step
from linkage.levels import Level
from linkage.parse_addresses import DIRECTION, HOUSE, PLACE, POSTCODE, STREET, STREET_TYPE, UNIT, road_kinds
from linkage.records import WHOLE, Words, look_ahead
from linkage.spelling import DIGITS, LETTERS, SPELLED, ZERO, head, length, one_edit, role, run_together, shape, spell

SHORTEST_MISTYPED = 6  # Shorter codes, such as years, are too close together for a slip to be told from another.
DATE_LENGTH = 8
_STRASSE = spell("STRASSE")
LARGEST_AREA = 0.2  # A town or state that holds more of the rows than this is no sign of anything.
SAME_HOUSE_NUMBER = 0.01  # The chance that two addresses on a street share their number.


@step
def _part_of(number: int, tag: int, longer: int, longer_tag: int) -> bool:
    """12 is part of 12A, and 120 of 120-124 and of 4-120."""
    size, rest = length(tag), length(longer_tag) - length(tag)
    if shape(tag) != DIGITS or shape(longer_tag) == DIGITS or rest <= 0 or size + rest > SPELLED:
        return False
    if longer >> 6 * size < ZERO:
        return head(longer, size) == number
    return size > 2 and (head(longer, size) == number or longer >> 6 * rest == number)


@step
def _shortens(one: int, size: int, other: int, other_size: int) -> bool:
    """Whether two streets differ only in how much they write of the German STRASSE that ends their names."""
    if size > other_size:
        one, size, other, other_size = other, other_size, one, size
    if size < SHORTEST_TYPO or head(other, size) != one or other_size - size not in (3, 4, 7):
        return False
    ending = 3 if other_size - size == 3 else 7
    stem = min(other_size - ending, SPELLED)
    return other >> 6 * stem == head(_STRASSE, min(ending, SPELLED - stem))


@step
def _is_one_kind(kinds: int) -> bool:
    return kinds != 0 and kinds & kinds - 1 == 0


@kernel
def compare_addresses(ours: Words, theirs: Words, pairs: Array, shares: Array, levels: Array, surprise: Array) -> None:
    """Where the buildings are the same, the caller replaces the surprise by a count of the rows there."""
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
        # A bit for each role: we have it, they have it, some word of it agrees, one of ours does not.
        mine = yours = agree = astray = their_street = found_street = our_way = their_way = 0
        our_road = their_road = 0
        street = area = 1.0
        for other in range(begin, end):
            yours |= 1 << role(theirs.words[other, 1])
            their_road |= road_kinds(theirs.words[other, 1])
            their_street += role(theirs.words[other, 1]) == STREET
            if role(theirs.words[other, 1]) == DIRECTION:
                their_way = their_way << 12 | theirs.words[other, 0]
        for one in range(start, stop):
            spelling, tag = ours.words[one, 0], ours.words[one, 1]
            kind, found = role(tag), False
            mine, our_road = mine | 1 << kind, our_road | road_kinds(tag)
            if kind == DIRECTION:
                our_way = our_way << 12 | spelling
            for other in range(begin, end):
                other_spelling, other_tag = theirs.words[other, 0], theirs.words[other, 1]
                other_kind = role(other_tag)
                if tag >> 32 == other_tag >> 32:
                    found = kind == other_kind or (kind != HOUSE and other_kind != HOUSE and kind != DIRECTION)
                elif kind == HOUSE and other_kind == HOUSE:
                    found = _part_of(spelling, tag, other_spelling, other_tag) or _part_of(
                        other_spelling, other_tag, spelling, tag
                    )
                elif kind == STREET and other_kind != HOUSE and shape(tag) & shape(other_tag) == LETTERS:
                    long = length(tag) >= SHORTEST_TYPO or length(other_tag) >= SHORTEST_TYPO
                    found = long and one_edit(spelling, length(tag), other_spelling, length(other_tag))
                    found |= _shortens(spelling, length(tag), other_spelling, length(other_tag))
                    found |= other + 1 < end and run_together(theirs.words, other, spelling, length(tag))
                    found |= one + 1 < stop and run_together(ours.words, one, other_spelling, length(other_tag))
                    found |= one > start and run_together(ours.words, one - 1, other_spelling, length(other_tag))
                if found:
                    found_street += kind == STREET and other_kind == STREET
                    agree |= 1 << kind | (1 << UNIT if other_kind == UNIT else 0)
                    break
            if not found:
                astray |= 1 << kind
            elif kind == STREET and share(shares, tag) < street:
                street = share(shares, tag)
            elif (kind in (POSTCODE, PLACE)) and share(shares, tag) < area:
                area = share(shares, tag)
        if our_road and their_road and not our_road & their_road:
            agree &= ~(1 << STREET)  # County Road 18 is not State Highway 18.
        differ = mine & yours & ~agree
        if _is_one_kind(our_road) != _is_one_kind(their_road) and (
            found_street < their_street if _is_one_kind(our_road) else astray >> STREET & 1 != 0
        ):
            differ |= 1 << STREET_TYPE  # Nor is it Spur 18, or a road of any other kind that the lists lack.
        if our_way != their_way and our_way >> 12 and their_way >> 12:
            differ |= 1 << DIRECTION  # On a grid, 300 N 400 W is far from 300 W 400 N.
        same_street = agree >> STREET & 1 and (not astray >> STREET & 1 or found_street >= their_street)
        chance = street if street < area else area
        if agree >> HOUSE & 1 and same_street:
            if differ >> UNIT & 1:
                level = Level.ADDRESS_OTHER_UNIT
            elif differ & (1 << POSTCODE | 1 << DIRECTION | 1 << STREET_TYPE):
                level = Level.ADDRESS_NEARLY
            elif agree >> UNIT & 1:
                level = Level.ADDRESS_UNIT
            else:
                level = Level.ADDRESS_BUILDING if (mine | yours) >> UNIT & 1 else Level.ADDRESS_SAME
            chance *= SAME_HOUSE_NUMBER
        elif ours.keys[left, WHOLE] == theirs.keys[right, WHOLE] and not differ and not astray >> STREET & 1:
            level = Level.ADDRESS_SAME if mine >> STREET & 1 else Level.ADDRESS_AREA
        elif agree >> HOUSE & 1 and agree & (1 << STREET | 1 << POSTCODE) and not differ & (1 << UNIT | 1 << POSTCODE):
            level, chance = Level.ADDRESS_NEARLY, chance * SAME_HOUSE_NUMBER
        elif same_street and not (differ >> POSTCODE & 1 and area == 1):
            level = Level.ADDRESS_STREET
        elif area < LARGEST_AREA and not differ >> POSTCODE & 1:
            level, chance = Level.ADDRESS_AREA, area
        else:
            level, chance = Level.ADDRESS_DIFFERENT, 1.0
        levels[pair], surprise[pair] = level.value, -math.log(chance)


@kernel
def compare_values(ours: Words, theirs: Words, pairs: Array, dates: bool, levels: Array) -> None:
    for pair in range(pairs.shape[1]):
        left, right = pairs[0, pair], pairs[1, pair]
        if not ours.keys[left, WHOLE] or not theirs.keys[right, WHOLE]:
            continue
        one, tag = ours.words[ours.starts[left], 0], ours.words[ours.starts[left], 1]
        other, other_tag = theirs.words[theirs.starts[right], 0], theirs.words[theirs.starts[right], 1]
        level = Level.VALUE_DIFFERENT
        if tag >> 32 == other_tag >> 32 and one == other:
            level = Level.VALUE_SAME
        elif (
            dates and length(tag) == DATE_LENGTH and head(one, 4) | one >> 36 << 24 | head(one >> 24, 2) << 36 == other
        ):
            level = Level.VALUE_SWAPPED
        elif SHORTEST_MISTYPED <= length(tag) <= SPELLED and one_edit(one, length(tag), other, length(other_tag)):
            level = Level.VALUE_TYPO
        levels[pair] = level.value
