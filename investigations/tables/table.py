"""Reads a file into a table. Types, warnings and the profile are worked out only when they are asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables.arrays import Integers, take_from_each
from investigations.tables.aside import CODES, KEPT, find_reasons
from investigations.tables.columns import Typed, type_columns
from investigations.tables.damage import cut_off, repeated_rows
from investigations.tables.formats import read_grid
from investigations.tables.formats.grid import Grid
from investigations.tables.header import Header, find_header
from investigations.tables.layout import layout_findings, rejoined
from investigations.tables.limits import TableError
from investigations.tables.merged import spread_merged
from investigations.tables.names import unique_names
from investigations.tables.options import Progress, ReadOptions
from investigations.tables.profile import ColumnProfile
from investigations.tables.receipt import LINES_SHOWN, Column, Finding, Receipt, Remark, SetAside
from investigations.tables.source import Source
from investigations.tables.stored import save_table

# With more breaks than this between kept rows, copying the columns is cheaper than slicing them.
MAX_SLICES = 20


def read_table(
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
    progress: Progress | None = None,
) -> Table:
    """`name` is what messages call the file. Raises TableError when the file cannot be read."""
    name, options = name or Path(path).name, options or ReadOptions()
    try:
        grid = read_grid(Path(path), options, progress or _ignore)
        if not grid.filled.any() and not grid.names:
            raise TableError("The file is empty.")
        table = Table(name, *rejoined(grid, find_header(grid, options.header_row)), options)
    except TableError as error:
        raise TableError(f"{name}: {error}") from None
    table.choose_types(options.types)
    return table


@dataclass(frozen=True)
class _Examined:
    typed: dict[str, Typed]
    findings: list[Finding]


class Table(Source):
    def __init__(self, name: str, grid: Grid, header: Header, options: ReadOptions) -> None:
        self.name, self.options, self.origin = name, options, grid.origin
        reasons, doubts = find_reasons(grid, header, options)
        kept, aside = np.flatnonzero(reasons == KEPT), np.flatnonzero(reasons)
        spread, merges = spread_merged(grid, header.names, kept)
        columns = _kept_rows(spread, kept)
        used = [index for index, name in enumerate(header.names) if name or columns[index].null_count < len(kept)]
        if not used:
            raise TableError("No rows or column names are left. Check the header row.")
        names = unique_names([header.names[index] for index in used], [index + 1 for index in used])
        self.cells = pa.Table.from_arrays([columns[index] for index in used], names)
        self.lines = grid.lines[kept]
        self.header_row = int(grid.lines[header.rows[-1]]) if header.rows else 0
        self._aside = (grid.lines[aside], reasons[aside], take_from_each(grid.columns, aside))
        self._findings = [
            *self._placed((*grid.findings, *doubts, *merges)),
            *layout_findings(grid, header, kept, columns, options),
        ]
        self._examined: _Examined | None = None

    def choose_types(self, types: Mapping[str, str]) -> None:
        """Types are a view of the cells, so changing them needs no second reading."""
        self.select(types)
        self.options, self._examined = replace(self.options, types=dict(types)), None

    @cached_property
    def set_aside(self) -> pa.Table:
        """Every row that is not a record: its line, the reason and its text."""
        lines, reasons, columns = self._aside
        parts = [pc.binary_join_element_wise(column, " · ", "").fill_null("") for column in columns]
        text = pc.utf8_slice_codeunits(pc.binary_join_element_wise(*parts, ""), 0, -3)
        return pa.table({"line": lines, "reason": pa.array(["", *CODES]).take(reasons), "text": text})

    @property
    def findings(self) -> list[Finding]:
        """The receipt's remarks, in the same order, each with all of its rows."""
        return self._examine(_ignore).findings

    @property
    def receipt(self) -> Receipt:
        typed = self._examine(_ignore).typed.values()
        lines, reasons, _ = self._aside
        groups = {reason: lines[reasons == code] for reason, code in CODES.items()}
        return Receipt(
            name=self.name,
            origin=self.origin,
            header_row=self.header_row,
            rows_read=len(self) + len(lines),
            rows_kept=len(self),
            set_aside=tuple(SetAside(reason, len(at), _first(at)) for reason, at in groups.items() if len(at)),
            columns=tuple(column.column for column in typed),
            questions=tuple(column.question for column in typed if column.question),
            remarks=tuple(self._remark(finding) for finding in self.findings),
        )

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(typed.column for typed in self._examine(_ignore).typed.values())

    @property
    def profile(self) -> tuple[ColumnProfile, ...]:
        return tuple(column.profile for column in self._examine(_ignore).typed.values())

    def save(self, folder: str | PathLike[str], progress: Progress | None = None) -> None:
        """Writes what `StoredTable(folder)` opens."""
        report = progress or _ignore
        self._examine(lambda share, phrase: report(share / 2, phrase))
        rows = [finding.rows for finding in self.findings]
        save_table(self, self.set_aside, rows, Path(folder), lambda share, phrase: report(0.5 + share / 2, phrase))

    def _parsed(self, name: str) -> pa.ChunkedArray | None:
        values = self._examine(_ignore).typed[name].values
        return None if values is None else pa.chunked_array([values])

    def _examine(self, progress: Progress) -> _Examined:
        if self._examined is None:
            typed, hashes = type_columns(self.cells, self.lines, self.options.types, self.origin, progress)
            findings = [*self._findings, *cut_off(len(self) + len(self._aside[0]), len(self)), *repeated_rows(hashes)]
            findings += [finding for column in typed for finding in column.findings]
            findings.sort(key=lambda finding: finding.level != "warning")
            self._examined = _Examined({column.column.name: column for column in typed}, findings)
        return self._examined

    def _placed(self, findings: tuple[Finding, ...]) -> Iterator[Finding]:
        """The grid's findings, with rows in place of lines."""
        for finding in findings:
            rows = None if finding.rows is None else np.flatnonzero(np.isin(self.lines, finding.rows))
            yield Finding(finding.kind, finding.level, finding.message, rows=rows)

    def _remark(self, finding: Finding) -> Remark:
        rows = np.empty(0, np.int64) if finding.rows is None else finding.rows
        return Remark(
            finding.kind, finding.level, finding.message, finding.column, len(rows), _first(self.lines[np.sort(rows)])
        )


def _ignore(share: float, phrase: str) -> None:
    """The progress callback of a caller who gave none."""


def _first(lines: Integers) -> tuple[int, ...]:
    return tuple(lines[:LINES_SHOWN].tolist())


def _kept_rows(columns: list[pa.ChunkedArray], kept: Integers) -> list[pa.ChunkedArray]:
    breaks = np.flatnonzero(np.diff(kept) > 1) + 1
    if len(breaks) > MAX_SLICES or not len(kept):
        return take_from_each(columns, kept)
    runs = [(int(run[0]), len(run)) for run in np.split(kept, breaks)]
    return [pa.chunked_array([chunk for run in runs for chunk in column.slice(*run).chunks]) for column in columns]
