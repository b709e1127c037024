"""Gives each word of a name its role: a full word, an initial or a generation, and the party it belongs to."""

from linkage.arrays import Array
from linkage.compiled import kernel, step
from linkage.spelling import (
    AMPERSAND,
    COLUMN,
    COMMA,
    DIGITS,
    HYPHEN,
    LETTERS,
    NUMBER_SIGN,
    OTHER_SCRIPT,
    PERCENT,
    SEMICOLON,
    SLASH,
    SPELLED,
    as_letters,
    gap,
    glue,
    head,
    length,
    look_up,
    mix,
    new_tag,
    pair_key,
    role,
    shape,
    spell,
)

# Roles that words keep, then roles that only the word lists give.
WORD, INITIAL, GENERATION, GIVEN, TRADE, FEW_SURNAMES, DOUBLE_SURNAME, PREFIXED = range(1, 9)
FORM, FILLER, JOINER, ALIAS, NOTE, ENDING, PARTICLE, CUT_FORM, CUT_FILLER = range(9, 18)
# Flags of a whole name. Above them stand the number of words before an alias, and then the alias's own flags.
ORGANISATION, HAS_COMMA, STARTS_GIVEN, ENDS_GIVEN, LONG, SEVERAL = 1, 2, 4, 8, 16, 32
SHORTEST_CUT = 18  # Characters: a name this long may have been cut off at the width of its column.
MOST_WORDS = 60  # Comparisons keep one bit for each word; later words are left out.
LONGEST_PERSON = 5  # Full words in one person's name.
YEAR_LENGTH = 4
_A, _AN, _CO, _19, _20 = (spell(word) for word in ("A", "AN", "CO", "19", "20"))
_ESTATE, _LIABILITY = spell("ESTATE"), spell("LIABILITY")
_TENURES = tuple(spell(word) for word in ("HW", "WH", "JT", "TC", "TE", "LE", "UA", "UD", "UW", "UAD", "UTD", "UDT"))
_NEVER_LEFT_OUT = tuple(spell(particle) for particle in ("MC", "MAC", "ST"))


@step
def _listed(lists: Array, tag: int) -> int:
    return role(lists[look_up(lists, tag >> 32), 2])


@step
def _is_letter(tag: int) -> bool:
    return tag & 1023 == LETTERS << 8 | 1


@step
def _slashed(words: Array, position: int, stop: int) -> bool:
    """Whether a slash joins this word to the next, as in C/O or 1/2."""
    if position + 1 >= stop or gap(words[position + 1, 1]) != SLASH:
        return False
    tag, following = words[position, 1], words[position + 1, 1]
    return (_is_letter(tag) and _is_letter(following)) or shape(tag) | shape(following) == DIGITS


@step
def _letters(words: Array, position: int, stop: int, slashed: bool) -> tuple[int, int]:
    """How many single letters belong together from here on, and the word that they spell."""
    run = joined = 0
    while position + run < stop and run < SPELLED and _is_letter(words[position + run, 1]):
        before = gap(words[position + run, 1])
        if run and (before != SLASH if slashed else before >= PERCENT or _slashed(words, position + run, stop)):
            break
        joined |= words[position + run, 0] << 6 * run
        run += 1
    return run, joined


@step
def _takes_particle(words: Array, position: int, stop: int, lists: Array) -> bool:
    """Whether the word here can end a surname that a particle began. The VAN of HIEU VAN TRAN is a middle name."""
    if position >= stop or gap(words[position, 1]) > HYPHEN:
        return False
    tag = words[position, 1]
    return shape(tag) == LETTERS and length(tag) > 1 and _listed(lists, tag) in (0, GIVEN, DOUBLE_SURNAME, PARTICLE)


@step
def _holds_person(words: Array, position: int, stop: int, lists: Array) -> bool:
    """Whether the column that starts here has both a known first name and a word that is none."""
    given = other = False
    for word in range(position, stop):
        if word > position and gap(words[word, 1]) == COLUMN:
            break
        kind = _listed(lists, words[word, 1])
        given |= kind == GIVEN
        other |= kind in (0, FEW_SURNAMES, DOUBLE_SURNAME) and length(words[word, 1]) > 1
    return given and other


@step
def _form_follows(words: Array, position: int, stop: int, lists: Array) -> bool:
    found = False
    for word in range(position, stop):
        found |= _listed(lists, words[word, 1]) == FORM
    return found


