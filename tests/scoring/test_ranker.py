"""Learning from labels, the queue, and a ranker's life on disk."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet

from scoring import Model, Ranker, ScoringError, learn
from scoring.describe import describe
from scoring.plots import components, histogram

NO_LABELS = pd.Series([], dtype=float)


def owners(size, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Properties": rng.poisson(0.8, size) + 1,
            "Exemptions": rng.poisson(0.7, size),
            "Value": np.where(rng.random(size) < 0.15, np.nan, rng.lognormal(12, 0.6, size).round()),
            "Power use": rng.lognormal(6, 0.5, size),
            "Type": rng.choice(["room", "flat", "house", None], size, p=[0.5, 0.25, 0.2, 0.05]),
            "Year": 2020,
        },
        index=[f"lead {number}" for number in range(size)],
    )


@pytest.fixture(scope="module")
def table():
    return owners(5000)


@pytest.fixture(scope="module")
def ranker(table):
    return Ranker(table)


def review(ranker, truth, rounds, known=()):
    labels = dict.fromkeys(known, 10.0)
    for _ in range(rounds):
        labels |= {lead: 10.0 * truth[lead] for lead in ranker.rank(pd.Series(labels, dtype=float)).queue(5)}
    return pd.Series(labels)


@pytest.mark.parametrize(
    "story",
    [
        lambda t: (t["Exemptions"] >= 2) & (t["Type"] == "house"),
        lambda t: t["Value"].isna() & (t["Properties"] >= 3),
    ],
)
def test_a_story_of_several_conditions_is_learned_from_one_known_lead(table, ranker, story):
    truth = story(table)
    assert truth.mean() < 0.04
    labels = review(ranker, truth, 12, known=truth.index[truth][:1])
    assert (labels == 10).sum() >= 45
    ranking = ranker.rank(labels)
    assert any(len(term.factors) > 1 for term in ranking.model.terms)
    assert truth[ranking.queue(30)].mean() >= 0.9


@pytest.mark.parametrize("model", ["guided", "plain"])
def test_scores_follow_the_labels_on_their_scale(table, ranker, model):
    labels = (2.0 * table["Exemptions"] + 2).clip(upper=10).sample(400, random_state=0)
    ranking = ranker.rank(labels, model)
    assert (ranking.scores[labels.index] - labels).abs().mean() < 0.4
    assert np.allclose(ranking.contributions(table.index).sum(axis=1), ranking.scores, atol=1e-9)


def test_the_plain_model_is_a_lasso_on_z_scores(table):
    numbers = table[["Properties", "Exemptions", "Value", "Power use"]].head(40)
    labels = (3.0 * numbers["Exemptions"] + numbers["Properties"]).clip(upper=10)
    scaled = ((numbers - numbers.mean()) / numbers.std(ddof=0)).fillna(0)
    l1 = learn.L1 * learn.PLAIN_COST
    oracle = ElasticNet(alpha=(l1 + learn.L2) / 40, l1_ratio=l1 / (l1 + learn.L2), tol=1e-12).fit(scaled, labels / 10)
    ranking = Ranker(numbers).rank(labels, "plain")
    assert np.allclose(ranking.scores, 10 * oracle.predict(scaled), atol=1e-5)
    assert [term.factors[0].measure for term in ranking.model.terms] == list(numbers.columns[oracle.coef_ != 0])
    assert 0 in oracle.coef_


def test_zeros_on_top_and_tens_below_move_the_list(ranker):
    before = ranker.rank(NO_LABELS)
    assert before.model.kind == "unlabelled" and before.scores.between(0, 10).all()
    top = before.queue(12)
    after = ranker.rank(pd.Series([0] * 6 + [10] * 6, index=top))
    assert after.scores[top[6:]].mean() > after.scores[top[:6]].mean() + 1


def test_the_same_labels_in_any_order_give_the_same_ranking(table, ranker):
    labels = (table["Exemptions"].head(60) >= 2) * 10.0
    first, second = ranker.rank(labels), Ranker(table).rank(labels[::-1])
    assert first.model == second.model
    assert np.array_equal(first.review_order, second.review_order)


@pytest.mark.parametrize(("tens", "explored"), [(0, 4), (2, 2), (10, 0)])
def test_the_queue_explores_while_labels_find_little(table, ranker, tens, explored):
    labels = pd.Series([10.0] * tens + [0.0] * (20 - tens), index=ranker.rank(NO_LABELS).queue(20))
    ranking = ranker.rank(labels)
    listed = [lead for lead in table.index[ranking.order] if lead not in labels]
    queue = list(ranking.queue(len(table)))
    assert ranking.explores == bool(explored) == (queue != listed)
    assert queue[: 5 - explored] == listed[: 5 - explored]
    assert sorted(queue) == sorted(listed)
    assert all(list(ranking.queue(count)) == queue[:count] for count in (0, 1, 5, 33, 150))


def test_ties_go_to_the_more_unusual_lead(ranker):
    ranking = ranker.rank(pd.Series({"lead 1": 0.0}), "plain")
    assert ranking.scores.nunique() == 1
    assert np.array_equal(ranking.order, ranker.rank(NO_LABELS).order)


AWKWARD = {
    "no measures": lambda t: t[[]],
    "a constant": lambda t: t[["Year"]],
    "only categories": lambda t: t[["Type"]].astype("category"),
    "one number": lambda t: t[["Value"]],
    "all missing": lambda t: t.assign(Value=np.nan, Type=None),
    "one value or none": lambda t: t[["Value"]].where(t[["Value"]].isna(), 3.0),
    "infinite and huge": lambda t: t.assign(Ratio=1e90 / t["Exemptions"], Small=t["Power use"] * 1e-200),
    "copies and flags": lambda t: t.assign(Again=t["Value"], Flag=t["Exemptions"] > 0).convert_dtypes(),
    "names of our own": lambda t: t.rename(columns={"Value": "tails", "Type": "Baseline", "Properties": 7}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1, 2, 3, 60])
@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
def test_awkward_tables_and_labels_rank_and_explain(size, change, tmp_path):
    Ranker(change(owners(size))).save(tmp_path)
    ranker = Ranker.load(tmp_path)
    for labels in ([], [10], [5] * size, [0] * min(size, 8), ([10, 0, 8] * size)[: min(size, 30)]):
        for model in ("guided", "plain"):
            ranking = ranker.rank(pd.Series(labels, dtype=float), model)
            assert np.isfinite(ranking.scores).all()
            assert sorted(ranking.review_order) == list(range(len(labels), size))
            assert ranker.explain(ranking.model, 0).score == pytest.approx(ranking.scores[0])
    assert len(ranker.top_reasons(ranking.model, ranking.order)) == size
    assert len(describe(ranker.leads, ranking.model, ranking.order[:5]).formula) == len(ranking.model.terms)
    assert ranking.check().labels == len(labels)
    assert all(sum(b.leads for b in histogram(s.to_numpy()).bins) == size for _, s in ranker.detectors.items())
    assert all(0 <= component.share <= 1 for component in components(ranker.leads))


def test_a_saved_ranker_and_model_give_the_same_scores(table, ranker, tmp_path):
    labels = ((table["Exemptions"] >= 2) & (table["Type"] == "house")).head(300) * 10.0
    ranking = ranker.rank(labels)
    ranker.save(tmp_path)
    loaded = Ranker.load(tmp_path)
    assert loaded.rank(labels.reset_index(drop=True)).model == ranking.model
    model = Model.from_json(json.loads(json.dumps(ranking.model.to_json())))
    assert np.array_equal(model.score(loaded.leads), ranking.scores)
    again = loaded.measures(np.arange(200))
    pd.testing.assert_frame_equal(again, table.head(200).reset_index(drop=True), check_dtype=False)
    assert np.allclose(loaded.score(model, again), ranking.scores[:200], atol=0.02)
    strangers = again.head(2).assign(Type="castle", Value=[1e12, -5])
    assert np.isfinite(loaded.score(model, strangers)).all()

    code = f"""import sys, pandas, scoring
