"""People and companies who resemble a party, live beside it or are related to it, and must stay apart from it."""

import numpy as np
import pytest

from linkage import group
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
