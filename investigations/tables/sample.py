"""A table's first rows, and what they show of how its records look."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from investigations.tables.arrays import Integers, take_rows
from investigations.tables.formats.grid import Grid
from investigations.tables.shapes import PERIOD, is_rule, kind_of
from investigations.tables.vocabulary import MISSING_MARKS, is_usual_name

# Title blocks are shorter than this, and the rest shows what the records look like.
SAMPLE_ROWS = 100
SENTENCE_WORDS = 9
# A record has values in this share of the cells where the others have numbers or dates.
ALIKE = 0.75
# What pandas and fastexcel write above a column that had no name.
NO_NAME = re.compile(r"Unnamed: \d+|__UNNAMED__\d+")
VALUES = ("number", "date")
PAGE = re.compile(r"page \d+(?: of \d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    index: int
    cells: list[str]
    width: int  # how many cells the line was written with
    spaced: bool  # a space follows a separator, as it follows a comma in a sentence

    @cached_property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @cached_property
    def is_words(self) -> bool:
        return all(kind_of(cell) in ("", "text") for cell in self.cells)

    @property
    def has_usual_names(self) -> bool:
        return any(map(is_usual_name, self.cells))

    @property
    def is_prose(self) -> bool:
        return any(PAGE.fullmatch(cell) for cell in self.cells) or any(
            cell.endswith(":") or ": " in cell or cell.startswith("# ") or len(cell.split()) >= SENTENCE_WORDS
            for cell in self.cells[:2]
        )


def rows_at(grid: Grid, indexes: Integers) -> list[Row]:
    rows = []
    columns = [take_rows(column, indexes).to_pylist() for column in grid.columns]
    for index, *written in zip(indexes.tolist(), *columns, strict=True):
        cells = ["" if cell is None or NO_NAME.fullmatch(cell) else cell.strip() for cell in written]
        width = len(cells) if grid.widths is None else int(grid.widths[index])
        rows.append(Row(index, cells, width, any(cell and cell[0] == " " for cell in written[1:2])))
    return rows


class Sample:
    def __init__(self, grid: Grid, indexes: Integers) -> None:
        self.rows = [row for row in rows_at(grid, indexes[:SAMPLE_ROWS]) if row.filled and not is_rule(row.cells)]
        most = max((row.filled for row in self.rows), default=0)
        # The later and fuller rows stand for the records, so that titles have no say.
        fuller = [row for row in self.rows if 2 * row.filled > most]
        self._records = fuller[max(1, len(fuller) // 3) :]
        self.kinds: dict[int, str] = {}  # for each column that holds numbers or dates, which of the two
        for column, cells in enumerate(zip(*(row.cells for row in self._records), strict=True)):
            counts = Counter(kind_of(cell) for cell in cells if cell)
            for kind in VALUES:
                if counts[kind] and 2 * counts[kind] >= counts.total():
                    self.kinds[column] = kind

    def values_in(self, row: Row) -> dict[int, str]:
        """The row's numbers and dates that stand where the records have them."""
        return {column: row.cells[column] for column, kind in self.kinds.items() if kind_of(row.cells[column]) == kind}

    def labels_all(self, row: Row) -> bool:
        """Whether the row has a word wherever the records have a number or a date."""
        labels = [row.cells[column].casefold() for column in self.kinds]
        return bool(labels) and row.is_words and all(labels) and MISSING_MARKS.isdisjoint(labels)

    def names_values(self, row: Row, below: Row) -> bool:
        """Whether the row has a word above each of the next row's numbers and dates, and is like no record."""
        above = [word.casefold() for word, cell in zip(row.cells, below.cells, strict=True) if kind_of(cell) in VALUES]
        return bool(above) and all(above) and MISSING_MARKS.isdisjoint(above) and not self.echoes(row)

    def is_record(self, row: Row) -> bool:
        """Whether the row has values where the records have them. Years and 0, 1, 2 can be names of columns."""
        values = self.values_in(row)
        said = sum(row.cells[column].casefold() not in MISSING_MARKS for column in self.kinds if row.cells[column])
        if not values or len(values) < ALIKE * said:
            return False
        if all(map(PERIOD.fullmatch, values.values())):
            return not row.has_usual_names and all(
                PERIOD.fullmatch(cell) for column in values for cell in self._others(row, column)
            )
        return not counts_up(list(values.values()))

    def echoes(self, row: Row) -> bool:
        """Whether a row of words is a record too: a cell comes again below it, or is spelled like the codes there."""
        if row.has_usual_names:
            return False
        return any(
            cell in (others := self._others(row, column))
            or (
                re.search(r"\d\d", cell)
                and 2 * sum(_outline(other) == _outline(cell) for other in others) > len(others)
            )
            for column, cell in enumerate(row.cells)
            if cell and column not in self.kinds
        )

    def _others(self, row: Row, column: int) -> list[str]:
        return [other.cells[column] for other in self._records if other.cells[column] and other.cells != row.cells]


def counts_up(cells: list[str]) -> bool:
    return len(cells) > 2 and any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def _outline(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", cell))
