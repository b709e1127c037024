"""What a stored run and ranking answer, and the tables made from them."""

import csv
import tomllib

import numpy as np
import pandas as pd
import pytest

from investigations import pipeline
from investigations.pipeline import KeyedVerdict, RecipeError
from investigations.pipeline.example import write_county


def landlord(run):
    return int(run.row_counts("parcels", np.arange(len(run))).argmax())


def test_the_example_is_the_same_every_time_and_as_large_as_asked(county, tmp_path):
    write_county(tmp_path, permits=400)
    for name, rows in {"permits": 400, "parcels": 6000, "utilities": 16_000}.items():
        assert (tmp_path / f"{name}.csv").read_bytes() == (county.folder / f"{name}.csv").read_bytes()
        assert len(county.tables[name]) == rows


def test_the_order_of_rows_in_the_files_changes_no_score(county, make):
    shuffled = {
        name: make.table(table.cells.to_pandas().sample(frac=1, random_state=1))
        for name, table in county.tables.items()
    }
    run = make.run(shuffled, **dict(county.recipe))
    assert run.ids.equals(county.run.ids)
    assert run.titles.equals(county.run.titles)
    assert run.fingerprints.tolist() == county.run.fingerprints.tolist()
    assert make.rank(run, {1: 8, 2: 0}).scores.tolist() == make.rank(county.run, {2: 0, 1: 8}).scores.tolist()


def test_headers_in_another_spelling_give_the_same_leads(county, make, tmp_path):
    tables = {
        name: make.table(table.cells.to_pandas().rename(columns=lambda header: header.replace("_", " ").upper()))
        for name, table in county.tables.items()
    }
    recipe = pipeline.respelled(county.recipe, tables)
    run = pipeline.build_run(recipe, tables, county.link_sets, [], tmp_path / "run", county.run)
    assert make.measures(run).equals(make.measures(county.run))
    assert run.fingerprints.tolist() == county.run.fingerprints.tolist()
    assert pipeline.respelled(county.recipe, county.tables) == county.recipe


def test_members_near_misses_and_pairs_all_name_their_rows(county):
    run, position = county.run, landlord(county.run)
    ids = {name: table.cells.column(0).to_pylist() for name, table in county.tables.items()}
    members = run.members([50, position]).to_pandas()
    assert members.position.drop_duplicates().tolist() == [50, position]
    assert members.dataset[0] == "permits"
    near = pd.concat(run.near(each).to_pandas() for each in range(len(run)))
    assert len(near)
    assert near.merge(run.all_members.to_pandas(), on=["position", "dataset", "row"]).empty
    for row in pd.concat([members, near]).itertuples():
        assert (row.key, row.primary_key) == (ids[row.dataset][row.row], ids["permits"][row.primary_row])
        if row.pair >= 0:
            (left,), (right,) = run.pair_keys(row.dataset, [row.pair])
            assert {left, right} == {row.key, row.primary_key}
    groups = dict(run.link_groups())
    assert groups[run.ids[position].as_py()]["permits"] == run.row_keys(position)


def test_search_takes_words_in_any_order_case_and_accent(make):
    rows = """
        id,owner_name,address,sum
        A-1,José O'Neill,12 Élan Straße,1
        A-2,JOSEPHINE NEILSON,12 Elm St,2
        A-3,Иван Петров,,3
    """
    run = make.run({"owners": make.table(rows)})
    for text, keys in {
        "oneill, JOSE": ["A-1"],
        "jose 12": ["A-1", "A-2"],
        "elan strasse": ["A-1"],
        "петров": ["A-3"],
        "a-2": ["A-2"],
        "jose петров": [],
        " %* ": ["A-1", "A-2", "A-3"],
    }.items():
        assert sorted(run.keys.filter(run.search(text)).to_pylist()) == keys


def test_search_finds_a_lead_by_a_linked_rows_key(county):
    position = landlord(county.run)
    key = county.run.members_in("parcels", position)["key"][0].as_py()
    assert np.flatnonzero(county.run.search(key)).tolist() == [position]


