"""Leads keep their ids from run to run."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from investigations.pipeline import KeyedVerdict, find_rows, row_keys, suggest_key
from investigations.pipeline.hashing import hash_texts
from investigations.pipeline.identity import Ledger, id_texts, identify


class History:
    """Runs written as "ab c": a word is a lead, and a letter a row."""

    def __init__(self, first):
        self.ledger = Ledger.empty()
        self.first = self.run(first)

    def run(self, text):
        groups = text.split()
        leads = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        result = identify(hash_texts(pa.array(list("".join(groups)))), leads, self.ledger, same_file=False)
        self.ledger = result.ledger
        self.new = [group for group, is_new in zip(groups, result.is_new, strict=True) if is_new]
        self.redirects = dict(zip(result.redirected_ids.tolist(), np.array(groups)[result.redirected_to], strict=True))
        return dict(zip(groups, result.ids.tolist(), strict=True))


def test_an_id_never_changes_between_versions():
    assert id_texts(hash_texts(pa.array(["STR-000804"])) >> np.uint64(4)).to_pylist() == ["L2HJBA5SDFD51"]


def test_in_a_merge_the_larger_part_keeps_its_id_and_the_other_redirects():
    history = History("a bc d")
    merged = history.run("abc d")
    assert merged == {"abc": history.first["bc"], "d": history.first["d"]}
    assert history.redirects == {history.first["a"]: "abc"}


def test_a_part_that_splits_off_gets_an_unused_id_even_if_the_old_id_came_from_its_key():
    history = History("abc")
    split = history.run("a bc")
    assert split["bc"] == history.first["abc"] != split["a"]
    assert (history.redirects, history.new) == ({}, [])


def test_after_a_merge_is_undone_the_retired_id_follows_its_own_rows():
    history = History("a bc")
    history.run("abc")
    apart = history.run("a bc")
    assert apart["a"] not in history.first.values()
    assert history.redirects == {history.first["a"]: "a"}


def test_a_lead_that_goes_and_comes_back_is_the_same_lead():
    history = History("ab c")
    history.run("c d")
    assert (history.new, history.redirects) == (["d"], {})
    assert history.run("b c d")["b"] == history.first["ab"]
    assert history.new == []


def test_rows_that_return_do_not_take_an_id_from_the_lead_that_has_it():
    history = History("abc")
    history.run("c")
    assert history.run("ab c")["c"] == history.first["abc"]


def test_through_random_regroupings_ids_are_unique_and_only_go_to_leads_that_share_a_row():
    rng, history = np.random.default_rng(0), History("a")
    held = {history.first["a"]: {"a"}}
    for _ in range(60):
        letters = rng.permutation(list("abcdefghijkl"))[: rng.integers(1, 13)]
        leads = history.run("".join(letter + " " * (rng.random() < 0.5) for letter in letters))
        assert len(set(leads.values())) == len(leads)
        assert not set(history.redirects) & set(leads.values())
        for rows, lead_id in leads.items():
            assert held.setdefault(lead_id, set(rows)) & set(rows)
            held[lead_id] |= set(rows)


PAYMENTS = pd.DataFrame(
    {
        "payment_id": ["P-1", "P-2", "P-3", "P-4"],
        "vendor_name": ["Quill & Daughters", "Orsolya Fenwick", "Brightmoor Paving", "Tobias Ashgrove"],
        "amount": [120.5, 80, 9000, 45],
    }
)


def by_key(run, values):
    return dict(zip(run.keys.to_pylist(), np.asarray(values).tolist(), strict=True))


def test_reordered_rows_and_a_new_column_change_nothing(make):
    first = make.run({"payments": make.table(PAYMENTS)})
    later = PAYMENTS[::-1].assign(remark=list("wxyz"))[["remark", *PAYMENTS.columns]]
    second = make.run({"payments": make.table(later)}, previous=first)
    assert all(re.fullmatch("L[0-9A-Z]{12}", lead_id) for lead_id in first.ids.to_pylist())
    assert second.ids.equals(first.ids)
    assert second.fingerprints.tolist() == first.fingerprints.tolist()
    assert not second.is_new.any()


def test_next_months_file_marks_new_and_changed_leads_until_the_file_changes_again(make):
    first = make.run({"payments": make.table(PAYMENTS)})
    later = PAYMENTS.replace({80: 81, "P-4": "P-5"})
    second = make.run({"payments": make.table(later)}, previous=first)
    before, after = by_key(first, first.fingerprints), by_key(second, second.fingerprints)
    assert sorted(key for key in after if after[key] == before.get(key)) == ["P-1", "P-3"]
    assert second.position(by_key(first, first.ids)["P-4"]) is None
    rerun = make.run({"payments": make.table(later)}, previous=second, seed=5)
    assert second.keys.filter(second.is_new).to_pylist() == rerun.keys.filter(rerun.is_new).to_pylist() == ["P-5"]
    assert not make.run({"payments": make.table(later[1:])}, previous=rerun).is_new.any()


def test_ids_outlive_a_filter_and_a_change_of_key_columns(make):
    tables = {"payments": make.table(PAYMENTS)}
    first = make.run(tables)
    filtered = make.run(tables, previous=first, filters=[{"of": "amount", "test": "above", "value": 100}])
    assert filtered.position(by_key(first, first.ids)["P-3"]) is None
    assert filtered.locate(["P-3", "no such key"]).tolist() == [-1, -1]
    rekeyed = make.run(tables, previous=filtered, datasets={"payments": {"key": ["vendor_name"]}})
    assert by_key(rekeyed, rekeyed.ids)["BRIGHTMOOR PAVING"] == by_key(first, first.ids)["P-3"]


def test_an_id_that_many_rows_share_is_not_the_key(make):
    shared = PAYMENTS.assign(agency_id=["D-1", "D-1", "D-2", "D-2"])[["agency_id", *PAYMENTS.columns]]
    assert suggest_key(make.table(shared)) == ("payment_id",)
    assert suggest_key(make.table(shared.drop(columns="payment_id"))) == ("agency_id", "vendor_name")


def test_an_id_that_passed_to_somebody_else_is_noticed(make):
    run = make.run({"payments": make.table(PAYMENTS)})
    position = run.locate(["P-2"])[0]
    assert run.still_named(position, "FENWICK, Orsolya M.")
    assert not run.still_named(position, "Tobias Fenwick")


def test_repeats_are_numbered_by_their_cells_and_not_by_their_order(make):
    rows = pd.DataFrame({"name": ["Zoë  O'Hara", "ZOE OHARA", "Zoe Ohara.", None], "town": "Elm", "sum": [3, 1, 2, 4]})
    tables = [make.table(rows), make.table(rows[::-1])]
    forwards, backwards = (row_keys(table, ["name", "town"]).to_pylist() for table in tables)
    assert forwards == backwards[::-1] == ["ZOE OHARA | ELM #3", "ZOE OHARA | ELM", "ZOE OHARA | ELM #2", " | ELM"]
    assert row_keys(tables[0], ["name", "town"], np.array([2])).to_pylist() == ["ZOE OHARA | ELM #2"]
    assert find_rows(tables[0], ["name", "town"], ["ZOE OHARA | ELM #3", "ZOE OHARA | ELM #4"]).tolist() == [0, -1]


@pytest.mark.parametrize(
    ("ids", "keys"),
    [
        (["a-1", "A-1", "b-2"], ["a-1", "A-1", "b-2"]),
        (["a-1", "a-1", "b-2"], ["a-1", "a-1 #2", "b-2"]),
        (["a 1", "A 1", "b-2"], ["A 1", "A 1 #2", "b-2"]),
        (["a\xa01", "A\xa01", "b-2"], ["A 1", "A 1 #2", "b-2"]),
        (["'01-1", "01-1", "b-2"], ["01-1", "01-1 #2", "b-2"]),
        (["a-1", None, "b-2"], ["a-1", "(blank)", "b-2"]),
        (["28577", "28577.0", "31002"], ["28577", "28577 #2", "31002"]),
    ],
)
def test_a_row_has_the_same_key_alone_as_among_all(make, ids, keys):
    table = make.table(pd.DataFrame({"permit_id": ids, "fee": [1, 2, 3]}).iloc[:, ::-1])
    assert row_keys(table, ["permit_id"]).to_pylist() == keys
    assert row_keys(table, ["permit_id"], np.array([2, 1])).to_pylist() == [keys[2], keys[1]]
    assert find_rows(table, ["permit_id"], keys).tolist() == [0, 1, 2]


def test_verdicts_merge_and_split_leads_and_carried_ids_do_not_change_the_ranking(county, make, tmp_path):
    run = county.run
    sizes = run.row_counts("permits", np.arange(len(run)))
    large, small = run.row_keys(int(sizes.argmax())), run.row_keys(int(sizes.argmin()))
    verdicts = [
        KeyedVerdict("permits", large[1], small[0], True),
        *(KeyedVerdict("permits", large[0], other, False) for other in large[1:]),
        KeyedVerdict("parcels", large[0], "gone", True),
    ]
    carried = county.run_again(tmp_path / "carried", verdicts, run)
    merged, split = carried.locate([large[1], large[0]])
    assert carried.ids[merged] == run.ids[int(sizes.argmax())]
    assert carried.position(run.ids[int(sizes.argmin())].as_py()) == merged
    assert carried.ids[split] not in run.ids
    assert [verdict["right_key"] for verdict in carried.summary["lost_verdicts"]] == ["gone"]

    fresh = county.run_again(tmp_path / "fresh", verdicts)
    assert not fresh.ids.equals(carried.ids)
    assert fresh.keys.equals(carried.keys)
    assert make.rank(fresh, {3: 9}).scores.tolist() == make.rank(carried, {3: 9}).scores.tolist()


def test_an_id_that_a_spreadsheet_wrote_as_a_decimal_keeps_its_key(make):
    table = make.table(PAYMENTS.assign(payment_id=[28577.0, 31002.0, 40118.0, 52960.0]))
    assert row_keys(table, ["payment_id"]).to_pylist() == ["28577", "31002", "40118", "52960"]
