"""Notices harm that was done to a file before it got here."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, text_bytes, to_mask
from investigations.tables.distinct import Distinct
from investigations.tables.limits import EXCEL_ROWS, OLD_EXCEL_ROWS
from investigations.tables.receipt import Column, Finding, counted, quoted
from investigations.tables.vocabulary import words_of

ASK_AGAIN = "Ask for the file again, as it was before a spreadsheet saved it."
# UTF-8 or another alphabet that was read as Windows-1252, or a character that some program gave up on.
GARBLED = r"[ÃÂ][\x{80}-\x{BF}‘’“”–—€‰]|â€|[À-ÿ]{5}|\x{FFFD}"
MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
EXACT_DIGITS = 16
LONG_ID = rf"^[1-9][0-9]{{{EXACT_DIGITS},}}$"
SHORT_ZIP = r"^[1-9](?:[0-9]{2,3}(?:-[0-9]{4})?|[0-9]{7})(?:\.0)?$"
# Portals cut a download off at a round number of rows.
EXPORT_LIMITS = (1_000, 2_000, 5_000, 10_000, 50_000, 100_000, 500_000, 1_000_000)


def column_damage(column: Column, distinct: Distinct) -> Iterator[Finding]:
    for kind, pattern, advice in _signs(column, distinct):
        harmed = distinct.matching(pattern)
        if harmed.any():
            rows = distinct.rows_with(harmed)
            message = f"{quoted(column.name)} has {counted(len(rows), 'cell')} like {quoted(distinct.first(harmed))}."
            yield Finding(kind, "warning", f"{message} {advice}", column.name, rows)


def _signs(column: Column, distinct: Distinct) -> Iterator[tuple[str, str, str]]:
    """The kinds of harm that this column could have come to, each with its pattern and what to say."""
    # Looking for one character in all the text spares most columns the patterns.
    text, is_label = text_bytes(distinct.values) if len(distinct.values) else b"", column.role in ("id", "code", "zip")
    if is_label and b"+" in text:
        yield "exponent_ids", r"^[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+$", f"The last digits are lost. {ASK_AGAIN}"
    if is_label and b"-" in text:
        yield "ids_as_dates", rf"^(?:[0-9]{{1,2}}-{MONTH}|{MONTH}-[0-9]{{2}})$", f"A code became a date. {ASK_AGAIN}"
    if column.role == "id" and (pc.max(pc.binary_length(distinct.values)).as_py() or 0) > EXACT_DIGITS:
        long = distinct.matching(LONG_ID)
        if long.any() and distinct.matching(r"^[1-9][0-9]{14}0+$")[long].all():
            yield "rounded_ids", LONG_ID, f"Every digit after the 15th is 0. {ASK_AGAIN}"
    if column.role == "zip":
        words = words_of(column.name)
        # The four digits after a ZIP code have a column of their own, and many countries' postcodes are as short.
        if not words.endswith(("4", "four", "ext", "suffix")) and (
            "zip" in words or distinct.matching(r"^\d{5}").any()
        ):
            yield "short_zips", SHORT_ZIP, "A zero in front seems to have been lost."
    if not text.isascii():
        yield "garbled", GARBLED, "The letters are garbled. Choose another encoding, or ask for the file again."


def repeated_rows(hashes: Integers) -> Iterator[Finding]:
    """Rows that say the same as an earlier one, but for padding."""
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated):
        rows = np.flatnonzero(to_mask(pc.is_in(pa.array(hashes), pa.array(repeated))))
        message = (
            f"{counted(len(repeated), 'row repeats', 'rows repeat')} an earlier row in every column. "
            "All are kept, so counts and sums include them."
        )
        yield Finding("repeated_rows", "warning", message, rows=rows[np.argsort(hashes[rows], kind="stable")])


def cut_off(rows_read: int, rows_kept: int) -> Iterator[Finding]:
    if {rows_read, rows_kept} & {EXCEL_ROWS, OLD_EXCEL_ROWS}:
        message = f"The file has exactly as many rows as an Excel sheet can hold, so the rest may be lost. {ASK_AGAIN}"
        yield Finding("excel_limit", "warning", message)
    elif rows_kept in EXPORT_LIMITS:
        message = f"The file has exactly {rows_kept:,} rows. Check that the download was not cut off at a limit."
        yield Finding("round_count", "note", message)
