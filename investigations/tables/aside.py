"""Decides which rows are not records: titles, empty rows, repeated headers, totals and footnotes."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import Integers, cells_at, rows_matching, take_rows, to_mask, to_strings
from investigations.tables.footer import doubtful_notes, find_footnotes
from investigations.tables.formats.grid import Grid
from investigations.tables.header import Header
from investigations.tables.options import ReadOptions
from investigations.tables.receipt import REASONS, Finding, counted
from investigations.tables.sample import SAMPLE_ROWS, Sample, rows_at
from investigations.tables.shapes import is_rule, kind_of
from investigations.tables.sums import END_ROWS
from investigations.tables.totals import find_totals

Reasons = NDArray[np.int8]

KEPT = 0
CODES = {reason: code for code, reason in enumerate(REASONS, 1)}
COUNTED_ROWS = 10_000
PAGE = r"^\s*(?:-*\s*page\s+\d+(?:\s*(?:of|/)\s*\d+)?\s*-*|\(?continued\)?)\s*$"
# Beside other cells, "Page 12" may be a page of a deed book.
PAGE_OF = r"^\s*page\s+\d+\s+of\s+\d+\s*$"
PAGE_CELLS = 3
RULE = r"^\s*[-=_+]{4,}\s*$"


def find_reasons(grid: Grid, header: Header, options: ReadOptions) -> tuple[Reasons, list[Finding]]:
    """For each row of the grid, KEPT or the code of the reason why it is set aside; and doubts, by their lines."""
    reasons = np.zeros(len(grid.lines), np.int8)
    reasons[: header.rows.start] = CODES["title"]
    reasons[header.rows.start : header.rows.stop] = CODES["header"]
    reasons[grid.filled == 0] = CODES["empty"]
    doubtful = _mark_furniture(grid, header, reasons) if grid.names is None else {}
    if options.keep_lines or options.skip_lines:
        reasons[np.isin(grid.lines, options.keep_lines) & (reasons != CODES["header"])] = KEPT
        _mark(reasons, np.flatnonzero(np.isin(grid.lines, options.skip_lines)), "chosen")
    return reasons, list(_doubts({kind: grid.lines[rows[reasons[rows] == KEPT]] for kind, rows in doubtful.items()}))


def _mark_furniture(grid: Grid, header: Header, reasons: Reasons) -> dict[str, Integers]:
    """Marks what a report prints between and under its records. Gives the rows that may be more of it."""
    for row in header.rows:
        _mark(reasons, _copies_of(grid, row), "repeated_header")
    kept = np.flatnonzero(reasons == KEPT)
    if not len(kept):
        return {}
    ends = np.concatenate([kept[:1], kept[1:][-END_ROWS:]])
    _mark(reasons, ends[[is_rule(row) for row in cells_at(grid.columns, ends)]], "rule")
    if (reasons == CODES["repeated_header"]).any():
        _mark_page_tops(grid, header, reasons)
    if len(grid.columns) > 1:
        _mark_between_records(grid, kept, reasons)
    kept = np.flatnonzero(reasons == KEPT)
    sample = Sample(grid, kept)
    if not sample.rows:
        return {}
    usual = _usual_filled(grid.filled[kept[:: len(kept) // COUNTED_ROWS + 1]])
    _mark(reasons, find_footnotes(grid, kept, sample, usual), "footnote")
    totals = find_totals(grid, np.flatnonzero(reasons == KEPT), usual)
    if len(totals.sure):
        _mark(reasons, totals.sure, "total")
        _mark(reasons, find_footnotes(grid, np.flatnonzero(reasons == KEPT), sample, usual), "footnote")
    return {
        "kept_totals": totals.doubtful,
        "kept_notes": doubtful_notes(grid, np.flatnonzero(reasons == KEPT), usual),
        "other_tables": _other_headers(grid, header, reasons, sample),
    }


def _usual_filled(filled: NDArray[np.int16]) -> int:
    """How many cells a record has filled. Notes under a short table can outnumber its records."""
    several = np.flatnonzero(filled > 1)
    counts = np.sort(filled[: several[-1] + 1] if len(several) > 1 else filled)
    return int(counts[len(counts) // 2] if len(counts) > END_ROWS else counts[3 * len(counts) // 4])


def _mark(reasons: Reasons, rows: Integers, reason: str) -> None:
    reasons[rows[reasons[rows] == KEPT]] = CODES[reason]


def _mark_between_records(grid: Grid, kept: Integers, reasons: Reasons) -> None:
    """Page numbers and ruled lines."""
    filled = grid.filled[kept]
    is_short = filled <= min(PAGE_CELLS, int(filled.max()) - 1)
    alone, short = kept[filled == 1], kept[is_short]
    for column in grid.columns:
        _mark(reasons, rows_matching(column, alone, PAGE), "page")
        _mark(reasons, rows_matching(column, alone, RULE), "rule")
        footers = rows_matching(column, short, PAGE_OF)
        # In an index of documents, the full rows have such a cell too.
        if len(footers) and not len(rows_matching(column, kept[~is_short], PAGE_OF)):
            figures = [any(kind_of(cell) == "number" for cell in row) for row in cells_at(grid.columns, footers)]
            _mark(reasons, footers[~np.array(figures)], "page")


def _mark_page_tops(grid: Grid, header: Header, reasons: Reasons) -> None:
    """Titles and ruled lines come again on each page, perhaps with another page number and time."""
    tops = np.flatnonzero(reasons == CODES["repeated_header"])
    for row in np.flatnonzero(reasons == CODES["title"])[:END_ROWS]:
        _mark(reasons, _copies_of(grid, row), "page")
        if any(cell and not cell[0].isdigit() for cell in cells_at(grid.columns, np.array([row]))[0]):
            _mark(reasons, _alike(grid, row, np.append(row, tops - (header.rows.start - row)), "[0-9]+"), "page")
    for row in np.flatnonzero(reasons == CODES["rule"])[:END_ROWS]:
        _mark(reasons, _copies_of(grid, row), "rule")


def _copies_of(grid: Grid, row: int) -> Integers:
    """The rows that say the same as this one."""
    last = next((column for column in reversed(grid.columns) if column[row].is_valid), None)
    if last is None:
        return np.empty(0, np.int64)
    text = last[row].as_py()
    # A lone word in other capitals may be a value: "Owner" under "owner".
    cases = [text.upper(), text.lower(), text.title()] if grid.filled[row] > 1 else []
    spellings = to_strings([text, text.strip(), *cases])
    return _alike(grid, row, np.flatnonzero(to_mask(pc.is_in(last, spellings))))


def _alike(grid: Grid, row: int, rows: Integers, ignored: str = "") -> Integers:
    """Those of `rows` that read like `row`, which is one of them. Joined files repeat a byte-order mark too."""
    rows = rows[grid.filled[rows] == grid.filled[row]]
    for column in grid.columns:
        if len(rows) > 1 and column[row].is_valid:
            cells = pc.utf8_lower(pc.utf8_trim(take_rows(column, rows), '\ufeff" \t\r\n\f'))
            cells = pc.replace_substring_regex(cells, ignored, "") if ignored else cells
            rows = rows[to_mask(pc.equal(cells, cells[int(np.argmax(rows == row))]))]
    return np.asarray(rows, np.int64)


def _other_headers(grid: Grid, header: Header, reasons: Reasons, sample: Sample) -> Integers:
    """Rows that name columns anew: words after a gap or a heading, or the header's names in another order."""
    names = set(header.names) - {""}
    if len(names) < 2:
        return np.empty(0, np.int64)
    wide = (reasons == KEPT) & (grid.filled > 1)
    apart = np.flatnonzero(wide[1:-1] & (grid.filled[:-2] < 2) & wide[2:]) + 1
    named = np.flatnonzero(wide & to_mask(pc.is_in(grid.columns[0], to_strings(sorted(names)))))
    found = [row.index for row in rows_at(grid, named[:SAMPLE_ROWS]) if 2 * len(names & set(row.cells)) > row.filled]
    apart = np.concatenate([apart[:SAMPLE_ROWS], apart[SAMPLE_ROWS:][-SAMPLE_ROWS:]])
    for row, below in zip(rows_at(grid, apart), rows_at(grid, apart + 1), strict=True):
        if row.is_words and sample.names_values(row, below):
            found.append(row.index)
    return np.array(sorted(set(found)), np.int64)


def _doubts(lines: dict[str, Integers]) -> Iterator[Finding]:
    for kind, at in lines.items():
        if not len(at):
            continue
        message = {
            "kept_totals": f"{counted(len(at), 'row says', 'rows say')} “Total” or the like, and may or may not be "
            "a record. Such rows are kept: set aside any that are totals, or they will be counted twice.",
            "kept_notes": f"{counted(len(at), 'row at the end starts', 'rows at the end start')} as a footnote does, "
            "but may be a record. Such rows are kept: set aside any that are notes.",
            "other_tables": f"Another table seems to start on line {at[0]:,}, and its rows are under the first one’s "
            "columns. Choose the header row, or save each table as a file of its own.",
        }[kind]
        yield Finding(kind, "warning", message, rows=at)
