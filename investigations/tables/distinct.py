"""A column as its distinct values, so that each is parsed and counted once however many rows have it."""

import string
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from investigations.tables import arrays
from investigations.tables.arrays import Integers, Mask, blank_to_null, chunks_of, text_bytes, to_mask

Floats = NDArray[np.float64]

# The reading of a text column whose whole numbers were written as 28,577 or 28577.0.
WHOLE = "whole"
# A sample of this many values spares the parsing of a whole column of names.
SAMPLE = 500
# No-break spaces, accents apart from their letters, and full-width digits and letters: all look like the usual ones.
LOOK_ALIKE = r"[\x{A0}\x{300}-\x{36F}\x{FF0D}-\x{FF19}\x{FF21}-\x{FF3A}\x{FF41}-\x{FF5A}]"
USUAL = {0xA0: " "} | {ord(usual) + 0xFEE0: usual for usual in "-./" + string.digits + string.ascii_letters}


@dataclass(frozen=True)
class Distinct:
    values: pa.Array  # in order of first appearance
    counts: Integers
    codes: NDArray[np.int32]  # each row's place in `values`; a blank has the place after the last

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> Distinct:
        text = plain_text(cells)
        text = text if text.nbytes < arrays.MAX_STRING_BYTES else text.cast(pa.large_string())
        if _ascends(text[:SAMPLE]) and _ascends(text):  # Ids often do, and are the dearest column to hash.
            return cls(text.combine_chunks(), np.ones(len(text), np.int64), np.arange(len(text), dtype=np.int32))
        chunks = chunks_of(text.dictionary_encode())
        values = chunks[-1].dictionary if chunks else pa.array([], pa.string())
        codes = np.concatenate([np.empty(0, np.int32), *(chunk.indices.fill_null(len(values)) for chunk in chunks)])
        return cls(values, np.bincount(codes, minlength=len(values) + 1)[:-1], codes)

    @property
    def filled(self) -> int:
        return int(self.counts.sum())

    def sample(self) -> Distinct:
        """Evenly spaced values with their counts, and no rows."""
        places = np.arange(0, len(self.values), len(self.values) // SAMPLE + 1)
        return Distinct(self.values.take(places), self.counts[places], self.codes[:0])

    def matching(self, pattern: str) -> Mask:
        return to_mask(pc.match_substring_regex(self.values, pattern))

    def spread(self, per_value: NDArray[Any], blank: object) -> NDArray[Any]:
        """Something known of each value, for each row."""
        return np.append(per_value, np.array([blank], per_value.dtype))[self.codes]

    def rows_with(self, chosen: Mask) -> Integers:
        return np.flatnonzero(self.spread(chosen, False))

    def first(self, chosen: Mask) -> str:
        return str(self.values[int(chosen.argmax())].as_py())


def _ascends(text: pa.ChunkedArray) -> bool:
    return not text.null_count and bool(pc.all(pc.less(text[:-1], text[1:])).as_py())


def plain_text(cells: pa.ChunkedArray, reading: str = "") -> pa.ChunkedArray:
    """Without padding, look-alike characters, or the `="02134"` and `'02134` that keep Excel from dropping a zero."""
    cells = pa.chunked_array([_usual_characters(_trimmed(chunk)) for chunk in chunks_of(cells)], cells.type)
    if pc.any(pc.or_(pc.starts_with(cells, '="'), pc.starts_with(cells, "'0"))).as_py():
        cells = pc.replace_substring_regex(cells, r"""^(?:="([^"]*)"|'(0[0-9-]*))$""", r"\1\2")
        cells = blank_to_null(cells, pc.equal(cells, ""))
    if reading == WHOLE:
        cells = pc.replace_substring_regex(cells, r"\.0$|,", "")
    return cells


def _trimmed(cells: pa.Array) -> pa.Array:
    """The same array where there is no padding, so that most columns are not held twice."""
    trimmed = pc.utf8_trim_whitespace(cells)
    return cells if trimmed.equals(cells) else trimmed


def _usual_characters(cells: pa.Array) -> pa.Array:
    text = text_bytes(cells)
    # The bytes that such characters start with are far quicker to look for than the pattern.
    if not any(start in text for start in b"\xc2\xcc\xcd\xef"):
        return cells
    foreign = pc.invert(pc.string_is_ascii(cells)).fill_null(False)
    odd = pc.replace_with_mask(foreign, foreign, pc.match_substring_regex(cells.filter(foreign), LOOK_ALIKE))
    usual = [unicodedata.normalize("NFC", cell).translate(USUAL) for cell in cells.filter(odd).to_pylist()]
    return pc.replace_with_mask(cells, odd, pa.array(usual, cells.type))
