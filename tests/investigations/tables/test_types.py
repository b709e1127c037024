"""Types, roles, questions and signs of damage."""

import pytest

from investigations.tables import TableError, arrays, limits


@pytest.fixture
def column(read):
    """A table with one column of interest, beside a name."""

    def column(name, cells, **options):
        lines = [f'Owner {chr(65 + place % 26)}{"x" * (place // 26)};"{cell}"' for place, cell in enumerate(cells)]
        return read("\n".join([f"owner;{name}", *lines]), **options)

    return column


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (
            ["$2,345.60", "-$1,200", "($7)", "$-45.00", " $  18.04 ", "$ (3.50)", "$ -"],
            [2345.6, -1200, -7, -45, 18.04, -3.5, 0],
        ),
        (["2.345,60 €", "0,5", "−12", "1 200 300,25"], [2345.6, 0.5, -12, 1200300.25]),
        (["1'234.50", "12,34,567", "45.10-", "+3", ".5", "USD 7"], [1234.5, 1234567, -45.1, 3, 0.5, 7]),
        (["8.2%", "100 %", "(5%)"], [0.082, 1, -0.05]),
        (["1.5E+03", "2e-2", "7"], [1500, 0.02, 7]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "0.125"], [1.234, 0.125]),
        (["$1,234", "$950"], [1234, 950]),
        (["000120", "004500"], [120, 4500]),
        (["15", ".", "N/A", "#DIV/0!", "", "8"], [15, None, None, None, None, 8]),
        (["15", "see file", "8", "3"], [15, None, 8, 3]),
        (["1.200,-", "45,50", "300,– €", "7,--", "-5,-", "2,50-", "- €"], [1200, 45.5, 300, 7, -5, -2.5, 0]),
        (["1 200,50 kr", "kr. 45", "SEK 300", "12,5 zł", "kr.-4"], [1200.5, 45, 300, 12.5, -4]),
        (["S/ 1,200.50", "S/. 45.00", "₹3", "<120.00>"], [1200.5, 45, 3, -120]),
        (["<5", "12", "(D)", "250,000+", "<5"], [None, 12, None, None, None]),
        (["150.00 CR", "20.00"], [None, 20]),
    ],
)
def test_numbers_in_their_usual_spellings(column, cells, numbers):
    assert column("amount", cells).values("amount").to_pylist() == numbers


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["05/06/2023", "25/12/2023"], ["2023-06-05", "2023-12-25"]),
        (["05/06/2023", "12/25/2023 11:59:00 PM"], ["2023-05-06", "2023-12-25"]),
        (["05.06.2023", "25.12.2023 08:30"], ["2023-06-05", "2023-12-25"]),
        (
            ["2023-06-05T23:30:00-05:00", "2023/6/7", "2023-06-08 00:00:00.000"],
            ["2023-06-05", "2023-06-07", "2023-06-08"],
        ),
        (
            ["5-JUN-23", "June 7th, 2023", "Thu, 8 Jun 2023", "09JUN2023:00:00:00"],
            ["2023-06-05", "2023-06-07", "2023-06-08", "2023-06-09"],
        ),
        (["20230605", "19991231"], ["2023-06-05", "1999-12-31"]),
        (["06052023", "12252023", "1132023"], ["2023-06-05", "2023-12-25", "2023-01-13"]),
        (["011524", "121623", "31722"], ["2024-01-15", "2023-12-16", "2022-03-17"]),
        (["991231", "240115"], ["1999-12-31", "2024-01-15"]),
        (["0", "0", "00000000", "20230605"], [None, None, None, "2023-06-05"]),
        (
            ["Jun 5, 2023 at 3:04 PM", "6/26/2023 3 PM", "Wed Jun 07 10:30:00 EDT 2023", "2023-06-08-10.30.00.000000"],
            ["2023-06-05", "2023-06-26", "2023-06-07", "2023-06-08"],
        ),
        (["1er mars 2024", "3 de abril del 2024", "05/out/2024"], ["2024-03-01", "2024-04-03", "2024-10-05"]),
        (["6/25/48", "6/26/05"], ["1948-06-25", "2005-06-26"]),
        (["45082", "45083.5"], ["2023-06-05", "2023-06-06"]),
        (["6/25/23", "6/26/99"], ["2023-06-25", "1999-06-26"]),
        (["2/29/2024", "2/29/2023", "00/00/0000"], ["2024-02-29", None, None]),
        (["01/01/2023", "02/02/2023"], ["2023-01-01", "2023-02-02"]),
    ],
)
def test_dates_in_any_common_order(column, rows, cells, dates):
    assert [row[1] for row in rows(column("sale date", cells))] == dates


