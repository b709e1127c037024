import itertools
import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from scoring import Formula, FormulaRegressor, ScoringError
from scoring.formula.factors import Among, Exponential, Hinge, Near, Step
from scoring.formula.selection import select
from scoring.formula.study import study_formula, teaching_rows


def flats(rows, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "floor": random.integers(1, 30, rows),
            "area": random.uniform(400, 3000, rows).round(),
            "age": random.uniform(0, 100, rows).round(),
            "rooms": random.integers(0, 9, rows),
            "kind": random.choice(["loft", "studio", "duplex", "garden"], rows),
            "idle": random.normal(size=rows),
        }
    )
    price = 100 + 30 * (table.floor > 12) + 0.05 * np.maximum(table.area - 1800, 0) + 80 * 0.5 ** (table.age / 15)
    return table, (price + 6 * table.rooms * (table.kind == "loft") + random.normal(0, 2, rows)).to_numpy()


@pytest.fixture(scope="module")
def planted():
    return FormulaRegressor().fit(*flats(2000))


@pytest.fixture(scope="module")
def town():
    """Prices that need a place, a logarithm, a blank and a falling hinge, with the fitted formula."""
    random = np.random.default_rng(1)
    table, price = flats(2000, seed=1)
    table["longitude"], table["latitude"] = random.uniform(-90.2, -90, 2000), random.uniform(40, 40.2, 2000)
    table["lot"] = np.where(random.random(2000) < 0.1, np.nan, random.lognormal(9, 1.2, 2000).round())
    kilometres = np.hypot((table.longitude + 90.05) * 85, (table.latitude - 40.12) * 111.2)
    price = price + 90 / (1 + (kilometres / 3) ** 2) + 12 * np.log(table.lot).fillna(3) + 3 * np.minimum(table.floor, 5)
    return table, FormulaRegressor(place=("longitude", "latitude")).fit(table, price)


def test_a_planted_step_hinge_exponential_and_interaction_are_recovered(planted):
    largest = list(zip(planted.formula_.terms, planted.coef_, strict=True))[:4]
    found = {frozenset(map(type, term)): (term[0], weight) for term, weight in largest}
    assert found[frozenset([Step])] == (Step("floor", 12), pytest.approx(30, rel=0.02))
    hinge, slope = found[frozenset([Hinge])]
    assert (hinge.column, hinge.low, slope) == ("area", pytest.approx(1800, abs=40), pytest.approx(0.05, rel=0.06))
    curve, height = found[frozenset([Exponential])]
    assert (curve.column, curve.halving, height) == ("age", pytest.approx(15, rel=0.06), pytest.approx(80, rel=0.04))
    assert found[frozenset([Hinge, Among])][1] == pytest.approx(6, rel=0.04)
    assert len(planted.coef_) <= 8
    assert planted.score(*flats(500, seed=9)) > 0.99


def test_a_place_is_found_in_kilometres(town):
    near = next(factor for term in town[1].formula_.terms for factor in term if isinstance(factor, Near))
    assert (near.east, near.north) == pytest.approx((-90.05, 40.12), abs=0.003)
    assert (near.reach, near.place.unit) == (pytest.approx(3, rel=0.15), "km")


def by_hand(text, row):
    """Follows the printed words as a reader would, knowing nothing of the code."""
    text = re.sub(r"(?<=\d),(?=\d)", "", text).replace("−", "-")
    sums, notes = text.split("\n\n")
    medians = dict(pair.split() for pair in re.search(r"median: (.*)\.$", notes)[1].split("; "))
    degree = {name: float(length) for name, length in re.findall(r"degree of (\w+) is (\S+) km", notes)}

    def cell(name, low="-inf", high="inf"):
        return min(max(float(medians[name]) if pd.isna(row[name]) else row[name], float(low)), float(high))

    def nearness(east, x, north, y, reach):
        distance = math.hypot((cell(east) - float(x)) * degree[east], (cell(north) - float(y)) * degree[north])
        return 1 / (1 + (distance / float(reach)) ** 2)

    held = r", with \w+ held between (\S+) and (\S+)"
    rules = {
        r"how far (\w+) is above (\S+), stopping at (\S+)": lambda name, low, high: cell(name, low, high) - float(low),
        r"how far (\w+) is below (\S+), stopping at (\S+)": lambda name, high, low: float(high) - cell(name, low, high),
        r"1 if (\w+) is above (\S+)": lambda name, at: cell(name) > float(at),
        r"1 if (\w+) is at most (\S+)": lambda name, at: cell(name) <= float(at),
        r"1 if (\w+) is blank": lambda name: pd.isna(row[name]),
        r"1 if (\w+) is (not )?(“.*)": lambda name, negated, levels: (f"“{row[name]}”" in levels) != bool(negated),
        r"ln\((\w+)(.*)\)" + held: lambda name, shift, *ends: math.log(
            cell(name, *ends) + float(shift.replace(" ", "") or 0)
        ),
        r"1, halved for every (\S+) that (\w+) is \w+ (\S+)" + held: lambda every, name, end, *ends: (
            0.5 ** (abs(cell(name, *ends) - float(end)) / float(every))
        ),
        r"nearness to (\w+) (\S+), (\w+) (\S+), with a reach of (\S+) km": nearness,
    }
    first, *lines = sums.splitlines()
    total = float(first.split(" = ")[1])
    for line in lines:
        weight, *brackets = line.split(" × ")
        product = float(weight.replace(" ", ""))
        for bracket in brackets:
            (value,) = [rule(*hit.groups()) for key, rule in rules.items() if (hit := re.fullmatch(key, bracket[1:-1]))]
            product *= value
        total += product
    return total


