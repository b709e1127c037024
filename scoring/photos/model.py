"""A classifier on a network's features. It holds every photo's score, so using it takes neither photos nor network."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.held_out import Accuracy, Floats, Positions, accuracy, class_weights, encode_classes, folds, softmax
from scoring.model_file import read_model, write_model
from scoring.photos.album import Album

# There are hundreds of features and often only dozens of photos, so the penalty is strong.
LOGISTIC_PENALTY = 10


@dataclass(frozen=True, eq=False)
class PhotoModel:
    """`probabilities` has a row for each of `names`. A training photo's row is held out, so its class can't leak."""

    classes: list[str]
    weights: Floats
    intercepts: Floats
    accuracy: Accuracy
    names: list[str]
    probabilities: Floats

    def save(self, path: Path) -> None:
        facts = {"classes": self.classes, "accuracy": asdict(self.accuracy), "names": self.names}
        arrays = {"weights": self.weights, "intercepts": self.intercepts, "probabilities": self.probabilities}
        write_model(path, "photo", facts, arrays)

    @classmethod
    def load(cls, path: Path) -> PhotoModel:
        facts, arrays = read_model(path, "photo")
        return cls(facts["classes"], accuracy=Accuracy(**facts["accuracy"]), names=facts["names"], **arrays)


def train(album: Album, features: NDArray[Any], labels: Mapping[int, str], seed: int = 0) -> PhotoModel:
    """`labels` gives some photos' classes, by number. Copies of a photo count once."""
    first = {album.digests[number]: number for number in sorted(labels)}
    numbers = np.array([first[digest] for digest in sorted(first)], dtype=np.intp)
    classes, truth = encode_classes([labels[number] for number in numbers], "photos")
    held_out = np.zeros((len(numbers), len(classes)))
    for known, unseen in folds(truth, seed):
        weights, intercepts = _fit(features[numbers[known]], truth[known])
        held_out[unseen] = softmax(features[numbers[unseen]] @ weights + intercepts)
    weights, intercepts = _fit(features[numbers], truth)
    fresh, fair = softmax(features @ weights + intercepts), dict(zip(sorted(first), held_out, strict=True))
    probabilities = np.array([fair.get(digest, row) for digest, row in zip(album.digests, fresh, strict=True)])
    result = accuracy("Logistic regression on the network’s features", truth, held_out)
    return PhotoModel(classes, weights, intercepts, result, album.names, probabilities)


def _fit(features: NDArray[Any], truth: Positions) -> tuple[Floats, Floats]:
    from sklearn.linear_model import LogisticRegression

    # One scale for all features: scaling each would blow up those that hardly ever fire.
    centre = features.mean(axis=0, dtype=np.float64)
    spread = (features - centre).std() or 1.0
    fitted = LogisticRegression(alpha=LOGISTIC_PENALTY, max_iter=1000).fit((features - centre) / spread, truth)
    weights, intercepts = class_weights(fitted)
    return weights / spread, intercepts - centre / spread @ weights
