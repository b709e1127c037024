import random
import re
import zipfile
from collections import Counter

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from scoring import ScoringError, TextClassifier, model_file
from scoring.audit import Kind
from scoring.held_out import softmax, towards
from scoring.text import training
from scoring.text.audit import audit_words
from scoring.text.bases import BASES
from scoring.text.model import TextModel
from scoring.text.training import train
from scoring.text.vocabulary import View
from scoring.text.words import count_words
from tests.harness.tips import tip, tips

THREE = ("urgent", "routine", "praise")
TEXTS, LABELS = tips(90, THREE)


@pytest.fixture(autouse=True, scope="module")
def small_forest():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "TREES", 12)
        yield


@pytest.fixture(scope="module")
def model(small_forest):
    return train(TEXTS, LABELS)


def test_words_are_counted_as_a_plain_search_counts_them():
    texts = ["The houses' roofs—leak!  Cafe\u0301 café, café?", "", " \n", "a\u00a0b\tROOFS/roofs <b>"]
    counted = count_words(texts, "en")
    for text, row in zip(texts, counted.counts.toarray(), strict=True):
        found = {word: count for word, count in zip(counted.spellings, row, strict=True) if count}
        assert found == Counter(re.findall(r"\w+|[!?]", text.replace("e\u0301", "é")))
    assert dict(zip(counted.spellings, counted.lemmas, strict=True))["ROOFS"] == "roof"
    assert not {"roofs", "ROOFS"} & set(count_words(texts, "en", ignore=["Roof"]).spellings)


def test_stop_words_reach_only_the_model_of_words_as_written(model):
    assert {"guest", "suitcase"} <= set(model.vocabulary.lemmas.names)
    assert "the" in set(model.vocabulary.spellings.names) - set(model.vocabulary.lemmas.names)


def test_views_and_base_models_agree_with_scikit_learn(model):
    views, truth = model.vocabulary.views(model.count(TEXTS)), np.unique(LABELS, return_inverse=True)[1]
    names = model.vocabulary.spellings.names
    peer = TfidfVectorizer(sublinear_tf=True, lowercase=False, token_pattern=r"\w+", vocabulary=names)
    np.testing.assert_allclose(views["written"].matrix.toarray(), peer.fit_transform(TEXTS).toarray())
    peers = {"multinomial": MultinomialNB(alpha=0.1), "complement": ComplementNB(alpha=0.3)}
    for name, bayes in (peers | {"bernoulli": BernoulliNB(alpha=0.3)}).items():
        matrix = views[BASES[name].view].matrix
        ours = training._fit(name, matrix, truth, 0).scores(View(matrix, np.ones(len(truth))))
        np.testing.assert_allclose(softmax(ours), bayes.fit(matrix, truth).predict_proba(matrix), atol=1e-9)
    forest = training._fit("forest", views["present"].matrix, truth, 0)
    table = views["present"].matrix[:, forest.words].toarray()
    peer = RandomForestClassifier(12, max_depth=24, min_samples_leaf=2, max_samples=90, random_state=0)
    np.testing.assert_allclose(forest.scores(views["present"]), peer.fit(table, truth).predict_proba(table))


def test_it_learns_three_classes_and_reports_every_model(model):
    texts = [tip(label, seed) for label in THREE for seed in range(500, 520)]
    assert np.mean(np.array(model.classes)[model.probabilities(texts).argmax(axis=1)] == np.repeat(THREE, 20)) > 0.9
    assert len(model.accuracies) == 7
    for result in model.accuracies:
        assert np.sum(result.confusion, axis=1).tolist() == [30, 30, 30]
        assert result.accuracy == np.trace(result.confusion) / 90


def test_the_estimator_keeps_the_type_of_its_labels():
    texts, labels = tips(40)
    fitted = clone(TextClassifier(ignore=["house"])).fit(texts, [label == "urgent" for label in labels])
    assert fitted.predict([tip("urgent", 99), tip("routine", 99)]).tolist() == [True, False]
    assert fitted.predict_proba([""]).sum() == pytest.approx(1)


@pytest.mark.parametrize("near_copies", [False, True])
def test_random_labels_are_not_flattered_by_copies_or_by_a_leads_other_texts(near_copies):
    chance = random.Random(0)
    texts = [" ".join(f"w{chance.randrange(300)}" for _ in range(12)) for _ in range(80)]
    labels = chance.choices("ab", k=80) * 3
    texts = [f"{text} {ending}" for ending in (["one", "two", "six"] if near_copies else " \n\t") for text in texts]
    model = train(texts, labels, groups=list(range(80)) * 3 if near_copies else None)
    assert model.accuracies[0].accuracy < 0.7
    assert np.mean(np.array(model.classes)[model.fair_probabilities(texts).argmax(axis=1)] == labels) < 0.7


