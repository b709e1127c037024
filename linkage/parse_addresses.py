"""Gives each word of an address its role: house number, street, direction, unit, postcode or place."""

from linkage.arrays import Array
from linkage.compiled import kernel, step
from linkage.spelling import (
    COMMA,
    DIGITS,
    DOT,
    HYPHEN,
    LETTERS,
    NUMBER_SIGN,
    SLASH,
    ZERO,
    gap,
    glue,
    head,
    length,
    look_up,
    mix,
    new_tag,
    role,
    shape,
    spell,
)

# Roles that words keep, then roles that only the word lists give.
HOUSE, STREET, POSTCODE, UNIT, PLACE, STREET_TYPE, DIRECTION, UNIT_MARKER, BOX_MARKER, FLOOR_MARKER = range(1, 11)
MOST_WORDS = 30
SHORTEST_POSTCODE = 4  # Also a ZIP code that lost its leading zero in a spreadsheet.
SHORTEST_ZIP_PLUS_4 = 8
LONGEST_RANGE = 40  # 120-124 is a row of houses, and 120-524 a unit in one.
ROAD_KINDS = 24  # Where a tag has its bits for the kinds of numbered road that the word can mean.
OPENS_STREET = 1 << 14  # In the word lists, marks a word that names a kind of road only right after the house number.
_HIGHWAY = spell("HWY")
_WITHIN_ROAD = tuple(spell(word) for word in ("RD", "TO", "MARKET", "MKT", "TRUNK"))


@step
def road_kinds(tag: int) -> int:
    return tag >> ROAD_KINDS & 255


@step
def _spells_road(words: Array, position: int, stop: int, lists: Array) -> bool:
    """Whether the letter here and the next are a kind of road, as in U.S. 18 and F M Road 18."""
    if position + 2 >= stop or length(words[position, 1]) != 1 or length(words[position + 1, 1]) != 1:
        return False
    both = glue(words[position, 0], words[position, 1], words[position + 1, 0], words[position + 1, 1])[1]
    entry, following = lists[look_up(lists, both >> 32), 2], words[position + 2, 1]
    if gap(words[position + 1, 1]) > DOT or not road_kinds(entry) or entry & OPENS_STREET:
        return False
    cell = look_up(lists, following >> 32)
    return shape(following) != LETTERS or road_kinds(lists[cell, 2]) != 0 or lists[cell, 1] in _WITHIN_ROAD


@step
def _is_digit(spelling: int, place: int) -> bool:
    return spelling >> 6 * place & 63 >= ZERO


@step
def _is_lettered_postcode(spelling: int, size: int) -> bool:
    """British or Canadian: SW1A1AA or K1A0B1."""
    if not 5 <= size <= 7 or _is_digit(spelling, 0):
        return False
    return _is_digit(spelling, size - 3) and not _is_digit(spelling, size - 2)


@step
def _is_grid(spelling: int, size: int) -> bool:
    """The second half of a Wisconsin house number: W17714."""
    return size > 3 and not _is_digit(spelling, 0) and _is_digit(spelling, 1)


@step
def _number(spelling: int) -> int:
    number = 0
    while spelling:
        number, spelling = 10 * number + (spelling & 63) - ZERO, spelling >> 6
    return number


@step
def _unit_comes_first(spelling: int, tag: int, other: int, other_tag: int) -> bool:
    """Whether two numbers are a unit and its house, as in 4B-120, 4-120 and 4/12, and not 84-12, 120-124 or 120-4B."""
    if shape(other_tag) != DIGITS:
        return length(other_tag) > length(tag) + 1
    if shape(tag) != DIGITS or gap(other_tag) == SLASH:
        return True
    return length(other_tag) > 2 and not 0 < _number(other) - _number(spelling) <= LONGEST_RANGE


@step
def _stands_as_unit(words: Array, position: int, stop: int) -> bool:
    """Whether the word here, which follows the street, is a unit that has a column or commas to itself."""
    tag, last = words[position, 1], words[stop - 1, 1]
    if position + 1 < stop and gap(words[position + 1, 1]) < COMMA:
        return False
    if shape(tag) == DIGITS and length(tag) == SHORTEST_POSTCODE:
        return position + 1 < stop and shape(last) != LETTERS and length(last) > 2
    return length(tag) <= (1 if shape(tag) == LETTERS else SHORTEST_POSTCODE)


