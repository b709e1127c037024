"""Tests on a column of text or numbers. A blank passes only the negative tests and `is_blank`."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.measures.categories import Flags, Numbers, encode

Test = Literal[
    "is",
    "is_not",
    "contains",
    "does_not_contain",
    "has_word",
    "starts_with",
    "above",
    "at_least",
    "below",
    "at_most",
    "is_blank",
    "is_not_blank",
]
OPPOSITES = {"is_not": "is", "does_not_contain": "contains", "is_not_blank": "is_blank"}
COMPARISONS: dict[str, np.ufunc] = {
    "above": np.greater,
    "at_least": np.greater_equal,
    "below": np.less,
    "at_most": np.less_equal,
}


def text_passes(test: str, values: pa.Array, wanted: Sequence[str]) -> Flags:
    """Whether each text passes for any of `wanted`, ignoring case and the spaces around it."""
    if test in OPPOSITES:
        return ~text_passes(OPPOSITES[test], values, wanted)
    codes, distinct = encode(values)
    if test == "is_blank":
        return codes < 0
    fold = _spaced_words if test == "has_word" else _fold
    folded, check = fold(distinct), {"is": pc.equal, "starts_with": pc.starts_with}.get(test, pc.match_substring)
    passed = np.zeros(len(distinct) + 1, dtype=bool)  # The extra place, at -1, is for blanks.
    for text in fold(pa.array(wanted, pa.string())).to_pylist():
        passed[:-1] |= check(folded, text).to_numpy(zero_copy_only=False)
    return passed[codes]


def number_passes(test: str, values: Numbers, wanted: Sequence[float]) -> Flags:
    if test in OPPOSITES:
        return ~number_passes(OPPOSITES[test], values, wanted)
    if test == "is_blank":
        return np.isnan(values)
    passed: Flags = np.isin(values, wanted) if test == "is" else COMPARISONS[test](values, wanted[0])
    return passed


def _spaced_words(texts: pa.Array) -> pa.Array:
    """With one space before and after every word, and no punctuation."""
    return pc.replace_substring_regex(pc.binary_join_element_wise("", _fold(texts), "", " "), r"[^\pL\pM\pN]+", " ")


def _fold(texts: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(texts))
