"""Fits the base models and the stack above them, and measures each on texts that it did not see."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.svm import LinearSVC

from scoring.held_out import Floats, Positions, accuracy, class_weights, encode_classes, folds, softmax
from scoring.options import Progress
from scoring.text.bases import BASES, Forest, Linear
from scoring.text.familiarity import Familiarity
from scoring.text.model import TextModel, digests
from scoring.text.vocabulary import View, Vocabulary
from scoring.text.words import count_words

# Rows of unit length need a weak penalty.
LOGISTIC_PENALTY = 1 / 30
SMOOTHING = 0.3
# Beyond these sizes the forest only gets slower: the linear models carry the long tail of words.
TREES, DEPTH, FOREST_WORDS, TEXTS_A_TREE = 64, 24, 1000, 4000
# Where counting ends on the progress bar.
COUNTED = 0.3


def train(
    texts: Sequence[str],
    labels: Sequence[Any],
    *,
    groups: Sequence[int] | None = None,
    language: str = "en",
    ignore: Sequence[str] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> TextModel:
    """Texts of one group, such as one lead's, are held out together."""
    report = progress or (lambda share, phrase: None)
    report(0, "Counting words")
    kept = distinct(texts, labels)
    texts, labels = [texts[place] for place in kept], [labels[place] for place in kept]
    classes, truth = encode_classes(labels, "texts")
    splits = folds(truth, seed) if groups is None else _group_folds(labels, [groups[place] for place in kept], seed)
    counted = count_words(texts, language, ignore)
    vocabulary = Vocabulary.learn(counted, language)
    views = vocabulary.views(counted)
    bases, scores = {}, {}
    for number, (name, base) in enumerate(BASES.items()):
        view, scores[name] = views[base.view], np.zeros((len(truth), len(classes)))
        for known, unseen in splits:
            report(COUNTED + (1 - COUNTED) * number / len(BASES), f"Training: {base.title}")
            scores[name][unseen] = _fit(name, view.matrix[known], truth[known], seed).scores(view.take(unseen))
        bases[name] = _fit(name, view.matrix, truth, seed)
    below, stacked = np.hstack(list(scores.values())), np.zeros((len(truth), len(classes)))
    for known, unseen in splits:
        stacked[unseen] = _fit_stack(below[known], truth[known]).scores(View(below[unseen], np.ones(len(unseen))))
    accuracies = [accuracy("The stack", truth, stacked)]
    accuracies += [accuracy(base.title, truth, scores[name]) for name, base in BASES.items()]
    return TextModel(
        classes,
        language,
        list(ignore),
        vocabulary,
        bases,
        _fit_stack(below, truth),
        Familiarity.learn(counted, vocabulary),
        accuracies,
        digests(texts),
        softmax(stacked),
    )


def distinct(texts: Sequence[str], labels: Sequence[Any]) -> list[int]:
    """One place for each different text, where it has its commonest label, in the order of the digests.

    A copy on both sides of a fold would flatter the accuracy, and the order of a file must not change the model.
    """
    copies = defaultdict(list)
    for place, (digest, text, _) in enumerate(zip(digests(texts).tolist(), texts, labels, strict=True)):
        if text.strip():
            copies[digest].append(place)

    def commonest(places: list[int]) -> int:
        counts = Counter(labels[place] for place in places)
        return min(places, key=lambda place: (-counts[labels[place]], labels[place]))

    return [commonest(copies[digest]) for digest in sorted(copies)]


def _group_folds(labels: Sequence[Any], groups: Sequence[int], seed: int) -> list[tuple[Positions, Positions]]:
    _, firsts, group = np.unique(groups, return_index=True, return_inverse=True)
    _, truth = encode_classes([labels[first] for first in firsts], "leads with a text")
    held = [np.isin(group, unseen) for _, unseen in folds(truth, seed)]
    return [(np.flatnonzero(~unseen), np.flatnonzero(unseen)) for unseen in held]


def _fit(name: str, matrix: sparse.csr_array, truth: Positions, seed: int) -> Linear | Forest:
    match name:
        case "forest":
            return _fit_forest(matrix, truth, seed)
        case "logistic":
            return Linear(*class_weights(LogisticRegression(alpha=LOGISTIC_PENALTY, max_iter=1000).fit(matrix, truth)))
        case "written":
            return Linear(*class_weights(LinearSVC(dual=True, max_iter=5000, random_state=seed).fit(matrix, truth)))
        case "multinomial":
            bayes = MultinomialNB(alpha=SMOOTHING / 3).fit(matrix, truth)
            return Linear(bayes.feature_log_prob_.T, bayes.class_log_prior_)
        case "complement":
            bayes = ComplementNB(alpha=SMOOTHING).fit(matrix, truth)
            return Linear(bayes.feature_log_prob_.T, np.zeros(len(bayes.classes_)))
        case _:
            bayes = BernoulliNB(alpha=SMOOTHING, binarize=None).fit(matrix, truth)
            absent = np.log1p(-np.exp(bayes.feature_log_prob_))
            return Linear((bayes.feature_log_prob_ - absent).T, bayes.class_log_prior_ + absent.sum(axis=1))


def _fit_forest(present: sparse.csr_array, truth: Positions, seed: int) -> Forest:
    words = np.argsort(-np.nan_to_num(chi2(present, truth)[0]), kind="stable")[:FOREST_WORDS]
    forest = RandomForestClassifier(
        TREES, max_depth=DEPTH, min_samples_leaf=2, max_samples=min(len(truth), TEXTS_A_TREE), random_state=seed
    ).fit(present[:, words].astype(np.float32).toarray(order="F"), truth)
    trees = [estimator.tree_ for estimator in forest.estimators_]
    starts = np.cumsum([0, *(tree.node_count for tree in trees)])
    children = [
        start + np.where(pair < 0, np.arange(tree.node_count)[:, None], pair)
        for start, tree in zip(starts, trees, strict=False)
        for pair in [np.column_stack([tree.children_left, tree.children_right])]
    ]
    asks = np.concatenate([tree.feature for tree in trees]).clip(min=0)
    shares = np.concatenate([tree.value[:, 0] for tree in trees])
    return Forest(words, starts[:-1], asks, np.concatenate(children), shares)


def _fit_stack(scores: Floats, truth: Positions) -> Linear:
    """An L2 logistic regression on z-scaled scores, with the scaling folded into its weights."""
    centre, spread = scores.mean(axis=0), np.where(scores.std(axis=0) > 1e-9, scores.std(axis=0), 1)
    weights, intercepts = class_weights(LogisticRegression(max_iter=1000).fit((scores - centre) / spread, truth))
    return Linear(weights / spread[:, None], intercepts - centre / spread @ weights)