def test_a_ranking_says_what_moved_and_queues_only_unlabelled_leads(county, make):
    before = make.rank(county.run)
    labels = {int(before.order[0]): 0, int(before.order[150]): 10}
    after = make.rank(county.run, labels, previous=before)
    assert after.labels.to_dict() == labels
    assert sorted([*after.queue, *labels]) == list(range(len(county.run)))
    assert (np.diff(after.scores[after.order]) <= 0).all()
    assert after.ranks[after.order].tolist() == list(range(1, len(county.run) + 1))
    assert after.summary["labels"] == 2
    assert after.summary["moved"]["entered"] == len(set(after.order[:100]) - set(before.order[:100])) > 0


def test_exports_show_verdicts_that_are_newer_than_the_run(county, make):
    run, position = county.run, landlord(county.run)
    ranking, parcels = make.rank(run), run.members_in("parcels", position)["key"].to_pylist()
    key = run.keys[position].as_py()
    verdicts = [KeyedVerdict("parcels", key, parcels[0], False), KeyedVerdict("parcels", key, "R9", True)]
    (lead,) = pipeline.lead_table(ranking, county.tables, [position], {"status": ["new"]}, verdicts).to_pylist()
    assert (lead["status"], lead["key"], lead["permits: permit_id"]) == ("new", key, key)
    assert lead["Properties owned"] == len(parcels)
    assert f"{parcels[0]}: A person said: different" in lead["how parcels matched"]
    assert "R9: A person said: same" in lead["how parcels matched"]

    records = pipeline.record_table(ranking, county.tables, [position], {"status": ["new"]}, verdicts).to_pandas()
    assert records[records.verdict.notna()].record.tolist() == parcels[:1]
    with (county.folder / "parcels.csv").open() as file:
        lines = list(csv.reader(file))
    in_roll = records[records.dataset == "parcels"]
    assert [lines[line - 1][0] for line in in_roll.line] == in_roll["parcels: parcel_id"].tolist() == parcels


def test_an_export_of_no_leads_has_its_columns(county, make):
    ranking = make.rank(county.run)
    for export in (pipeline.lead_table, pipeline.record_table):
        assert export(ranking, county.tables, []).column_names == export(ranking, county.tables, [0]).column_names


def test_labels_are_read_by_key_or_id_and_the_lost_are_listed(county, make):
    keys, ids = county.run.keys.to_pylist(), county.run.ids.to_pylist()
    rows = [(ids[9], keys[0], 4), ("", keys[0], 7), (ids[1], "gone", 10), (ids[2], keys[2], None), ("L0", "gone", 3)]
    labels, lost = pipeline.read_labels(make.table(pd.DataFrame(rows, columns=["ID", "key", "Label"])), county.run)
    assert (labels.to_dict(), lost) == ({0: 5.5, 1: 10}, [6])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("key,label\nSTR-000001,3\nSTR-000002,11\n", "Line 3, column “label”: “11” is not a label"),
        ("key,label\nSTR-000001,high\n", "“high” is not a label"),
        ("key,score\nSTR-000001,3\n", "needs a column “label”"),
    ],
)
def test_bad_labels_are_refused(county, make, text, message):
    with pytest.raises(RecipeError, match=message):
        pipeline.read_labels(make.table(text), county.run)


def test_only_what_changes_the_links_changes_their_signature(county):
    def signatures(recipe):
        return [pipeline.link_signature(recipe, name) for name in ("parcels", "utilities", "permits")]

    def changed(recipe):
        return [now != then for now, then in zip(signatures(recipe), signatures(county.recipe), strict=True)]

    def with_parcels(**settings):
        return county.recipe.changed(links=[county.recipe.links[0].model_copy(update=settings), county.recipe.links[1]])

    assert changed(with_parcels(min_probability=0.9).changed(measures=[])) == [False, False, False]
    assert changed(with_parcels(indexes=8)) == [True, False, False]
    assert changed(with_parcels(same="person")) == [True, False, True]
    taught = pipeline.learn_from_verdicts(county.recipe, [KeyedVerdict("utilities", "STR-000001", "E00000001", True)])
    assert changed(taught) == [False, True, False]
    assert pipeline.parse_recipe(tomllib.loads(pipeline.recipe_toml(taught))) == taught
