"""Finds the notes under a table."""

import re

import numpy as np
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, rows_matching, take_rows, to_mask, to_strings
from investigations.tables.formats.grid import Grid
from investigations.tables.sample import Row, Sample, rows_at
from investigations.tables.shapes import kind_of
from investigations.tables.sums import END_ROWS

SENTENCE_WORDS = 6
# Where more of the records than this have one cell filled, such a row is not a note unless it says so.
LONE_SHARE = 0.05
# Longer notes than this are a text in their own right.
MAX_NOTES = 500
# So many of the last records are searched for one that is like a supposed note.
COMPARED_ROWS = 100_000
MADE = (
    r"(?:report |data |last )?(?:generated|exported|printed|prepared|produced|downloaded|extracted|created|run|updated)"
)
COUNT = r"(?:record|row) count|(?:number of|total) (?:rows|records)"
# What a note starts with.
NOTE = re.compile(
    r"(?:(?:data )?(?:sources?|notes?|footnotes?|disclaimer|legend|key)|fuentes?|fontes?|notas?|quelle|stand)"
    rf"\s*\d?\s*:|{MADE}(?: (?:on|by|at|from|date))?(?::| (?:\d+[-/.:]\d|\d.*\b\d{{4}}\b))|{MADE} (?:on|by|at|date)$|"
    r"\W*end of (?:report|file|data|list)|©|copyright (?:©|\(c\)|.*\b\d{4}\b)|"
    r"\(?[\d,]+ (?:rows?|records?)(?:\W*$| (?:selected|affected|in set|found|returned|listed|processed)\b)|"
    rf"(?:{COUNT})\b|completion time:|{MADE} (?-i:by|on) ",
    re.IGNORECASE,
)
# What a name can start with too, such as Created By Hand.
LIKELY_NOTE = re.compile(
    rf"[*†‡¹²³]|# |\(\d+\) |\[\d+\]|{MADE} (?:on|by|at|from|date|\d+)\b|(?:data )?as of\b|(?:foot)?notes$|textbox\d",
    re.IGNORECASE,
)
# A note's first cell where another holds a figure or a date. A firm's name would have capitals: 300 Records.
LABEL = re.compile(
    rf".*:|{COUNT}|[\d,]+ (?-i:rows|records)|{MADE}(?: (?:on|by|at|date))?(?::.*)?|{MADE} (?-i:by|on) .*", re.IGNORECASE
)
SENTENCE = re.compile(r"[.:!?)]$|[:=]|\b(?:is|are|was|were|may|has|have|not|will|see|please|(?:in|ex)clud\w+|based)\b")
# The marks around a stand-in, such as *WITHHELD*, or before a flagged name.
MARK = re.compile(r"[*†‡]+ ?|# ")


def find_footnotes(grid: Grid, kept: Integers, sample: Sample, usual: int) -> Integers:
    """The last rows, from the first that is plainly a note. A record with one cell filled looks much the same."""
    # A note has one cell, or two where the first is its number.
    wide = np.flatnonzero(grid.filled[kept] >= min(3, usual))
    body = kept[: wide[-1] + 1] if len(wide) else kept
    lone_records = np.count_nonzero(grid.filled[body] == 1) > LONE_SHARE * len(kept)
    tail = kept[1:][-min(MAX_NOTES, len(kept) - len(body) + END_ROWS) :]
    gaps = np.diff(kept)[len(kept) - 1 - len(tail) :] > 1
    # A gap means little in a file that has one after every row.
    gaps &= np.count_nonzero(np.diff(body) > 1) < max(4, len(body) / 4)
    start, records = len(tail), body[-COMPARED_ROWS:]
    # Only the rows before the first gap under the records may be more of them.
    apart = np.flatnonzero(gaps & (tail >= kept[min(len(body), len(kept) - 1)]))
    adjoining = apart[0] if len(apart) else len(tail)
    for place, row in reversed(list(enumerate(rows_at(grid, tail)))):
        column, text = next(((column, cell) for column, cell in enumerate(row.cells) if cell), (0, ""))
        gap = bool(gaps[place])
        attached = place < adjoining and column not in sample.kinds
        if _says_so(text, row, sample, usual, gap):
            start = start if attached and _is_like_records(grid, records, row, column) else place
        elif row.filled == 1 and usual > 1 and not sample.values_in(row):
            if (column in sample.kinds or not lone_records) and _reads_as_note(text, gap, start < len(tail)):
                start = start if attached and _is_like_records(grid, records, row, column) else place
        elif gaps[: place + 1][-END_ROWS:].any() and _is_numbered_note(row, usual):
            start = place if gap and (text == "1" or not text.isdecimal()) else start
        else:
            break
    return tail[start:]


