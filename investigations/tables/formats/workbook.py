"""Reads one sheet of an XLSX, XLSB, XLS or ODS workbook."""

import io
import re
import zipfile

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables import limits
from investigations.tables.arrays import to_arrow, to_mask
from investigations.tables.formats.grid import Grid, check_cell_sizes, tidy
from investigations.tables.formats.sheet_looks import Looks, column_number, find_looks, xml_pieces
from investigations.tables.limits import TableError, check_shape
from investigations.tables.receipt import Finding, Origin, listed, quoted

# A cover sheet or a list of fields is passed over when a later sheet has this many times its rows.
COVER_RATIO = 3
COVER_ROWS = 200
# A cell that holds only a time comes with the day before Excel's first; a date comes with midnight.
MOMENT = r"^(?:(\d{4}-\d\d-\d\d) 00:00:00|1899-12-31 (\d\d:\d\d:\d\d(?:\.\d+)?))$"
DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
# The parser has no text for an ODS cell that holds a time, but says what it found there.
ODS_TIME = re.compile(r'DurationIso\("(-?)PT(\d+)H(\d+)M([\d.]+)S')
UNREADABLE = (fastexcel.FastExcelError, RuntimeError, ValueError, OSError)


def read_workbook(data: bytes, wanted: str | None) -> Grid:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _check_extents(archive)
        workbook = fastexcel.read_excel(data)
        sheet = _choose_sheet(workbook, wanted)
        check_shape(sheet.height, sheet.width)
        cells = _cells(sheet)
        looks = find_looks(archive, workbook.sheet_names.index(sheet.name)) if archive else Looks()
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
    for (index, zeros), rows in looks.padded.items():
        if index in cells:
            cells[index] = _with_zeros(cells[index], rows, zeros)
    places = {index: place for place, index in enumerate(cells)}
    merged = [(places[index], first, last) for index, first, last in looks.merged if index in places]
    columns, findings = tidy([pa.chunked_array([column]) for column in cells.values()])
    lines = np.arange(1, (len(columns[0]) if columns else 0) + 1)
    check_cell_sizes(columns, lines)
    others = [quoted(name) for name in workbook.sheet_names if name != sheet.name]
    if others and wanted is None:
        message = f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}. Choose the sheet if that is wrong."
        findings += (Finding("other_sheets", "warning", message),)
    origin = Origin("workbook", sheet.name, tuple(workbook.sheet_names))
    return Grid(columns, lines, origin, findings=findings, merged=np.array(merged, np.int64).reshape(-1, 3))


def _check_extents(archive: zipfile.ZipFile) -> None:
    """The parser makes room for every cell up to the farthest, so one stray cell could use up all memory."""
    for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
        stated = DIMENSION.search(next(xml_pieces(archive, name)))
        if stated and column_number(stated[1]) * int(stated[2]) <= limits.MAX_SHEET_CELLS:
            continue
        # The stated extent also covers cells that are only formatted, so look at those that hold something.
        column, row = b"A", 1
        for piece in xml_pieces(archive, name):
            if cells := FILLED_CELL.findall(piece):
                column = max({column, *(letters for letters, _ in cells)}, key=column_number)
                row = max(row, int(cells[-1][1]))
        if column_number(column) * row > limits.MAX_SHEET_CELLS:
            raise TableError(
                f"A sheet reaches cell {column.decode()}{row}, past the limit of {limits.MAX_SHEET_CELLS:,} cells. "
                "Delete any stray cells far from the table, or save the sheet as CSV."
            )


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


def _cells(sheet: fastexcel.ExcelSheet) -> dict[int, pa.Array]:
    """The sheet's text, by each column's place in the sheet."""
    batch, failed = sheet.to_arrow_with_errors()
    cells = {
        info.absolute_index: pc.replace_substring_regex(column.cast(pa.string()), MOMENT, r"\1\2")
        for info, column in zip(sheet.selected_columns, batch.columns, strict=True)
    }
    times: dict[int, list[str | None]] = {}
    for error in failed.errors if failed else ():
        if found := ODS_TIME.search(error.detail):
            row, place = error.offset_position
            index = sheet.selected_columns[place].absolute_index
            if index not in times:
                times[index] = cells[index].to_pylist()
            times[index][row] = found.expand(r"\1\2:\3:\4")
    return cells | {index: pa.array(texts, pa.string()) for index, texts in times.items()}


def _with_zeros(column: pa.Array, rows: list[int], zeros: str) -> pa.Array:
    """The whole numbers in these rows as a format such as 000-00-0000 shows them."""
    chosen = to_arrow(np.isin(np.arange(len(column)), rows) & to_mask(pc.ascii_is_decimal(column)))
    shown = pc.ascii_lpad(column, zeros.count("0"), "0")
    for place, mark in enumerate(zeros):
        if mark != "0":
            digits_after = zeros[place:].count("0")
            shown = pc.binary_replace_slice(shown, -digits_after, -digits_after, mark)
    return pc.if_else(chosen, shown, column)
