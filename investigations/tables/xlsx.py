"""Writes a workbook's XML a column at a time, which is many times faster than a library's call per cell."""

import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables import limits
from investigations.tables.arrays import in_threads, text_bytes
from investigations.tables.dates import EXCEL_EPOCH
from investigations.tables.formats.cell_text import as_text
from investigations.tables.limits import TableError
from investigations.tables.receipt import quoted

MAX_CELL_CHARACTERS = 32_767
MAX_COLUMNS = 16_384
MAX_PLAIN_ZIP = 2**31 - 1
# Excel keeps 15 digits of a number, and counts days rightly from 1 March 1900.
MAX_EXACT = 10**15
FIRST_DAY = 61
# The share of the time that goes on making the XML. The rest goes on compressing it.
RENDERING = 0.4
# A cell as it was written, and its value. It stays text where a number would lose something, such as "%" or "€".
AMOUNT = pa.struct({"text": pa.string(), "number": pa.float64()})
BARE_NUMBER = r"^[-+$(., ]*(?:[0-9][-)., ]*){1,15}$"
CONTROL = [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# Styles 1 to 3: a heading, a date, and text that stays text when someone edits the cell.
STYLES = (
    f'<styleSheet {MAIN}><numFmts><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd"/></numFmts>'
    '<fonts><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>"
    '<cellXfs><xf xfId="0"/><xf xfId="0" fontId="1" applyFont="1" quotePrefix="1"/>'
    '<xf xfId="0" numFmtId="164" applyNumberFormat="1"/><xf xfId="0" quotePrefix="1"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
SHEET_START = (
    f'<worksheet {MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
    '<sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/><sheetData>'
)
SHEET_END = b"</sheetData></worksheet>"


def write_xlsx(
    names: list[str], batches: Iterable[list[pa.Array]], file: IO[bytes], advance: Callable[[float], object]
) -> None:
    """Rows past the most that a sheet holds go on to further sheets."""
    if len(names) > MAX_COLUMNS:
        raise TableError(f"A workbook holds {MAX_COLUMNS:,} columns, and this table has more. Write it as CSV.")
    heading = _rows([_text_cells(pa.array([name]), name, style=1) for name in names])

    def render(part: tuple[int, list[pa.Array]]) -> tuple[int, int, bytes]:
        sheet, columns = part
        cells = [_cells(column, name) for column, name in zip(columns, names, strict=True)]
        return sheet, len(columns[0]), _rows(cells)

    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        sheets = []
        for sheet, parts in groupby(in_threads(render, _by_sheet(batches, len(names))), key=lambda part: part[0]):
            sheets.append(sheet)
            pieces = chain([(0, SHEET_START.encode() + heading)], (part[1:] for part in parts), [(0, SHEET_END)])
            _add_sheet(archive, f"xl/worksheets/sheet{sheet}.xml", pieces, advance)
        for name, content in _package(sheets).items():
            archive.writestr(name, content)


def _add_sheet(
    archive: zipfile.ZipFile, name: str, pieces: Iterable[tuple[int, bytes]], advance: Callable[[float], object]
) -> None:
    """Written out first, since only a sheet of known size can go without Zip64, which older programs refuse."""
    with tempfile.TemporaryFile() as xml:
        written = []
        for rows, piece in pieces:
            written.append((rows, xml.write(piece)))
            advance(rows * RENDERING)
        with archive.open(name, "w", force_zip64=xml.tell() > MAX_PLAIN_ZIP) as entry:
            xml.seek(0)
            for rows, size in written:
                entry.write(xml.read(size))
                advance(rows * (1 - RENDERING))


def _by_sheet(batches: Iterable[list[pa.Array]], width: int) -> Iterator[tuple[int, list[pa.Array]]]:
    yield 1, [pa.array([], pa.string())] * width
    written, room = 0, limits.EXCEL_ROWS - 1
    for columns in batches:
        while len(columns[0]):
            count = min(len(columns[0]), room - written % room)
            yield written // room + 1, [column[:count] for column in columns]
            columns, written = [column[count:] for column in columns], written + count


def _rows(cells: list[pa.Array]) -> bytes:
    joined = pc.binary_join_element_wise(
        "<row>", *cells, "</row>", "", null_handling="replace", null_replacement="<c/>"
    )
    return text_bytes(joined)


def _cells(column: pa.Array, name: str) -> pa.Array:
    kind = column.type
    if kind == AMOUNT:
        text, number = column.flatten()
        is_bare = pc.match_substring_regex(text, BARE_NUMBER)
        return pc.coalesce(_cells(pc.if_else(is_bare, number, None), name), _text_cells(text, name))
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        numbers = pc.binary_join_element_wise("<c><v>", as_text(column), "</v></c>", "")
        exact = pc.less(pc.abs(column.cast(pa.float64(), safe=False)), float(MAX_EXACT))
        if pa.types.is_floating(kind) or pc.all(exact, min_count=0).as_py():
            return numbers
    elif pa.types.is_date32(kind):
        days = pc.subtract(column.cast(pa.int32()), EXCEL_EPOCH)
        dates = pc.binary_join_element_wise('<c s="2"><v>', days.cast(pa.string()), "</v></c>", "")
        return pc.if_else(pc.less(days, FIRST_DAY), _text_cells(as_text(column), name), dates)
    return _text_cells(as_text(column), name)


def _text_cells(cells: pa.Array, name: str, style: int = 3) -> pa.Array:
    if (pc.max(pc.utf8_length(cells)).as_py() or 0) > MAX_CELL_CHARACTERS:
        raise TableError(
            f"A cell of {quoted(name)} is longer than the {MAX_CELL_CHARACTERS:,} characters that a workbook holds. "
            "Write the table as CSV."
        )
    text = text_bytes(cells)
    if b"_x" in text:
        cells = pc.replace_substring_regex(cells, "_(x[0-9A-Fa-f]{4})", r"_x005F_\1")
    escapes = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"} | {
        chr(code): f"_x{code:04X}_" for code in CONTROL
    }
    for character, escape in escapes.items():
        if character.encode() in text:
            cells = pc.replace_substring(cells, character, escape)
    start = f'<c t="inlineStr" s="{style}"><is><t xml:space="preserve">'
    return pc.binary_join_element_wise(start, cells, "</t></is></c>", "")


def _package(sheets: list[int]) -> dict[str, str]:
    def relations(*targets: tuple[str, str]) -> str:
        items = "".join(
            f'<Relationship Id="rId{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
            for number, (kind, target) in enumerate(targets, 1)
        )
        return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{items}</Relationships>'

    worksheets = [("worksheet", f"worksheets/sheet{sheet}.xml") for sheet in sheets]
    parts = [*worksheets, ("styles", "styles.xml")]
    overrides = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{CONTENT}.{kind}+xml"/>'
        for kind, path in [("sheet.main", "workbook.xml"), *parts]
    )
    listing = "".join(f'<sheet name="Sheet{sheet}" sheetId="{sheet}" r:id="rId{sheet}"/>' for sheet in sheets)
    return {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}"><sheets>{listing}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations(*parts),
        "xl/styles.xml": STYLES,
    }
