"""Measures and filters, as a recipe asks for them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from investigations import pipeline
from investigations.pipeline import KeyedVerdict, RecipeError

LOTS = """
    row,lot_id,owner_name,zip,class,value,area,bought,sold
    1,A-1,Ines Marlowe,02134,house,100,10,2020-01-01,2020-01-31
    2,A-2,Piet Vandersol,02134-0917,house,300,0,2020-02-28,2020-03-01
    3,A-3,City of Larkfield,02134,park,5000,30,2001-05-05,
    4,A-4,Noor Castellan,02199,house,200,20,2019-12-31,2019-12-30
"""
PERMITS = """
    permit_id,name,mail,rental,type
    S-1,Ottoline Brackwater,14 Heron Bluff Rd,14 Heron Bluff Rd,room
    S-2,Ottoline Brackwater,14 Heron Bluff Rd,902 Quarry Dell Ln,whole
    S-3,Casimir Underhollow,77 Saffron Vale Ct,77 Saffron Vale Ct,room
    S-4,Philippa Dunmarrow,310 Osprey Bend Dr,5 Thistle Run St,whole
"""
PARCELS = """
    parcel_id,owner,owner_mail,situs,exemptions,value
    R-1,BRACKWATER OTTOLINE,14 HERON BLUFF RD,14 HERON BLUFF RD,HS,100
    R-2,BRACKWATER OTTOLINE,14 HERON BLUFF RD,902 QUARRY DELL LN,HS;OV65,300
    R-3,UNDERHOLLOW CASIMIR,77 SAFFRON VALE CT,77 SAFFRON VALE CT,HS,250
    R-4,UNDERHOLLOW CASIMIR,77 SAFFRON VALE CT,61 LARCH POINT AVE,,50
    R-5,YARROWGATE LEOPOLD,8 MILL POND PL,8 MILL POND PL,HS,400
