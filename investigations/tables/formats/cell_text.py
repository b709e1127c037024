"""Spells typed values as the text that a person would expect in a cell."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import blank_to_null, text_bytes, to_arrow

# Every whole number up to this is exact as a float, and is written without an exponent.
EXACT_FLOAT = to_arrow(np.array([2.0**53]))[0]


def as_text(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return as_text(column.dictionary_decode())
    if pa.types.is_floating(kind):
        column = column if kind == pa.float32() else column.cast(pa.float64())
        text = blank_to_null(column.cast(pa.string()), pc.invert(pc.is_finite(column)))
        if b"+" not in text_bytes(text):
            return text
        whole = pc.and_(pc.equal(pc.trunc(column), column), pc.less(pc.abs(column), EXACT_FLOAT))
        return pc.if_else(whole, column.cast(pa.int64(), safe=False).cast(pa.string()), text)
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(column.cast(pa.string()), r"(?: 00:00:00(?:\.0+)?|\.0+)$", "")
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return pa.array([value_as_text(value) for value in column.to_pylist()], pa.string())


def value_as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    return json.dumps(value, ensure_ascii=False, default=str)
