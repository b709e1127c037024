"""Headers, and the rows that are set aside."""

import pytest

from investigations.tables import TableError

HEADER = "owner,zip,paid\n"
BODY = "Ida Muñoz,01002,310.5\nTom Reyes,73301,40\nUma Weiss,94110,9\n"
CLEAN = HEADER + BODY
ROWS = [["Ida Muñoz", "01002", 310.5], ["Tom Reyes", "73301", 40], ["Uma Weiss", "94110", 9]]

MESSY = {
    "titles": ("Permits issued\nRun on 4 June 2025\n\n" + CLEAN, {"title": [1, 2], "empty": [3]}),
    "padded title": ("Permits issued,,\n,,\n" + CLEAN, {"title": [1], "empty": [2]}),
    "title with a comma": ("Alder County, Texas\n" + CLEAN, {"title": [1]}),
    "title as wide as the table": ("Permits, Alder County, June 2025\n" + CLEAN, {"title": [1]}),
    "labelled titles": ("Report:,Permits,\nRun date:,06/04/2025,\n" + CLEAN, {"title": [1, 2]}),
    "settings above a gap": ("Report,Permits\nYear,2025\n\n" + CLEAN, {"title": [1, 2], "empty": [3]}),
    "comments": ("# made by the clerk, in June\n# see notes\n" + CLEAN, {"title": [1, 2]}),
    "title saved by pandas": ("Permits,Unnamed: 1,Unnamed: 2\n" + CLEAN, {"title": [1]}),
    "long gap on top": ("\n" * 150 + CLEAN, {"empty": list(range(1, 151))}),
    "empty rows": (CLEAN.replace("\nTom", "\n\n, ,\nTom"), {"empty": [3, 4]}),
    "gap under the header": (HEADER + "\n" + BODY, {"empty": [2]}),
    "total": (CLEAN + "Total,,359.5\n", {"total": [5]}),
    "total that is off": (CLEAN + "GRAND TOTAL:,,400\n", {"total": [5]}),
    "total in the second column": (CLEAN + ",Totals,359.50\n", {"total": [5]}),
    "total with a count": (CLEAN + "Total,3,359.5\n", {"total": [5]}),
    "total of a group": (CLEAN + "Alder County Total,,359.5\n", {"total": [5]}),
    "total with no label": (CLEAN + ",,359.5\n", {"total": [5]}),
    "total on top": (HEADER + "Total,,359.5\n" + BODY, {"total": [2]}),
    "subtotals": (CLEAN.replace("\nUma", "\nSubtotal,,350.5\nUma") + "Subtotal,,9\n", {"total": [4, 6]}),
    "average under a total": (CLEAN + "Total,,359.5\nAverage,,119.83\n", {"total": [5, 6]}),
    "source": (CLEAN + "\nSource: Alder County, 2025\n", {"empty": [5], "footnote": [6]}),
    "starred note": (CLEAN + "* Amounts are unaudited,,\nQuestions to the clerk,,\n", {"footnote": [5, 6]}),
    "sentence": (CLEAN + "These figures may change after the audit.\n", {"footnote": [5]}),
    "total above notes": (CLEAN + "Total,,359.5\nNote: unaudited\n", {"total": [5], "footnote": [6]}),
    "database shell": (
        HEADER + "-----,---,----\n" + BODY + "\n(3 rows affected)\n",
        {"rule": [2], "empty": [6], "footnote": [7]},
    ),
    "page break": (
        "Permits\n" + CLEAN.replace("\nUma", "\nPage 1 of 2\nPermits\n" + HEADER + "Uma"),
        {"title": [1], "page": [5, 6], "repeated_header": [7]},
    ),
    "files joined end to end": (CLEAN.replace("\nUma", "\n\ufeff" + HEADER + "Uma"), {"repeated_header": [4]}),
    "margin": ("".join(f",{line},,\n" for line in CLEAN.splitlines()), {}),
    "DOS end mark": (CLEAN + "\x1a", {}),
}


@pytest.mark.parametrize("case", MESSY)
def test_what_is_not_a_record_is_set_aside_and_listed(read, rows, case):
    content, expected = MESSY[case]
    table = read(content)
    aside = {}
    for row in table.set_aside.to_pylist():
        aside.setdefault(row["reason"], []).append(row["line"])
    assert (table.names, rows(table)) == (["owner", "zip", "paid"], ROWS)
    assert len(aside.pop("header")) == 1
    assert aside == expected
    receipt = table.receipt
    assert receipt.rows_read == receipt.rows_kept + sum(group.count for group in receipt.set_aside)
    assert receipt.rows_read == len(content.rstrip("\x1a").splitlines())


@pytest.mark.parametrize(
    "last",
    [
        "Total Roofing,73301,12",
        "Total Roofing,,12",
        "TOTAL,73301,12",
        "Total Of Texas LLC,73301,12",
        "Sum,73301,",
        "Vic Tran,,",
        "Vic Tran",
        "FIRST BAPTIST CHURCH OF NORTH ALDER COUNTY INC.,,",
        "Key West Rentals,,",
        "Page,,4",
        ",,17",
    ],
)
def test_a_record_that_looks_like_a_total_or_a_note_is_kept(read, last):
    assert len(read(CLEAN + last + "\n")) == 4