"""
FIELDS = [("name", "name", "owner"), ("address", "mail", "owner_mail"), ("address", "rental", "situs")]
LINKS = [{"dataset": "parcels", "fields": [{"kind": kind, "left": [one], "right": [two]} for kind, one, two in FIELDS]}]
EXEMPT = {"column": "exemptions", "test": "contains", "value": "hs"}
WHOLE = {"column": "type", "of_primary": True, "test": "is", "value": "whole"}


def summary(name, how="count", *where, **settings):
    return {"name": name, "kind": "summary", "dataset": "parcels", "how": how, "where": where, **settings}


def test_automatic_measures_never_come_from_ids_row_numbers_or_zip_codes(make):
    run = make.run({"lots": make.table(LOTS)})
    assert [(measure.name, measure.kind) for measure in run.measures] == [
        ("Class", "category"),
        ("Value", "number"),
        ("Area", "number"),
    ]
    assert run.recipe.datasets["lots"].key == ("lot_id",)


def test_every_kind_of_measure_on_one_table(make):
    measures = [
        {"name": "ZIP3", "kind": "prefix", "of": "zip"},
        {"name": "area", "kind": "fill", "of": "area", "by": ["zip", "ZIP3"], "min_peers": 2, "zero_is_missing": True},
        {"name": "Rate", "kind": "arithmetic", "how": "ratio", "of": ["value", "area"]},
        {"name": "Against", "kind": "relative", "of": "value", "by": "class", "centre": "median"},
        {"name": "Held", "kind": "days_between", "start": "bought", "end": "sold"},
        {"name": "Rare", "kind": "rarity", "of": "zip"},
    ]
    run = make.run({"lots": make.table(LOTS)}, automatic_measures=False, measures=measures)
    found = make.measures(run)
    assert found["ZIP3"].tolist() == ["021"] * 4
    expected = [
        [10, 10, 0.5, 30, 4 / 3],
        [20, 15, 1.5, 2, 4 / 3],
        [30, 5000 / 30, 1, np.nan, 4 / 3],
        [20, 10, 1, -1, 4],
    ]
    assert_array_equal(found.drop(columns="ZIP3"), expected)
    assert [run.keys.filter(run.filled(name)).to_pylist() for name in ("m1", "m2", "m3")] == [["A-2"], ["A-2"], []]


def test_filters_count_what_they_drop_and_a_dropped_lead_is_nobodys_peer(make):
    filters = [
        {"of": "owner_name", "test": "starts_with", "value": ["city of", "state of"]},
        {"of": "bought", "test": "below", "value": "2020-01-01"},
    ]
    measures = [{"name": "Against", "kind": "relative", "of": "value", "by": "zip"}]
    run = make.run({"lots": make.table(LOTS)}, measures=measures, filters=filters)
    assert [rule["dropped"] for rule in run.summary["filters"]] == [1, 1]
    assert make.measures(run)["Against"].to_dict() == {"A-1": 0.5, "A-2": 1.5}


def test_summaries_count_a_row_once_and_conditions_see_how_it_matched(make):
    tables = {"permits": make.table(PERMITS), "parcels": make.table(PARCELS)}
    at_a_rental, elsewhere = ({"column": "situs", "test": test} for test in ("matched", "did_not_match"))
    measures = [
        summary("Exempt", "count", EXEMPT),
        summary("Exempt rentals", "count", EXEMPT, at_a_rental),
        summary("Exempt whole rentals", "count", EXEMPT, at_a_rental, WHOLE),
        summary("Not rented", "sum", elsewhere, column="value"),
        summary("Kinds", "distinct", column="exemptions"),
    ]
    run = make.run(tables, links=LINKS, measures=measures)
    found = make.measures(run).set_axis(["Ottoline", "Casimir", "Philippa"])
    assert found.fillna(-1).to_dict("list") == {
        "Rows in permits": [2, 1, 1],
        "Type": ["room", "room", "whole"],
        "Matches in parcels": [2, 2, 0],
        "Total value": [400, 300, 0],
        "Average value": [200, 150, -1],
        "Highest value": [300, 250, -1],
        "Exempt": [2, 1, 0],
        "Exempt rentals": [2, 1, 0],
        "Exempt whole rentals": [1, 0, 0],
        "Not rented": [0, 50, 0],
        "Kinds": [2, 1, 0],
    }
    assert run.unmatched("parcels").tolist() == [3]

    verdicts = [KeyedVerdict("parcels", "S-1", "R-2", False), KeyedVerdict("parcels", "S-4", "R-5", True)]
    judged = make.measures(make.run(tables, links=LINKS, measures=measures, verdicts=verdicts))
    assert judged[["Exempt", "Exempt whole rentals"]].to_numpy().tolist() == [[1, 0], [1, 0], [1, 0]]


def test_no_matches_at_all_still_ranks_and_exports(make):
    tables = {
        "permits": make.table(PERMITS),
        "parcels": make.table(PARCELS.splitlines()[1] + "\n" + PARCELS.splitlines()[-1]),
    }
    run = make.run(
        tables, links=LINKS, measures=[summary("On rentals", "count", {"column": "situs", "test": "matched"})]
    )
    ranking = make.rank(run)
    assert run.summary["datasets"]["parcels"]["unmatched"] == 4
    assert pipeline.lead_table(ranking, tables, ranking.order)["Matches in parcels"].to_pylist() == [0, 0, 0]
    assert len(pipeline.record_table(ranking, tables, ranking.order)) == 4


def test_one_row_is_one_lead(make):
    run = make.run({"gifts": make.table("donor_name,amount\nInes Marlowe,25\n")})
    assert run.titles.to_pylist() == ["Ines Marlowe"]
    assert np.isfinite(make.rank(run, {0: 7}).scores).all()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"filters": [{"of": "value", "test": "above", "value": 0}]}, "no leads to rank: “value is above 0” drops 4"),
        ({"automatic_measures": False}, "nothing to rank lots by"),
        ({"title": ["Owner name"]}, "no column “Owner name” in lots. Did you mean “owner_name”"),
        ({"filters": [{"of": "value", "test": "above", "value": "lots"}]}, "cannot be compared with “lots”"),
        ({"filters": [{"of": "value", "test": "above", "value": "nan"}]}, "cannot be compared with “nan”"),
        ({"filters": [{"of": "value", "test": "is"}]}, "In filters, number 1: “is” needs a value"),
        ({"measures": [summary("Sum", "sum", dataset="lots", column="zip")]}, "“Sum”: “zip” holds text"),
        ({"measures": [summary("Last", "maximum", dataset="lots", column="sold")]}, "A date cannot be ranked"),
        ({"measures": [summary("Rows")]}, "parcels is not linked to lots"),
        ({"measures": [{"name": "Loop", "kind": "rarity", "of": "Loop"}]}, "“Loop” must come before"),
        (
            {"measures": [{"name": "Odd", "kind": "rarity", "of": "zip", "colour": 1}]},
            "colour: there is no such setting",
        ),
        ({"ranking": {"weights": {"hunch": 1}}}, "no score called 'hunch'"),
        ({"primary": "plots"}, "“plots” is not among the datasets"),
    ],
)
def test_a_recipe_that_cannot_be_followed_says_why(make, parts, message):
    with pytest.raises(RecipeError, match=message):
        make.run({"lots": make.table(LOTS)}, **parts)


def test_a_column_that_could_be_read_two_ways_asks_which(make):
    tables = {"gifts": make.table("donor_name,amount,given\nInes Marlowe,25,01/02/2024\nPiet Vandersol,5,03/04/2024")}
    with pytest.raises(RecipeError, match=r"01/02/2024.*month_first or day_first"):
        make.run(tables, filters=[{"of": "given", "test": "below", "value": "2024-02-01"}])


def test_a_table_with_no_rows_says_so(make):
    with pytest.raises(RecipeError, match="gifts has no rows"):
        make.run({"gifts": make.table("donor_name,amount\n")})


def test_a_preview_shows_what_a_run_would_give(county):
    name = "Homestead exemptions"
    preview = pipeline.preview_measure(county.recipe, county.tables, name, county.run)
    values = pd.Series(county.run.column("m1"))
    assert county.run.measures[1].name == name
    assert preview.bars[:2] == (("0", (values == 0).sum()), ("1", (values == 1).sum()))
    assert sum(count for _, count in preview.bars) == preview.leads == len(county.run)
    assert preview.examples[0][1] == f"{values.max():.0f}"


def test_money_keeps_its_sign_only_where_that_is_sure(make):
    rows = [f"P{n},${n * n}.00,{'€' if n == 20 else '$'}{n},{n + 5}" for n in range(1, 30)]
    table = make.table("\n".join(["id,fee,fine,worth", *rows, 'P30,"$90,000.00",$30,35']))
    summary = {"kind": "summary", "dataset": "list"}
    measures = [
        summary | {"name": "Rows", "how": "count"},
        {"kind": "arithmetic", "name": "Fee a row", "how": "ratio", "of": ["fee", "Rows"]},
        {"kind": "arithmetic", "name": "Share", "how": "ratio", "of": ["fee", "worth"]},
        {"kind": "arithmetic", "name": "Twice", "how": "sum", "of": ["fee", "Fee"]},
    ]
    run = make.run({"list": table}, automatic_measures=True, measures=measures)
    assert [measure.name for measure in run.measures if measure.unit == "$"] == ["Fee", "Fee a row", "Twice"]
    ranking = make.rank(run, {int(run.column("m0").argmax()): 10})
    exported = run.ranker.top_reasons(ranking.model, ranking.order[:1], len(run.measures)).to_pylist()[0]
    assert "Fee is $90,000; 96% of leads have at most $841" in exported.values()


def test_a_preview_never_counts_none_together_with_a_few(make):
    tables = {"list": make.table(pd.DataFrame({"id": range(100, 120), "fee": [0] * 8 + list(range(1, 13))}))}
    recipe = make.recipe(
        tables, measures=[{"kind": "summary", "name": "Paid", "dataset": "list", "how": "sum", "column": "fee"}]
    )
    bars = pipeline.preview_measure(recipe, tables, "Paid", None).bars
    assert bars[0] == ("0", 8) and sum(count for _, count in bars) == 20


def test_a_clerks_spelling_makes_no_category_of_its_own(make):
    towns = ["St Ives", "ST IVES", "St. Ives", "St  Ives", "St Ives", "Zone 1.5", "Zone 15", ""]
    table = make.table("\n".join(["lot_id,town", *(f"A-{row},{town}" for row, town in enumerate(towns))]))
    run = make.run({"lots": table}, measures=[{"name": "Rare", "kind": "rarity", "of": "town"}])
    assert_array_equal(make.measures(run)["Rare"], [7 / 5] * 5 + [7, 7, np.nan])
