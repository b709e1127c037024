"""The writer, checked with Python's CSV reader and openpyxl."""

import csv
import datetime
import io

import openpyxl
import pyarrow as pa
import pytest

from investigations.tables import TableError, limits, write_table

FORMULAS = ["=1+1", "+1 512", "-2+3", "@home", "\t=1", "  =1", "'=1", "＝1", "\n@a"]
TABLE = pa.table(
    {
        "=owner": ["Ida Muñoz", 'Tom "T", Jr\n<b>&\x01'],
        "zip": ["01002", None],
        "paid": [-12.5, float("nan")],
        "owed": ["-1,200.50", "-7"],
        "parcel": [12345678901234567, 2],
        "homes": [3, None],
        "sold": [datetime.date(2024, 3, 4), datetime.date(1850, 1, 2)],
    }
)


def written(table, kind="csv"):
    write_table(table, file := io.BytesIO(), kind)
    return file.getvalue()


def csv_rows(table):
    content = written(table)
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))


def sheets(table):
    return openpyxl.load_workbook(io.BytesIO(written(table, "xlsx"))).worksheets


def test_csv_keeps_text_and_numbers():
    assert csv_rows(TABLE) == [
        ["'=owner", "zip", "paid", "owed", "parcel", "homes", "sold"],
        ["Ida Muñoz", "01002", "-12.5", "-1,200.50", "12345678901234567", "3", "2024-03-04"],
        ['Tom "T", Jr\n<b>&\x01', "", "", "-7", "2", "", "1850-01-02"],
    ]


def test_xlsx_keeps_text_and_numbers():
    assert list(sheets(TABLE)[0].values) == [
        tuple(TABLE.column_names),
        ("Ida Muñoz", "01002", -12.5, "-1,200.50", "12345678901234567", 3, datetime.datetime(2024, 3, 4)),
        ('Tom "T", Jr\n<b>&_x0001_', None, None, "-7", "2", None, "1850-01-02"),
    ]


def test_text_that_starts_like_a_formula_stays_text(read):
    table = pa.table({"note": FORMULAS, "count": range(len(FORMULAS))})
    assert [row[0] for row in csv_rows(table)[1:]] == ["'" + text for text in FORMULAS]
    assert [(cell.value, cell.data_type) for cell in sheets(table)[0]["A"][1:]] == [(text, "s") for text in FORMULAS]
    assert read(written(table)).cells["note"].to_pylist() == FORMULAS
    for text in FORMULAS:
        alone = pa.table({"note": ["dropped", "", None, text, ""], "count": range(5)}).slice(1)
        assert [row[0] for row in csv_rows(alone)[1:]] == ["", "", "'" + text, ""]


def test_numbers_that_we_wrote_raise_no_question(read):
    table = pa.table({"owner": ["Ida", "Tom"], "score": [1.234, 5.678]})
    assert read(written(table)).values("score").to_pylist() == [1.234, 5.678]


def test_batches_and_empty_tables_are_written(tmp_path):
    write_table(iter([TABLE[:0], *TABLE.to_batches(1)]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == written(TABLE)
    assert len(csv_rows(TABLE[:0])) == sheets(TABLE[:0])[0].max_row == 1


def test_rows_that_a_sheet_cannot_hold_go_on_to_the_next(monkeypatch):
    monkeypatch.setattr(limits, "EXCEL_ROWS", 3)
    found = [[cell.value for cell in sheet["A"]] for sheet in sheets(pa.table({"n": range(5)}))]
    assert found == [["n", 0, 1], ["n", 2, 3], ["n", 4]]


def test_a_cell_too_long_for_a_workbook_is_refused_not_cut():
    with pytest.raises(TableError, match="“note” is longer"):
        written(pa.table({"note": ["x" * 40_000]}), "xlsx")
