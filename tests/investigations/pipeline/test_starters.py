"""The starter recipes guess their columns and give the measures that they promise."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from investigations import pipeline
from investigations.pipeline import STARTERS, RecipeError


def started(make, name, tables, **parts):
    recipe = make.recipe(tables, **parts)
    return make.run(tables, **dict(STARTERS[name].apply(recipe, STARTERS[name].guess(recipe, tables))))


def invented_roll(size=600):
    rng = np.random.default_rng(4)
    zip_codes = np.array([10001, 10002, 10003, 10451, 10452, 11201, 11209, 11301])
    place = rng.choice(8, size, p=[0.3, 0.2, 0.008, 0.2, 0.1, 0.174, 0.009, 0.009])
    roll = pd.DataFrame(
        {
            "BBLE": [f"B{number:05}" for number in range(size)],
            "BORO": np.array([1, 1, 1, 2, 2, 3, 3, 3])[place],
            "ZIP": zip_codes[place],
            "TAXCLASS": rng.choice(["1", "2", "2A", "4"], size),
        }
    )
    sizes = {"LTFRONT": 3.5, "LTDEPTH": 4.6, "BLDFRONT": 3, "BLDDEPTH": 4, "STORIES": 1}
    for column, scale in ({"FULLVAL": 13, "AVLAND": 10, "AVTOT": 11} | sizes).items():
        gap = rng.random(size)
        roll[column] = np.where(gap < 0.1, 0, np.where(gap < 0.2, np.nan, np.ceil(rng.lognormal(scale, 0.5, size))))
    return roll


def valuation_in_pandas(roll):
    roll = roll.set_index("BBLE").assign(ZIP3=lambda rows: rows.ZIP // 100)
    filled = {}
    for column in ["FULLVAL", "AVLAND", "AVTOT", "LTFRONT", "LTDEPTH", "BLDFRONT", "BLDDEPTH", "STORIES"]:
        filled[column] = known = roll[column].replace(0, np.nan)
        for area in ["ZIP", "ZIP3", "BORO"]:
            peers = known.groupby(roll[area])
            filled[column] = filled[column].fillna(peers.transform("mean").where(peers.transform("count") >= 5))
    footprint = filled["BLDFRONT"] * filled["BLDDEPTH"]
    sizes = [filled["LTFRONT"] * filled["LTDEPTH"], footprint, footprint * filled["STORIES"]]
    ratios = pd.concat([filled[value] / size for value in ["FULLVAL", "AVLAND", "AVTOT"] for size in sizes], axis=1)
    relatives = [ratios / ratios.groupby(roll[by]).transform("mean") for by in ["ZIP", "ZIP3", "TAXCLASS", "BORO"]]
    return pd.concat([ratios, *relatives], axis=1)


def test_valuation_equals_a_plain_pandas_version(make):
    roll = invented_roll()
    run = started(make, "valuation", {"roll": make.table(roll)})
    expected = valuation_in_pandas(roll)
    assert expected.shape == (600, 45)
    assert_allclose(make.measures(run), expected, rtol=1e-12)

    scaled = (expected - expected.mean()) / expected.std(ddof=0)
    components = scaled @ np.linalg.eigh(scaled.cov())[1][:, -8:]
    distance = np.sqrt(((components / components.std(ddof=0)) ** 2).sum(axis=1))
    assert_allclose(run.column("pca_distance"), distance[run.keys.to_pylist()], rtol=1e-4)


def test_homestead_guesses_the_examples_own_recipe(county):
    bare = county.recipe.changed(measures=[], automatic_measures=True)
    homestead = STARTERS["homestead"]
    assert homestead.apply(bare, homestead.guess(bare, county.tables)) == county.recipe


def test_homestead_tells_cheats_from_owners_who_let_a_room(county, make):
    truth = pd.read_csv(county.folder / "truth" / "suspicion.csv")
    is_cheat = truth.groupby(county.run.locate(truth.id.tolist())).suspicion.max().to_numpy() > 0
    found = {measure.name: np.asarray(county.run.column(measure.id)) for measure in county.run.measures}
    flagged = found["Exemptions on whole-home rentals"] > 0
    lets_a_room = (found["Rental type"] == "Room in own home") & (found["Homestead exemptions"] == 1) & ~is_cheat
    assert is_cheat.sum() >= 5
    assert lets_a_room.sum() >= 30
    assert not flagged[lets_a_room].any()
    assert flagged[is_cheat].mean() >= 0.8
    assert is_cheat[flagged].mean() >= 0.8

    seen = make.rank(county.run).order[:5]
    top = make.rank(county.run, {position: 10 * is_cheat[position] for position in seen}).order[: is_cheat.sum()]
    assert is_cheat[top].mean() >= 0.7


def test_donors_and_contractors(make):
    contracts = """
        Contract ID,Vendor Name,Department,Award Amount,Award Date
        C-1,Brightmoor Paving LLC,Streets,"$90,000",2023-06-11
        C-2,"BRIGHTMOOR PAVING, L.L.C.",Parks,"$10,000",2024-01-15
        C-3,Quillfeather Printing Inc,Clerk,$700,2023-02-20
    """
    gifts = """
        Gift ID,Contributor Name,Committee,Amount,Received
        G-1,Brightmoor Paving,Friends of Ada Thornquist,1500,2023-06-01
        G-2,Brightmoor Paving LLC,Larkfield Forward,500,2023-09-30
        G-3,Ines Marlowe,Larkfield Forward,25,2023-01-13
    """
    tables = {"contracts": make.table(contracts), "gifts": make.table(gifts)}
    run = started(make, "donors", tables, links=pipeline.suggest_recipe(tables, "contracts").links)
    assert make.measures(run).iloc[0].to_dict() == {
        "Donations": 2,
        "Total given": 2000,
        "Largest donation": 1500,
        "Contracts": 2,
        "Total awarded": 100_000,
        "Largest contract": 90_000,
        "Awarded per dollar given": 50,
        "Recipients": 2,
        "Awarding agencies": 2,
        "Days from first donation to first contract": 10,
    }
    assert (len(run), run.summary["dropped"]) == (1, 1)


@pytest.mark.parametrize(("name", "message"), [("homestead", "needs two datasets"), ("valuation", "“Market value”")])
def test_a_starter_that_does_not_fit_says_why(make, name, message):
    with pytest.raises(RecipeError, match=message):
        started(make, name, {"gifts": make.table("donor_name,amount\nInes Marlowe,25\n")})
