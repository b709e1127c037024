"""Each format, the ways that quotes go wrong, and the limits."""

import datetime
import gzip
import io
import json
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from investigations.tables import ReadOptions, TableError, limits, read_table
from investigations.tables.formats import text

NAMES = ["owner", "zip", "paid", "sold"]
ROWS = [["Ida Muñoz", "01002", 310.5, "2024-03-04"], ["Tom O’Dea", "73301", 1.234, None]]
CSV = "owner,zip,paid,sold\nIda Muñoz,01002,310.5,2024-03-04\nTom O’Dea,73301,1.234,\n"
SOLD = datetime.date(2024, 3, 4)


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def open_document(rows):
    def cell(value):
        return f'<table:table-cell office:value-type="string"><text:p>{value or ""}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = f'<office:document-content><table:table table:name="Roll">{body}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def parquet(columns):
    pyarrow.parquet.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


SHEET = [NAMES, [*ROWS[0][:3], SOLD], ROWS[1]]
FILES = {
    "UTF-8 with a mark": CSV.encode("utf-8-sig"),
    "Windows-1252": CSV.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16 with tabs": CSV.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "doubled returns": CSV.replace("\n", "\r\r\n"),
    "no last line end": CSV.rstrip("\n"),
    "pipes": CSV.replace(",", "|"),
    "declared separator": "sep=~\n" + CSV.replace(",", "~"),
    "spaces before quotes": CSV.replace(",", ", ").replace("01002", '"01002"').replace("zip", '"zip"'),
    "NULs": CSV.replace("Ida", "Ida\0\0"),
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped({"__MACOSX/._roll.csv": "x" * 999, "layout.pdf": "x" * 999, "data/roll.csv": CSV}),
    "XLSX": workbook(Roll=SHEET),
    "XLSX in a zip": zipped({"roll.xlsx": workbook(Roll=SHEET)}),
    "ODS": open_document([NAMES, *ROWS]),
    "Parquet": parquet(
        {"owner": ["Ida Muñoz", "Tom O’Dea"], "zip": ["01002", "73301"], "paid": [310.5, 1.234], "sold": [SOLD, None]}
    ),
    "JSON list": json.dumps([dict(zip(NAMES, row, strict=True)) for row in ROWS], indent=2),
    "look-alike characters": CSV.replace("Ida Muñoz", "Ida\u00a0Mun\u0303oz").replace("310.5", "３１０．５"),
    "JSON Lines": "\n\n".join(json.dumps(dict(zip(NAMES, row, strict=True))) for row in ROWS),
}


@pytest.mark.parametrize("case", FILES)
def test_every_format_gives_the_same_table(read, rows, case):
    table = read(FILES[case])
    assert (table.names, rows(table), table.receipt.warnings) == (NAMES, ROWS, ())


def test_nuls_are_counted(read):
    for content in (FILES["NULs"], parquet({"owner": ["Ida\0", "T\0om"]})):
        assert [remark.message for remark in read(content).receipt.remarks] == ["Removed 2 NUL characters."]


def test_other_encodings_and_separators_can_be_chosen(read, rows):
    assert rows(read("имя^дома\nИда^2\n".encode("cp1251"), encoding="cp1251", separator="^")) == [["Ида", 2]]
    with pytest.raises(TableError, match="not valid utf-8"):
        read(FILES["Windows-1252"], encoding="utf-8")


@pytest.mark.parametrize(
    "wrong", [{"encoding": "rot13"}, {"separator": ";;"}, {"header_row": -1}, {"types": {"a": "b"}}, {"tabs": 1}]
)
def test_options_are_checked(wrong):
    with pytest.raises(TableError):
        ReadOptions.from_json(wrong)


def test_a_cover_sheet_is_passed_over_and_any_sheet_can_be_chosen(read, remarks):
    book = workbook(About=[["Made by the clerk"]], Roll=[[], [None, "Alder roll"], *[[None, *row] for row in SHEET]])
    table = read(book)
    assert (table.origin.sheet, table.origin.sheets, table.lines.tolist()) == ("Roll", ("About", "Roll"), [4, 5])
    assert "other_sheets" in remarks(table)
    assert read(book, sheet="About").names == ["Made by the clerk"]
    assert read(zipped({"a.xlsx": book, "b.csv": CSV}), sheet="a.xlsx/About").names == ["Made by the clerk"]
    with pytest.raises(TableError, match="“About” and “Roll”"):
        read(book, sheet="Other")