def test_the_printed_formula_worked_by_hand_gives_the_prediction(town, planted):
    rows = town[0].head(60).copy()
    rows.loc[0, ["area", "lot", "age"]] = [1e9, 1e12, -5]
    rows.loc[1, ["kind", "area"]] = ["never seen", np.nan]
    assert {"ln(", "is blank", "nearness", "is below"} <= set(
        re.findall(r"ln\(|is \w+|nearness", town[1].formula_.words())
    )
    for model in (town[1], planted):
        worked = [by_hand(model.formula_.words(), row) for _, row in rows.iterrows()]
        assert worked == pytest.approx(model.predict(rows), rel=1e-10)
        assert worked == pytest.approx(model.transform(rows) @ model.coef_ + model.intercept_, rel=1e-10)


def test_json_keeps_the_formula_exactly(town):
    assert Formula.from_json(json.loads(json.dumps(town[1].formula_.to_json()))) == town[1].formula_


def test_contributions_are_the_shapley_values(planted):
    table = flats(12, seed=3)[0]
    names = list(table)

    def worth(known):
        return planted.predict(table.assign(**{name: table.loc[0, name] for name in known})).mean()

    worths = {frozenset(known): worth(known) for size in range(7) for known in itertools.combinations(names, size)}
    for name, share in planted.formula_.contributions(table).loc[0].items():
        gains = [
            (worths[known | {name}] - worths[known]) / 6 / math.comb(5, len(known))
            for known in worths
            if name not in known
        ]
        assert share == pytest.approx(sum(gains), abs=1e-9)


def test_selection_finds_the_best_subset_where_the_greedy_first_choice_is_wrong():
    random = np.random.default_rng(0)
    terms = random.normal(size=(200, 8))
    target = terms[:, 1] + terms[:, 2] + random.normal(0, 0.1, 200)
    terms[:, 0] = target + random.normal(0, 0.6, 200)
    best = min(itertools.combinations(range(8), 2), key=lambda pair: np.linalg.lstsq(terms[:, pair], target)[1])
    assert (
        sorted(select(terms.T @ terms, terms.T @ target, np.ones(8), np.full(8, 1e-6), [], 2)) == list(best) == [1, 2]
    )


def test_a_large_table_is_sampled_and_the_limit_on_terms_holds():
    table, price = flats(200_000)
    model = FormulaRegressor(max_terms=3, max_rows=500).fit(table, price)
    assert len(model.coef_) == 3
    assert model.score(table, price) > 0.75
    assert clone(model).fit(table, price).formula_ == model.formula_


def test_odd_columns_and_a_wild_value_do_no_harm():
    table, price = flats(400)
    odd = {"constant": 1, "empty": np.nan, "serial": table.index.astype(str), "huge": table.area * 1e30}
    odd["rounding"] = 0.1 * (table.index % 4) + 0.2 + 1e-16 * (table.index % 3)
    table = table.assign(**odd, flag=table.floor > 12, rooms=table.rooms.astype("Int64").mask(table.index < 9))
    table.loc[3, "idle"] = np.inf
    price = np.where(table.index == 0, 2000, price)
    assert FormulaRegressor().fit(table.drop(columns="area"), price).score(table[1:], price[1:]) > 0.9


def test_a_date_counts_in_years():
    table = pd.DataFrame({"sold": pd.date_range("2020-01-01", periods=100, freq="10D")})
    price = 5.0 * (table["sold"] > "2021-07-01") + np.random.default_rng(0).normal(0, 0.5, 100)
    model = FormulaRegressor(max_terms=1).fit(table, price)
    ((step,),) = model.formula_.terms
    assert step.at == pytest.approx(2021.5, abs=0.06)


@pytest.mark.parametrize(
    ("table", "target", "options", "message"),
    [
        ({"a": [1, 2]}, [1, np.nan], {}, "leave out the rows where it is blank"),
        ({"a": [1, 1]}, [1, 2], {}, "None of the chosen columns varies"),
        ({"a": [1, 2]}, [1, 2], {"place": ("a", "north")}, "column of numbers called “north”"),
    ],
)
def test_bad_input_is_named(table, target, options, message):
    with pytest.raises(ScoringError, match=message):
        FormulaRegressor(**options).fit(pd.DataFrame(table), target)


def test_a_study_is_out_of_fold_and_the_same_in_any_order():
    table, price = flats(300)
    price = np.where(table.index < 20, np.nan, price)
    study = study_formula(FormulaRegressor(), table, price)
    assert study.accuracy.linear < 0.85 < 0.97 < study.accuracy.formula
    assert study.expected[:20] == pytest.approx(study.formula.predict(table[:20]))
    rows = teaching_rows(FormulaRegressor(), table, price)
    taught, held = rows[study.folds[rows] != 3], study.folds == 3
    assert study.expected[held] == pytest.approx(
        FormulaRegressor().fit(table.iloc[taught], price[taught]).predict(table[held])
    )
    floor = next(plot for plot in study.plots if plot.column == "floor")
    assert floor.formula[-1] - floor.formula[0] == pytest.approx(30, abs=2)
    assert floor.trees == pytest.approx(floor.formula, abs=6)
    assert study_formula(FormulaRegressor(), table[::-1], price[::-1]).expected[::-1] == pytest.approx(study.expected)


def test_noise_earns_no_held_out_accuracy():
    study = study_formula(FormulaRegressor(), flats(100)[0], np.random.default_rng(5).normal(size=100))
    assert max(study.accuracy.linear, study.accuracy.formula, study.accuracy.trees) < 0.05
