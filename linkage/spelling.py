"""A word as two integers, the kernel that cuts text into such words, and tests of how two words are alike.

The first integer spells the word's first ten characters in six bits each. The second, its tag, holds from the top:
a hash of the whole word (31 bits), then a byte each for its party, its role, its shape and gap, and its length.
"""

import numpy as np

from linkage.arrays import Array
from linkage.compiled import kernel, signed, step

SPELLED = 10
ZERO = 27  # Letters are 1 to 26, digits 27 to 36, and other scripts share 37 to 63.
OTHER_SCRIPT = 37
LETTERS, DIGITS = 1, 2  # A shape is either, or both.
# What stood before a word. Where several did, the highest counts.
SPACE, DOT, HYPHEN, SLASH, PERCENT, COMMA, SEMICOLON, AMPERSAND, NUMBER_SIGN, COLUMN = range(10)
COLUMN_MARK = "\x1f"

_SKIP, _GAP = 64, 128
_BEYOND = 0x1E3779B97F4A7C15  # Scatters the characters that are not spelled.
CODES = np.full(256, _GAP + SPACE, np.uint8)
CODES[ord("A") : ord("Z") + 1] = CODES[ord("a") : ord("z") + 1] = range(1, ZERO)
CODES[ord("0") : ord("9") + 1] = range(ZERO, OTHER_SCRIPT)
CODES[128:] = OTHER_SCRIPT
CODES[list(b"'`")] = _SKIP
CODES[list(b".-/%,;\n&+#\x1f")] = _GAP + np.array(
    [DOT, HYPHEN, SLASH, PERCENT, COMMA, SEMICOLON, SPACE, AMPERSAND, AMPERSAND, NUMBER_SIGN, COLUMN]
)
_MISREAD = tuple(int(CODES[letter]) % _GAP for letter in b"OI   S  B")


def spell(word: str) -> int:
    """A short word's spelling, for a kernel to compare with."""
    return sum(int(CODES[letter]) << 6 * place for place, letter in enumerate(word.encode()))


_ST, _ND, _RD, _TH = (spell(ending) for ending in ("ST", "ND", "RD", "TH"))


@step
def mix(value: int) -> int:
    """Scatter a number's bits; the result is not negative."""
    value = (value ^ value >> 31) * 0x2545F4914F6CDD1D
    return (value ^ value >> 29) * 0x5851F42D4C957F2D & 0x7FFFFFFFFFFFFFFF


@step
def new_tag(content: int, size: int, shape: int) -> int:
    return (mix(content + 1) >> 32 | 1) << 32 | shape << 8 | (size if size < 255 else 255)


@step
def length(tag: int) -> int:
    return tag & 255


@step
def shape(tag: int) -> int:
    return tag >> 8 & 3


@step
def gap(tag: int) -> int:
    return tag >> 10 & 15


@step
def role(tag: int) -> int:
    return tag >> 16 & 255


@step
def head(spelling: int, size: int) -> int:
    return spelling & (1 << 6 * (size if size < SPELLED else SPELLED)) - 1


@step
def glue(spelling: int, tag: int, other: int, other_tag: int) -> tuple[int, int]:
    """Two words as the one that they make with no space between. It is exact if neither is longer than is spelled."""
    size, beyond = length(tag), 0
    for letter in range(length(other_tag) if length(other_tag) < SPELLED else SPELLED):
        code = other >> 6 * letter & 63
        if size + letter < SPELLED:
            spelling |= code << 6 * (size + letter)
        else:
            beyond = beyond * 257 + code
    return spelling, new_tag(spelling + beyond * _BEYOND, size + length(other_tag), shape(tag) | shape(other_tag))


@step
def pair_key(tag: int, next_tag: int) -> int:
    """The key of two words in a row. It is negative, so no single word has it."""
    return -(3 * (tag >> 32) + (next_tag >> 32 << 29))


