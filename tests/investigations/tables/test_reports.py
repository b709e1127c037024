"""Tables as reporting systems and statistical offices lay them out."""

import pytest

HEADER = "Vendor,City,Paid on,Amount\n"
IDA, TOM, UMA, VIC = (
    "Ida Rao,Alder,1/15/2024,100.50\n",
    "Tom Soto,Birch,2/16/2024,200.25\n",
    "Uma Weiss,Cedar,3/17/2024,50\n",
    "Vic Tran,Alder,4/18/2024,49.25\n",
)
BODY = IDA + TOM + UMA + VIC
CLEAN = HEADER + BODY
COUNTIES = "Alder,100,3\nBirch,20,12\nCedar,50,7\nElm,9,1\n"

REPORTS = {
    "settings as a table of their own": "Box1,Box2,Box3,Box4\nAlder County,Payments,1/1/2024,400\n\n" + CLEAN,
    "summary above the detail": "Vendors,Checks,First,Total\n4,4,1/15/2024,400\n\nDetail\n" + CLEAN,
    "numbered columns": HEADER + ",(1),(2),(3)\n" + BODY,
    "tags under the names": HEADER + "#org,#loc+name,#date,#value\n" + BODY,
    "numbered titles": f"Checks,,,Page 1 of 2\n{HEADER}{IDA}{TOM}Checks,,,Page 2 of 2\n{HEADER}{UMA}{VIC}",
    "timed titles": f"10:11:12,Checks,,\n\n{HEADER}{IDA}{TOM}\f10:11:13,Checks,,\n\n{HEADER}{UMA}{VIC}",
    "page footers": f'{HEADER}{IDA}{TOM}"Monday, April 1",,,Page 1 of 2\n{UMA}{VIC}',
    "header again in capitals": HEADER + IDA + TOM + HEADER.upper() + UMA + VIC,
    "rules far from the end": HEADER + IDA + "----------\n" * 70 + TOM + UMA + VIC,
    "groups of one": f"{HEADER}{IDA}Ida Rao Total,,,100.50\n{TOM}{UMA}{VIC}Others Total,,,299.50\n",
    "subtotals with no label": f"{HEADER}{IDA}{TOM},,,300.75\n\n{UMA}{VIC},,,99.25\n\n,,,400\n",
    "a count and a sum": CLEAN + "4,,,400\n",
    "rounded total": CLEAN + "County Total,,,401\n",
    "total in German": CLEAN + "Insgesamt,,,400\n",
    "numbered notes": CLEAN + "\n1,Amounts are shown before refunds.,,\n2,Dates are those of the check.,,\n",
    "note with commas": CLEAN + "Source: Alder County, Finance, Payables, 2024\n",
    "notes under a name": CLEAN + "\nVendor Report\nCopyright 2024 Alder County\nAlder County\n",
    "pages of notes": CLEAN + "Total,,,400\n---\n" + "These figures are to be read with care\n" * 70,
    "date of the run": CLEAN + "\n4/1/2024,,,\n",
    "who printed it": CLEAN + "Printed by irao,,4/1/2024,\n",
    "records and their sum": CLEAN + "4 records,,,400\n",
    "count of records": CLEAN + "Record count,,,4\n",
    "total of something": CLEAN + "Total Parks Department,,,400\n",
}


@pytest.mark.parametrize("case", REPORTS)
def test_a_report_gives_the_same_table_as_a_clean_file(read, rows, case):
    table, clean = read(REPORTS[case]), read(CLEAN)
    assert (table.names, rows(table), table.receipt.warnings) == (clean.names, rows(clean), ())


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("Total,179,23\n" + COUNTIES, [3, 4, 5, 6]),
        ("All counties,179,\n" + COUNTIES, [3, 4, 5, 6]),
        (COUNTIES + "Total cases,179,23\n", [2, 3, 4, 5]),
        (f"{COUNTIES}Total North,179,23\n{COUNTIES}Total South,179,23\n", [2, 3, 4, 5, 7, 8, 9, 10]),
        (COUNTIES + "Statewide,179,23\n", [2, 3, 4, 5]),
        (COUNTIES + "Fir,<5,<5\nTotal,183,26\n", [2, 3, 4, 5, 6]),
        (COUNTIES + "Total Roofing,6,6\nTotal,185,29\n", [2, 3, 4, 5, 6]),
        (COUNTIES + "Fir,179,2\n", [2, 3, 4, 5, 6]),
        ("Alder,1,10\nBirch,2,20\nCedar,3,30\n", [2, 3, 4]),
    ],
)
def test_a_full_row_is_a_total_only_where_it_is_the_sum(read, body, lines):
    assert read("County,Cases,Deaths\n" + body).lines.tolist() == lines


