import itertools
import math

import numpy as np
import pandas as pd
import pytest

from scoring import Model, Ranker, RankerOptions
from scoring.audit.columns import typical_positions
from scoring.audit.rankings import audit_ranking, explain_leads
from scoring.describe import describe
from scoring.formula.labels import contest
from scoring.model import Factor, Term

MARKS = {"exemptions": "relevant", "value": "relevant", "clerk": "irrelevant"}


def permits(seed, rows=500):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "exemptions": random.poisson(0.7, rows),
            "value": random.lognormal(12, 0.5, rows).round(),
            "units": random.poisson(2, rows),
            "district": random.choice(list("NSEW"), rows),
            "clerk": random.normal(50, 10, rows).round(),
        }
    )


def test_over_20_seeds_planted_shortcuts_fail_and_clean_models_pass():
    failures = {"clean": 0, "shortcut": 0}
    for seed in range(20):
        table = permits(seed, rows=300)
        ranker, labelled = Ranker(table, seed), table.sample(80, random_state=seed)
        truth = 4 * labelled["exemptions"] + np.random.default_rng(seed).normal(0, 1, 80)
        for name, labels in [("clean", truth), ("shortcut", truth / 2 + (labelled["clerk"] - 45) / 3)]:
            labels = labels.clip(0, 10).round()
            ranking = ranker.rank(labels)
            result = audit_ranking(ranker, ranking.model, ranking.order, MARKS, labels)
            assert all("clerk" in reason for reason in result.reasons)
            failures[name] += result.failed
    assert failures["shortcut"] >= 19
    assert failures["clean"] <= 1


def test_a_sensitive_measure_fails_through_unusualness_alone_until_it_is_left_out():
    for left_out in ((), ("clerk",)):
        ranker = Ranker(permits(0).assign(constant=1), options=RankerOptions(left_out=left_out))
        ranking = ranker.rank(pd.Series(dtype=float))
        assert audit_ranking(ranker, ranking.model, ranking.order, {"clerk": "sensitive"}).failed != bool(left_out)


def test_a_rule_of_three_conditions_is_shared_out_by_shapley_values():
    table = permits(1)
    ranker, names = Ranker(table), ["exemptions", "units", "district"]
    rule = (Factor("exemptions", "at_least", 2.0), Factor("units", "at_least", 1.0), Factor("district", "is", "S"))
    model = Model("plain", 1.0, (Term(6.0, rule), Term(2.0, (Factor("units", "z"),))))
    lead = int(table.query("exemptions >= 2 and units >= 4 and district == 'S'").index[0])
    typical = typical_positions(table)

    def worth(own):
        row = {name: [table[name][lead if name in own else typical[name]]] for name in table}
        return ranker.score(model, pd.DataFrame(row))[0]

    explained = explain_leads(ranker, model, np.array([lead])).iloc[0]
    for name in names:
        orders = [order[: order.index(name)] for order in itertools.permutations(names)]
        shapley = sum(worth({*before, name}) - worth(before) for before in orders) / math.factorial(3)
        assert explained[name] == pytest.approx(shapley, abs=1e-5)


def test_a_formula_on_the_labels_wins_on_a_shape_that_the_lasso_lacks_and_ranks_as_it_is_printed():
    table = permits(2, rows=2000)
    table.loc[::9, "value"] = np.nan
    labels = (table["units"].clip(0, 4) * 2.5 * (table["district"] != "N"))[:150]
    ranker = Ranker(table)
    found = contest(ranker.rank(labels, "plain"))
    assert found.won and found.lasso < found.study.accuracy.formula
    ranking = ranker.rank(labels, "formula")
    assert ranking.model == found.model == Model.from_json(ranking.model.to_json())
    assert ranking.scores.to_numpy() == pytest.approx(found.study.formula.predict(table))
    assert ranker.explain(ranking.model, 700).score == pytest.approx(ranking.scores[700])
    lines = describe(ranker.leads, ranking.model, ranking.order[:50]).formula
    assert {line.words for line in lines} == {f"× {words}" for words in found.study.formula.term_words()}


def test_a_formula_on_random_labels_is_not_offered_and_too_few_labels_fall_back_on_the_lasso():
    ranker = Ranker(permits(3))
    labels = pd.Series(np.random.default_rng(0).integers(0, 11, 60).astype(float))
    assert not contest(ranker.rank(labels)).won
    assert ranker.rank(labels[:10], "formula").model.kind == "guided"