@pytest.mark.parametrize(
    ("content", "names", "count"),
    [
        (
            "Owner,,Value,\nFirst,Last,Land,House\nIda,Rao,10,20\nTom,Soto,30,45\n",
            ["First", "Last", "Land", "House"],
            2,
        ),
        (
            "Owner,Old,,New,\n,Land,House,Land,House\nIda,1,5,2,6\nTom,3,7,4,8\n",
            ["Owner", "Old Land", "Old House", "New Land", "New House"],
            2,
        ),
        ("owner,paid,area\n,$,sq ft\nIda,10,20\nTom,30,45\n", ["owner", "paid", "area"], 2),
        ("Owner,Value,\n,Land,House\nIda,10,20\nTom,30,45\n", ["Owner", "Value Land", "Value House"], 2),
        ("Owner,Land,House\nname,value,area\nIda,10,20\nTom,30,45\n", ["Owner name", "Land value", "House area"], 2),
        ("Owner,Tax,\n,2023,2024\nIda,10,20\nTom,30,45\n", ["Owner", "Tax 2023", "Tax 2024"], 2),
        (",Value,\nOwner,Land,House\nIda,10,20\nTom,30,45\n", ["Owner", "Land", "House"], 2),
        ("Owner,2023,2024\nIda,10,20\nTom,30,45\n", ["Owner", "2023", "2024"], 2),
        ("Owner,1/1/2024,2/1/2024\nIda,10,20\nTom,30,45\n", ["Owner", "1/1/2024", "2/1/2024"], 2),
        ("0,1,2\n5,10,20\n7,30,45\n", ["0", "1", "2"], 2),
        (
            ',owner,owner,"Sale\n price "\n1,Ida,Rao,5\n2,Tom,Soto,6\n',
            ["Column 1", "owner", "owner (2)", "Sale price"],
            2,
        ),
        ("owner,,town\nIda,Rao,Alder\nTom,Soto,Birch\n", ["owner", "Column 2", "town"], 2),
        ("owner,age,homes\nIda,unknown,n/a\nTom,30,2\nUma,41,1\nVic,52,3\n", ["owner", "age", "homes"], 4),
        ("owner,age,homes\nIda,refused,many\nTom,30,2\nUma,41,1\nVic,52,3\n", ["owner", "age", "homes"], 4),
        ("owner,unit,lot\nIda,A,B\nTom,30,2\nUma,41,1\nVic,52,3\n", ["owner", "unit", "lot"], 4),
        ("owner,town,note\nIda,,\nTom,,\nUma,Alder,\n", ["owner", "town", "note"], 3),
        ("Owners in Alder\n\nowner,town\nIda,Alder\nTom,Birch\n", ["owner", "town"], 2),
        ("Owners in Alder County, 2025\n\nowner\nIda\nTom\nUma\n", ["owner"], 3),
        ("owner\nIda Rao\nSoto, Tom\nUma Weiss\nVic Tran\n", ["owner"], 4),
        ("owner\nRao, Ida\nSoto, Tom\nWeiss, Uma\n", ["owner"], 3),
        ("paid\n10\n20\n", ["paid"], 2),
        ("owner,paid\n", ["owner", "paid"], 0),
        (BODY, ["Column 1", "Column 2", "Column 3"], 3),
    ],
)
def test_columns_are_named(read, content, names, count):
    table = read(content)
    assert (table.names, len(table)) == (names, count)


def test_a_missing_header_is_pointed_out_and_can_be_corrected(read, remarks):
    assert "no_header" in remarks(read(BODY))
    assert read(BODY, header_row=1).names == ["Ida Muñoz", "01002", "310.5"]
    assert len(read("Ida,Alder\nTom,Birch\n", header_row=0)) == 2
    with pytest.raises(TableError, match="ends at line 4"):
        read(CLEAN, header_row=9)


def test_rows_can_be_put_back_and_left_out(read):
    table = read(CLEAN + "Total,,359.5\n", keep_lines=[5], skip_lines=[2])
    assert table.lines.tolist() == [3, 4, 5]
    assert table.set_aside.to_pylist()[1] == {"line": 2, "reason": "chosen", "text": "Ida Muñoz · 01002 · 310.5"}


def test_subtotals_far_from_the_end_are_found(read):
    groups = "".join(
        "".join(f"Owner {g}-{n},{n + 1}\n" for n in range(50)) + f"Ward {g} Total,1275\n" for g in range(4)
    )
    assert len(read("owner,paid\n" + groups)) == 200


def test_ragged_rows_lose_no_cell_and_are_listed(read, remarks):
    table = read(CLEAN + "Vic Tran,73301\nRao, Wes,73301,5\n" + BODY)
    assert table.take([3, 4]).to_pylist() == [
        {"owner": "Vic Tran", "zip": "73301", "paid": None, "Column 4": None},
        {"owner": "Rao", "zip": " Wes", "paid": "73301", "Column 4": "5"},
    ]
    assert (remarks(table)["short_rows"], remarks(table)["long_rows"]) == ([5], [6])