@step
def _number_follows(words: Array, position: int, stop: int) -> bool:
    found = position == stop
    for word in range(position, stop):
        found |= shape(words[word, 1]) != LETTERS
    return found


@step
def _numbers_a_trust(spelling: int, tag: int) -> bool:
    """Whether a word in a note is a number and no part of a date. One bank holds thousands of numbered trusts."""
    year = length(tag) == YEAR_LENGTH and head(spelling, 2) in (_19, _20)
    return shape(tag) == DIGITS and (gap(tag) == NUMBER_SIGN or (length(tag) > 2 and not year))


@step
def _read_name(
    words: Array, position: int, stop: int, count: int, lists: Array, plain_text: bool
) -> tuple[int, int, int, int, int]:
    """Read as far as an alias: where to read on, where to write on, and the name's two keys and flags."""
    first, flags = count, ORGANISATION if plain_text else 0
    whole = base = party = full = in_party = written = parted = roles = previous = 0
    while position < stop and count - first < MOST_WORDS:
        spelling, tag = words[position, 0], words[position, 1]
        before = gap(tag)
        if full and previous == FORM and before == COLUMN:
            break
        if shape(tag) == LETTERS | DIGITS and not plain_text:
            spelling, tag = as_letters(spelling, tag)
        cell = look_up(lists, tag >> 32)
        kind, size = role(lists[cell, 2]), 1
        named = not plain_text and (full > 1 or flags & ORGANISATION != 0)
        if length(tag) == 1 and position + 1 < stop and shape(tag) == LETTERS:
            # L L C and L.L.C. are LLC; the initials of J. P. Smith stay apart.
            slashed = _slashed(words, position, stop) and not plain_text
            run, joined = _letters(words, position, stop, slashed)
            together = new_tag(joined, run, LETTERS)
            listed = _listed(lists, together) if run > 1 else 0
            if slashed and joined == _CO:
                kind, size = ENDING, run
            elif (listed in (FORM, ALIAS) and (full or run > 2)) or (listed == CUT_FORM and flags & ORGANISATION):
                spelling, tag, kind, size, cell = joined, together, listed, run, look_up(lists, together >> 32)
            elif slashed and full > 1 and not flags & ORGANISATION and (listed == JOINER or joined in _TENURES):
                kind, size = JOINER if listed == JOINER else FILLER, run  # A/K/A, or H/W for husband and wife.
        if kind == NOTE and not _number_follows(words, position + 1, min(position + 3, stop)):
            kind = 0  # DATED, with no date.
        if named and position + 1 < stop and size == 1:
            if previous == FORM and spelling in (_A, _AN) and _form_follows(words, position + 2, stop, lists):
                kind = ENDING  # TARN LLC, A TEXAS COMPANY.
            elif lists[look_up(lists, pair_key(tag, words[position + 1, 1])), 0]:
                kind, size = FILLER if flags & ORGANISATION else NOTE, 2  # A bank as trustee for whom?
            elif shape(tag) == DIGITS and not flags & ORGANISATION:
                if _slashed(words, position, stop) and (length(tag) == 1 or _slashed(words, position + 1, stop)):
                    kind = NOTE  # A share such as 1/2 INT, or a date.
                elif length(tag) == YEAR_LENGTH and _listed(lists, words[position + 1, 1]) == FILLER:
                    kind = FILLER  # The year of a trust.
        position += size
        if spelling == _ESTATE and size == 1 and (flags & ORGANISATION or _form_follows(words, position, stop, lists)):
            kind = 0
        if spelling == _LIABILITY and previous == FORM:
            kind = FORM
        percentage = previous == GENERATION and count > first and shape(words[count - 1, 1]) == DIGITS
        if (kind == ENDING and full) or (before == PERCENT and named and not percentage):
            position = stop
            break
        if kind == ALIAS and full:
            break
        if kind == PARTICLE:
            # Alone with one other word, or first after the comma, it is a first name: VAN QUILL. So is AL of AL JOHN.
            kind, alone = 0, not full and (position + 1 >= stop or _listed(lists, words[position + 1, 1]) == GENERATION)
            alone = alone or (not full and _listed(lists, words[position, 1]) == GIVEN)
            if not alone and (before != COMMA or parted) and not roles >> FEW_SURNAMES & 1:
                listed, joined_role = PARTICLE, 0 if spelling in _NEVER_LEFT_OUT else PREFIXED
                while listed == PARTICLE and length(tag) < SPELLED and _takes_particle(words, position, stop, lists):
                    listed, kind = _listed(lists, words[position, 1]), joined_role
                    spelling, tag = glue(spelling, tag, words[position, 0], words[position, 1])
                    position += 1
        written += length(tag) + 1
        if kind == FORM and before == AMPERSAND and length(tag) == 2 and spelling != _CO:
            kind = 0  # QUILL ROBERT & SA, cut short.
        if kind >= CUT_FORM:
            cut = position == stop and written > SHORTEST_CUT
            kind = (FORM if kind == CUT_FORM else FILLER) if cut else 0
        if not kind and shape(tag) == DIGITS:
            kind = GENERATION
        elif not kind:
            kind = INITIAL if length(tag) == 1 and spelling < OTHER_SCRIPT else WORD
        elif kind < PREFIXED:
            spelling, tag = lists[cell, 1], lists[cell, 2]
        if before == AMPERSAND and not full:
            flags |= ORGANISATION  # AT&T, or B & R Towing.
        if in_party and (
            kind == JOINER
            or before == AMPERSAND
            or (before == SLASH and previous != NOTE)
            or (before == SEMICOLON and in_party > 1)
            or (
                before == COLUMN
                and in_party > 1
                and roles >> GIVEN & 1
                and roles & ~(1 << GIVEN | 1 << INITIAL)
                and _holds_person(words, position - 1, stop, lists)
            )
        ):
            party, in_party, parted, roles, previous = party + 1, 0, 0, 0, 0
        elif previous == NOTE and not _numbers_a_trust(spelling, tag):
            if kind != JOINER and before not in (AMPERSAND, SEMICOLON, COLUMN):
                continue
        elif in_party and before in (COMMA, SEMICOLON, COLUMN) and not parted:
            parted = COLUMN if before == COLUMN else COMMA
        previous = kind
        if kind == FORM and not full and position < stop and length(tag) == 2:
            continue
        if kind in (FORM, TRADE) or (kind == GENERATION and shape(tag) == DIGITS and length(tag) > 1):
            flags |= ORGANISATION
        if kind >= FORM:
            continue
        if kind != INITIAL:
            whole += mix(tag >> 32)
        if kind != GENERATION and parted > 1:
            flags |= HAS_COMMA if party == 0 and parted == COMMA else 0
            before, parted = parted, 1
        elif before not in (HYPHEN, COLUMN):
            before = 0
        if kind != INITIAL and kind != GENERATION:
            flags = flags & ~ENDS_GIVEN | (kind == GIVEN) * (ENDS_GIVEN if full else STARTS_GIVEN)
            base += mix(tag >> 32) if full < 2 else 0
            full, in_party, roles = full + 1, in_party + 1, roles | 1 << kind
            flags |= ORGANISATION if in_party > LONGEST_PERSON else 0
        words[count, 0] = spelling
        words[count, 1] = tag >> 32 << 32 | party << 24 | kind << 16 | before << 10 | tag & 1023
        count += 1
    initials = 0
    for letter in range(first, count if full < 2 or flags & ORGANISATION else 0):
        # A surname with initials is another value than the surname alone, and R & P TOWING is not P & R TOWING.
        if role(words[letter, 1]) == INITIAL:
            initials = mix(initials + words[letter, 0])
    whole += initials
    if not full:
        base, flags = whole, flags | ORGANISATION
    flags |= (written > SHORTEST_CUT) * LONG | (party > 0 and in_party > 0) * SEVERAL
    return position if count - first < MOST_WORDS else stop, count, whole, base, flags


@kernel
def parse_names(words: Array, starts: Array, lists: Array, plain_text: bool, keys: Array) -> None:
    """Rewrite the words in place, and give each row its keys: all full words, the first two, its flags, and
    all full words again if it is an organisation."""
    count = stop = 0
    for row in range(len(starts) - 1):
        position, stop, first = stop, starts[row + 1], count
        while position < stop and keys[row, 2] < 1 << 8:
            own = count - first
            position, count, whole, base, flags = _read_name(words, position, stop, count, lists, plain_text)
            if count - first > own > 0:
                keys[row, 2] |= own << 8 | flags << 16
            elif count - first > own:
                keys[row, 0], keys[row, 1], keys[row, 2] = whole & 0x7FFFFFFF | 1, base & 0x7FFFFFFF | 1, flags
                keys[row, 3] = keys[row, 0] if flags & ORGANISATION else 0
        starts[row + 1] = count