def test_a_label_can_stand_in_any_column(read):
    body = "".join(f"{n},Owner {n},Alder,TX,roof,{10 * n}\n" for n in (1, 2, 3))
    assert len(read("No,Owner,City,State,Memo,Paid\n" + body + ",,,,Total,60\n")) == 3


@pytest.mark.parametrize("on_top", [False, True])
def test_totals_among_precincts_are_set_aside(read, on_top):
    groups = []
    for number in range(40):
        parts = [f"Alder,Precinct {place},Candidate {number},{place + number}\n" for place in (1, 2, 3)]
        parts.insert(0 if on_top else 3, f"Alder,Total,Candidate {number},{6 + 3 * number}\n")
        groups += parts
    table = read("county,precinct,candidate,votes\n" + "".join(groups))
    assert (len(table), "Total" in table.cells["precinct"].to_pylist()) == (120, False)


def test_total_as_one_of_a_columns_values_is_kept_and_pointed_out(read, remarks):
    losses = ["Part,10", "Total,990", "Part,20", "Total,", "Part,7", "Total,1200", "Total,640", "Part,3"]
    table = read("claim_id,owner,loss,paid\n" + "".join(f"{n},Owner {n},{loss}\n" for n, loss in enumerate(losses)))
    assert (len(table), remarks(table)) == (8, {"kept_totals": [3, 5, 7, 8]})


@pytest.mark.parametrize(
    "last",
    [
        "Copyright Clearance Co,,,40",
        "300 Records LLC,,,40",
        "Created By Hand Inc,,,7",
        "Total Wine: Store 12,Alder,5/19/2024,99",
        "Grand Total Cleaning LLC,Alder,5/19/2024,7",
        "The estate of the late Wes van der Berg,,,",
        "Deed book,Page 12,,",
        "Wes Lim,Page 1 of 2,,5",
        "Sum Lee,,,400",
        "All Star Paving,,,400",
        "Total of Texas LLC,,,12",
        "Grand Total Cleaning LLC,,,7",
        "Source: One Staffing,Elm,,5",
        "Run 4 Life,Elm,5/19/2024,",
        "300 Records,,,40",
        "*Wes Lim,Elm,,",
        "CONFIDENTIAL,,,",
        "Trailer,,,",
    ],
)
def test_a_record_that_starts_like_a_note_or_a_total_is_kept(read, last):
    assert len(read(CLEAN + last + "\n")) == 5


STIPENDS = "".join(f"Payee {letter},100\n" for letter in "ABCDEFGHIJ")
CLEAN_TABLES = {
    "a grant that is paid out in full": "payee,amount\nAlder Trust,1000\n" + STIPENDS,
    "a last row that is the sum by chance": "payee,amount\n" + STIPENDS + "Acme Homes,1000\n",
    "nearly the sum": "payee,amount\n" + STIPENDS + "Auto Total,1010\n",
    "ids that add up": "claim,loss,paid\n1,Part,10\n2,Part,20\n3,Total,900\n",
    "a total loss, unpaid": "claim,owner,loss,paid\n7,Ida,Part,10\n8,Tom,Total,\n9,Uma,Part,5\n",
    "a memo": "id,memo,amount\n1,rent,5\n2,Invoice total: $45,45\n3,fuel,7\n",
    "no name, and one figure is a sum": "id,owner,paid\n11,Ida,10\n12,Tom,10\n13,,20\n",
    "an index of pages": "file,page,by\nA,Page 1 of 2,Ida\nA,Page 2 of 2,\nB,Page 1 of 1,Tom\n",
    "the column's name as a value": "role\nClerk\nRole\nJudge\n",
    "figures that count up": "name,a,b,c\n,1,2,3\nIda,4,5,6\nTom,7,8,9\nUma,1,1,1\n",
    "words after a gap": HEADER + IDA + "\nWes Lim,Elm,soon,waived\n" + BODY,
    "sentences after a gap": "id,text,score\n3,Door,1\n4,Wall,2\n5,Roof,3\n\n6,The roof is leaking.,\n",
}


