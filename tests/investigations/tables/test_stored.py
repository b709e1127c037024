"""Stored tables, their profile, and browsing them, checked against pandas."""

import importlib
import json
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from investigations.tables import RowQuery, StoredTable, TableError, Unfinished, browse, read_table, stored
from investigations.tables.arrays import take_from_each

COUNT = 1500


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "lot": random.integers(1, 400, COUNT),
            "owner": random.choice(["Ida Muñoz", "TOM MUNOZ", "uma (weiss)", "Vic Tran", None], COUNT),
            "value": np.where(random.random(COUNT) < 0.1, 0, np.round(random.lognormal(9, 2, COUNT), 2)),
            "rooms": np.where(random.random(COUNT) < 0.2, np.nan, random.integers(1, 40, COUNT)),
            "sold": pd.to_datetime(random.integers(10_000, 19_000, COUNT), unit="D"),
        }
    )


@pytest.fixture(scope="module")
def tables(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    frame.to_csv(folder / "roll.csv", index=False)
    fresh = read_table(folder / "roll.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored, "BATCH_BYTES", 9000)
        fresh.save(folder / "table")
    return fresh, StoredTable(folder / "table")


def test_a_stored_table_says_what_the_fresh_one_does(tables):
    fresh, kept = tables
    assert kept.cells["lot"].num_chunks > 3
    assert (kept.receipt, kept.profile, kept.columns) == (fresh.receipt, fresh.profile, fresh.columns)
    assert kept.cells.equals(fresh.cells) and kept.lines.tolist() == fresh.lines.tolist()
    assert all(kept.values(name).equals(fresh.values(name)) for name in fresh.names)
    for rows in ([], [1499, 0, 700, 0], range(COUNT)):
        assert kept.take(rows).to_pylist() == [fresh.cells.slice(row, 1).to_pylist()[0] for row in rows]
    with pytest.raises(IndexError):
        kept.take([COUNT])


def test_another_format_version_is_refused(read, tmp_path):
    read("a\n1\n").save(tmp_path)
    description = json.loads((tmp_path / "table.json").read_text())
    (tmp_path / "table.json").write_text(json.dumps(description | {"format_version": 99}))
    with pytest.raises(TableError, match="another version"):
        StoredTable(tmp_path)


def test_the_profile_agrees_with_pandas(tables, frame):
    profiles = {profile.name: profile for profile in tables[1].profile}
    for name, profile in profiles.items():
        assert (profile.filled, profile.distinct) == (frame[name].count(), frame[name].nunique())
        assert [count for _, count in profile.commonest] == frame[name].value_counts().head(8).tolist()
    for name in ("value", "rooms"):
        profile, numbers = profiles[name], frame[name]
        assert (profile.minimum, profile.median, profile.maximum) == pytest.approx(
            numbers.quantile([0, 0.5, 1]).tolist()
        )
        assert profile.zeros == (numbers == 0).sum()
        assert sum(bar.count for bar in profile.histogram) == profile.filled
        assert all(bar.count == numbers.between(bar.low, bar.high, "left").sum() for bar in profile.histogram[1:-1])
    assert (profiles["value"].log_scale, profiles["rooms"].log_scale) == (True, False)
    assert profiles["sold"].maximum == str(frame["sold"].max().date())


@pytest.mark.parametrize("name", ["lot", "owner", "rooms", "sold"])
@pytest.mark.parametrize("descending", [False, True])
def test_sorted_pages_agree_with_pandas(tables, frame, monkeypatch, name, descending):
    monkeypatch.setattr(importlib.import_module("investigations.tables.browse"), "FIRST_ROWS", 16)
    keys = frame[name].str.lower() if name == "owner" else frame[name]
    expected = keys.sort_values(ascending=not descending, kind="stable").index.tolist()
    for offset in (0, 700, 1490, 5000):
        page = browse(tables[1], RowQuery(sort=name, descending=descending), offset, 15)
        assert (page.total, page.rows.tolist()) == (COUNT, expected[offset : offset + 15])
        assert page.lines.tolist() == [row + 2 for row in page.rows]


@pytest.mark.parametrize(
    ("search", "owners"),
    [
        ("MUÑOZ", ["Ida Muñoz", "TOM MUNOZ"]),
        ("munoz, ida", ["Ida Muñoz"]),
        ('"munoz ida"', []),
        ("(weiss)", ["uma (weiss)"]),
        (".* \\", []),
    ],
)
def test_search_takes_words_in_any_order_case_and_accent(tables, frame, search, owners):
    expected = frame[frame["owner"].isin(owners)].sort_values("value", kind="stable").index.tolist()
    page = browse(tables[1], RowQuery(search=search, sort="value"), 0, 20)
    assert (page.total, page.rows.tolist()) == (len(expected), expected[:20])


@pytest.mark.parametrize("name", ["lot", "owner", "sold"])
def test_a_sort_copes_with_parts_in_which_the_search_found_nothing(tables, frame, name):
    row = int(frame["value"].idxmax())
    assert browse(tables[1], RowQuery(search=str(frame["value"][row]), sort=name)).rows.tolist() == [row]


def test_a_search_and_a_sort_that_run_out_of_time_go_on_where_they_stopped(tables, frame):
    table, query, reports = StoredTable(tables[1].folder), RowQuery(search="munoz", sort="rooms"), []
    for _ in range(2 * len(table.parts)):
        try:
            page = browse(table, query, 0, COUNT, seconds=0)
        except Unfinished as unfinished:
            reports.append((unfinished.doing, unfinished.share))
    shares = [done / len(table.parts) for done in range(1, len(table.parts))]
    assert reports == [(doing, share) for doing in ("Searching", "Sorting") for share in shares]
    expected = frame[frame["owner"].isin(["Ida Muñoz", "TOM MUNOZ"])].sort_values("rooms", kind="stable")
    assert page.rows.tolist() == expected.index.tolist()


def test_rows_are_narrowed_to_a_value_a_blank_or_a_remark(tables, frame, read, tmp_path):
    assert browse(tables[1], RowQuery(column="owner", value="Vic Tran")).total == (frame["owner"] == "Vic Tran").sum()
    assert browse(tables[1], RowQuery(column="rooms")).total == frame["rooms"].isna().sum()
    read("owner,paid\nIda,1\nTom,lots\nUma,2\n").save(tmp_path)
    assert browse(StoredTable(tmp_path), RowQuery(remark=0)).cells["owner"].to_pylist() == ["Tom"]


@pytest.mark.parametrize(
    "ids",
    [
        [f"P{n:04}" for n in range(700)],
        [f"P{n:04}" for n in range(700)] + ["P0699"],
        [f"P{n:04}" for n in range(700)] + [" P0003"],
        [f"P{n:04}" for n in range(700)] + [""],
    ],
    ids=["ascending", "the last twice", "an early one again", "a blank"],
)
def test_ids_that_start_in_order_are_counted_as_any_others(read, ids):
    table = read("permit_id,owner\n" + "".join(f"{each},Ida Marsh\n" for each in ids))
    counts = Counter(filter(None, map(str.strip, ids)))
    profile = table.profile[0]
    assert (profile.filled, profile.distinct, profile.commonest[0]) == (counts.total(), 700, counts.most_common(1)[0])
    assert any(finding.kind == "repeated_rows" for finding in table.findings) == (counts.total() > 700)


@pytest.mark.parametrize("count", [0, 7, 900])
@pytest.mark.parametrize("width", [1, 3])
def test_rows_are_taken_in_any_order_from_columns_in_any_pieces(count, width):
    rows, numbers = np.random.default_rng(count).integers(1000, size=count), np.arange(1000)
    columns = [pa.chunked_array(np.array_split(numbers * n, 3 * n)) for n in range(1, width + 1)]
    taken = take_from_each(columns, rows)
    assert [column.to_pylist() for column in taken] == [(rows * n).tolist() for n in range(1, width + 1)]
