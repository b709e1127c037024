"""Opens a file of any supported format as a grid of text. The content says which format it is, not the name."""

import gzip
import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath

from investigations.tables import limits
from investigations.tables.formats.delimited import read_delimited
from investigations.tables.formats.grid import Grid
from investigations.tables.formats.text import Text
from investigations.tables.limits import TableError, size_in_words
from investigations.tables.options import Progress, ReadOptions
from investigations.tables.receipt import Finding, listed, quoted

GZIP, ZIP, OLD_OFFICE, PARQUET = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0", b"PAR1"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
TABLE_SUFFIXES = {
    ".csv",
    ".tsv",
    ".tab",
    ".psv",
    ".txt",
    ".dat",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".jsonl",
    ".ndjson",
    ".json",
    "",
}
# An object's first key, perhaps in a list, and perhaps under a comment that is then refused by its line.
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:(?://|#|```).*\n)?\s*(?P<list>\[\s*)?\{\s*"[^\n]*?"\s*:')
NOT_TABLES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "a picture",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|table|\?xml|head|meta)\b": "a web page or XML",
    rb"\0\x01\0\0Standard (?:Jet|ACE)|SQLite format 3": "a database",
    rb"7z\xbc\xaf|Rar!\x1a|BZh[1-9]1AY|\xfd7zXZ|(?s:.{257})ustar[\0 ]": "an archive other than zip or gzip",
    rb'\s*\{\s*"type"\s*:\s*"FeatureCollection"': "a GeoJSON map",
    rb'\s*\[\s*\[\s*"': "a JSON list of lists",
    rb"\{\\rtf": "a word processor's document",
}
PIECE_BYTES = 2**24


def read_grid(path: Path, options: ReadOptions, progress: Progress) -> Grid:
    try:
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise TableError(
                f"It is larger than the limit of {size_in_words(limits.MAX_FILE_BYTES)}. Split it into smaller files."
            )
        data = path.read_bytes()
    except OSError as error:
        raise TableError(f"It cannot be opened: {error.strerror}.") from None
    try:
        if data.startswith(GZIP):
            data = _gunzip(data, progress)
        if not data.startswith(ZIP) or _is_workbook(archive := _open_zip(data)):
            return _read_unpacked(data, options, progress)
        return _read_from_zip(archive, options, progress)
    except zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError:
        raise TableError("It is a damaged or cut-off archive. Download it again, or ask for it again.") from None


def _read_unpacked(data: bytes, options: ReadOptions, progress: Progress) -> Grid:
    # The readers of the rarer formats are imported late, so that a CSV file does not wait for them.
    if data.startswith((*ZIP, OLD_OFFICE)):
        from investigations.tables.formats.workbook import read_workbook

        return read_workbook(data, options.sheet)
    if data.startswith(PARQUET) and b"\0" in data[-8:]:
        from investigations.tables.formats.records import read_parquet

        return read_parquet(data, progress)
    for signature, what in NOT_TABLES.items():
        if re.match(signature, data[:1024]):
            raise TableError(f"It is {what}, which cannot be read as a table. Save or ask for it as CSV or XLSX.")
    if start := JSON_START.match(data[:1024]):
        from investigations.tables.formats.records import read_json

        return read_json(Text(data, options.encoding), bool(start["list"]), progress)
    return read_delimited(Text(data, options.encoding), options, progress)


def _gunzip(data: bytes, progress: Progress) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with gzip.GzipFile(fileobj=packed) as file:
        while piece := file.read(PIECE_BYTES):
            unpacked.write(piece)
            _check_unzipped(unpacked.tell())
            progress(0.0, "Unzipping")
    return unpacked.getvalue()


def _open_zip(data: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except (RuntimeError, ValueError) as error:
        raise zipfile.BadZipFile from error


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    if "word/document.xml" in archive.namelist():
        raise TableError("It is a Word document, which cannot be read as a table. Ask for it as CSV or XLSX.")
    if found := bool(WORKBOOK_PARTS & set(archive.namelist())):
        _check_unzipped(sum(member.file_size for member in archive.infolist()))
    return found


def _read_from_zip(archive: zipfile.ZipFile, options: ReadOptions, progress: Progress) -> Grid:
    """Reads the chosen file, or else the largest. A workbook's sheet is named as `file.xlsx/Sheet`."""
    sizes = {member.filename: member.file_size for member in archive.infolist() if _may_be_table(member)}
    if not sizes:
        raise TableError("The zip holds no CSV, text, workbook, Parquet or JSON Lines file.")
    wanted = options.sheet or max(sizes, key=lambda name: sizes[name])
    name, _, sheet = (wanted, "", "") if wanted in sizes else wanted.rpartition("/")
    if name not in sizes:
        raise TableError(f"The zip has no file {quoted(wanted)}. It holds {listed([quoted(n) for n in sizes], 20)}.")
    _check_unzipped(sizes[name])
    try:
        data = archive.read(name)
    except RuntimeError, ValueError, OSError:
        raise TableError("The zip has a password or an unusual compression. Unzip it, and use the file.") from None
    if data.startswith(ZIP) and not _is_workbook(_open_zip(data)):
        raise TableError("The zip holds another zip. Unzip it, and use the file.")
    grid = _read_unpacked(data, replace(options, sheet=sheet or None), progress)
    others = [other for other in sizes if other != name]
    findings = grid.findings
    if others and options.sheet is None:
        message = f"Read {quoted(name)} from the zip, and not {listed([quoted(other) for other in others])}."
        findings += (Finding("other_sheets", "warning", message + " Choose the file if that is wrong."),)
    origin = replace(
        grid.origin,
        sheet=f"{name}/{grid.origin.sheet}" if grid.origin.sheet else name,
        sheets=(*([f"{name}/{inner}" for inner in grid.origin.sheets] or [name]), *others),
    )
    return replace(grid, origin=origin, findings=findings)


def _may_be_table(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    return not member.filename.endswith("/") and not hidden and path.suffix.lower() in TABLE_SUFFIXES


def _check_unzipped(size: int) -> None:
    if size > limits.MAX_UNZIPPED_BYTES:
        raise TableError(
            f"It unzips to more than the limit of {size_in_words(limits.MAX_UNZIPPED_BYTES)}. "
            "Split it into smaller files."
        )