def test_a_sheet_gives_the_zeros_and_the_merged_cells_that_it_shows(read, rows, remarks):
    book = openpyxl.Workbook()
    book.active["A1"] = "About"
    sheet = book.create_sheet("Roll")
    for row in [
        ["office", "owner", "zip", "case", "budget"],
        ["Parks", "Ida", 1002, 12345, 90],
        [None, "Tom", "K1A", 7],
    ]:
        sheet.append([None, *row])
    for row in (2, 3):
        sheet[f"D{row}"].number_format, sheet[f"E{row}"].number_format = "00000", r"00\-000\-00"
    sheet.merge_cells("B2:B3")
    sheet.merge_cells("F2:F3")
    book.save(file := io.BytesIO())
    table = read(file.getvalue(), sheet="Roll")
    assert remarks(table)["merged_cells"] == [3]
    assert rows(table) == [
        ["Parks", "Ida", "01002", "00-123-45", 90],
        ["Parks", "Tom", "K1A", "00-000-07", None],
    ]


def test_a_merged_id_belongs_to_each_of_its_rows(read, rows):
    book = openpyxl.Workbook()
    for row in [["Parcel", "Owner"], [1001, "Ida"], [None, "Tom"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(file := io.BytesIO())
    assert rows(read(file.getvalue())) == [["1001", "Ida"], ["1001", "Tom"]]


def test_a_name_stays_with_its_column_even_if_that_is_empty(read):
    table = read(workbook(Roll=[["owner", "refund", None, "paid"], ["Ida", None, "x", 5], ["Tom", None, "y", 6]]))
    assert table.names == ["owner", "refund", "Column 3", "paid"]


def test_hidden_rows_and_columns_are_read(read, rows):
    book = openpyxl.Workbook()
    for row in [["owner", "paid"], ["Ida", 5], ["Tom", 6]]:
        book.active.append(row)
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(file := io.BytesIO())
    assert rows(read(file.getvalue())) == [["Ida", 5], ["Tom", 6]]


def test_times_in_an_open_document_are_kept(read):
    with zipfile.ZipFile(io.BytesIO(open_document([["owner", "seen"], ["Ida", "late"]]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    timed = '"time" office:time-value="PT09H30M00S"><text:p>late'
    parts["content.xml"] = parts["content.xml"].replace('"string"><text:p>late', timed)
    assert read(zipped(parts)).cells["seen"].to_pylist() == ["09:30:00"]


def test_typed_and_nested_values_become_plain_text(read):
    columns = {
        "parcel": [12345678901234.0],
        "rate": [Decimal("1.250")],
        "filed": [datetime.datetime(2024, 3, 4, 9, 30)],
        "tags": [["a", "b"]],
        "gap": [float("nan")],
    }
    assert list(read(parquet(columns)).cells.to_pylist()[0].values()) == [
        "12345678901234",
        "1.250",
        "2024-03-04 09:30:00",
        '["a", "b"]',
        None,
    ]
    table = read('{"id": 98765432109876543210, "owner": {"name": "Ida"}}\n{"rented": true, "lots": [1, 2]}\n')
    assert table.cells.to_pydict() == {
        "id": ["98765432109876543210", None],
        "owner.name": ["Ida", None],
        "rented": [None, "true"],
        "lots": [None, '["1", "2"]'],
    }


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        ("6'2\",5", "6'2\""),
        ('"6\'2"",5', "6'2\""),
        ('"Bud" Rao,5', '"Bud" Rao'),
        ('"WES "BUD" RAO, JR",5', 'WES "BUD" RAO, JR'),
        ('"Wes \\"Bud\\", Jr",5', 'Wes "Bud", Jr'),
        ('"Rao, Wes" ,5', "Rao, Wes"),
        ('"two\nlines",5', "two\nlines"),
    ],
)
@pytest.mark.parametrize("after", ["", '"Weiss, Uma",3\n'])
def test_stray_quotes_stay_in_their_cell(read, rows, line, cell, after):
    assert rows(read(f"note,paid\nIda,1\nTom,2\n{line}\n{after}"))[2] == [cell, 5]


@pytest.mark.parametrize("after", ["Uma,3\n", 'Uma,3\n"Weiss, Vic",4\n'])
def test_a_quote_that_never_closes_is_refused_with_its_line(read, after):
    content = f'note,paid\n"two\nlines",1\n"Tom,2\n{after}'
    with pytest.raises(TableError, match=r"records\.csv: A quote .* on line 4 "):
        read(content)
    assert '"Tom' in read(content, quotes=False).cells["note"].to_pylist()


@pytest.mark.parametrize("lines", [30, 5000])
def test_the_lines_inside_a_long_cell_do_not_choose_the_separator(read, rows, lines):
    article = "The mayor spoke\tto the board; nobody came\n" * lines + "The end"
    assert rows(read(f'title,text\nBudget,"{article}"\nRoads,Short\n')) == [["Budget", article], ["Roads", "Short"]]


def test_ditto_marks_that_swallow_a_row_are_pointed_out(read, remarks):
    content = 'owner,town,paid\nIda,Alder,1\nTom,",2\nUma,",3\n'
    assert remarks(read(content))["swallowed_rows"] == [3]
    assert len(read(content, quotes=False)) == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        (workbook(Roll=[]), "empty"),
        (b"%PDF-1.7 ...", "a PDF"),
        ("<html><table>", "a web page"),
        ('{"type": "FeatureCollection", "features": []}', "GeoJSON"),
        ('[["owner", "paid"],\n["Ida", "5"]]', "list of lists"),
        (zipped({"word/document.xml": ""}), "Word"),
        (zipped({"layout.pdf": "x"}), "holds no"),
        (FILES["gzip"][:-9], "cut-off"),
        (FILES["XLSX"][:-200], "cut-off"),
        (FILES["Parquet"][:40] + FILES["Parquet"][-8:], "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        ('{"a": 1}\n{"a": \n', "Line 2"),
        ('// by the clerk\n{"a": 1}\n', "Line 1"),
        ('[{"a": 1}, {"a": 2}', "Item 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_the_cause(read, content, words):
    with pytest.raises(TableError, match=words):
        read(content)


@pytest.mark.parametrize(
    ("limit", "value", "cases", "words"),
    [
        ("MAX_ROWS", 1, ["pipes", "XLSX", "Parquet", "JSON Lines"], "more than 1 rows"),
        ("MAX_COLUMNS", 3, ["pipes", "XLSX", "Parquet", "JSON Lines"], "4 columns"),
        ("MAX_CELL_BYTES", 8, ["pipes", "XLSX", "Parquet", "JSON Lines"], "column 1, is longer"),
        ("MAX_FILE_BYTES", 20, ["pipes"], "larger than the limit"),
        ("MAX_UNZIPPED_BYTES", 20, ["gzip", "zip", "XLSX", "Parquet"], "more than the limit"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, value, cases, words):
    monkeypatch.setattr(limits, limit, value)
    for case in cases:
        with pytest.raises(TableError, match=words):
            read(FILES[case])


def test_a_small_file_cannot_ask_for_endless_blank_cells(read):
    with pytest.raises(TableError, match="Line 100002 has 4,001 cells"):
        read("a,b\n" + "1,2\n" * 100_000 + "," * 4000 + "x\n")
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "owner", "stray"
    book.save(file := io.BytesIO())
    with pytest.raises(TableError, match="XFD1048576"):
        read(file.getvalue())


def test_two_thousand_columns_are_read(read):
    table = read("\n".join(",".join(f"{word}{n}" for n in range(2000)) for word in ("name", "a", "b")))
    assert table.cells.shape == (2, 2000)


def test_progress_can_cancel(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE_BYTES", 50)
    (tmp_path / "roll.csv").write_text("owner,paid\n" + "Ida,1\n" * 500)
    seen = []

    def progress(share, phrase):
        seen.append(phrase)
        if len(seen) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read_table(tmp_path / "roll.csv", progress=progress)
    assert len(seen) == 3
