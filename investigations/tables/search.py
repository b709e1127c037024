"""Finds the rows that hold all the words of a query, whatever their case and accents."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Mask, chunks_of, in_threads, run_together, text_bytes, to_mask

MAX_WORDS = 10
# Starting a search costs more than reading a row, so rows are first ruled out this many at a time.
BLOCK_ROWS = 16


def search_text(cells: pa.Table) -> pa.Array:
    """Each row as one folded line."""
    joined = pc.binary_join_element_wise(*cells.columns, "\t", null_handling="replace")
    return _folded(joined.combine_chunks())


def matching_rows(text: pa.ChunkedArray, query: str) -> Mask:
    """Words in quotes must stand together."""
    folded = _folded(pa.array([query]))[0].as_py()
    words = {phrase or word for phrase, word in re.findall(r'"([^"]+)"|([^\s",]+)', folded)[:MAX_WORDS]}
    patterns = [re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", word) for word in sorted(words, key=len, reverse=True)]

    def search(chunk: pa.Array) -> Mask:
        if not patterns:
            return np.ones(len(chunk), np.bool_)
        # The longest word goes first, since it is likely to leave the fewest rows for the others.
        blocks = pc.match_substring_regex(run_together(chunk, BLOCK_ROWS), patterns[0])
        found = to_mask(blocks).repeat(BLOCK_ROWS)[: len(chunk)]
        for pattern in patterns:
            rest = chunk if found.all() else chunk.filter(found)
            found[found] = to_mask(pc.match_substring_regex(rest, pattern))
        return found

    return np.concatenate([np.empty(0, np.bool_), *in_threads(search, chunks_of(text))])


def _folded(text: pa.Array) -> pa.Array:
    lowered = pc.ascii_lower(text)
    if text_bytes(text).isascii():
        return lowered
    accented = pc.invert(pc.string_is_ascii(text))
    plain = pc.replace_substring_regex(pc.utf8_normalize(text.filter(accented), "NFKD"), r"[\x{300}-\x{36f}]", "")
    return pc.replace_with_mask(lowered, accented, pc.replace_substring(pc.utf8_lower(plain), "’", "'"))
