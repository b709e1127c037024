"""Sentences about leads and models, and the figures behind the plots."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from scoring import Model, Ranker
from scoring.describe import describe
from scoring.model import UNLABELLED, Factor, Term
from scoring.plots import components, histogram
from scoring.wording import COUNT, figure, with_units

SIZE = 6000


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Homestead exemptions": np.repeat([3, 2, 1, 0], [20, 40, 3940, 2000]),
            "Lot width": rng.normal(40, 8, SIZE).clip(14).round(),
            "Value": rng.lognormal(12, 0.9, SIZE).round(2),
            "Properties": rng.zipf(2.5, SIZE),
            "Gain": rng.normal(0, 1000, SIZE),
            "Type": np.repeat(["house", "flat", "room"], [600, 1800, 3600]),
            "Roll year": 2020,
        }
    )
    table.loc[100:103, "Lot width"] = [1, 9999, -40, np.nan]
    table.loc[104, "Value"] = 4e9
    return table


@pytest.fixture(scope="module")
def ranker(table):
    return Ranker(table)


def rule(weight, *factors):
    return Term(weight, factors)


STORY = Model(
    "guided",
    1.0,
    (
        rule(6.0, Factor("Homestead exemptions", "at_least", 2.0), Factor("Type", "is", "house")),
        rule(3.0, Factor("Value", "high_size")),
        rule(-2.0, Factor("Lot width", "low_rank")),
        rule(0.5, Factor("Lot width", "is")),
        rule(-1.0, Factor("Type", "is", "flat")),
    ),
)


def test_a_lead_reads_as_sentences_that_add_up(ranker):
    explanation = ranker.explain(STORY, 0)
    assert explanation.headline == "3 homestead exemptions; 99% of leads have at most 1"
    assert {(r.sentence, r.contribution, r.value) for r in explanation.reasons[:2]} == {
        ("3 homestead exemptions; 99% of leads have at most 1 (counts together with Type)", 3, 3),
        ("Type is house, as for 10% of leads (counts together with Homestead exemptions)", 3, "house"),
    }
    total = explanation.baseline + sum(reason.contribution for reason in explanation.reasons)
    assert total == pytest.approx(STORY.score(ranker.leads)[0]) == explanation.score
    assert ranker.explain(STORY, 30).headline == "2 homestead exemptions; 99% of leads have at most 1"
    assert "Lot width is missing, as for no other lead" in [r.sentence for r in ranker.explain(STORY, 103).reasons]


def test_every_comparison_in_a_sentence_is_true(table, ranker):
    reasons = ranker.top_reasons(UNLABELLED, np.arange(SIZE)).to_pandas().drop(columns="data_error").stack().dropna()
    pattern = r"(.+) is (?:about )?(\S+); (\S+)% of leads.* have at (most|least) (\S+)"
    claims = [found.groups() for sentence in reasons.unique() if (found := re.fullmatch(pattern, sentence))]
    assert {claim[0] for claim in claims} == {"Lot width", "Value", "Gain"}
    for name, value, share, side, bound in claims:
        value, bound = (float(text.replace(",", "")) * (1 if side == "most" else -1) for text in (value, bound))
        true_share = 100 * (table[name].dropna() * (1 if side == "most" else -1) <= bound).mean()
        assert value > bound
        assert float(share) <= true_share + 1e-9 < float(share) + 2


def test_exports_give_the_same_reasons_as_the_page(ranker):
    leads = [0, 100, 104, 3000, 5999]
    for lead, row in zip(leads, ranker.top_reasons(STORY, leads).to_pylist(), strict=True):
        explanation = ranker.explain(STORY, lead)
        assert (row["reason_1"] or "Nothing stands out") == explanation.headline
        assert row["data_error"] == next(iter(explanation.data_errors), None)
    assert ranker.top_reasons(STORY, []).shape == (0, 4)


def test_typos_are_flagged_and_long_tails_are_not(table, ranker):
    assert table["Properties"].max() > 100
    flagged = ranker.top_reasons(UNLABELLED, np.arange(SIZE))["data_error"].to_pandas().dropna()
    assert flagged.to_dict() == {
        100: "Lot width is 1: far smaller than almost any other lead's",
        101: "Lot width is 9,999: a row of nines, which often stands for unknown",
        102: "Lot width is -40: negative, where almost every other is not",
        104: "Value is 4,000,000,000: far larger than almost any other lead's",
    }


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (-0.0, "0"), (100, "100"), (1234.5, "1,234.5"), (0.004219, "0.00422"), (3e20, "3e+20")],
)
def test_figures(value, text):
    assert figure(value) == text


def test_a_description_names_weights_shapes_and_what_has_none(ranker):
    description = describe(ranker.leads, STORY, np.arange(60))
    effects = {effect.name: effect for effect in description.effects}
    assert effects["Homestead exemptions"].shape == "Counts only together with Type."
    assert effects["Homestead exemptions"].lift == pytest.approx(3, abs=0.1)
    assert effects["Type"].shape == "Being “flat” lowers the score. Also counts together with Homestead exemptions."
    assert effects["Lot width"].shape == (
        "A value under 40 lowers the score, by up to 2.3. A missing value raises the score."
    )
    assert (effects["Gain"].use, effects["Roll year"].use) == ("no_weight", "constant")
    assert description.formula[0].words == "if Homestead exemptions is 2 or more and Type is house"


def test_an_editor_can_work_the_formula_out_by_hand(table, ranker):
    size, rank = (line.exactly for line in describe(ranker.leads, STORY, np.arange(60)).formula[1:3])
    middle, spread = (float(text.replace(",", "")) for text in re.findall(r"\d[\d,.]{3,}", size))
    assert rank == "max(0, −Φ⁻¹(percentile)) ÷ 3"
    percentiles = (table["Lot width"].rank() - 0.5) / table["Lot width"].count()
    by_hand = (
        1
        + 6 * ((table["Homestead exemptions"] >= 2) & (table["Type"] == "house"))
        + np.arcsinh((table["Value"] - middle) / spread).clip(0)
        - 2 * np.nan_to_num(-norm.ppf(percentiles)).clip(0, 3.5) / 3
        + 0.5 * table["Lot width"].isna()
        - (table["Type"] == "flat")
    )
    assert np.allclose(STORY.score(ranker.leads), by_hand, atol=0.02)


@pytest.mark.parametrize("spread", [0.2, 2])
def test_a_histogram_counts_every_lead(spread):
    scores = np.random.default_rng(0).lognormal(0, spread, 1000)
    plot = histogram(scores)
    edges = [0, *(each.start for each in plot.bins[1:]), np.inf]
    assert plot.logarithmic == (spread == 2)
    assert [each.leads for each in plot.bins] == np.histogram(scores, edges)[0].tolist()
    assert (scores >= plot.top_from).sum() == 10
    assert plot.bins[-1].cumulative == 1


def test_variance_by_component(table, ranker):
    numbers = table.drop(columns=["Type", "Roll year"])
    expected = np.linalg.eigvalsh(numbers.fillna(numbers.mean()).corr())[::-1] / 5
    assert np.allclose([component.share for component in components(ranker.leads)], expected, atol=1e-4)


@pytest.mark.parametrize("largest", [20, 64_000])
def test_one_amount_under_several_names_stands_out_once(largest):
    amounts = (np.arange(1, 41) / 40) ** 3 * largest
    counts = amounts // (0.3125 * largest)
    table = pd.DataFrame({"Total": amounts, "Highest": amounts, "Bids": counts, "Awards": counts})
    leading = Ranker(table).explain(UNLABELLED, 39).leading
    assert [reason.measure for reason in leading] == ["Total", "Bids", "Awards"]


def test_a_value_that_the_model_hardly_weighs_or_counts_against_a_lead_is_not_why_it_ranks(ranker):
    assert ranker.explain(UNLABELLED, 104).leading[0].measure == "Value"
    for value in ((), *([rule(weight, Factor("Value", "high_size"))] for weight in (-3.0, 0.01))):
        model = Model("plain", 0, (rule(2.0, Factor("Type", "is", "house")), *value))
        assert [reason.measure for reason in ranker.explain(model, 104).leading] == ["Type"]


@pytest.mark.parametrize(
    ("name", "unit", "value", "opening"),
    [
        ("Rows in permits", COUNT, 23, "23 rows in permits"),
        ("Rows in permits", COUNT, 1, "Rows in permits: 1"),
        ("Properties owned", COUNT, 0, "No properties owned"),
        ("Over-65 exemptions", COUNT, 3, "3 over-65 exemptions"),
        ("Number of rows in parcels", COUNT, 3, "Number of rows in parcels is 3"),
        ("Total permits", COUNT, 3, "Total permits: 3"),
        ("2020 permits", COUNT, 3, "2020 permits: 3"),
        ("Sales in 2020", "", 500, "Sales in 2020: 500"),
        ("Fees", "$", 1500, "Fees: $1,500"),
        ("Balance", "£", -1200.5, "Balance is -£1,200.50"),
        ("Total award", "CHF", 7, "Total award is CHF 7"),
    ],
)
def test_a_value_is_worded_by_its_unit(name, unit, value, opening):
    ranker = Ranker(pd.DataFrame({name: [value, 2, 2, 2]}))
    ranker.leads = with_units(ranker.leads, {name: unit})
    assert ranker.explain(UNLABELLED, 0).headline.partition(";")[0] == opening


def test_a_handful_of_leads_get_reasons_but_no_top_score():
    table = pd.DataFrame({"Fee": [20, 50, 70, 90_000_000.67]})
    ranker = Ranker(table)
    assert ranker.explain(UNLABELLED, 3).headline == "Fee is 90,000,001; 75% of leads have at most 70"
    assert Ranker(table.head(1)).explain(UNLABELLED, 0).score < 2
    (line,) = describe(ranker.leads, Model("plain", 0, (rule(1, Factor("Fee", "z")),)), np.arange(1)).formula
    assert "÷ 38,971,100;" in line.exactly
