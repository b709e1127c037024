"""What reading a file found: the rows kept and set aside, the columns, the doubts and the damage."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from investigations.tables.arrays import Integers

# Enough to find the place in the file; the stored table lists every row.
LINES_SHOWN = 10

REASONS = {
    "title": ("title line", "title lines"),
    "header": ("header row", "header rows"),
    "empty": ("empty row", "empty rows"),
    "repeated_header": ("repeated header", "repeated headers"),
    "page": ("page heading", "page headings"),
    "rule": ("ruled line", "ruled lines"),
    "total": ("total", "totals"),
    "footnote": ("footnote", "footnotes"),
    "chosen": ("row that you left out", "rows that you left out"),
}


@dataclass(frozen=True)
class Column:
    """`type` is text, number or date. Only a column whose `role` is "amount" may be added up or ranked on."""

    name: str
    type: str
    role: str  # id, row_number, code, zip, year, coordinate, amount, category, date, text or empty
    reading: str = ""  # how the numbers or dates are spelled: one of options.TYPES

    @property
    def label(self) -> str:
        return {"id": "ID", "zip": "ZIP code", "amount": "Number"}.get(
            self.role, self.role.replace("_", " ").capitalize()
        )


@dataclass(frozen=True)
class SetAside:
    reason: str
    count: int
    lines: tuple[int, ...]

    @property
    def noun(self) -> str:
        return REASONS[self.reason][self.count != 1]

    @property
    def phrase(self) -> str:
        return f"{self.count:,} {self.noun}"


@dataclass(frozen=True)
class Remark:
    """A warning, or a note on a choice that was made. `count` is the number of rows that it is about."""

    kind: str
    level: str  # "warning" or "note"
    message: str
    column: str | None = None
    count: int = 0
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Finding:
    """A remark with all of its rows, before they are cut down to the few lines that a receipt shows."""

    kind: str
    level: str
    message: str
    column: str | None = None
    rows: Integers | None = None


@dataclass(frozen=True)
class Question:
    """A column that can be read in several ways. It stays text until `ReadOptions.types` names one of `choices`."""

    column: str
    message: str
    line: int
    value: str
    choices: Mapping[str, str]  # type → what `value` would then mean


@dataclass(frozen=True)
class Origin:
    """How the file was opened."""

    format: str  # text, workbook, parquet or json
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Receipt:
    name: str
    origin: Origin
    header_row: int
    rows_read: int
    rows_kept: int
    set_aside: tuple[SetAside, ...]
    columns: tuple[Column, ...]
    questions: tuple[Question, ...]
    remarks: tuple[Remark, ...]

    @property
    def warnings(self) -> tuple[Remark, ...]:
        return tuple(remark for remark in self.remarks if remark.level == "warning")

    @property
    def summary(self) -> str:
        """Such as "2,656 rows and 9 columns. Skipped 4 title lines and 1 total. ZIP kept as text." """
        sentences = [f"{counted(self.rows_kept, 'row')} and {counted(len(self.columns), 'column')}."]
        if skipped := [group.phrase for group in self.set_aside if group.reason != "header"]:
            sentences.append(f"Skipped {listed(skipped)}.")
        if protected := [column.name for column in self.columns if column.role in ("zip", "id")]:
            sentences.append(f"{listed(protected)} kept as text.")
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Receipt:
        def with_lines(item: Mapping[str, Any]) -> dict[str, Any]:
            return {**item, "lines": tuple(item["lines"])}

        parts = {
            "origin": Origin(**{**stored["origin"], "sheets": tuple(stored["origin"]["sheets"])}),
            "set_aside": tuple(SetAside(**with_lines(group)) for group in stored["set_aside"]),
            "columns": tuple(Column(**column) for column in stored["columns"]),
            "questions": tuple(Question(**question) for question in stored["questions"]),
            "remarks": tuple(Remark(**with_lines(remark)) for remark in stored["remarks"]),
        }
        return cls(**{**stored, **parts})


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(phrases: list[str], most: int = 5) -> str:
    if len(phrases) > most:
        phrases = [*phrases[: most - 1], f"{len(phrases) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def quoted(text: str, most: int = 40) -> str:
    text = " ".join(text.split())
    return f"“{text[:most]}…”" if len(text) > most else f"“{text}”"