@pytest.mark.parametrize("case", CLEAN_TABLES)
def test_a_clean_table_loses_no_row(read, case):
    lines = [number for number, line in enumerate(CLEAN_TABLES[case].splitlines(), 1) if line]
    assert read(CLEAN_TABLES[case]).lines.tolist() == lines[1:]


def test_a_full_row_with_a_firms_name_and_the_sum_is_kept_and_pointed_out(read, remarks):
    table = read("payee,amount\n" + STIPENDS + "TOTAL WINE,1000\n")
    assert (len(table), remarks(table)) == (11, {"kept_totals": [12]})


def test_a_vendor_above_the_total_is_kept(read):
    assert read(CLEAN + "Auto Total,,,120\nTotal,,,520\n").lines.tolist() == [2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("County,2019-20,2020-21\n", ["County", "2019-20", "2020-21"]),
        ("County,202001,202002\n", ["County", "202001", "202002"]),
        ("County,2019.0,2020.0\n", ["County", "2019.0", "2020.0"]),
        (",Sale,Year\nCounty,Price,Built\n", ["County", "Sale Price", "Year Built"]),
        ("County,Travel,\n,,\n,Air,Rail\n", ["County", "Travel Air", "Travel Rail"]),
        ("County,Homes,\n,Old,New\nName,Value,Value\n", ["County Name", "Homes Old Value", "Homes New Value"]),
    ],
)
def test_periods_and_stacked_words_name_columns(read, header, names):
    table = read(header + COUNTIES * 2)
    assert (table.names, len(table)) == (names, 8)


@pytest.mark.parametrize(
    "content",
    [
        "RAO,IDA,TX\nSOTO,TOM,TX\nWEISS,UMA,OK\nTRAN,VIC,TX\n",
        "A1001,Ida Rao\nA1002,Tom Soto\nA1003,Uma Weiss\nA1004,Vic Tran\n",
        "Ida Rao,2019\nTom Soto,2020\nUma Weiss,2019\nVic Tran,2021\n",
        "Ida Rao,N/A,5\nTom Soto,20,6\nUma Weiss,30,7\nVic Tran,40,8\n",
        "Ida Rao,,,,5\nTom Soto,Birch,TX,x,6\nUma Weiss,Alder,TX,y,7\nVic Tran,Cedar,TX,z,8\n",
    ],
)
def test_a_first_record_is_not_taken_for_a_header_or_a_title(read, remarks, content):
    table = read(content)
    assert (len(table), "no_header" in remarks(table)) == (4, True)


def test_a_first_record_with_words_for_figures_is_not_a_second_header_row(read):
    others = "".join(f"Owner {n},Clerk,{n}00,{n},1/15/2020\n" for n in range(1, 6))
    table = read("Name,Title,Salary,Overtime,Hired\nIda Rao,Clerk,Vacant,Exempt,Not given\n" + others)
    assert (table.names[0], len(table)) == ("Name", 6)


def test_labelled_titles_above_a_table_of_words(read):
    assert read("Report:,Permits\nDate:,6/4/2025\n\nname,state\nIda,TX\nTom,OK\n").names == ["name", "state"]


@pytest.mark.parametrize(
    ("more", "line"),
    [("\nRefunds\nPayee,Reason,Refund\nWes,Overpaid,3\n", 8), ("City,Vendor,Amount,Paid on\nElm,Wes,5,1/20/2024\n", 6)],
)
def test_a_second_table_is_pointed_out(read, remarks, more, line):
    assert remarks(read(CLEAN + more))["other_tables"] == [line]
