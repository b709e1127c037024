"""Reads one sheet of an XLSX, XLSB, XLS or ODS workbook."""

import io
import re
import zipfile

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables import limits
from investigations.tables.formats.grid import Grid, check_cell_sizes, tidy
from investigations.tables.limits import TableError, check_shape
from investigations.tables.receipt import Finding, Origin, listed, quoted

# A cover sheet or a list of fields is passed over when a later sheet has this many times its rows.
COVER_RATIO = 3
COVER_ROWS = 200
# A cell that holds only a time comes with the day before Excel's first; a date comes with midnight.
MOMENT = r"^(?:(\d{4}-\d\d-\d\d) 00:00:00|1899-12-31 (\d\d:\d\d:\d\d(?:\.\d+)?))$"
DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
XML_PIECE_BYTES = 2**22
UNREADABLE = (fastexcel.FastExcelError, RuntimeError, ValueError, OSError)


def read_workbook(data: bytes, wanted: str | None) -> Grid:
    try:
        if data.startswith(b"PK"):
            _check_extents(zipfile.ZipFile(io.BytesIO(data)))
        workbook = fastexcel.read_excel(data)
        sheet = _choose_sheet(workbook, wanted)
        check_shape(sheet.height, sheet.width)
        batch = sheet.to_arrow()
    except TableError:
        raise
    except BaseException as error:
        # A fault inside the parser arrives as a PanicException, which cannot be imported and is no Exception.
        if not isinstance(error, UNREADABLE) and type(error).__name__ != "PanicException":
            raise
        raise TableError(
            "It cannot be opened as a workbook: it is damaged, or has a password. "
            "Open it in a spreadsheet program and save it again as XLSX or CSV."
        ) from None
    columns, findings = tidy([pa.chunked_array([_as_shown(column)]) for column in batch.columns])
    lines = np.arange(1, batch.num_rows + 1)
    check_cell_sizes(columns, lines)
    others = [quoted(name) for name in workbook.sheet_names if name != sheet.name]
    if others and wanted is None:
        message = f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}. Choose the sheet if that is wrong."
        findings += (Finding("other_sheets", "warning", message),)
    return Grid(columns, lines, Origin("workbook", sheet.name, tuple(workbook.sheet_names)), findings=findings)


def _check_extents(archive: zipfile.ZipFile) -> None:
    """The parser makes room for every cell up to the farthest, so one stray cell could use up all memory."""
    for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as xml:
            piece = xml.read(XML_PIECE_BYTES)
            stated = DIMENSION.search(piece)
            if stated and _cells_up_to(stated[1], int(stated[2])) <= limits.MAX_SHEET_CELLS:
                continue
            # The stated extent also covers cells that are only formatted, so look at those that hold something.
            column, row = b"A", 1
            while piece:
                if cells := FILLED_CELL.findall(piece):
                    column = max({column, *(letters for letters, _ in cells)}, key=lambda one: (len(one), one))
                    row = max(row, int(cells[-1][1]))
                piece = xml.read(XML_PIECE_BYTES)
        if _cells_up_to(column, row) > limits.MAX_SHEET_CELLS:
            raise TableError(
                f"A sheet reaches cell {column.decode()}{row}, past the limit of {limits.MAX_SHEET_CELLS:,} cells. "
                "Delete any stray cells far from the table, or save the sheet as CSV."
            )


def _cells_up_to(column: bytes, row: int) -> int:
    return row * sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column)))


def _choose_sheet(workbook: fastexcel.ExcelReader, wanted: str | None) -> fastexcel.ExcelSheet:
    def load(name: str) -> fastexcel.ExcelSheet:
        # Its own typing would turn a late text cell into null; skipping no rows keeps the row numbers.
        return workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")

    if wanted is not None:
        if wanted not in workbook.sheet_names:
            sheets = listed([quoted(name) for name in workbook.sheet_names], most=20)
            raise TableError(f"It has no sheet {quoted(wanted)}. Its sheets are {sheets}.")
        return load(wanted)
    chosen = None
    for sheet in map(load, workbook.sheet_names):
        if sheet.visible == "visible" and (chosen is None or sheet.height > COVER_RATIO * chosen.height):
            chosen = sheet
        if chosen is not None and chosen.height > COVER_ROWS:
            break
    if chosen is None:
        raise TableError("The workbook is empty.")
    return chosen


def _as_shown(column: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(column.cast(pa.string()), MOMENT, r"\1\2")
