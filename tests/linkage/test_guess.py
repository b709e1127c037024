"""Guessing which columns to match on."""

import pyarrow as pa

from linkage import Field, guess_fields, guess_kinds

NAMES = ["Anna Quill", "Robert Tarn", "Helen Brellow", "Tarnwick Holdings LLC"]
STREETS = ["12 Larch St", "PO Box 7", "9 Elm Ave", "400 Pine Rd"]


def test_the_countys_fields_are_guessed(county):
    assert guess_fields(county.permits, county.utilities) == county.spec.fields


def test_kinds_are_told_from_values_where_headers_say_nothing():
    days = ["1980-03-25", "1975-11-02", "1990-01-09", "1961-07-30"]
    table = pa.table({"a": NAMES, "b": STREETS, "c": days, "d": ["1", "2", "1", "3"], "e": [None] * 4})
    assert guess_kinds(table) == {"a": "name", "b": "address", "c": "date"}


def test_parts_of_a_name_and_of_an_address_make_one_field_each():
    first, last = zip(*(name.split()[:2] for name in NAMES), strict=True)
    left = pa.table(
        {"FirstName": first, "LastName": last, "Street": STREETS, "City": ["Tarn"] * 4, "ZIP": ["79701"] * 4}
    )
    assert guess_fields(left, pa.table({"owner": NAMES, "address": STREETS})) == (
        Field("name", ("FirstName", "LastName"), ("owner",)),
        Field("address", ("Street", "City", "ZIP"), ("address",)),
    )


def test_of_several_name_columns_the_one_that_overlaps_is_chosen():
    left = pa.table({"lobbyist": ["James Wick", "Mary Fenn", "Paul Orr", "Ruth Lowe"], "client": NAMES})
    assert guess_fields(left, pa.table({"vendor": NAMES})) == (Field("name", ("client",), ("vendor",)),)


def test_identifiers_are_paired_by_overlap_but_row_numbers_are_not():
    codes = [f"L-{row * 7919:07}" for row in range(400)]
    left = pa.table({"id": [f"{row:06}" for row in range(100)], "licence": codes[::4]})
    right = pa.table({"id": [f"{row:06}" for row in range(400)], "reference": codes})
    assert guess_fields(left, right) == (Field("identifier", ("licence",), ("reference",)),)


def test_an_empty_table_has_no_fields():
    assert guess_fields(pa.table({"name": pa.array([], pa.string())})) == ()
