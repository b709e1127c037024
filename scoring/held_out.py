"""What the text and photo classifiers share: enough examples, folds, and accuracy on examples that were held out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.errors import ScoringError

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]

# Each fold needs an example of each class.
FOLDS = 5
# More than this is a column of names or amounts, chosen by mistake.
MOST_CLASSES = 12


@dataclass(frozen=True)
class Accuracy:
    """`confusion` has a row for each true class and a column for each predicted one."""

    model: str
    accuracy: float
    confusion: list[list[int]]


def accuracy(model: str, truth: Positions, scores: Floats) -> Accuracy:
    classes = scores.shape[1]
    confusion = np.bincount(truth * classes + scores.argmax(axis=1), minlength=classes**2).reshape(classes, classes)
    return Accuracy(model, float(confusion.trace() / len(truth)), confusion.tolist())


def encode_classes(labels: Sequence[Any], noun: str) -> tuple[list[Any], Positions]:
    """The classes in order, and the number of each example's class."""
    counts = Counter(labels)
    if len(counts) < 2:
        found = f"all of them are “{labels[0]}”" if counts else "there are none"
        raise ScoringError(f"Training needs {noun} of at least two classes, and {found}.")
    if len(counts) > MOST_CLASSES:
        raise ScoringError(
            f"There are {len(counts):,} different classes, and the limit is {MOST_CLASSES}. "
            "Choose a column with a few values that repeat."
        )
    rarest, count = counts.most_common()[-1]
    if count < FOLDS:
        raise ScoringError(f"Each class needs at least {FOLDS} different {noun}, and “{rarest}” has {count}. Add more.")
    classes = sorted(counts)
    return classes, np.array([classes.index(label) for label in labels], dtype=np.intp)


def folds(truth: Positions, seed: int) -> list[tuple[Positions, Positions]]:
    """Examples to train on and to hold out, each class dealt evenly."""
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    fold = np.empty(len(truth), dtype=np.intp)
    fold[shuffled[np.argsort(truth[shuffled], kind="stable")]] = np.arange(len(truth)) % FOLDS
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(FOLDS)]


def class_weights(estimator: Any) -> tuple[Floats, Floats]:
    """A scikit-learn linear model's weights and intercepts with a column for every class, also when there are two."""
    weights, intercepts = estimator.coef_.T, estimator.intercept_
    if weights.shape[1] == 1:
        return np.hstack([-weights, weights]) / 2, np.hstack([-intercepts, intercepts]) / 2
    return weights, intercepts


def towards(weights: Floats, target: int) -> Floats:
    """From a column for each class, what favours one class over the others."""
    return np.asarray(weights[:, target] - np.delete(weights, target, axis=1).mean(axis=1))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def class_number(classes: Sequence[Any], name: Any) -> int:
    if name not in classes:
        raise ScoringError(f"There is no class “{name}”. Choose from: {', '.join(map(str, classes))}.")
    return classes.index(name)


def outline(classes: Sequence[str], accuracies: Sequence[Accuracy], target: str | None) -> dict[str, Any]:
    """What every classifier's report starts with. Unless a target is chosen, the rarest class is the story."""
    counts = [sum(row) for row in accuracies[0].confusion]
    return {
        "classes": list(classes),
        "target": classes[int(np.argmin(counts)) if target is None else class_number(classes, target)],
        "examples": sum(counts),
        "guessing": max(counts) / sum(counts),
        "accuracies": [asdict(each) for each in accuracies],
    }