def test_neither_the_order_of_rows_nor_a_texts_company_changes_its_score(model):
    texts = [tip("urgent", 700), tip("praise", 701)]
    again = train(TEXTS[::-1], LABELS[::-1])
    assert again.probabilities(texts[1:]).tolist()[0] == pytest.approx(model.probabilities(texts).tolist()[1])


def test_the_words_weights_are_the_linear_models_whole_score(model):
    text, direction = tip("urgent", 900), np.array([0.3, -1.0, 0.2])
    views = model.vocabulary.views(model.count([text]))
    for name, base in model.bases.items():
        if name != "forest":
            view, constant = views[BASES[name].view], (base.intercepts - base.intercepts.mean()) @ direction
            expected = base.scores(view)[0] @ direction - constant / view.scale[0]
            assert base.credit(view, direction).sum() == pytest.approx(expected)
    assert towards(np.array([[3.0, 1.0, 0.0]]), 0) == [2.5]


def test_marking_keeps_the_text_and_points_to_the_telling_words(model):
    text = "We saw <b>Tourists</b> with suitcases,\n and a pothole. Zzyzx"
    pieces = model.mark(text, "urgent")
    assert "".join(piece for piece, _ in pieces) == text
    weights = {piece: word.weight for piece, word in pieces if word}
    assert min(weights["Tourists"], weights["suitcases"]) > 0 == weights["Zzyzx"] > weights["pothole"]
    assert model.mark("…", "urgent") == [("…", None)]


def test_a_text_unlike_the_training_set_is_named_so(model):
    usual = model.doubts([tip("routine", seed) for seed in range(300, 400)])
    assert sum(map(bool, usual)) < 10
    foreign = "Quarterly earnings rose as bond yields fell, analysts said, while regulators weighed new capital rules."
    doubts = model.doubts([foreign, "the house", TEXTS[0] * 9])
    assert ["rare or absent" in doubts[0], "shorter" in doubts[1], "longer" in doubts[2]] == [True] * 3


def test_the_audit_names_a_source_mark_and_passes_once_it_is_left_out():
    texts, labels = tips(80, marks={"routine": "(Newswire)"})
    kinds = [Kind("Source marks", "irrelevant", frozenset({"newswire"})), Kind("Times", "irrelevant", {"weeks"})]
    found = audit_words(train(texts, labels), texts, labels, "urgent", kinds)
    assert found.audit.reasons[0].startswith("Source marks (Newswire)")
    assert {finding.kind for finding in found.audit.findings if finding.failed} == {"Source marks"}
    assert found.against[0][0] == "Newswire"
    assert not audit_words(train(texts, labels, ignore=["newswire"]), texts, labels, "urgent", kinds).audit.failed


def test_a_saved_model_is_the_same_and_holds_no_pickle(model, tmp_path, monkeypatch):
    model.save(path := tmp_path / "model.npz")
    loaded, texts = TextModel.load(path), [TEXTS[0], tip("praise", 800)]
    assert loaded.fair_probabilities(texts).tolist() == model.fair_probabilities(texts).tolist()
    assert (loaded.mark(texts[1], "praise"), loaded.accuracies) == (model.mark(texts[1], "praise"), model.accuracies)
    with zipfile.ZipFile(path) as archive:
        assert not any(np.load(archive.open(name), allow_pickle=False).dtype.hasobject for name in archive.namelist())
    with pytest.raises(ScoringError, match="not a photo model"):
        model_file.read_model(path, "photo")
    monkeypatch.setattr(model_file, "FORMAT", 0)
    with pytest.raises(ScoringError, match="newer Leadline"):
        TextModel.load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ScoringError, match="not a text model"):
        TextModel.load(path)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([], [], "there are none"),
        (TEXTS, ["a"] * 90, "all of them are “a”"),
        (TEXTS, ["a"] * 87 + ["b"] * 3, "“b” has 3"),
        (TEXTS, list(range(90)), "90 different classes"),
        ([f"id{number}" for number in range(20)], ["a", "b"] * 10, "No word occurs in two"),
    ],
)
def test_what_cannot_be_learned_is_refused(texts, labels, message):
    with pytest.raises(ScoringError, match=message):
        train(texts, labels)
