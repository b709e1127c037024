"""Reads a table's text, splits it into words without case, accents or punctuation, and looks texts up."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables import Source
from investigations.tables.distinct import plain_text
from scoring.measures.categories import Positions, encode, whole

# Applied to UTF-8 bytes, where it is many times faster than a regular expression. Bytes from 128 up are parts of
# other letters.
ASCII_FOLD = np.array(
    [byte if byte >= 128 else ord(chr(byte).upper()) if chr(byte).isalnum() else ord(" ") for byte in range(256)],
    dtype=np.uint8,
)
# Letters that Unicode does not take apart into a plain one and an accent.
SPELLED_OUT = {"Ø": "O", "Ł": "L", "Đ": "D", "Æ": "AE", "Œ": "OE", "ẞ": "SS"}


def cells(table: Source, column: str, rows: Positions | None = None) -> pa.Array:
    """One column's text, in some rows or all, without the padding around it."""
    chosen = table.select([column]) if rows is None else table.take(rows, [column])
    return whole(plain_text(chosen.column(0), table.column(column).reading))


def words(texts: pa.Array | pa.ChunkedArray) -> pa.ListArray:
    """Each text's words, in capitals. A text with none has the one word ""."""
    texts = whole(texts).fill_null("")
    foreign = pc.invert(pc.string_is_ascii(texts))
    if foreign.true_count:
        plain = pc.utf8_upper(pc.utf8_normalize(texts.filter(foreign), "NFKD"))
        plain = pc.replace_substring_regex(plain, r"[\x{0300}-\x{036f}’']", "")
        for letter, spelling in SPELLED_OUT.items():
            plain = pc.replace_substring(plain, letter, spelling)
        texts = pc.replace_with_mask(texts, foreign, pc.replace_substring_regex(plain, r"[\pP\pZ]", " "))
    texts = pc.replace_substring(texts, "'", "")
    _, offsets, letters = texts.buffers()
    folded = pa.py_buffer(ASCII_FOLD[np.frombuffer(letters, dtype=np.uint8)])
    texts = pa.Array.from_buffers(texts.type, len(texts), [None, offsets, folded], offset=texts.offset)
    return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts))


def find(texts: pa.Array, wanted: pa.Array) -> Positions:
    """Where each wanted text is among `texts`, which are distinct, or -1. Only the wanted ones are put in a table."""
    codes, distinct = encode(wanted)
    seen = pc.index_in(texts, value_set=distinct)
    places = np.full(len(distinct) + 1, -1)
    places[seen.drop_null().to_numpy()] = np.flatnonzero(seen.is_valid())
    return places[codes]
