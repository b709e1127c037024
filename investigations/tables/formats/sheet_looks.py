"""What an XLSX sheet shows beyond its values, which its parser leaves out: zeros in front, and merged cells."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

XML_PIECE_BYTES = 2**22
# Such as Excel's own formats for a ZIP code and a Social Security number, once their escapes are gone.
ZEROS = re.compile(r"00+|0+(?:[- /]0+)+")
MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(?!\2")(\d{1,7})"')


@dataclass(frozen=True)
class Looks:
    """Columns and rows count from 0."""

    padded: dict[tuple[int, str], list[int]] = field(default_factory=lambda: defaultdict(list))  # column, format → rows
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # column, first row, last row


def find_looks(archive: zipfile.ZipFile, sheet: int) -> Looks:
    looks, path = Looks(), _sheet_path(archive, sheet)
    if path not in archive.namelist():
        return looks
    formats = _zero_formats(_part(archive, "xl/styles.xml"))
    styled = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})" s="(%b)"(?: t="n")?>' % b"|".join(formats))
    for piece in xml_pieces(archive, path):
        for letters, row, style in styled.findall(piece) if formats else ():
            looks.padded[column_number(letters) - 1, formats[style]].append(int(row) - 1)
        for letters, first, last in MERGED_DOWN.findall(piece):
            looks.merged.append((column_number(letters) - 1, int(first) - 1, int(last) - 1))
    return looks


def xml_pieces(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """Each ends between two tags."""
    rest = b""
    with archive.open(path) as xml:
        while piece := xml.read(XML_PIECE_BYTES):
            whole, _, unfinished = (rest + piece).rpartition(b"<")
            rest = b"<" + unfinished[:XML_PIECE_BYTES]
            yield whole
    yield rest


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _part(archive: zipfile.ZipFile, path: str) -> str:
    return archive.read(path).decode(errors="replace") if path in archive.namelist() else ""


def _tags(xml: str, name: str) -> list[dict[str, str]]:
    """The attributes of each such element, without their prefixes."""
    return [dict(re.findall(r'(\w+)="([^"]*)"', tag)) for tag in re.findall(rf"<(?:\w+:)?{name}\b([^<>]*)>", xml)]


def _sheet_path(archive: zipfile.ZipFile, sheet: int) -> str:
    links = _tags(_part(archive, "xl/_rels/workbook.xml.rels"), "Relationship")
    wanted = [tag.get("id") for tag in _tags(_part(archive, "xl/workbook.xml"), "sheet")][sheet : sheet + 1]
    target = next((link.get("Target", "") for link in links if link.get("Id") in wanted), "")
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _zero_formats(styles: str) -> dict[bytes, str]:
    """The styles that write a whole number with zeros in front, by the number that cells know them by."""
    codes = {
        tag.get("numFmtId"): re.sub(r"\\|&quot;", "", tag.get("formatCode", "")) for tag in _tags(styles, "numFmt")
    }
    _, _, of_cells = styles.partition("cellXfs")
    used = [codes.get(tag.get("numFmtId"), "") for tag in _tags(of_cells.partition("cellXfs")[0], "xf")]
    return {b"%d" % number: code for number, code in enumerate(used) if ZEROS.fullmatch(code)}
