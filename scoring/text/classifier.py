"""The text model as a scikit-learn estimator on a list of strings."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from scoring.held_out import Floats
from scoring.text.training import train


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """After `fit`, `model_` holds the held-out accuracies, marks words, and can be saved."""

    def __init__(self, language: str = "en", ignore: Sequence[str] = (), random_state: int = 0) -> None:
        self.language, self.ignore, self.random_state = language, ignore, random_state

    def fit(self, X: Iterable[str], y: ArrayLike) -> Self:
        labels = np.asarray(y).tolist()
        self.model_ = train(list(X), labels, language=self.language, ignore=self.ignore, seed=self.random_state)
        self.classes_ = np.array(self.model_.classes)
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        check_is_fitted(self)
        return self.model_.probabilities(list(X))

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        chosen = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[chosen])
