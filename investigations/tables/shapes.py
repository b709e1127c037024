"""Tells at a glance what a cell or a row looks like, which is all that finding a table's layout needs."""

import re

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?[- ]{MONTH}[- ]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}})(?:[ T]\d\d?:.*)?",
    re.IGNORECASE,
)
NUMBER = re.compile(r"[-+−(\s$€£]*+[.,]?\d[\d.,\s'-]*+(?:[eE][-+]?\d+)?[\s)%$€£]*")
RULE = re.compile(r"[-=_*+:`\s]{2,}")


def kind_of(cell: str) -> str:
    """ "date", "number", "text", or "" for a blank."""
    if not cell:
        return ""
    return "date" if DATE.fullmatch(cell) else "number" if NUMBER.fullmatch(cell) else "text"


def is_rule(row: list[str]) -> bool:
    return any(len(cell) > 2 for cell in row) and all(RULE.fullmatch(cell) for cell in row if cell)
