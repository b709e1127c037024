import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from scoring.audit import (
    Explanation,
    Kind,
    audit,
    column_kinds,
    exact,
    explain_rows,
    lime,
    representation,
    stand_ins,
)


def contributions(rows=200, seed=0, **scales):
    random = np.random.default_rng(seed)
    return exact(pd.DataFrame({name: random.normal(size=rows) * scale for name, scale in scales.items()}))


def test_score_benchmark_and_ratio_worked_by_hand():
    explained = [
        Explanation(["wire", "said", "mayor"], np.array([-6.0, 1, 1]), np.array([1.0, 5, 4])),
        Explanation(["said", "dog"], np.array([1.0, -1]), np.array([6.0, 4])),
    ]
    (finding,) = audit([Kind("Source marks", "irrelevant", frozenset({"wire"}))], {"all": explained}).findings
    assert (finding.score, finding.benchmark, finding.ratio) == pytest.approx((0.6, 0.05, 12))
    assert finding.leading == (("wire", 0.6),)
    assert not finding.failed, "two inputs cannot give confidence"


def test_the_interval_covers_the_true_ratio_19_times_in_20():
    kinds, truth = column_kinds({"a": "irrelevant"}), (2 / 6) / (1 / 3)
    found = [audit(kinds, {"all": contributions(60, seed, a=2, b=1, c=3)}).findings[0] for seed in range(150)]
    assert 0.91 <= np.mean([finding.low <= truth <= finding.high for finding in found]) <= 0.99


@pytest.mark.parametrize(
    ("role", "scale", "failed"),
    [
        ("irrelevant", 2, True),
        ("irrelevant", 0.7, False),
        ("sensitive", 0.2, True),
        ("sensitive", 0.05, False),
        ("relevant", 9, False),
    ],
)
def test_what_fails(role, scale, failed):
    result = audit(column_kinds({"a": role}), {"all": contributions(a=scale, b=1, c=1)})
    assert result.failed == failed == any("(a)" in reason for reason in result.reasons)
    json.dumps(dataclasses.asdict(result), allow_nan=False)


def test_the_top_decides_and_wrong_predictions_only_inform():
    clean, leaning, kinds = contributions(a=0, b=1), contributions(a=5, b=1), column_kinds({"a": "irrelevant"})
    assert audit(kinds, {"all": clean, "top": leaning}).failed
    assert not audit(kinds, {"all": clean, "wrong": leaning, "right": []}).failed


def test_idle_irrelevant_columns_do_not_hide_a_shortcut():
    kinds = column_kinds(dict.fromkeys("abcd", "irrelevant"))
    assert audit(kinds, {"all": contributions(a=2, b=0, c=0, d=0, e=1, f=1)}).reasons[0].startswith("a: ")


def test_nothing_marked_nothing_used_or_left_out_passes_and_only_irrelevant_input_fails():
    assert not audit([], {"all": contributions(a=1)}).failed
    assert not audit(column_kinds({"a": "sensitive"}), {"all": contributions(a=0, b=0)}).failed
    (absent,) = audit(column_kinds({"gone": "irrelevant"}), {"all": contributions(a=1)}).findings
    assert (absent.ratio, absent.failed) == (None, False)
    assert audit(column_kinds({"a": "irrelevant"}), {"all": contributions(a=1)}).failed


def test_lime_recovers_a_linear_model_and_finds_the_word_that_decides():
    weights = np.array([2.0, -1, 0, 0.5])
    assert lime(lambda shown: shown @ weights + 7, list("abcd")).weights == pytest.approx(weights, abs=1e-4)
    words = [f"word{number}" for number in range(300)]
    explanation = lime(lambda shown: np.tanh(3.0 * shown[:, 42] + 0.02 * shown.sum(axis=1) - 4), words, keep=10)
    assert np.count_nonzero(explanation.weights) == 10
    assert np.abs(explanation.weights).argmax() == 42


def test_rows_are_explained_against_the_typical_row():
    table = pd.DataFrame(
        {"size": [1, 2, 3, 9, np.nan], "kind": ["flat", "flat", "shop", "flat", None], "idle": [5, 4, 3, 2, 1]}
    )
    found = explain_rows(lambda rows: rows["size"].fillna(0) ** 2 + 10 * (rows["kind"] == "shop"), table, table)
    expected = [[-8, 0, 0], [-5, 0, 0], [0, 10, 0], [72, 0, 0], [-9, 0, 0]]
    assert found.to_numpy() == pytest.approx(np.array(expected), abs=1e-3)


def test_stand_ins_are_named_and_chance_is_not():
    random = np.random.default_rng(0)
    district = random.integers(0, 40, 2000)
    group = pd.Series(np.where(random.random(2000) < np.where(district < 5, 0.9, 0.05), "B", "A"))
    measures = pd.DataFrame(
        {
            "district": district.astype(str),
            "noise": random.normal(size=2000),
            "many values": random.integers(0, 900, 2000).astype(str),
            "serial": np.arange(2000).astype(str),
        }
    )
    assert [found.measure for found in stand_ins(group, measures)] == ["district"]
    age = pd.Series(random.uniform(20, 90, 2000))
    measures["tenure"] = age + random.normal(0, 15, 2000)
    (found,) = stand_ins(age, measures)
    assert (found.measure, found.strength) == ("tenure", pytest.approx(age.corr(measures["tenure"]), abs=0.02))


def test_representation_at_the_top():
    column = pd.Series(["A"] * 70 + ["B"] * 20 + [None] * 10)
    first, second, blank = representation(column, np.arange(65, 85))
    assert (first.name, first.top_leads, blank.name, blank.ratio) == ("A", 5, "(blank)", 0)
    assert second.ratio == pytest.approx(0.75 / 0.2)
    assert (second.low * 0.2, second.high * 0.2) == pytest.approx(
        binomtest(15, 20).proportion_ci(method="wilson"), 1e-3
    )
    quarters = representation(pd.Series(np.arange(1.0, 101)), [99])
    assert [(group.name, group.leads) for group in quarters[::3]] == [("up to 25", 25), ("over 75", 25)]
