"""Linking as a caller sees it: accuracy, sameness of results, small and odd inputs, and verdicts."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from linkage import STAGES, Field, LinkError, LinkSpec, Verdict, common_values, group, link, run_stage
from linkage.compare import Pairs
from linkage.levels import Level
from linkage.model import Model, Patterns
from linkage.spec import MOST_FIELDS
from tests.linkage.words import invented

PEOPLE = ["name", "address"]
LEFT = [["Robert Quill", "12 Larch St"], ["Tarnwick Holdings LLC", "PO Box 7"], ["Maria Brellow", "9 Elm Ave Apt 4"]]
RIGHT = [
    ["QUILL, BOB", "12 LARCH STREET"],
    ["TARNWICK HLDGS", "P.O. BOX 7"],
    ["QUILL, JANE", "12 Larch St"],
    ["Maria Brellow", "400 Pine Rd"],
    ["Tarnwick Holdings II LLC", "PO Box 7"],
]


def test_the_county_is_linked_accurately_and_the_probabilities_can_be_trusted(county, likely):
    found, sure = set(likely(county.links)), set(likely(county.links, 0.95))
    assert 2 * len(found & county.truth) / (len(found) + len(county.truth)) > 0.95
    assert len(sure & county.truth) > 0.99 * len(sure)
    assert len(sure & county.truth) > 0.6 * len(county.truth)


def test_the_order_of_rows_and_the_number_of_threads_change_nothing(county, likely):
    random = np.random.default_rng(0)
    left, right = random.permutation(len(county.permits)), random.permutation(len(county.utilities))
    shuffled = link(county.permits.take(left), county.utilities.take(right), county.spec, threads=5)
    assert {(left[one], right[other]): p for (one, other), p in likely(shuffled, 0).items()} == likely(county.links, 0)


@pytest.mark.parametrize("repeats", [False, True])
def test_stages_run_through_files_give_the_same_links_however_they_are_split(county, tmp_path, repeats):
    right = None if repeats else county.utilities
    for stage in STAGES:
        for part in (2, 0, 1, 0) if stage.sliced else (0,):
            links = run_stage(stage.name, part, 3, tmp_path, county.permits, right, county.spec, threads=1)
    assert len(links.pairs) > 50
    assert links.pairs.equals(link(county.permits, right, county.spec, threads=1).pairs)


def test_three_rows_against_five(link_rows, likely):
    found = likely(link_rows(PEOPLE, LEFT, RIGHT))
    assert set(found) == {(0, 0), (1, 1), (2, 3)}
    assert min(found[0, 0], found[1, 1]) > 0.99
    assert found[2, 3] < 0.9, "a name alone, at another address, must not be sure"


def test_a_household_includes_a_partner_at_its_address(link_rows, likely):
    assert set(likely(link_rows(PEOPLE, LEFT, RIGHT, same="household"))) == {(0, 0), (0, 2), (1, 1), (2, 3)}


@pytest.mark.parametrize(("left", "right"), [([], RIGHT), (LEFT, []), ([], None), ([[None, ""]], [[None, ""]])])
def test_empty_tables_and_blanks_give_no_links(link_rows, left, right):
    links = link_rows(PEOPLE, left, right)
    assert links.counts() == {"links": 0, "matched": 0, "unmatched": len(left), "records": 0}
    assert links.samples() == ([], [])
    assert len(links.sentences([])) == 0


def test_an_address_with_no_name_is_no_link(link_rows, likely):
    right = [["CURRENT RESIDENT", "12 Larch St"], [None, "PO Box 7"]]
    assert likely(link_rows(PEOPLE, LEFT, right)) == {}


def test_companies_are_found_by_name_alone_however_often_they_are_repeated(link_rows, likely):
    words = invented(260)
    left = [[f"{word.title()} Engineering, Inc."] for word in words[:100] for _ in range(3)]
    right = [[f"{word} ENGINEERING {form}"] for word in words[95:200] for form in ("INC", "", "L.L.C.", "INC")]
    right += [[f"{word} {other} CATERING"] for word, other in zip(words[:60], words[200:], strict=True)]
    right += [[f"{words[99]} ENGINEERING"]] * 400
    found = likely(link_rows(["name"], left, right))
    stems = [
        [row[0].split()[0].upper() if "CATERING" not in row[0] else None for row in side] for side in (left, right)
    ]
    assert set(found) == {(i, j) for i, one in enumerate(stems[0]) for j, other in enumerate(stems[1]) if one == other}
    assert min(found.values()) > 0.9


def test_a_common_name_alone_is_weak_and_says_so(link_rows):
    streets = invented(341)
    right = [["Maria Garcia", f"{row + 1} {streets[row]} St"] for row in range(41)]
    right += [[f"{('Maria', 'James')[row % 2]} {word}", f"7 {word} Rd"] for row, word in enumerate(streets[41:])]
    links = link_rows(PEOPLE, [["Maria Garcia", None]], right)
    assert links.column("probability").max() < 0.5
    assert links.evidence([0])[0].sentence == "Name only; 41 records share it"


def test_an_agents_address_links_nobody(link_rows, likely):
    words = invented(600)
    left, right = ([[f"{word} Holdings LLC", "1 Agent Plaza"] for word in part] for part in (words[:300], words[295:]))
    assert set(likely(link_rows(PEOPLE, left, right))) == {(295 + row, row) for row in range(5)}


def test_one_landlord_may_have_thousands_of_records(link_rows, likely):
    right = [["TARNWICK HOLDINGS", "PO Box 7", f"{row + 1} Larch St"] for row in range(3000)]
    links = link_rows(["name", "address", "address2"], [["Tarnwick Holdings LLC", "PO Box 7", "5 Elm Ave"]], right)
    assert len(likely(links, 0.9)) == 3000


def test_a_sure_records_other_address_is_new_evidence(county):
    through = np.flatnonzero((county.links.column("route") == 2) & (county.links.column("probability") >= 0.5))
    pairs = county.links.pairs.take(through).to_pylist()
    assert len(pairs) >= 5
    assert np.mean([(pair["left"], pair["right"]) in county.truth for pair in pairs]) > 0.8
    assert county.links.evidence(through[:1])[0].sentence.endswith("Found through another record of the same party")


def test_repeats_within_one_table(link_rows, likely):
    found = likely(link_rows(PEOPLE, [*LEFT, *RIGHT, LEFT[1]], None), 0.9)
    assert set(found) == {(0, 3), (1, 4), (1, 8), (4, 8)}


def test_thousands_of_copies_are_tied_together_without_pairing_them_all(link_rows, likely):
    assert set(likely(link_rows(PEOPLE, [LEFT[0]] * 5000, None), 0.9)) == {(0, row) for row in range(1, 5000)}


def test_verdicts_override_the_model_even_where_it_proposed_nothing(link_rows, likely):
    verdicts = [Verdict(0, 0, True), Verdict(0, 0, False), Verdict(2, 2, True)]
    found = likely(link_rows(PEOPLE, LEFT, RIGHT, verdicts))
    assert (0, 0) not in found
    assert found[2, 2] > 0.999


def test_verdicts_teach_the_model_about_other_pairs(link_rows, likely):
    words = invented(60)
    left, right = ([[f"{name} {word}", f"7 {word} St"] for word in words] for name in ("Robert", "Helen"))
    taught = {
        same: likely(link_rows(PEOPLE, left, right, [Verdict(n, n, same) for n in range(40)], same="household"), 0)
        for same in (True, False)
    }
    assert taught[True][50, 50] > 0.5 > taught[False].get((50, 50), 0)


def test_placeholders_are_found_from_the_data_and_can_be_edited():
    words = invented(240)
    names = [f"Anna {word}" for word in words[:200]] + ["Owner Suppressed"] * 20 + ["Unknown"] * 20
    addresses = ["1 Agent Plaza"] * 40 + [f"7 {word} St" for word in words[40:]]
    table = pa.table({"name": names, "address": addresses})
    spec = LinkSpec(tuple(Field(kind, (kind,), (kind,)) for kind in PEOPLE))

    def shown(spec):
        return {each.value: (each.count, each.ignored) for each in common_values(table, table, spec)}

    def matched(spec):
        return set(range(240)) - set(link(table, table, spec).unmatched().tolist())

    assert shown(spec) == {"Owner Suppressed": (40, True), "Unknown": (40, True), "1 Agent Plaza": (80, False)}
    assert matched(spec) == set(range(200))
    edited = replace(spec, keep=("Owner Suppressed",), ignore=("1 Agent Plaza", names[50]))
    assert shown(edited)["Owner Suppressed"] == (40, False)
    assert shown(edited)["1 Agent Plaza"] == (80, True)
    assert matched(edited) == set(range(220)) - {50}


def test_progress_rises_and_may_cancel(county):
    shares = []
    link(county.permits, None, county.spec, threads=1, progress=lambda share, phrase: shares.append(share))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.9 < shares[-1] <= 1

    def cancel(share, phrase):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        link(county.permits, county.utilities, county.spec, progress=cancel)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fields": ()}, "between 1 and 12 fields"),
        ({"fields": (Field("name", ("owner",), ("account_name",)),)}, "left table has no column “owner”"),
        ({"same": "family"}, "person or household"),
        ({"min_probability": 0}, "cut-off"),
        ({"family": "hyperplanes", "hash_size": 2}, "4 to 64"),
        ({"indexes": 0}, "indexes"),
    ],
)
def test_a_bad_request_says_what_is_wrong(county, change, message):
    with pytest.raises(LinkError, match=message):
        link(county.permits, county.utilities, replace(county.spec, **change))


def test_too_many_pairs_are_refused(link_rows):
    with pytest.raises(LinkError, match="49,000,000 matching pairs"):
        link_rows(PEOPLE, [LEFT[1]] * 7000, [RIGHT[1]] * 7000)


def test_odd_cells_are_read_safely(link_rows, likely):
    odd = [
        "x " * 5000,
        "9" * 400,
        "& & ,",
        "#",
        "-",
        "BOX",
        "\x00\x1f",
        "🙂 🙂",
        "a & " * 90,
        "1-2-3-4-5-6-7-8-9-1-2",
        "Jr",
    ]
    kinds = ["name", "address", "date", "identifier", "text"]
    rows = [[value] * 5 for value in odd] + [[*LEFT[0], "1980-03-25", "4417", "Plumber"]]
    assert likely(link_rows(kinds, rows, rows))[len(odd), len(odd)] > 0.99


def test_reading_links_needs_no_compiler(county, tmp_path):
    county.links.save(tmp_path)
    program = """
