"""Gives one page of a stored table's rows: searched, narrowed and sorted."""

import math
import time
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, Mask, to_arrow, to_mask
from investigations.tables.distinct import plain_text
from investigations.tables.kept import kept
from investigations.tables.scan import Scan
from investigations.tables.search import matching_rows
from investigations.tables.stored import StoredTable

# Sorting picks at least this many rows, so that the next pages are ready too.
FIRST_ROWS = 1_024
# Digits are compared as if padded to this width, so that lot 9 comes before lot 10.
CODE_WIDTH = 24
# For the next page, or to go on with. A stored table never changes, and a scan holds about a byte a row.
KEPT_SCANS = 32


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


def browse(table: StoredTable, query: RowQuery, offset: int = 0, limit: int = 50, seconds: float = math.inf) -> RowPage:
    """Raises `Unfinished` if searching and sorting take more than `seconds`."""
    deadline = time.monotonic() + seconds
    found = _found(table, query, deadline)
    total = len(table) if found is None else len(found)
    offset, end = min(offset, total), min(offset + limit, total)
    if query.sort is not None and end > offset:
        rows = _sorting(table, query, max(FIRST_ROWS, 1 << (end - 1).bit_length())).result(deadline)[offset:end]
    else:
        rows = np.arange(offset, end) if found is None else found[offset:end]
    return RowPage(total, rows, table.lines[rows], table.take(rows))


def _found(table: StoredTable, query: RowQuery, deadline: float = math.inf) -> Integers | None:
    """None stands for every row."""
    remarked = None if query.remark is None else table.remark_rows(query.remark)
    if not query.search.strip() and query.column is None:
        return remarked
    wanted = _searching(table, query.search.strip(), query.column, query.value).result(deadline)
    return np.flatnonzero(wanted) if remarked is None else remarked[wanted[remarked]]


@kept(KEPT_SCANS)
def _searching(table: StoredTable, search: str, column: str | None, value: str) -> Scan[Mask, Mask]:
    def search_in(part: slice) -> Mask:
        wanted = matching_rows(table.search_text[part], search)
        if column is not None and value:
            wanted &= to_mask(pc.equal(plain_text(table.select([column])[0][part]), value))
        elif column is not None:
            wanted &= to_mask(pc.is_null(table.values(column, part)))
        return wanted

    return Scan("Searching", table.parts, search_in, lambda masks: np.concatenate([np.empty(0, np.bool_), *masks]))


@kept(KEPT_SCANS)
def _sorting(table: StoredTable, query: RowQuery, count: int) -> Scan[pa.Table, Integers]:
    """The first `count` rows in order. Picking them from each part is far cheaper than sorting the column."""
    column, found = table.column(query.sort or ""), _found(table, query)
    wanted = np.full(len(table), found is None)
    if found is not None:
        wanted[found] = True
    order = [("key", "descending" if query.descending else "ascending"), ("row", "ascending")]

    def first_in(part: slice) -> pa.Table:
        keys = table.cells[column.name][part] if column.type == "text" else table.values(column.name, part)
        keys = keys if wanted[part].all() else keys.filter(to_arrow(wanted[part]))
        if column.type == "text":
            keys = pc.ascii_lower(pc.ascii_ltrim_whitespace(keys))
            if column.role in ("id", "code"):
                keys = pc.if_else(pc.ascii_is_decimal(keys), pc.ascii_lpad(keys, CODE_WIDTH, "0"), keys)
        keyed = pa.table({"key": keys, "row": to_arrow(part.start + np.flatnonzero(wanted[part]))})
        filled = keyed.drop_null()
        return filled.take(pc.select_k_unstable(filled, count, order)) if count < len(filled) else in_order(keyed)

    def in_order(keyed: pa.Table) -> pa.Table:
        return keyed.take(pc.sort_indices(keyed, order)[:count])

    def join(firsts: list[pa.Table]) -> Integers:
        return np.array(in_order(pa.concat_tables(firsts).combine_chunks())["row"])

    return Scan("Sorting", table.parts, first_in, join)
