"""Gives each word of an address its role: house number, street, direction, unit, postcode or place."""

from linkage.arrays import Array
from linkage.compiled import kernel
from linkage.spelling import (
    COMMA,
    DIGITS,
    DOT,
    HYPHEN,
    LETTERS,
    NUMBER_SIGN,
    SPELLED,
    ZERO,
    gap,
    head,
    length,
    look_up,
    mix,
    new_tag,
    role,
    shape,
)

# Roles that words keep, then roles that only the word lists give.
HOUSE, STREET, POSTCODE, UNIT, PLACE, STREET_TYPE, DIRECTION, UNIT_MARKER, BOX_MARKER, FLOOR_MARKER = range(1, 11)
MOST_WORDS = 30
SHORTEST_POSTCODE = 4  # Also a ZIP code that lost its leading zero in a spreadsheet.
SHORTEST_ZIP_PLUS_4 = 8


@kernel
def parse_addresses(words: Array, starts: Array, lists: Array, keys: Array) -> None:
    """Rewrite the words in place, and give each row its keys: the dwelling, the building, the house
    number, and the building within its postcode or town."""
    count = stop = 0
    for row in range(len(starts) - 1):
        position, stop, first = stop, starts[row + 1], count
        house = street = unit = place = postcode = expected = previous = 0
        closed = False
        while position < stop and count - first < MOST_WORDS:
            spelling, tag = words[position, 0], words[position, 1]
            before, position = gap(tag), position + 1
            cell = look_up(lists, tag >> 32 if shape(tag) == LETTERS else 0)
            kind = role(lists[cell, 2])
            numeric = shape(tag) != LETTERS
            if kind:
                spelling, tag = lists[cell, 1], lists[cell, 2]
            size = length(tag)
            closed |= street != 0 and before >= COMMA
            if before == NUMBER_SIGN and expected != HOUSE:
                expected = UNIT
            if (previous == POSTCODE and numeric and before <= HYPHEN) or (before == DOT and spelling == ZERO):
                continue
            if (previous == HOUSE and numeric and before == HYPHEN) or (
                previous == UNIT and before <= HYPHEN and (before == HYPHEN or size == 1)
            ):
                # 84-01 is one house number, and 4-B one unit.
                count -= 1
                own = length(words[count, 1])
                spelling = head(words[count, 0] | (spelling << 6 * own if own < SPELLED else 0), SPELLED)
                tag, kind = new_tag(spelling, own + size, DIGITS | LETTERS), previous
            elif kind == UNIT_MARKER and position < stop and (street or not house):
                expected, previous = UNIT if street or length(tag) > 2 else 0, 0
                continue
            elif kind == BOX_MARKER and position < stop and shape(words[position, 1]) != LETTERS:
                # A box replaces whatever came before it: P O, or a street that the post does not go to.
                count, street, unit, kind, expected, closed = first, 0, 0, STREET, HOUSE, True
            elif kind == FLOOR_MARKER and street:
                kind, expected, closed = PLACE, 0 if previous == PLACE else PLACE, True
            elif expected and (numeric or size <= 2):
                kind, expected = expected, 0
            elif (
                numeric
                and shape(tag) == DIGITS
                and size >= SHORTEST_POSTCODE
                and (
                    (street and house and (before >= COMMA or size > SHORTEST_POSTCODE or previous == PLACE))
                    or (position == stop and before >= COMMA)
                )
            ):
                kind = POSTCODE
                if size >= SHORTEST_ZIP_PLUS_4:
                    spelling = head(spelling, size - 4)
                    tag = new_tag(spelling, size - 4, DIGITS)
            elif numeric and not house:
                kind = HOUSE
                if (
                    street
                    and position < stop
                    and gap(words[position, 1]) < COMMA
                    and shape(words[position, 1]) == LETTERS
                ):
                    # What came first was a building's or a person's name, or "care of".
                    count, street, closed = first, 0, False
            elif numeric and street and not unit and before < COMMA and previous >= STREET_TYPE:
                floor = position < stop and role(lists[look_up(lists, words[position, 1] >> 32), 2]) == FLOOR_MARKER
                kind = PLACE if floor else UNIT
            elif kind == DIRECTION and previous != PLACE and (not closed or before < COMMA):
                if not street and (
                    position == stop or role(lists[look_up(lists, words[position, 1] >> 32), 2]) == STREET_TYPE
                ):
                    kind = STREET
            elif kind == STREET_TYPE and street and not closed:
                closed = True
            else:
                kind, expected = PLACE if closed else STREET, 0
            if kind == HOUSE:
                house = tag >> 32
            elif kind == STREET:
                street, place = street or tag >> 32, place + (tag >> 32)
            elif kind == UNIT:
                unit, closed = tag >> 32, street != 0
            elif kind == POSTCODE:
                postcode = tag >> 32
            else:
                place += tag >> 32
            words[count, 0] = spelling
            words[count, 1] = tag >> 32 << 32 | kind << 16 | tag & 1023
            count, previous = count + 1, kind
        building = mix(house + mix(street) if house else place + postcode)
        starts[row + 1] = count
        keys[row, 0] = mix(building + unit) >> 32 | 1 if count > first else 0
        keys[row, 1] = building >> 32 | 1 if count > first else 0
        keys[row, 2] = house
        keys[row, 3] = mix(building + (postcode or place)) >> 32 | 1 if count > first else 0