import sys, pathlib, linkage
links = linkage.Links.load(pathlib.Path(sys.argv[1]))
links.evidence([0]), linkage.group(links.left_rows, {"utilities": links}), linkage.guess_fields, linkage.STAGES
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


def test_cached_kernels_load_without_the_rest_of_the_compiler(county):
    program = """
import sys, leadline, linkage.job
linkage.job.load_kernels()
sys.exit("numba.np.arraymath" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_partners_stay_two_persons_whatever_they_share(link_rows, likely):
    words, kinds = invented(80), ["name", "address", "address2"]
    left, right = [], []
    for word in words:
        places = [f"7 {word} St", f"9 {word[::-1]} Rd"]
        left += [[f"Robert {word}", *places], [f"Helen {word}", *places]]
        right += [[f"{word}, ROBERT", *places], [f"{word}, HELEN", *places], [f"{word}, ROBERT & HELEN", *places]]
    links = link_rows(kinds, left, right)
    assert set(likely(links)) == {(row, row // 2 * 3 + own) for row in range(160) for own in (row % 2, 2)}
    assert len(group(160, {"roll": links}, link_rows(kinds, left, None))) == 160
    assert len(group(160, {"roll": link_rows(kinds, left, right, same="household")})) == 80


@pytest.mark.parametrize("name", ["Tarnwick", "Q&T Larch"])
def test_a_short_company_name_matches_itself_among_many_people(link_rows, likely, name):
    words = invented(600)
    left, right = ([[f"Anna {word}"] for word in part] for part in (words[:300], words[290:]))
    assert likely(link_rows(["name"], [[name], *left], [[name.upper()], *right]))[0, 0] > 0.7


def test_the_most_fields_can_be_linked_whatever_their_levels():
    assert len(Level) ** MOST_FIELDS <= 2**64
    fields = (Field("name", ("name",), ("name",)), *[Field("identifier", ("code",), ("code",))] * (MOST_FIELDS - 1))
    left, right = (pa.table({"name": [name], "code": ["4417"]}) for name in ("Luis Brello", "BRELLO, JOSE LUIS"))
    pairs = Pairs(*np.zeros((2, 1), int), np.full((MOST_FIELDS, 1), Level.VALUE_SAME), *np.ones((2, MOST_FIELDS, 1)))
    pairs.levels[0] = max(Level)
    assert Patterns(pairs, Model.default(LinkSpec(fields), 1)).cells[0].tolist() == [max(Level)]
    assert link(left, right, LinkSpec(fields)).counts()["links"] == 1
