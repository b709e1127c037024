"""Moves text between Arrow and the kernels, and folds case and accents."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkage.arrays import Array, strings
from linkage.lexicon import word_list
from linkage.spec import Kind
from linkage.spelling import COLUMN_MARK, split_words

# Letters that Unicode does not take apart into a plain letter and an accent, and marks with a plain twin.
_PLAIN = dict(zip("øłđðħıŧ’‘ʼ´–—‐", "olddhit''''---", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
_ACCENTS = (range(0x300, 0x370), range(0x591, 0x5C8), range(0x64B, 0x660))  # Also Hebrew and Arabic vowel points.
# A spreadsheet's ".0", and the country code of a North American telephone number.
_IDENTIFIER_EXTRAS = r"^(\d+)\.0$|^\+?1[ .-]?(\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4})$|^\+1(\d{10})$"
_TIME_OF_DAY = r"[ T]\d\d?:\d\d.*"
LAST_YEAR_OF_THIS_CENTURY = 30  # A two-digit year above this is read as 19xx.


def field_text(table: pa.Table, columns: Sequence[str], kind: Kind) -> pa.Array:
    """A field's columns as one folded value a row."""
    parts = [table[name].cast(pa.large_string()) for name in columns]
    mark = strings([COLUMN_MARK])[0]
    joined = parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, mark, null_handling="replace")
    text = joined.combine_chunks()
    if text.null_count:
        text = pc.coalesce(text, strings([""])[0])
    if _bytes(text)[0].max(initial=0) > 127:
        foreign = pc.invert(pc.string_is_ascii(text))
        text = pc.replace_with_mask(text, foreign, _each_distinct(text.filter(foreign), _fold))
    if kind == "date":
        return _each_distinct(pc.replace_substring_regex(text, _TIME_OF_DAY, ""), _date)
    return pc.replace_substring_regex(text, _IDENTIFIER_EXTRAS, r"\1\2\3") if kind == "identifier" else text


def split(text: pa.Array, whole: bool = False) -> tuple[Array, Array]:
    """The words of all values, and where each value's words start."""
    data, offsets = _bytes(text)
    words = np.empty((len(data) // 2 + len(text) + 1, 2), np.int64)
    starts = np.zeros(len(text) + 1, np.int64)
    split_words(data, offsets, whole, words, starts)
    return words[: starts[-1]], starts


def _bytes(text: pa.Array) -> tuple[Array, Array]:
    _, bounds, content = text.buffers()
    offsets = np.frombuffer(bounds, np.int64, len(text) + 1, 8 * text.offset) if len(text) else np.zeros(1, np.int64)
    data = np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]]
    data.flags.writeable = False  # Always, or the kernel would be compiled for both kinds of array.
    return data, offsets - offsets[0]


def _each_distinct(text: pa.Array, change: Callable[[str], str]) -> pa.Array:
    encoded = text.dictionary_encode()
    return strings([change(value) for value in encoded.dictionary.to_pylist()]).take(encoded.indices)


def _fold(value: str) -> str:
    return "".join(map(_plain, unicodedata.normalize("NFKD", value.replace("´", "'")).casefold()))


@cache
def _plain(character: str) -> str:
    if character.isascii() or character in _PLAIN:
        return _PLAIN.get(character, character)
    category = unicodedata.category(character)
    if category == "Cf" or any(ord(character) in accents for accents in _ACCENTS):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    return character if category[0] in "LMN" else " "


def _date(value: str) -> str:
    """YYYYMMDD. Where the order of day and month is not plain the month is taken first; a swap still agrees."""
    months = word_list("months")
    month = [int(months[word[:3]]) for word in re.findall("[A-Z]{3,}", value.upper()) if word[:3] in months][:1]
    parts = re.findall("[0-9]{1,8}", value)
    if len(parts) == 1 and len(digits := parts[0]) == 8:
        year_last = digits[4:6] in ("19", "20") and digits[:2] not in ("19", "20")
        parts = [digits[:2], digits[2:4], digits[4:]] if year_last else [digits[:4], digits[4:6], digits[6:]]
    if not parts or not int(written := parts.pop(0 if len(parts[0]) > 2 else -1)):
        return ""
    year = int(written)
    if len(written) <= 2:
        year += 1900 if year > LAST_YEAR_OF_THIS_CENTURY else 2000
    first, second = [*month, *map(int, parts), 0, 0][:2]
    if first > 12 >= second and len(value) > 4 and not value.startswith(written):
        first, second = second, first
    return f"{year}{first:02}{second:02}"
