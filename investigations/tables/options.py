"""The corrections that a person can make to how a file is read."""

import codecs
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from investigations.tables.limits import TableError

Progress = Callable[[float, str], None]

TYPES = {
    "text": "Text",
    "number": "Number",
    "decimal_point": "Number like 1,234.5",
    "decimal_comma": "Number like 1.234,5",
    "date": "Date",
    "month_first": "Date, month first",
    "day_first": "Date, day first",
    "year_first": "Date, year first",
}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}


@dataclass(frozen=True)
class ReadOptions:
    """What is left as None is worked out from the file. Lines count from 1, as in an editor or a spreadsheet."""

    sheet: str | None = None  # a workbook's sheet, or a file inside a zip
    header_row: int | None = None  # the line that holds the column names; 0 when there is none
    separator: str | None = None
    encoding: str | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    quotes: bool = True  # False when a double quote is a character like any other
    keep_lines: tuple[int, ...] = ()  # rows that were set aside, but are records
    skip_lines: tuple[int, ...] = ()  # rows that were kept, but are not records

    def __post_init__(self) -> None:
        separator = "\t" if self.separator == "\\t" else SEPARATORS.get(self.separator or "", self.separator)
        object.__setattr__(self, "separator", separator)
        object.__setattr__(self, "keep_lines", tuple(self.keep_lines))
        object.__setattr__(self, "skip_lines", tuple(self.skip_lines))
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise TableError(f"The separator must be one character, or one of: {', '.join(SEPARATORS)}.")
        if self.header_row is not None and self.header_row < 0:
            raise TableError("The header row must be a line number, or 0 when the file has no header.")
        if self.encoding is not None and not _is_text_encoding(self.encoding):
            raise TableError(f"“{self.encoding}” is not a known encoding. Try utf-8, cp1252 or utf-16.")
        for column, wanted in self.types.items():
            if wanted not in TYPES:
                raise TableError(f"“{wanted}” is not a type for column “{column}”. Use one of: {', '.join(TYPES)}.")

    def to_json(self) -> dict[str, Any]:
        """Only what was chosen, so that a recipe stays short and holds no nulls."""
        plain = asdict(ReadOptions())
        chosen = {name: value for name, value in asdict(self).items() if value != plain[name]}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in chosen.items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> ReadOptions:
        known = [option.name for option in fields(cls)]
        if unknown := sorted(set(stored) - set(known)):
            raise TableError(f"“{unknown[0]}” is not a reading option. Use: {', '.join(known)}.")
        return cls(**stored)


def _is_text_encoding(name: str) -> bool:
    try:
        "a".encode(name)
        codecs.getincrementaldecoder(name)
    except LookupError, ValueError:
        return False
    return True
