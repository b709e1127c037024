"""The arithmetic of measures, against pandas on random tables."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scoring.measures import arithmetic, categories, conditions, peers, summaries

GROUPS = 40
NAN = np.nan


@pytest.fixture(params=[0, 1, 7, 300])
def rows(request):
    rng, size = np.random.default_rng(request.param), request.param
    frame = pd.DataFrame(
        {
            "group": rng.integers(GROUPS, size=size),
            "value": rng.integers(-3, 9, size).astype(float),
            "colour": pd.array(rng.choice(["red", "green", "blue", "teal"], size), dtype="str"),
        }
    )
    frame.loc[rng.random(size) < 0.3, "value"] = NAN
    frame.loc[rng.random(size) < 0.2, "colour"] = None
    return frame


def colours(rows):
    return pa.array(rows.colour, pa.string())


@pytest.mark.parametrize("statistic", ["sum", "mean", "median", "minimum", "maximum"])
def test_summaries_skip_blanks(rows, statistic):
    values = rows.groupby("group").value
    if statistic == "sum":
        expected = values.sum(min_count=1).reindex(range(GROUPS), fill_value=0)
    else:
        expected = values.agg(statistic.removesuffix("imum")).reindex(range(GROUPS))
    assert_allclose(summaries.summarise(statistic, rows.value.to_numpy(), rows.group.to_numpy(), GROUPS), expected)


def test_distinct_and_commonest(rows):
    by_group, groups = rows.dropna(subset="colour").groupby("group").colour, rows.group.to_numpy()
    distinct = by_group.nunique().reindex(range(GROUPS), fill_value=0)
    modes = {group: min(values.mode()) for group, values in by_group}
    assert_array_equal(summaries.distinct_count(colours(rows), groups, GROUPS), distinct)
    assert summaries.commonest(colours(rows), groups, GROUPS).to_pylist() == [modes.get(each) for each in range(GROUPS)]


@pytest.mark.parametrize("centre", ["mean", "median"])
def test_relative_to_peers(rows, centre):
    values = rows.groupby("colour").value
    typical = values.transform(centre).where(values.transform("count") >= 2)
    expected = (rows.value / typical).replace([np.inf, -np.inf], NAN)
    assert_allclose(peers.relative(rows.value.to_numpy(), colours(rows), centre, 2), expected)


def test_rarity(rows):
    expected = rows.colour.count() / rows.groupby("colour").colour.transform("count")
    assert_allclose(categories.rarity(colours(rows)), expected.astype(float))


def test_filling_goes_down_the_groupings_and_never_learns_from_filled_values():
    values = np.array([10, 20, 0, 60, NAN, NAN, NAN])
    street = pa.array(["a", "a", "a", "b", "b", None, "c"])
    town = pa.array(["x", "x", "x", "x", "x", "x", "y"])
    filled, marks = peers.fill(values, [street, town], "mean", 2, zero_is_missing=True)
    assert_array_equal(filled, [10, 20, 15, 60, 30, 30, NAN])
    assert marks.tolist() == [False, False, True, False, True, True, False]
    assert peers.fill(values, [street], "mean", 2, zero_is_missing=False)[0][2] == 0


def test_no_infinite_result():
    assert_array_equal(arithmetic.ratio(np.array([1.0, 0, 6]), np.array([0.0, 0, 4])), [NAN, NAN, 1.5])
    assert_array_equal(arithmetic.combine("product", [np.array([1e300, 2])] * 3), [NAN, 8])


def test_a_short_code_has_no_prefix():
    assert categories.prefix(pa.array(["02134", "02", None]), 3).to_pylist() == ["021", None, None]


@pytest.mark.parametrize(
    ("test", "wanted", "expected"),
    [
        ("contains", ["hs"], [1, 1, 0, 0]),
        ("contains", [".*"], [0, 0, 0, 0]),
        ("does_not_contain", ["HS"], [0, 0, 1, 1]),
        ("is", ["hs", "ag "], [1, 0, 1, 0]),
        ("is_not", ["HS"], [0, 1, 1, 1]),
        ("has_word", ["hs"], [1, 1, 0, 0]),
        ("has_word", ["ov", "a"], [0, 0, 0, 0]),
        ("starts_with", ["ov"], [0, 1, 0, 0]),
        ("is_blank", [], [0, 0, 0, 1]),
    ],
)
def test_text_conditions(test, wanted, expected):
    assert conditions.text_passes(test, pa.array(["HS", "OV65;HS", "Ag", None]), wanted).tolist() == expected


@pytest.mark.parametrize(
    ("test", "expected"),
    [("above", [0, 0, 1, 0]), ("at_most", [1, 1, 0, 0]), ("is", [0, 1, 0, 0]), ("is_not", [1, 0, 1, 1])],
)
def test_number_conditions(test, expected):
    assert conditions.number_passes(test, np.array([1, 2, 3, NAN]), [2]).tolist() == expected
