"""Gives each word of a name its role: a full word, an initial or a generation, and the party it belongs to."""

from linkage.arrays import Array
from linkage.compiled import kernel
from linkage.spelling import (
    AMPERSAND,
    COMMA,
    DIGITS,
    LETTERS,
    OTHER_SCRIPT,
    SLASH,
    SPELLED,
    gap,
    length,
    look_up,
    mix,
    new_tag,
    role,
    shape,
)

# Roles that words keep, then roles that only the word lists give.
WORD, INITIAL, GENERATION, GIVEN, TRADE, FORM, FILLER, JOINER, CUT_FORM, CUT_FILLER = range(1, 11)
# Flags of a whole name.
ORGANISATION, HAS_COMMA, STARTS_GIVEN, ENDS_GIVEN, LONG, SEVERAL = 1, 2, 4, 8, 16, 32
SHORTEST_CUT = 18  # Characters: a name this long may have been cut off at the width of its column.
MOST_WORDS = 60  # Comparisons keep one bit for each word; later words are left out.
LONGEST_PERSON = 5  # Full words in one person's name.


@kernel
def parse_names(words: Array, starts: Array, lists: Array, plain_text: bool, keys: Array) -> None:
    """Rewrite the words in place, and give each row its keys: all full words, the first two, and its flags."""
    count = stop = 0
    for row in range(len(starts) - 1):
        position, stop, first = stop, starts[row + 1], count
        flags = ORGANISATION if plain_text else 0
        whole = base = party = full = in_party = comma = written = 0
        while position < stop and count - first < MOST_WORDS:
            spelling, tag = words[position, 0], words[position, 1]
            before = gap(tag)
            # L L C and L.L.C. are LLC; the initials of J. P. Smith stay apart.
            run = joined = 0
            while position + run < stop and run < SPELLED and words[position + run, 1] & 1023 == LETTERS << 8 | 1:
                if run and gap(words[position + run, 1]) >= COMMA:
                    break
                joined |= words[position + run, 0] << 6 * run
                run += 1
            position += 1
            if run > 1:
                together = new_tag(joined, run, LETTERS)
                listed = role(lists[look_up(lists, together >> 32), 2])
                if (listed == FORM and (full or run > 2)) or (listed == CUT_FORM and flags & ORGANISATION):
                    spelling, tag, position = joined, together, position + run - 1
            cell = look_up(lists, tag >> 32)
            kind = role(lists[cell, 2])
            written += length(tag) + 1
            if kind >= CUT_FORM:
                cut = position == stop and written > SHORTEST_CUT
                kind = (FORM if kind == CUT_FORM else FILLER) if cut else 0
            if kind:
                spelling, tag = lists[cell, 1], lists[cell, 2]
            elif shape(tag) == DIGITS:
                kind = GENERATION
                flags |= ORGANISATION if length(tag) > 1 else 0
            else:
                kind = INITIAL if length(tag) == 1 and spelling < OTHER_SCRIPT else WORD
            if before == AMPERSAND and not full:
                flags |= ORGANISATION  # AT&T, or B & R Towing.
            if (kind == JOINER or before in (AMPERSAND, SLASH)) and in_party:
                party, in_party = party + 1, 0
            comma |= before == COMMA and party == 0 and in_party > 0
            if kind == FORM and not full and position < stop and length(tag) == 2:
                continue
            if kind in (FORM, TRADE):
                flags |= ORGANISATION
            if kind >= FORM:
                continue
            if kind != INITIAL:
                whole += mix(tag >> 32)
            if kind != GENERATION and party == 0 and comma:
                flags |= HAS_COMMA
            if kind != INITIAL and kind != GENERATION:
                flags = flags & ~ENDS_GIVEN | (kind == GIVEN) * (ENDS_GIVEN if full else STARTS_GIVEN)
                base += mix(tag >> 32) if full < 2 else 0
                full, in_party = full + 1, in_party + 1
                flags |= ORGANISATION if in_party > LONGEST_PERSON else 0
            words[count, 0] = spelling
            words[count, 1] = tag >> 32 << 32 | party << 24 | kind << 16 | tag & 1023
            count += 1
        for letter in range(first, count if full < 2 else 0):
            # A surname with initials is another value than the surname alone.
            whole += mix(words[letter, 0]) * (role(words[letter, 1]) == INITIAL)
        if not full:
            base, flags = whole, flags | ORGANISATION
        starts[row + 1] = count
        keys[row, 0] = whole & 0x7FFFFFFF | 1 if count > first else 0
        keys[row, 1] = base & 0x7FFFFFFF | 1 if count > first else 0
        keys[row, 2] = flags | (written > SHORTEST_CUT) * LONG | (party > 0 and in_party > 0) * SEVERAL
