"""Decides which rows are not records: titles, empty rows, repeated headers, totals and footnotes."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import Integers, cells_at, to_mask, to_strings
from investigations.tables.formats.grid import Grid
from investigations.tables.header import Header, is_rule, kind_of
from investigations.tables.options import ReadOptions
from investigations.tables.receipt import REASONS
from investigations.tables.totals import find_totals, rows_matching

KEPT = 0
CODES = {reason: code for code, reason in enumerate(REASONS, 1)}
# Notes under a table are shorter than this.
TAIL_ROWS = 60
SENTENCE_WORDS = 6
PAGE = r"^\s*(?:page\s+\d+(?:\s*(?:of|/)\s*\d+)?|\(?continued\)?)\s*$"
NOTE = re.compile(
    r"[*†‡¹²³]|# |\(\d+\) |\[\d+\]|(?:data )?(?:sources?|notes?|footnotes?|disclaimer|legend|key)\s*\d?\s*:|"
    r"(?:report |data )?(?:generated|exported|printed|prepared|produced|downloaded|extracted|created|run|updated)"
    r"(?: (?:on|by|at|from|date)\b|:| \d)|(?:data )?as of\b|end of (?:report|file|data|list)|©|copyright\b|"
    r"\(?[\d,]+ (?:rows?|records?)\b|(?:record|row) count\b|(?:number of|total) (?:rows|records)\b|completion time:",
    re.IGNORECASE,
)


def find_reasons(grid: Grid, header: Header, options: ReadOptions) -> NDArray[np.int8]:
    """For each row of the grid, KEPT or the code of the reason why it is set aside."""
    filled = np.full(len(grid.lines), len(grid.columns), np.int16)
    for column in grid.columns:
        if column.null_count:
            filled -= to_mask(pc.is_null(column))
    reasons = np.zeros(len(filled), np.int8)
    reasons[: header.rows.start] = CODES["title"]
    reasons[filled == 0] = CODES["empty"]
    reasons[header.rows.start : header.rows.stop] = CODES["header"]
    if grid.names is None and not reasons.all():
        for row in header.rows:
            _mark(reasons, _copies_of(grid, row, filled), "repeated_header")
        repeats_pages = (reasons == CODES["repeated_header"]).any()
        for row in np.flatnonzero(reasons == CODES["title"]) if repeats_pages else ():
            _mark(reasons, _copies_of(grid, row, filled), "page")
        kept = np.flatnonzero(reasons == KEPT)
        usual = int(np.median(filled[kept[:: len(kept) // 10_000 + 1]])) if len(kept) else 0
        if usual > 1:
            alone = kept[filled[kept] == 1]
            for column in grid.columns:
                _mark(reasons, rows_matching(column, alone, PAGE), "page")
        ends = np.union1d(kept[:1], kept[-TAIL_ROWS:])
        _mark(reasons, ends[[is_rule(row) for row in cells_at(grid.columns, ends)]], "rule")
        _mark(reasons, find_totals(grid.columns, np.flatnonzero(reasons == KEPT), filled, usual), "total")
        _mark(reasons, _footnotes(grid, reasons, filled, usual), "footnote")
    if options.keep_lines or options.skip_lines:
        reasons[np.isin(grid.lines, options.keep_lines) & (reasons != CODES["header"])] = KEPT
        _mark(reasons, np.flatnonzero(np.isin(grid.lines, options.skip_lines)), "chosen")
    return reasons


def _mark(reasons: NDArray[np.int8], rows: Integers, reason: str) -> None:
    reasons[rows[reasons[rows] == KEPT]] = CODES[reason]


def _copies_of(grid: Grid, row: int, filled: NDArray[np.int16]) -> Integers:
    """The rows that say the same as this one. Files that were joined end to end repeat a byte-order mark too."""
    cells = [column[row].as_py() for column in grid.columns]
    last = max((index for index, cell in enumerate(cells) if cell), default=None)
    if last is None:
        return np.empty(0, np.int64)
    alike = np.flatnonzero(to_mask(pc.equal(grid.columns[last], to_strings([cells[last]])[0])))
    alike = alike[filled[alike] == filled[row]]
    wanted = [(cell or "").strip('\ufeff" \t\r\n').casefold() for cell in cells]
    same = [
        [cell.strip('\ufeff" \t\r\n').casefold() for cell in other] == wanted for other in cells_at(grid.columns, alike)
    ]
    return alike[np.array(same, np.bool_)]


def _footnotes(grid: Grid, reasons: NDArray[np.int8], filled: NDArray[np.int16], usual: int) -> Integers:
    """The last rows, from the first that is plainly a note. A record with one cell filled looks much the same."""
    kept = np.flatnonzero(reasons == KEPT)
    tail = kept[1:][-TAIL_ROWS:]
    start = len(tail)
    for place, cells in reversed(list(enumerate(cells_at(grid.columns, tail)))):
        row, text = tail[place], next(cell for cell in [*cells, " "] if cell)
        after_gap = reasons[row - 1] in (CODES["empty"], CODES["total"], CODES["rule"])
        set_off = after_gap and np.count_nonzero(reasons[kept[0] : row] == CODES["empty"]) < max(3, place / 2)
        worded = bool(NOTE.match(text))
        alone = filled[row] == 1 and usual > 1 and kind_of(text) == "text"
        if worded and (alone or (filled[row] < usual and text[0] not in "*#") or (set_off and filled[row] <= 2)):
            start = place
        elif not alone:
            break
        elif np.count_nonzero(filled[kept[kept < tail[0]]] == 1) * 20 <= len(kept):
            sentence = len(text.split()) >= SENTENCE_WORDS and (
                text.endswith(".") or not text.istitle() and not text.isupper()
            )
            if sentence or (set_off and len(text.split()) > 2 and usual > 2):
                start = place
    return tail[start:]
