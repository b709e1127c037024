"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that reading undoes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import first_bytes

# Text that already starts with apostrophes gets one more, so that taking one off is always right.
FORMULA = r"'*[ \t\r\n]*[=+\-@＝＋－＠]|'*[\t\r]"
NEGATIVE_NUMBER = r"^-[$€£]?[0-9.,]*[0-9]([eE][+-]?[0-9]+)?%?$"
# Looking at these first spares most columns the pattern, which is ten times slower.
_MAY_START_FORMULA = np.isin(np.arange(256), [sign.encode()[0] for sign in "' \t\r\n=+-@＝＋－＠"])


def guard(cells: pa.Array) -> pa.Array:
    if not _MAY_START_FORMULA.take(first_bytes(cells)).any():
        return cells
    risky = pc.match_substring_regex(cells, f"^(?:{FORMULA})")
    if not pc.any(risky).as_py():
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, NEGATIVE_NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unguard(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.if_else(pc.match_substring_regex(cells, f"^'(?:{FORMULA})"), pc.utf8_slice_codeunits(cells, 1), cells)