@kernel
def parse_addresses(words: Array, starts: Array, lists: Array, keys: Array) -> None:
    """Rewrite the words in place, and give each row its keys: the dwelling, the building, the house
    number, and the building within its postcode or town."""
    count = stop = 0
    for row in range(len(starts) - 1):
        position, stop, first = stop, starts[row + 1], count
        house = street = unit = place = postcode = expected = previous = road = kinds = 0
        closed = directed = typed = lettered = False
        while position < stop and count - first < MOST_WORDS:
            spelling, tag = words[position, 0], words[position, 1]
            before = gap(tag)
            if not closed and _spells_road(words, position, stop, lists):
                position += 1
                spelling, tag = glue(spelling, tag, words[position, 0], words[position, 1])
            position += 1
            cell = look_up(lists, tag >> 32 if shape(tag) == LETTERS else 0)
            kind = listed = role(lists[cell, 2])
            numeric = shape(tag) != LETTERS
            size = length(tag)
            if kind == DIRECTION and size > 2 and closed and directed and position < stop:
                # The second direction of W LARCH ST EAST ORANGE is the town's.
                following = words[position, 1]
                if gap(following) < COMMA and shape(following) == LETTERS:
                    kind = DIRECTION if role(lists[look_up(lists, following >> 32), 2]) >= UNIT_MARKER else PLACE
            if kind:
                spelling, tag = lists[cell, 1], lists[cell, 2]
            elif shape(tag) == DIGITS | LETTERS and (house or before >= COMMA):
                both, both_tag = spelling, tag
                if position < stop and length(words[position, 1]) == 3 and gap(words[position, 1]) <= HYPHEN:
                    both, both_tag = glue(spelling, tag, words[position, 0], words[position, 1])
                if _is_lettered_postcode(both, length(both_tag)):
                    spelling, tag, kind, position = both, both_tag, POSTCODE, position + (both_tag != tag)
            size = length(tag)
            # `road` counts the words such as COUNTY ROAD that have just gone by, and `kinds` is what they can mean.
            means, opens = road_kinds(lists[cell, 2]), lists[cell, 2] & OPENS_STREET != 0
            within = spelling in _WITHIN_ROAD
            if road and opens and not kind and position < stop and shape(words[position, 1]) == DIGITS:
                within = gap(words[position, 1]) == HYPHEN  # The I of HIGHWAY I-35 is no lettered road.
            numbered = road > 0 and (numeric or (lettered and size <= 2 and not kind and not within))
            numbered = numbered and size <= SHORTEST_POSTCODE
            numbered = numbered and (before < COMMA or (before == NUMBER_SIGN and not house))
            if numbered:
                count, road, closed = count - road, 0, False
                street = place = 0
                for word in range(first, count):
                    if role(words[word, 1]) == STREET:
                        street = street or words[word, 1] >> 32
                words[count, 0] = _HIGHWAY
                words[count, 1] = new_tag(_HIGHWAY, 3, LETTERS) | kinds << ROAD_KINDS | STREET_TYPE << 16
                count, before = count + 1, 0
            elif road and before < COMMA and (within or (means and (not opens or size > 2))):
                road, kinds = road + 1, kinds & means or means or kinds
                lettered |= means != 0 and not opens
            else:
                may_start = house != 0 and not street and before < COMMA if opens else not street or before < COMMA
                road, kinds, lettered = int(means != 0 and not closed and may_start), means, not opens
            closed |= street != 0 and before >= COMMA
            if before == NUMBER_SIGN and expected != HOUSE:
                expected = UNIT
            if (previous == POSTCODE and numeric and before <= HYPHEN) or (before == DOT and spelling == ZERO):
                continue
            if numbered:
                kind = STREET
            elif kind == POSTCODE:
                expected = 0
            elif (
                previous == HOUSE
                and numeric
                and before in (HYPHEN, SLASH)
                and not street
                and _unit_comes_first(words[count - 1, 0], words[count - 1, 1], spelling, tag)
            ):
                kind, unit = HOUSE, house
                words[count - 1, 1] += UNIT - HOUSE << 16
            elif (
                previous == HOUSE and numeric and (before == HYPHEN or (not before and _is_grid(spelling, size)))
            ) or (previous == UNIT and before <= HYPHEN and (before == HYPHEN or (size == 1 and house))):
                # 84-01 and N32 W1771 are one house number each, and 4-B is one unit.
                count, kind = count - 1, previous
                if kind == HOUSE and size == 1:
                    spelling, tag = glue(ZERO, new_tag(ZERO, 1, DIGITS), spelling, tag)
                spelling, tag = glue(words[count, 0], words[count, 1], spelling, tag)
                tag |= LETTERS << 8
            elif kind == UNIT_MARKER and position < stop and (street or not house):
                expected, previous = UNIT if street or length(tag) > 2 else 0, 0
                continue
            elif kind == BOX_MARKER and position < stop and shape(words[position, 1]) != LETTERS:
                if count == first + 2 and words[first, 0] == _HIGHWAY and street:
                    expected, closed = HOUSE, True  # The box on a rural route is a house on a road.
                    continue
                # A box replaces whatever came before it: P O, or a street that the post does not go to.
                count, street, unit, kind, expected, closed = first, 0, 0, STREET, HOUSE, True
            elif kind == FLOOR_MARKER and street:
                kind, expected, closed = PLACE, 0 if previous == PLACE else PLACE, True
            elif expected and (numeric or size <= 2):
                kind, expected = expected, 0
            elif (
                before >= COMMA
                and street
                and house
                and not unit
                and previous not in (PLACE, POSTCODE)
                and kind != DIRECTION
                and _stands_as_unit(words, position - 1, stop)
            ):
                kind = UNIT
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
            elif (
                numeric
                and street
                and not unit
                and before < COMMA
                and (previous >= STREET_TYPE or (closed and previous == STREET))
            ):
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
            directed |= kind == DIRECTION
            if kind == HOUSE:
                house = tag >> 32
            elif kind == STREET:
                # A street is known by its first word, but AVENUE B by its second.
                street, typed = tag >> 32 if typed or not street else street, not street and listed == STREET_TYPE
                place, closed = place + (tag >> 32), closed or numbered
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
