"""Tells at a glance what a cell or a row looks like, which is all that finding a table's layout needs."""

import re

from investigations.tables.numbers import CURRENCY, SPACED_CURRENCY

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?[- ]{MONTH}[- ]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}})(?:[ T]\d\d?:.*)?",
    re.IGNORECASE,
)
NUMBER = re.compile(
    rf"(?:[-+−(\s]|{CURRENCY}|{SPACED_CURRENCY}\s)*+[.,]?\d[\d.,\s'-]*+(?:[eE][-+]?\d+)?"
    rf"(?:[\s)%]|{CURRENCY}|(?<=\s){SPACED_CURRENCY})*+",
)
# A year, a fiscal year or a month, any of which can be the name of a column.
PERIOD = re.compile(r"(?:19|20)\d\d(?:\.0|[-/]\d\d(?:\d\d)?|0[1-9]|1[0-2])?")
RULE = re.compile(r"[-=_*+:`\s]{2,}")


def kind_of(cell: str) -> str:
    """ "date", "number", "text", or "" for a blank."""
    if not cell:
        return ""
    return "date" if DATE.fullmatch(cell) else "number" if NUMBER.fullmatch(cell) else "text"


def is_rule(row: list[str]) -> bool:
    return any(len(cell) > 2 for cell in row) and all(RULE.fullmatch(cell) for cell in row if cell)
