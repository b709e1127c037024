"""Gives one page of a stored table's rows: searched, narrowed and sorted."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, Mask, chunks_of, in_threads, take_rows, to_mask
from investigations.tables.distinct import plain_text
from investigations.tables.search import matching_rows
from investigations.tables.stored import StoredTable

# Sorting picks at least this many rows, so that the next pages are ready too.
FIRST_ROWS = 1_024
# Digits are compared as if padded to this width, so that lot 9 comes before lot 10.
CODE_WIDTH = 24


@dataclass(frozen=True)
class RowQuery:
    search: str = ""
    sort: str | None = None  # a column's name; blanks come last either way
    descending: bool = False
    remark: int | None = None  # only the rows that this remark of the receipt is about
    column: str | None = None  # only the rows where this column…
    value: str = ""  # …has this text, or is blank


@dataclass(frozen=True)
class RowPage:
    total: int
    rows: Integers
    lines: Integers
    cells: pa.Table


def browse(table: StoredTable, query: RowQuery, offset: int = 0, limit: int = 50) -> RowPage:
    found = _found(table, query.search.strip(), query.remark, query.column, query.value)
    total = len(table) if found is None else len(found)
    offset, end = min(offset, total), min(offset + limit, total)
    if query.sort is not None and end > offset:
        rows = _sorted(table, query, max(FIRST_ROWS, 1 << (end - 1).bit_length()))[offset:end]
    else:
        rows = np.arange(offset, end) if found is None else found[offset:end]
    return RowPage(total, rows, table.lines[rows], table.take(rows))


@lru_cache(maxsize=8)
def _found(table: StoredTable, search: str, remark: int | None, column: str | None, value: str) -> Integers | None:
    """None stands for every row. Kept for the next page, since a stored table never changes."""
    if not search and remark is None and column is None:
        return None
    wanted: Mask = matching_rows(table.search_text, search) if search else np.ones(len(table), np.bool_)
    if column is not None:
        cells = table.select([column])[0]
        wanted &= to_mask(pc.equal(plain_text(cells), value) if value else pc.is_null(table.values(column)))
    if remark is None:
        return np.flatnonzero(wanted)
    rows = table.remark_rows(remark)
    return rows[wanted[rows]]


@lru_cache(maxsize=8)
def _sorted(table: StoredTable, query: RowQuery, count: int) -> Integers:
    """The first `count` rows in order. Picking them from each chunk is far cheaper than sorting the column."""
    column = table.column(query.sort or "")
    found = _found(table, query.search.strip(), query.remark, query.column, query.value)
    rows = np.arange(len(table)) if found is None else np.sort(found)
    cells = table.cells[column.name] if column.type == "text" else table.values(column.name)
    chunks = chunks_of(cells if found is None else take_rows(cells, rows))
    order = [("key", "descending" if query.descending else "ascending"), ("row", "ascending")]

    def first_of(part: tuple[pa.Array, Integers]) -> pa.Table:
        keys, numbers = part
        if column.type == "text":
            keys = pc.ascii_lower(pc.ascii_ltrim_whitespace(keys))
            if column.role in ("id", "code"):
                keys = pc.if_else(pc.ascii_is_decimal(keys), pc.ascii_lpad(keys, CODE_WIDTH, "0"), keys)
        keyed = pa.table({"key": keys, "row": numbers}).drop_null()
        return keyed.take(pc.select_k_unstable(keyed, count, order)) if count < len(keyed) else keyed

    numbered = zip(chunks, np.split(rows, np.cumsum([len(chunk) for chunk in chunks])[:-1]), strict=True)
    best = pa.concat_tables(in_threads(first_of, numbered)).combine_chunks().sort_by(order)["row"].to_numpy()[:count]
    if len(best) == count:
        return np.array(best)
    return np.concatenate([best, rows[to_mask(pc.is_null(pa.chunked_array(chunks)))][: count - len(best)]])
