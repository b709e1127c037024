"""Notices harm that was done to a file before it got here."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, text_bytes, to_mask
from investigations.tables.distinct import Distinct
from investigations.tables.limits import EXCEL_ROWS, OLD_EXCEL_ROWS
from investigations.tables.receipt import Column, Finding, counted, quoted

ASK_AGAIN = "Ask for the file again, as it was before a spreadsheet saved it."
# UTF-8 that was once read as Windows-1252, or a character that some program gave up on.
GARBLED = r"[ÃÂ][\x{80}-\x{BF}‘’“”–—€‰]|â€|\x{FFFD}"
GARBLED_STARTS = [start.encode() for start in ("Ã", "Â", "â€", "\ufffd")]
# Portals cut a download off at a round number of rows.
EXPORT_LIMITS = (1_000, 2_000, 5_000, 10_000, 50_000, 100_000, 500_000, 1_000_000)


def column_damage(column: Column, distinct: Distinct) -> Iterator[Finding]:
    checks = []
    if column.role in ("id", "code", "zip"):
        checks += [
            ("exponent_ids", r"^[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+$", f"Their last digits are lost. {ASK_AGAIN}"),
            (
                "ids_as_dates",
                r"^(?:[0-9]{1,2}-(?:MONTHS)|(?:MONTHS)-[0-9]{2})$",
                f"They were turned into dates. {ASK_AGAIN}",
            ),
        ]
    if column.role == "id" and (long := distinct.matching(r"^[0-9]{17,}$")).any():
        if not (long & ~distinct.matching(r"^0*[0-9]{15}0+$")).any():
            checks.append(("rounded_ids", r"^[0-9]{17,}$", f"Every digit after the 15th is 0. {ASK_AGAIN}"))
    if column.role == "zip" and not column.name.rstrip(") ").endswith("4") and distinct.matching(r"^[0-9]{5}").any():
        checks.append(
            (
                "short_zips",
                r"^(?:[1-9][0-9]{2,3}(?:-[0-9]{4})?|[0-9]{8})(?:\.0)?$",
                "They seem to have lost a zero in front.",
            )
        )
    if len(distinct.values) and not (text := text_bytes(distinct.values)).isascii():
        if any(start in text for start in GARBLED_STARTS):
            checks.append(
                ("garbled", GARBLED, "Their accents are garbled. Choose another encoding, or ask for the file again.")
            )
    for kind, pattern, advice in checks:
        harmed = distinct.matching(pattern.replace("MONTHS", "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"))
        if harmed.any():
            rows = distinct.rows_with(harmed)
            message = f"{quoted(column.name)} has {counted(len(rows), 'cell')} like {quoted(distinct.first(harmed))}."
            yield Finding(kind, "warning", f"{message} {advice}", column.name, rows)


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