def test_nobody_is_born_in_the_future(column, rows):
    assert rows(column("DOB", ["6/25/48", "6/26/05"]))[0][1] == "1948-06-25"


@pytest.mark.parametrize(
    ("name", "cells", "kind", "role"),
    [
        ("ZIP", ["73301", "94110"], "text", "zip"),
        ("MailZip5", ["73301", "94110"], "text", "zip"),
        ("ParcelID", ["1200", "1201"], "text", "id"),
        ("Permit #", ["12", "13"], "text", "id"),
        ("ACCT_NUM", ["12", "13"], "text", "id"),
        ("Total Account Number", ["12", "13"], "text", "id"),
        ("thing", ["007", "120"], "text", "id"),
        ("thing", ["98765432109876543210", "98765432109876543211"], "text", "id"),
        ("thing", [str(5125550101 + 7 * step) for step in range(6)], "text", "id"),
        ("thing", ["3e12", "4e15"], "text", "id"),
        ("OWNERID", ["12", "13"], "text", "id"),
        ("thing", [str(7000 + step * 37 % 101) for step in range(100)], "text", "id"),
        ("PREPAID", ["12", "13"], "number", "amount"),
        ("Ward", ["1", "2", "1"], "text", "code"),
        ("Land Use Code", ["101", "205"], "text", "code"),
        ("Phone", ["5125550101", "5125550102"], "text", "code"),
        ("Row", ["1", "2", "3"], "number", "row_number"),
        ("thing", [str(number) for number in range(12)], "number", "row_number"),
        ("YEAR_BUILT", ["1950", "0", "2004"], "number", "year"),
        ("built", ["1950", "1987", "2004", "1999", "2011"], "number", "year"),
        ("Latitude", ["30.25", "30.5"], "number", "coordinate"),
        ("Number of units", ["1", "2"], "number", "amount"),
        ("# of Units", ["1", "2"], "number", "amount"),
        ("# Bedrooms", ["1", "2"], "number", "amount"),
        ("num_rooms", ["1", "2"], "number", "amount"),
        ("sqft_lot", ["5650", "7242"], "number", "amount"),
        ("Sale month", ["1", "12"], "number", "code"),
        ("Lot Area", ["1950", "2004"], "number", "amount"),
        ("Prior Year Tax", ["1950", "2004"], "number", "amount"),
        ("Paid to date", ["12500", "45000"], "number", "amount"),
        ("Candidate contributions", ["12500", "45000"], "number", "amount"),
        ("Days since filing date", ["12", "45"], "number", "amount"),
        ("County", ["$12.50", "$45.00"], "number", "amount"),
        ("Zip code population", ["12500", "45000"], "number", "amount"),
        ("Código", ["28001", "28002"], "text", "code"),
        ("CD_MUNICIPIO", ["71072", "71073"], "text", "code"),
        ("Kundennummer", ["10023", "10027"], "text", "id"),
        ("STATEFP10", ["27", "48"], "text", "code"),
        ("GEOID10", ["2708", "2703"], "text", "id"),
        ("CD balance due", ["150", "20"], "number", "amount"),
        ("plate", ["ARS123", "SEK456"], "text", "id"),
        ("paid_on", ["45294", "45326"], "date", "date"),
        ("Importe", ["0100", "0250"], "number", "amount"),
        ("appraised", ["000125000", "000235500"], "number", "amount"),
        ("Tax date", ["201203", "201204"], "number", "code"),
        ("surname", ["Null", "Na", "None", "Nan"], "text", "text"),
        ("status", ["open", "shut", "open", "open"], "text", "category"),
        ("note", ["", ""], "text", "empty"),
    ],
)
def test_only_amounts_are_amounts(column, name, cells, kind, role):
    found = column(name, cells).column(name)
    assert (found.type, found.role) == (kind, role)