ranker = scoring.Ranker.load({str(tmp_path)!r})
ranker.explain(ranker.rank(pandas.Series([10.0, 0.0])).model, 5)
assert not {{"sklearn", "numba", "scipy"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_another_format_is_refused(ranker, tmp_path):
    ranker.save(tmp_path)
    (tmp_path / "ranker.json").write_text('{"format": 999}')
    with pytest.raises(ScoringError, match="another version"):
        Ranker.load(tmp_path)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [({"lead 1": 11}, "lead 1 has the label 11"), ({"lead 1": "high"}, "label high"), ({"nobody": 3}, "'nobody'")],
)
def test_bad_labels_are_named(ranker, labels, cause):
    with pytest.raises(ScoringError, match=cause):
        ranker.rank(pd.Series(labels))


def test_bad_tables_are_named(table):
    with pytest.raises(ScoringError, match="no leads"):
        Ranker(table.head(0))
    with pytest.raises(ScoringError, match="Two measures are called 'Value'"):
        Ranker(table[["Value", "Value"]])


def test_the_check_sees_real_skill_and_compares_with_the_ranking_before(table, ranker):
    ranking = ranker.rank((table["Type"].head(120) == "flat") * 10.0)
    before = np.where(np.arange(120) < 40, np.nan, -ranking.labels)
    unusualness, previous = ranking.check(before).comparisons
    assert (unusualness.verdict, unusualness.labels) == ("better", 120)
    assert 0.85 < unusualness.low < unusualness.model
    assert (previous.verdict, previous.labels, previous.other) == ("better", 80, 0)


def test_the_check_is_not_fooled_by_random_or_few_labels(table, ranker):
    draws = [np.random.default_rng(seed).integers(0, 11, 30) for seed in range(12)]
    checks = [ranker.rank(pd.Series(draw, table.index[30 * i : 30 * i + 30])).check() for i, draw in enumerate(draws)]
    found = [check.comparisons[0] for check in checks]
    assert sum(each.low > 0.5 for each in found) <= 2
    assert abs(np.mean([each.model for each in found]) - 0.5) < 0.1
    assert ranker.rank(pd.Series([10] * 4 + [0] * 40, table.index[:44])).check().comparisons == ()
