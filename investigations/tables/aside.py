"""Decides which rows are not records: titles, empty rows, repeated headers, totals and footnotes."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import Integers, cells_at, rows_matching, take_rows, to_mask, to_strings
from investigations.tables.formats.grid import Grid
from investigations.tables.header import Header
from investigations.tables.options import ReadOptions
from investigations.tables.receipt import REASONS
from investigations.tables.shapes import is_rule, kind_of
from investigations.tables.totals import TAIL_ROWS, find_totals

Reasons = NDArray[np.int8]

KEPT = 0
CODES = {reason: code for code, reason in enumerate(REASONS, 1)}
SAMPLE_ROWS = 10_000
SENTENCE_WORDS = 6
# Where more of the records than this have one cell filled, such a row is not a note unless it says so.
LONE_SHARE = 0.05
PAGE = r"^\s*(?:-*\s*page\s+\d+(?:\s*(?:of|/)\s*\d+)?\s*-*|\(?continued\)?)\s*$"
NOTE = re.compile(
    r"[*†‡¹²³]|# |\(\d+\) |\[\d+\]|(?:data )?(?:sources?|notes?|footnotes?|disclaimer|legend|key)\s*\d?\s*:|"
    r"(?:report |data |last )?(?:generated|exported|printed|prepared|produced|downloaded|extracted|created|run|updated)"
    r"(?: (?:on|by|at|from|date)\b|:| \d)|(?:data )?as of\b|\W*end of (?:report|file|data|list)|©|copyright\b|"
    r"\(?[\d,]+ (?:rows?|records?)\b|(?:record|row) count\b|(?:number of|total) (?:rows|records)\b|completion time:",
    re.IGNORECASE,
)


def find_reasons(grid: Grid, header: Header, options: ReadOptions) -> Reasons:
    """For each row of the grid, KEPT or the code of the reason why it is set aside."""
    reasons = np.zeros(len(grid.lines), np.int8)
    reasons[: header.rows.start] = CODES["title"]
    reasons[grid.filled == 0] = CODES["empty"]
    reasons[header.rows.start : header.rows.stop] = CODES["header"]
    if grid.names is None:
        _mark_furniture(grid, header, reasons)
    if options.keep_lines or options.skip_lines:
        reasons[np.isin(grid.lines, options.keep_lines) & (reasons != CODES["header"])] = KEPT
        _mark(reasons, np.flatnonzero(np.isin(grid.lines, options.skip_lines)), "chosen")
    return reasons


def _mark_furniture(grid: Grid, header: Header, reasons: Reasons) -> None:
    """What a report prints between and under its records."""
    for row in header.rows:
        _mark(reasons, _copies_of(grid, row), "repeated_header")
    kept = np.flatnonzero(reasons == KEPT)
    if not len(kept):
        return
    ends = np.concatenate([kept[:1], kept[1:][-TAIL_ROWS:]])
    _mark(reasons, ends[[is_rule(row) for row in cells_at(grid.columns, ends)]], "rule")
    if (reasons == CODES["repeated_header"]).any():
        for reason, copy in (("title", "page"), ("rule", "rule")):
            for row in np.flatnonzero(reasons == CODES[reason])[:TAIL_ROWS]:
                _mark(reasons, _copies_of(grid, int(row)), copy)
    sample = np.sort(grid.filled[kept[:: len(kept) // SAMPLE_ROWS + 1]])
    # Notes under a short table can outnumber its records.
    usual = int(sample[len(sample) // 2] if len(sample) > TAIL_ROWS else sample[3 * len(sample) // 4])
    if usual > 1:
        alone = kept[grid.filled[kept] == 1]
        for column in grid.columns:
            _mark(reasons, rows_matching(column, alone, PAGE), "page")
    _mark(reasons, _footnotes(grid, reasons, usual), "footnote")
    _mark(reasons, find_totals(grid, np.flatnonzero(reasons == KEPT), usual), "total")
    _mark(reasons, _footnotes(grid, reasons, usual), "footnote")


def _mark(reasons: Reasons, rows: Integers, reason: str) -> None:
    reasons[rows[reasons[rows] == KEPT]] = CODES[reason]


def _copies_of(grid: Grid, row: int) -> Integers:
    """The rows that say the same as this one. Files that were joined end to end repeat a byte-order mark too."""
    filled = [column for column in grid.columns if column[row].is_valid]
    if not filled:
        return np.empty(0, np.int64)
    alike = np.flatnonzero(to_mask(pc.equal(filled[-1], to_strings([filled[-1][row].as_py()])[0])))
    alike = alike[grid.filled[alike] == grid.filled[row]]
    for column in filled[:-1]:
        cells = pc.utf8_lower(pc.utf8_trim(take_rows(column, alike), '\ufeff" \t\r\n'))
        alike = alike[to_mask(pc.equal(cells, cells[int(np.searchsorted(alike, row))]))]
    return np.asarray(alike, np.int64)


def _footnotes(grid: Grid, reasons: Reasons, usual: int) -> Integers:
    """The last rows, from the first that is plainly a note. A record with one cell filled looks much the same."""
    kept = np.flatnonzero(reasons == KEPT)
    tail = kept[1:][-TAIL_ROWS:]
    start = len(tail)
    for place, cells in reversed(list(enumerate(cells_at(grid.columns, tail)))):
        row, text = tail[place], next((cell for cell in cells if cell), "")
        filled, above = grid.filled[row], grid.filled[kept[0] : row]
        alone = filled == 1 and usual > 1 and kind_of(text) == "text"
        if not alone and not NOTE.match(text):
            break
        # A gap means little in a file that has one after every row.
        gap = reasons[row - 1] != KEPT and np.count_nonzero(above == 0) < max(3, len(above) / 4)
        if NOTE.match(text):
            marked_name = text[0] in "*#"
            if not (alone or (filled < usual and not marked_name) or (gap and filled <= 2)):
                break
            start = place
        elif np.count_nonzero(grid.filled[kept[0] : np.max(kept[grid.filled[kept] > 1])] == 1) <= LONE_SHARE * len(
            kept
        ):
            words, name_like = len(text.split()), text.istitle() or text.isupper()
            if (words >= SENTENCE_WORDS and not name_like) or (gap and (words >= SENTENCE_WORDS or not name_like)):
                start = place
    return tail[start:]