def test_ids_that_were_written_as_numbers_are_undressed(column):
    assert column("zip", ["73301.0", "94110.0"]).values("zip").to_pylist() == ["73301", "94110"]
    assert column("case_no", ["28,577", "950"]).values("case_no").to_pylist() == ["28577", "950"]
    assert column("case_no", ["250.0", "250.01"]).values("case_no").to_pylist() == ["250.0", "250.01"]


def test_text_keeps_its_zeros_and_loses_only_its_wrapping(column):
    table = column("zip", ['=""01002""', " 01003  ", "'01004"])
    assert table.values("zip").to_pylist() == ["01002", "01003", "01004"]
    assert table.cells["zip"].to_pylist() == ['="01002"', " 01003  ", "'01004"]


@pytest.mark.parametrize(
    ("cells", "meanings", "answer", "first"),
    [
        (
            ["03/04/2024", "05/06/2024"],
            {"month_first": "4 March 2024", "day_first": "3 April 2024"},
            "day_first",
            "2024-04-03",
        ),
        (["1,234", "950"], {"decimal_point": "1234", "decimal_comma": "1.234"}, "decimal_point", 1234),
        (["1.234", "5.678"], {"decimal_point": "1.234", "decimal_comma": "1234"}, "decimal_comma", 1234),
        (
            ["03/04/2024", "25/06/2024", "06/25/2024"],
            {"month_first": "4 March 2024", "day_first": "3 April 2024"},
            "month_first",
            "2024-03-04",
        ),
    ],
)
def test_what_cannot_be_told_is_asked_and_stays_text(column, rows, cells, meanings, answer, first):
    table = column("thing", cells)
    (question,) = table.receipt.questions
    assert (question.column, question.line, question.value, question.choices) == ("thing", 2, cells[0], meanings)
    assert table.values("thing").to_pylist() == cells
    answered = column("thing", cells, types={"thing": answer})
    assert (rows(answered)[0][1], answered.receipt.questions) == (first, ())


def test_other_columns_settle_a_doubt_only_when_they_agree(read, rows, remarks):
    table = read("sold;filed;area;price\n03/04/2024;25/04/2024;1.234;10,50\n")
    assert rows(table) == [["2024-04-03", "2024-04-25", 1234, 10.5]]
    assert "settled_by_file" in remarks(table)
    assert len(read("sold,filed,paid\n03/04/2024,25/04/2024,04/25/2024\n").receipt.questions) == 1
    assert len(read("sold,filed\n03/04/2024,2024-04-25\n").receipt.questions) == 1
    assert len(read("sold,filed\n03/04/2024,25 Apr 2024\n").receipt.questions) == 1


def test_whole_numbers_beside_a_comma_settle_it_only_in_a_file_of_commas(read, rows, remarks):
    table = read('owner,paid\nIda,"12,500"\nTom,950\n')
    assert (rows(table), list(remarks(table))) == ([["Ida", 12500], ["Tom", 950]], ["settled_by_file"])
    for doubtful in (
        "owner;kg\nIda;1,250\nTom;3\n",
        "owner;kg\nIda;1.250\nTom;3\n",
        'owner,rate\nIda,"3,125"\nTom,4\n',
    ):
        assert len(read(doubtful).receipt.questions) == 1


