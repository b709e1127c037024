"""Parses numbers in their usual spellings: money, percentages, accountants' brackets and either decimal mark."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables.arrays import to_mask

# For each reading, the decimal mark and the mark between thousands.
MARKS = {"decimal_point": (".", ","), "decimal_comma": (",", ".")}
CURRENCY = r"(?:(?:US|CA|AU|NZ|MX|[ACR])?\$|[€£¥₹]|USD|EUR|GBP|CAD|AUD|MXN|CHF)"
SPACE = " \u00a0\u202f\u2009"
MINUS = "[-−–]"


def parse_numbers(cells: pa.Array, reading: str) -> NDArray[np.float64]:
    """Trimmed text as numbers, with NaN for what does not parse."""
    decimal, thousands = MARKS[reading]
    numbers = np.full(len(cells), np.nan)
    plain = to_mask(pc.match_substring_regex(cells, rf"^-?[0-9]+(?:[{decimal}][0-9]+)?$"))
    numbers[plain] = _floats(cells if plain.all() else cells.filter(plain), decimal)
    rest = np.flatnonzero(~plain)
    if len(rest):
        others = cells.take(rest)
        valid = to_mask(pc.match_substring_regex(others, _pattern(decimal, thousands)))
        numbers[rest[valid]] = _parse_dressed(others.filter(valid), decimal, thousands)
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
    before, after = f"(?:{CURRENCY}{gap})?", f"(?:{gap}(?:{CURRENCY}|%))?"
    spellings = [
        rf"(?:(?:{MINUS}|\+){gap})?{before}{digits}{after}",
        rf"{before}{MINUS}{gap}{digits}",
        rf"{before}{digits}{MINUS}{after}",
        rf"{before}\({gap}{before}{digits}{after}{gap}\){after}",
        rf"{CURRENCY}{gap}-",  # Excel's accounting format for zero.
    ]
    return f"^(?:{'|'.join(spellings)})$"


def _parse_dressed(cells: pa.Array, decimal: str, thousands: str) -> NDArray[np.float64]:
    negative = to_mask(pc.match_substring_regex(cells, rf"(?:^|[^eE]){MINUS}|\("))
    percent = to_mask(pc.match_substring(cells, "%"))
    digits = pc.utf8_trim(cells, f"-−–+()%$€£¥₹ABCDEFGHMNPRSUXZ{SPACE}")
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
    return np.array(digits.cast(pa.float64()), np.float64)