@kernel
def split_words(text: Array, offsets: Array, whole: bool, words: Array, starts: Array) -> None:
    """Cut each UTF-8 value into words, or take it `whole`. 007 reads as 7, and 51ST as 51."""
    count = 0
    for row in range(len(offsets) - 1):
        spelling = beyond = size = form = digits = before = 0
        end = offsets[row + 1]
        for position in range(offsets[row], end + 1):
            code = signed(CODES[text[np.uint64(position)]]) if position < end else _GAP
            if code < ZERO and size < SPELLED:
                spelling, size, form = spelling | code << 6 * size, size + 1, form | LETTERS
            elif code < _SKIP:
                if code == OTHER_SCRIPT:
                    beyond = beyond * 257 + text[position]
                    if position + 1 < end and text[position + 1] & 0xC0 == 0x80:
                        continue
                    code += text[position] % (_SKIP - OTHER_SCRIPT)
                numeric = ZERO <= code < OTHER_SCRIPT
                if numeric and spelling == ZERO:
                    spelling = size = digits = 0
                if size < SPELLED:
                    spelling |= code << 6 * size
                else:
                    beyond = beyond * 257 + code
                size += 1
                digits += numeric
                form |= DIGITS if numeric else LETTERS
            elif code >= _GAP and (not whole or position == end):
                if size:
                    if digits and size == digits + 2 and size <= SPELLED and not whole:
                        ending = spelling >> 6 * digits
                        if (ending == _ST) | (ending == _ND) | (ending == _RD) | (ending == _TH):
                            spelling, size, form = head(spelling, digits), digits, DIGITS
                    words[count, 0] = spelling
                    words[count, 1] = new_tag(spelling + beyond * _BEYOND, size, form) | before << 10
                    count += 1
                    spelling = beyond = size = form = digits = before = 0
                if code - _GAP > before:
                    before = code - _GAP
        starts[row + 1] = count


@step
def look_up(table: Array, key: int) -> int:
    """The cell of an open-addressed table whose first column holds `key`, or else the empty one where it would go."""
    cell = key >> 1 & len(table) - 1
    while table[cell, 0] != 0 and table[cell, 0] != key:
        cell = cell + 1 & len(table) - 1
    return cell


@step
def one_edit(one: int, one_size: int, other: int, other_size: int) -> bool:
    """Whether two different words differ by a character added, dropped or changed, or by two swapped."""
    if one_size < other_size:
        one, one_size, other, other_size = other, other_size, one, one_size
    if one == other:
        return other_size >= SPELLED and one_size - other_size <= 2
    if one_size - other_size > 1:
        return False
    left = SPELLED
    while one & 63 == other & 63:
        one, other, left = one >> 6, other >> 6, left - 1
    if one_size > other_size:
        return one >> 6 == head(other, left - 1)
    swapped = one >> 12 << 12 | (one & 63) << 6 | one >> 6 & 63
    return one >> 6 == other >> 6 or swapped == other


@step
def as_letters(spelling: int, tag: int) -> tuple[int, int]:
    """A word that is mostly letters, with each 0, 1, 5 and 8 as the letter that a scanner took for it.
    A last digit stays: FUND1 is not FUND5."""
    size, letters, digits = length(tag), spelling, 0
    for place in range(size if size <= SPELLED else 0):
        digit = (spelling >> 6 * place & 63) - ZERO
        if digit >= 0:
            digits += 1 if digit < len(_MISREAD) and _MISREAD[digit] and place < size - 1 else size
            letters += _MISREAD[digit % len(_MISREAD)] - digit - ZERO << 6 * place
    return (letters, new_tag(letters, size, LETTERS)) if 0 < 2 * digits < size - 1 else (spelling, tag)


@step
def run_together(words: Array, first: int, spelling: int, size: int) -> bool:
    """Whether the word at `first` and the next, written with no space, spell the given word."""
    own = length(words[first, 1])
    if own + length(words[first + 1, 1]) != size:
        return False
    rest = head(words[first + 1, 0], SPELLED - own) << 6 * own if own < SPELLED else 0
    return bool(words[first, 0] | rest == spelling)