def doubtful_notes(grid: Grid, kept: Integers, usual: int) -> Integers:
    """The last rows that were kept though they start as notes do."""
    found = []
    for row in reversed(rows_at(grid, kept[1:][-END_ROWS:])):
        if not row.filled == 1 < usual:
            break
        if LIKELY_NOTE.match(text := "".join(row.cells)) or NOTE.match(text):
            found.append(row.index)
    return np.array(found[::-1], np.int64)


def _is_like_records(grid: Grid, records: Integers, row: Row, column: int) -> bool:
    """Whether a seeming note is a record: its text is a value above, or a name where such rows are usual."""
    text, cells = row.cells[column], grid.columns[column]
    above = records[records < row.index]
    if not len(above):
        return False
    same = above[to_mask(pc.is_in(pc.utf8_trim_whitespace(take_rows(cells, above)), to_strings([text])))]
    # A note that is printed on every page has no more cells there than here.
    if (grid.filled[same] > row.filled).any():
        return True
    words = text.strip("*†‡# ")
    name_like = (words.istitle() or words.isupper()) and len(words.split()) < SENTENCE_WORDS
    if not name_like or NOTE.match(text) or re.search(r"[\d:=]", words):
        return False
    mark = MARK.match(text)
    if mark and text.endswith(mark[0][::-1]):
        return True
    # *Preliminary Figures explains a mark that follows a value.
    sign = re.escape(text[0])
    explains = mark and any(len(rows_matching(other, above, rf"^[^{sign}]+{sign}\s*$")) for other in grid.columns)
    if explains or len(words.split()) < 2:
        return False
    if mark and len(rows_matching(cells, above[grid.filled[above] > 1], rf"^\s*{re.escape(mark[0])}\pL")):
        return True
    return len(rows_matching(cells, above[grid.filled[above] == 1], r"\S")) > LONE_SHARE * len(above)


def _says_so(text: str, row: Row, sample: Sample, usual: int, after_gap: bool) -> bool:
    """Whether the row starts as a note does, and lacks the figures and dates of a record."""
    # A sentence's commas can split it into as many cells as a record has.
    split, values = row.spaced and not sample.rows[0].spaced, sample.values_in(row)
    if NOTE.match(text):
        return after_gap or split or (row.filled < usual and (not values or bool(LABEL.fullmatch(text))))
    lone = row.filled == 1 < usual or (row.filled <= 2 and (after_gap or split))
    return bool(LIKELY_NOTE.match(text)) and lone and not values


def _reads_as_note(text: str, after_gap: bool, above_notes: bool) -> bool:
    name_like, wordy = text.istitle() or text.isupper(), len(text.split()) >= SENTENCE_WORDS
    if after_gap:
        return wordy or above_notes or not name_like
    return wordy and not name_like and bool(SENTENCE.search(text))


def _is_numbered_note(row: Row, usual: int) -> bool:
    """A mark or a number, and a sentence beside it."""
    mark, text, *_ = *row.cells, ""
    return row.filled == 2 < usual and 0 < len(mark) < 4 and kind_of(text) == "text" and bool(SENTENCE.search(text))
