"""Parses numbers in their usual spellings: money, percentages, accountants' brackets and either decimal mark."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import text_bytes, to_arrow, to_mask

# For each reading, the decimal mark and the mark between thousands.
MARKS = {"decimal_point": (".", ","), "decimal_comma": (",", ".")}
CURRENCY = r"(?:(?:US|U|CA|AU|NZ|MX|HK|RD|[ACRS])?\$|[€£¥₹₩₱₦₪₺₽₴]|USD|EUR|GBP|CAD|AUD|MXN|CHF|kr\.|Rs\.|S/\.)"
# Money only with a space between it and the figure: ARS123 is a number plate.
SPACED_CURRENCY = r"(?:NZD|BRL|ARS|CLP|SEK|NOK|DKK|PLN|CZK|INR|ZAR|kr|zł|Kč|S/|Rs)"
SPACE = " \u00a0\u202f\u2009"
MINUS = "[-−–]"


def parse_numbers(cells: pa.Array, reading: str) -> NDArray[np.float64]:
    """Trimmed text as numbers, with NaN for what does not parse."""
    decimal, thousands = MARKS[reading]
    numbers = np.full(len(cells), np.nan)
    plain = to_mask(pc.match_substring_regex(cells, rf"^-?[0-9]+(?:[{decimal}][0-9]+)?$"))
    numbers[plain] = _floats(cells if plain.all() else cells.filter(to_arrow(plain)), decimal)
    rest = np.flatnonzero(~plain)
    if len(rest):
        others = cells.take(to_arrow(rest))
        valid = to_mask(pc.match_substring_regex(others, _pattern(decimal, thousands)))
        numbers[rest[valid]] = _parse_dressed(others.filter(to_arrow(valid)), decimal, thousands)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _pattern(decimal: str, thousands: str) -> str:
    group = f"[{thousands}'’{SPACE}]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+{group}[0-9]{{3}})"
    if decimal == ",":
        whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    # "9e42" is a case number. Programs write an exponent with a sign, or after a decimal mark.
    digits = (
        rf"(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+][0-9]+)?|[0-9][{decimal}][0-9]+[eE][0-9]+)"
    )
    gap = f"[{SPACE}]*"
    before = f"(?:{CURRENCY}{gap}|{SPACED_CURRENCY}[{SPACE}]+)?"
    after = f"(?:{gap}(?:{CURRENCY}|%)|[{SPACE}]+{SPACED_CURRENCY})?"
    spellings = [
        rf"(?:(?:{MINUS}|\+){gap})?{before}{digits}{after}",
        rf"{before}{MINUS}{gap}{digits}",
        rf"{before}{digits}{MINUS}{after}",
        rf"{before}\({gap}{before}{digits}{after}{gap}\){after}",
        rf"<{before}{whole}[{decimal}][0-9]{{2}}>",  # Older ledgers' brackets.
        rf"{MINUS}?{before}{whole}[{decimal}]{MINUS}{{1,2}}{after}",
        rf"{CURRENCY}{gap}-|-{gap}{CURRENCY}",  # Excel's accounting format for zero.
    ]
    return f"^(?:{'|'.join(spellings)})$"


def _parse_dressed(cells: pa.Array, decimal: str, thousands: str) -> NDArray[np.float64]:
    # A dash right after the decimal mark, as in 1.200,-, stands for no cents.
    negative = to_mask(pc.match_substring_regex(cells, rf"(?:^|[^eE{decimal}\-−–]|[a-z]\.){MINUS}|[(<]"))
    percent = to_mask(pc.match_substring(cells, "%"))
    if re.search(rb"[A-DF-Za-df-z]|[^\0-\x7f]", text_bytes(cells)):
        cells = pc.replace_substring_regex(cells, f"{CURRENCY}|{SPACED_CURRENCY}", "")
    digits = pc.utf8_trim(cells, f"-−–+()<>%${SPACE}")
    digits = pc.replace_substring(digits, thousands, "")
    if pc.any(pc.match_substring_regex(digits, f"['’{SPACE}]")).as_py():
        digits = pc.replace_substring_regex(digits, f"['’{SPACE}]", "")
    numbers = _floats(pc.utf8_replace_slice(digits, 0, 0, "0"), decimal)
    # Rounded so that 8.2% is 0.082, and not a float next to it.
    numbers[percent] = np.round(numbers[percent] / 100, 14)
    return np.where(negative, -numbers, numbers) + 0.0


def _floats(digits: pa.Array, decimal: str) -> NDArray[np.float64]:
    if decimal != ".":
        digits = pc.replace_substring(digits, decimal, ".")
    floats = digits.cast(pa.float64())
    return np.frombuffer(floats.buffers()[1] or b"", np.float64, len(floats), 8 * floats.offset).copy()
