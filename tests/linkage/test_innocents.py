"""People and companies who resemble a party, live beside it or are related to it, and must stay apart from it."""

import numpy as np
import pytest

from linkage import Verdict, group
from tests.linkage.words import invented

PEOPLE = ["name", "address"]
FIRST_NAMES = ["Robert", "Helen", "James", "Susan", "Thomas", "Laura", "Peter", "Nancy", "George", "Diane"]


def strangers(words):
    return [[f"{FIRST_NAMES[row % 10]} {word}", f"{row + 1} {word[::-1]} Rd"] for row, word in enumerate(words)]


@pytest.mark.parametrize("same", ["person", "household"])
def test_tables_that_share_addresses_and_no_names_have_no_links(link_rows, likely, same):
    words = invented(1500)
    left = [[f"{FIRST_NAMES[row % 5]} {words[row]}", f"7 {words[1000 + row]} St"] for row in range(500)]
    right = [[f"{FIRST_NAMES[5 + row % 5]} {words[500 + row]}", f"7 {words[1000 + row]} St"] for row in range(500)]
    assert likely(link_rows(PEOPLE, left, right, same=same)) == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Robert {}", "Helen {}"),
        ("Robert {} Jr", "Robert {} Sr"),
        ("John A {}", "John B {}"),
        ("Jason {}", "Mason {}"),
        ("{} Holdings LLC", "{} Holdings II LLC"),
        ("{} Phase One LLC", "{} Phase Two LLC"),
        ("North {} Rentals", "South {} Rentals"),
    ],
)
def test_relatives_who_share_a_home_and_a_telephone_stay_apart(link_rows, one, other):
    kinds, words = ["name", "address", "identifier"], invented(200)
    phones = np.random.default_rng(0).integers(2 * 10**9, 10**10, 200)
    rows = [
        [name.format(word), f"7 {word[::-1]} St", str(phone)]
        for word, phone in zip(words, phones, strict=True)
        for name in (one, other)
    ]
    assert len(group(400, {"roll": link_rows(kinds, rows, rows[::2])}, link_rows(kinds, rows, None))) == 400


def test_a_name_alone_counts_for_less_among_a_people_with_few_surnames(link_rows, likely):
    words = invented(4000)
    names = ["Minh Nguyen", "Minh Quillet"]
    crowd = [[f"{word} {name.split()[1]}", f"9 {word} Ave"] for name in names for word in words[:20]]
    crowd += [[f"Minh {word}", f"3 {word} Ave"] for word in words[20:30]]
    left = [[name, None] for name in names] + strangers(words[100:300])
    right = [[name, f"{row + 5} Elm St"] for row, name in enumerate(names)] + crowd + strangers(words[200:])
    found = likely(link_rows(PEOPLE, left, right), 0)
    assert found[0, 0] < 0.7
    assert found[1, 1] > 0.9


def test_a_company_is_found_at_every_other_address(link_rows, likely):
    words = invented(900)
    left = [["Tarnwick Holdings LLC", "PO Box 7"], *strangers(words[:100])]
    right = [["TARNWICK HOLDINGS", f"{row + 1} {word} St"] for row, word in enumerate(words[300:600])]
    links = link_rows(PEOPLE, left, right + strangers(words[:100]) + strangers(words[600:]))
    assert {other for one, other in likely(links, 0.01) if one == 0} == set(range(300))


@pytest.mark.parametrize("crowd", [0, 200])
@pytest.mark.parametrize("father", ["BRELLO JOSE LUIS", "BRELLO, JOSE LUIS", "Jose Luis Brello"])
def test_a_middle_name_used_as_a_first_name_is_only_a_possible_match(link_rows, father, crowd):
    others = strangers(invented(crowd))
    links = link_rows(PEOPLE, [["Luis Brello", "12 Larch St"], *others], [[father, "12 LARCH ST"], *others])
    (evidence,) = links.evidence([0])
    assert 0.5 < evidence.probability < 0.84
    assert evidence.sentence == "One's first name is the other's middle name (they may be relatives), same address"


def test_a_middle_name_is_enough_for_a_household_or_with_three_other_fields(link_rows, likely):
    others = [[*row, str(7919 * at + 10**6), f"{1930 + at}-01-02"] for at, row in enumerate(strangers(invented(60)))]
    left, right = (
        [[name, "12 Larch St", "5550104477", "1980-03-25"], *others] for name in ("Luis Brello", "BRELLO, JOSE LUIS")
    )
    assert (0, 0) in likely(link_rows(PEOPLE, left, right, same="household"), 0.95)
    assert (0, 0) in likely(link_rows([*PEOPLE, "identifier", "date"], left, right), 0.95)
    # An address that is given twice is one field.
    left, right = ([[*row[:3], row[1]] for row in rows] for rows in (left, right))
    assert likely(link_rows([*PEOPLE, "identifier", "address2"], left, right))[0, 0] < 0.84


def test_a_record_that_names_both_does_not_make_a_father_his_son(link_rows, likely):
    others = strangers(invented(200))
    right = [["BRELLO, LUIS & JOSE LUIS", "12 Larch St Apt 4"], ["BRELLO, JOSE LUIS", "12 Larch St Apt 4"]]
    found = likely(link_rows(PEOPLE, [["Louis Brello", "12 Larch St Apt 4"], *others], right + others + others), 0)
    assert found[0, 1] < 0.84 < found[0, 0]


@pytest.mark.parametrize(("road", "crossed"), [("CR 18", True), ("State Highway 18", False)])
def test_the_kind_of_a_road_counts_across_two_address_fields(link_rows, road, crossed):
    left, right = [["Robert Quill", "120 County Road 18", "7 Elm St"]], [["Robert Quill", "PO Box 9", f"120 {road}"]]
    links = link_rows([*PEOPLE, "address2"], left, right, [Verdict(0, 0, False)])
    assert links.agrees(1).tolist() == [crossed]
