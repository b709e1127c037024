"""Row keys: text that finds a row again in next month's file, wherever it has moved.

An id stays as it is, and other values are cleaned. Rows that would share a key get " #2", " #3" and so on.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.text import cells, find, words
from investigations.tables import Source
from investigations.tables.arrays import chunks_of, text_bytes
from investigations.tables.distinct import WHOLE
from scoring.measures.categories import Positions, encode

BLANK_KEY = "(blank)"


def row_keys(table: Source, columns: Sequence[str], rows: Positions | None = None) -> pa.Array:
    """The keys of these rows, or of all."""
    if len(columns) == 1 and _is_its_own_key(table, columns[0]):
        return cells(table, columns[0], rows)
    stems = _stems(table, columns)
    if rows is None:
        return _numbered(table, stems, np.arange(len(stems)))
    alike = np.flatnonzero(pc.is_in(stems, value_set=stems.take(rows)))
    return _numbered(table, stems.take(alike), alike).take(np.searchsorted(alike, rows))


def find_rows(table: Source, columns: Sequence[str], keys: Sequence[str]) -> Positions:
    """The row with each key, or -1."""
    if not keys:
        return np.empty(0, dtype=np.int64)
    stems, wanted = _stems(table, columns), pa.array(keys, pa.string())
    alike = np.flatnonzero(pc.is_in(stems, value_set=pc.replace_substring_regex(wanted, r" #\d+$", "")))
    return np.append(alike, -1)[find(_numbered(table, stems.take(alike), alike), wanted)]


def content_columns(table: Source) -> list[str]:
    """All but row numbers, which change when nothing else has."""
    return [column.name for column in table.columns if column.role != "row_number"]


def _is_its_own_key(table: Source, name: str) -> bool:
    """No two cells are alike, and cleaning would change none, so a row's key can be told without the other rows."""
    if table.column(name).reading == WHOLE or table.profile[table.names.index(name)].distinct < len(table):
        return False
    return all(text.isascii() and b" " not in text for text in map(text_bytes, chunks_of(table.cells[name])))


def _stems(table: Source, columns: Sequence[str]) -> pa.Array:
    if len(columns) == 1:
        texts = cells(table, columns[0]).fill_null("")
        spaced = pc.match_substring(texts, " ")
        if spaced.true_count:
            texts = pc.replace_with_mask(texts, spaced, _cleaned(texts.filter(spaced)))
    else:
        texts = pc.binary_join_element_wise(*(_cleaned(cells(table, name)) for name in columns), " | ")
    blank = pc.equal(texts, "")
    return pc.if_else(blank, BLANK_KEY, texts) if blank.true_count else texts


def _cleaned(texts: pa.Array) -> pa.Array:
    return pc.binary_join(words(texts), " ")


def _numbered(table: Source, stems: pa.Array, rows: Positions) -> pa.Array:
    codes, distinct = encode(stems)
    if len(distinct) == len(stems):
        return stems
    shared = np.bincount(codes)[codes] > 1
    repeat = np.zeros(len(stems), dtype=np.int64)
    repeat[shared] = _which_repeat(table, rows[shared], codes[shared])
    later = repeat > 0
    numbered = pc.binary_join_element_wise(stems.filter(later), pa.array(repeat[later] + 1).cast(pa.string()), " #")
    return pc.replace_with_mask(stems, later, numbered)


def _which_repeat(table: Source, rows: Positions, codes: Positions) -> Positions:
    """Number the rows of each code by their cells, column after column, and not by their place in the file."""
    order = np.argsort(codes, kind="stable")
    first = np.diff(codes[order], prepend=-1) > 0
    starts = first.copy()
    for name in content_columns(table):
        tied = np.flatnonzero(~(starts & np.append(starts[1:], True)))
        if not len(tied):
            break
        values, distinct = encode(cells(table, name, rows[order[tied]]))
        values = np.append(pc.rank(distinct).to_numpy().astype(np.int64), 0)[values]
        resorted = np.lexsort((values, np.cumsum(starts)[tied]))
        order[tied], values = order[tied][resorted], values[resorted]
        starts[tied[1:]] |= values[1:] != values[:-1]
    places = np.arange(len(rows))
    repeat = np.empty(len(rows), dtype=np.int64)
    repeat[order] = places - np.maximum.accumulate(places * first)
    return repeat