def test_a_separator_after_every_row_is_no_cause_for_alarm(read, rows, remarks):
    table = read(HEADER + BODY.replace("\n", ",\n"))
    assert (rows(table), remarks(table)) == (ROWS, {})


@pytest.mark.parametrize(
    ("content", "options", "kind"),
    [
        (HEADER + "WARD 1,,\n" + BODY, {}, "lone_cells"),
        ("OWNER      ZIP    PAID\nIda Rao    01002  310.50\n", {}, "one_column"),
        ("owner~zip~paid\nIda~01002~3\n", {}, "one_column"),
        ("owner, full\ttown\nRao, Ida\tAlder\n", {"separator": ","}, "other_separator"),
    ],
)
def test_a_doubtful_layout_is_pointed_out(read, remarks, content, options, kind):
    assert list(remarks(read(content, **options))) == [kind]


def test_the_summary_reads_as_sentences(read):
    summary = read("Permits\nJune\n" + CLEAN + "Total,,359.5\n").receipt.summary
    assert summary == "3 rows and 3 columns. Skipped 2 title lines and 1 total. zip kept as text."


@pytest.mark.parametrize(
    ("above", "last"),
    [
        ("", "*CONFIDENTIAL OWNER*"),
        ("", "** WITHHELD **"),
        ("*confidential,73301,5\n", "*confidential"),
        ("*Wes Lim,73301,5\n", "*Vic Tran"),
        ("Wes Lim,,\n", "*Vic Tran"),
        ("Wes Lim,,\n", "Created By Hand"),
        ("Source: One Staffing,73301,5\n", "Source: One Staffing"),
    ],
)
def test_a_last_record_that_starts_as_a_note_does_is_kept_and_pointed_out(read, remarks, above, last):
    content = f"{HEADER}{above}{BODY}{last},,\n"
    line = content.count("\n")
    for table in (
        read(content),
        read(content + "* Amounts are unaudited,,\n"),
        read(content + "\nSource: the clerk\n"),
    ):
        assert (table.lines.tolist(), remarks(table)["kept_notes"]) == (list(range(2, line + 1)), [line])


def test_a_sentence_that_is_a_value_above_is_no_note(read):
    withheld = "This name is withheld by order of the court"
    assert len(read(f"{HEADER}{withheld},73301,5\n{BODY}{withheld},,\n")) == 5


@pytest.mark.parametrize(
    ("above", "note"),
    [
        ("", "*Preliminary Figures"),
        ("", "*Amounts are unaudited*"),
        ("", "*** END OF REPORT ***"),
        ("", "\n*** CONFIDENTIAL ***"),
        ("*Wes Lim,73301,5\n", "*Deceased"),
        ("*Wes Lim,73301,5\n", "* Owner has died"),
        ("Wes Lim,,\nVic Tran*,73301,5\n", "*Preliminary Figures"),
        ("Wes Lim,,\n", "AS OF JUNE 2025"),
        ("* Amounts are unaudited,,\n", "* Amounts are unaudited"),
    ],
)
def test_a_note_is_set_aside_among_flagged_and_sparse_records(read, above, note):
    assert len(read(f"{HEADER}{above}{BODY}{note},,\n")) == 3 + above.count("\n")


@pytest.mark.parametrize(
    ("content", "count", "kinds"),
    [
        ("Ida,1,2,3\nTom,4,5,6\nUma,7,8,9\n", 3, ["no_header"]),
        ("Ida,1,2,3\nTom,4,5,6\n", 2, ["no_header"]),
        ('"Rao, Ida",0,1,2\n"Soto, Tom",4,5,6\n"Weiss, Uma",7,8,9\n', 3, ["no_header"]),
        ("Alder,1,2,3\nBirch,4,5,6\nCedar,7,8,9\n", 2, ["doubtful_header"]),
        ("Alder,2000,1950\nBirch,300,4500\nCedar,20,10\n", 2, ["doubtful_header"]),
        ("Ida,2019,2020\nTom,300,4500\nUma,20,10\n", 2, ["doubtful_header"]),
        ("Ida,Alder\nTom,Birch\nUma,Cedar\n", 2, ["doubtful_header"]),
        ("County,2019,2020,2021\nAlder,4,5,6\nBirch,7,8,9\n", 2, []),
        ("Team,2020,2010,2000\nAlder,4,5,6\nBirch,7,8,9\n", 2, []),
        ("Owner,1,2,3\nIda,4,5,6\nTom,7,8,9\n", 2, []),
        (",1,2,3\nIda,4,5,6\nTom,7,8,9\n", 2, []),
        ("Bill,Sponsor\nHB 1,Ida\nSB 20,Tom\n", 2, []),
    ],
)
def test_a_first_row_that_may_be_a_record_is_kept_or_pointed_out(read, remarks, content, count, kinds):
    table = read(content)
    assert (len(table), list(remarks(table))) == (count, kinds)