def test_only_a_past_event_is_put_in_the_last_century(column, rows):
    assert rows(column("Issue date", ["6/25/49"]))[0][-1] == "1949-06-25"
    assert rows(column("Bond issue maturity", ["6/25/49"]))[0][-1] == "2049-06-25"


def test_a_number_sign_beside_a_percent_sign_is_a_count(read):
    assert [column.role for column in read("School #,Absent #,Absent %\n7,12,4.5\n").columns] == [
        "id",
        "amount",
        "amount",
    ]


def test_dates_that_stand_for_none_are_pointed_out(column, remarks):
    assert remarks(column("ends", ["9999-12-31", "2024-03-04", "1900-01-01"])) == {"stand_in_dates": [2, 4]}
    assert remarks(column("born", ["1899-03-04", "1900-01-01"])) == {}


def test_coordinates_do_not_settle_how_amounts_are_spelled(read):
    assert len(read("area;latitude\n1.234;52.37021\n").receipt.questions) == 1


def test_cells_that_do_not_parse_are_listed(column, remarks):
    assert remarks(column("paid", ["1", "n/a", "2", "lots", "3"])) == {"unparsed": [5], "missing_marks": [3]}


def test_a_column_too_large_for_one_string_array_is_typed_the_same(read, monkeypatch):
    content = "owner,zip,sold,paid\nCaÃ±a,2134,3/14/24,$5.00\nTom,,4-Mar-24,n/a\n"
    expected = read(content).receipt
    monkeypatch.setattr(arrays, "MAX_STRING_BYTES", 0)
    assert read(content).receipt == expected


def test_a_type_can_be_chosen(column):
    assert column("Ward", ["1", "02"], types={"Ward": "number"}).values("Ward").to_pylist() == [1, 2]
    assert column("Ward", ["1", "2"], types={"Ward": "number"}).column("Ward").role == "amount"
    assert column("paid", ["1", "2"], types={"paid": "text"}).values("paid").to_pylist() == ["1", "2"]
    for kind in ("number", "date", "day_first"):
        assert column("note", ["a", ""], types={"note": kind}).values("note").to_pylist() == [None, None]
        assert column("note", ["", ""], types={"note": kind}).values("note").to_pylist() == [None, None]
    with pytest.raises(TableError, match="no column “lot”"):
        column("paid", ["1"], types={"lot": "text"})


@pytest.mark.parametrize(
    ("name", "cells", "kind", "lines"),
    [
        ("parcel_id", ["1200", "7.1E+16"], "exponent_ids", [3]),
        ("thing", ["7.1E+16", "7.2E+16"], "exponent_ids", [2, 3]),
        ("parcel_id", ["987654321098765000", "987654321098766000"], "rounded_ids", [2, 3]),
        ("case_no", ["12-100", "4-Mar"], "ids_as_dates", [3]),
        ("zip", ["73301", "1002"], "short_zips", [3]),
        ("zip", ["2134", "1002"], "short_zips", [2, 3]),
        ("town", ["Alder", "CaÃ±ada"], "garbled", [3]),
    ],
)
def test_earlier_damage_is_pointed_out(column, remarks, name, cells, kind, lines):
    assert remarks(column(name, cells)) == {kind: lines}


def test_four_digit_postcodes_are_not_damage(column, remarks):
    assert remarks(column("postcode", ["2000", "3051"])) == remarks(column("zip4", ["2000", "3051"])) == {}


def test_repeated_rows_are_kept_and_listed(read, remarks):
    table = read("owner,paid\nIda,1\nTom,1\nIda ,1\nIda,2\n")
    assert (len(table), remarks(table)) == (4, {"repeated_rows": [2, 4]})


def test_a_file_that_ends_at_excels_last_row_is_suspect(read, remarks):
    assert "excel_limit" in remarks(read("n\n" + "".join(f"{n}\n" for n in range(limits.OLD_EXCEL_ROWS - 1))))
