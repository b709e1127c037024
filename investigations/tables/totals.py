"""Tells a row of totals from a record that happens to be called Total."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, Mask, cells_at, rows_matching, take_rows, to_mask, without
from investigations.tables.formats.grid import Grid
from investigations.tables.shapes import kind_of
from investigations.tables.sums import END_ROWS, adds_up, are_only_sums

# In a row that is nearly full, a total's label stands at the left.
LABEL_COLUMNS = 4
TOTAL = "(?:totals?|totaal|totale|totales|totalt|summe|gesamt|insgesamt|gesamtsumme|zwischensumme)"
MENTION = rf"\b(?:{TOTAL}|subtotals?)\b|^\W*suma?(?:\W*$| of )"
# Labels, from the surest to the least sure. Each is matched against a whole cell.
SURE = r"(?:sub[- ]?|sous-|grand )totals?(?: \(.*\))?:?"
LEADING = rf"(?:sub[- ]?|sous-)totals?\b.*|.*\b(?:{TOTAL}|subtotals?)\b.*:(?:\s*[$€£(-]*[0-9].*)?"
PLAIN = rf"(?:(?:report|page|overall|final) )?{TOTAL}(?: général| general| geral| all| \(.*\)| for .*)?"
OPENING = (
    r"grand totals?\b.*|suma?:?|sum of .*|totals?(?: of | by | - |:).*|totals? (?:.* )?(?:amount|paid|due|value|budget|"
    r"(?:payment|expense|expenditure|revenue|receipt|disbursement|contribution|cost|sale|vote|case|fund)s?)"
)
CLOSING = r".* (?:sub-?)?totals?"
EVERYTHING = re.compile(r"all(?: \w+s)?|(?:state|county|city|nation)wide|overall|combined", re.IGNORECASE)
STATISTIC = re.compile(r"(?:average|avg|mean|median|count|min|max|minimum|maximum)\.?:?", re.IGNORECASE)
WORD = r"\pL|[0-9][-/.][0-9]{1,2}[-/.][0-9]{2}(?:[0-9]{2})?\b"


@dataclass(frozen=True)
class Totals:
    sure: Integers
    doubtful: Integers  # kept, since the name or the figures leave room for doubt


def find_totals(grid: Grid, kept: Integers, usual: int) -> Totals:
    """`usual` is how many cells a record has filled."""
    if len(kept) < 2:
        return Totals(kept[:0], kept[:0])
    labelled = _labelled(grid, kept, usual)
    totals = np.append(labelled.sure, _unlabelled(grid, without(kept, labelled.sure), usual))
    totals = np.sort(np.append(totals, _otherwise_named(grid, without(kept, totals))))
    after = kept[kept > totals[-1]][:END_ROWS] if len(totals) else kept[:0]
    for row, cells in zip(after, cells_at(grid.columns, after), strict=True):
        if not STATISTIC.fullmatch(" ".join(_words(cells))):
            break
        totals = np.append(totals, row)
    return Totals(totals, without(labelled.doubtful, totals))


def _labelled(grid: Grid, kept: Integers, usual: int) -> Totals:
    rows, places, labels = _mentions(grid, kept, usual)
    if not len(rows):
        return Totals(rows, rows)
    sure, leading, plain, opening, closing = (
        to_mask(pc.match_substring_regex(labels, rf"^[*\s]*(?:{form})[*\s]*$", ignore_case=True))
        for form in (SURE, LEADING, PLAIN, OPENING, CLOSING)
    )
    sparse = grid.filled[rows] < usual
    # A total has its label, and perhaps the name of its group where it leaves other cells blank.
    bare = _word_counts(grid, rows) <= 1 + sparse
    # After an id or a name, "Total" may be the kind of a loss or the start of a memo.
    first = bare & (places == _first_filled(grid, rows))
    last_and_lone = (rows == kept[-1]) & (grid.filled[rows] <= 2)
    found = (bare & sure) | (first & (leading | (plain & (sparse | last_and_lone))))
    worded = found | plain | (bare & (leading | opening | closing))
    loosely = first & (plain | (sparse & closing))
    # A vendor called Total Roofing counts towards the sums, unless it is a total itself.
    for tried in (worded | bare, worded, found | plain):
        if (tried & ~found).any():
            found[tried] |= adds_up(grid, kept, rows[tried], places[tried], loosely=loosely[tried], known=found[tried])
    # One full row called Total Wine may be the sum by chance. Several are a report's groups.
    chance = found & ~worded & ~sparse
    chance &= np.count_nonzero(found & ~worded) == 1
    found &= ~chance
    # A group may have one record, or be made of other groups.
    for form in (opening, closing & ~sure & ~plain):
        found |= first & sparse & form & (found & form).any()
    # Where a column says Total again and again, all of those rows are totals or that is one of its values.
    again = plain & (rows != kept[-1])
    if np.count_nonzero(again) > 2:
        found[again] = 2 * np.count_nonzero(found[again]) > np.count_nonzero(again)
    return Totals(rows[found], rows[~found & (worded | chance)])


def _mentions(grid: Grid, kept: Integers, usual: int) -> tuple[Integers, Integers, pa.ChunkedArray]:
    """The rows that speak of a total, with the column and the text of the first cell that does.

    A column is searched whole once it has shown one.
    """
    ends = np.zeros(len(kept), np.bool_)
    ends[:END_ROWS] = ends[-END_ROWS:] = True
    filled = grid.filled[kept]
    at_left, elsewhere = kept[ends | (filled < usual)], kept[ends | (2 * filled < usual)]
    rows, places, labels = [kept[:0]], [kept[:0]], []
    for index, column in enumerate(grid.columns):
        if len(rows_matching(column, at_left if index < LABEL_COLUMNS else elsewhere, MENTION)):
            rows.append(rows_matching(column, kept, MENTION))
            places.append(np.full(len(rows[-1]), index))
            labels += take_rows(column, rows[-1]).chunks
    every, first = np.unique(np.concatenate(rows), return_index=True)
    return every, np.concatenate(places)[first], take_rows(pa.chunked_array(labels, pa.string()), first)


def _first_filled(grid: Grid, rows: Integers) -> Integers:
    return np.asarray(np.argmax([to_mask(take_rows(column, rows).is_valid()) for column in grid.columns], axis=0))


def _unlabelled(grid: Grid, kept: Integers, usual: int) -> Integers:
    """Sparse rows of sums alone, in a table of words that ends with one."""

    def wordless(rows: Integers) -> Mask:
        chosen = grid.filled[rows] < usual
        chosen[chosen] = _word_counts(grid, rows[chosen]) == 0
        return np.asarray(chosen)

    if not wordless(kept[-1:]).any() or 2 * np.count_nonzero(_word_counts(grid, kept[-END_ROWS:])) < len(
        kept[-END_ROWS:]
    ):
        return kept[:0]
    rows = kept[wordless(kept)]
    for tried in (rows, rows[-1:]):
        found = are_only_sums(grid, kept, tried)
        if found[-1] and 2 * found.sum() > len(found):
            return tried[found]
    return kept[:0]


def _otherwise_named(grid: Grid, kept: Integers) -> Integers:
    """A first or last row such as "Statewide" that is the sum of all the others."""
    for row in (kept[:1], kept[-1:]) if len(kept) else ():
        (cells,) = cells_at(grid.columns, row)
        if EVERYTHING.fullmatch(" ".join(_words(cells))) and adds_up(grid, kept, row, _first_filled(grid, row)).all():
            return row
    return kept[:0]


def _words(cells: list[str]) -> list[str]:
    return [cell for cell in cells if kind_of(cell) in ("text", "date") and re.search(r"[^\W\d]|\d[-/.]\d", cell)]


def _word_counts(grid: Grid, rows: Integers) -> Integers:
    """How many cells of each row are words or dates."""
    counts = np.zeros(len(rows), np.int64)
    for column in grid.columns if len(rows) else ():
        counts += to_mask(pc.match_substring_regex(take_rows(column, rows), WORD))
    return counts
