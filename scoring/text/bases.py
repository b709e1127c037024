"""The base models as plain arrays, which score texts and split a score among words without scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.held_out import Floats, Positions
from scoring.text.vocabulary import View, ViewName
from scoring.threads import blocks

# Texts that go down the trees together: their words then stay in the processor's cache.
FOREST_BLOCK = 1024


@dataclass(frozen=True)
class Linear:
    """Logistic regression, a linear SVM and every kind of naive Bayes come to this: a weight a word and class."""

    weights: Floats
    intercepts: Floats

    def scores(self, view: View) -> Floats:
        scores = (view.matrix @ self.weights + self.intercepts) / view.scale[:, None]
        return np.asarray(scores - scores.mean(axis=1, keepdims=True))

    def credit(self, view: View, direction: Floats) -> sparse.csr_array:
        """What each word of each text adds to `scores(view) @ direction`."""
        pull = self.weights @ (direction - direction.mean())
        return sparse.diags_array(1 / view.scale) @ view.matrix @ sparse.diags_array(pull)


@dataclass(frozen=True)
class Forest:
    """All trees' nodes in one list. A node asks whether a text has one of `words`; a leaf's children are itself."""

    words: Positions
    roots: Positions
    asks: Positions
    children: Positions
    shares: Floats

    def scores(self, view: View) -> Floats:
        scores = np.zeros((len(view.scale), self.shares.shape[1]))
        for block in blocks(len(scores), FOREST_BLOCK):
            *_, (_, leaves, _) = self._descend(view.matrix[block])
            scores[block] = self.shares[leaves].mean(axis=1)
        return scores

    def credit(self, view: View, direction: Floats) -> sparse.csr_array:
        """Each step down a tree is credited to the word that it asked for, if the text has that word."""
        value, credit = self.shares @ direction / len(self.roots), sparse.csr_array(view.matrix.shape)
        for nodes, reached, present in self._descend(view.matrix):
            places = (present.nonzero()[0], self.words[self.asks[nodes[present]]])
            credit += sparse.csr_array(((value[reached] - value[nodes])[present], places), credit.shape)
        return credit

    def _descend(self, matrix: sparse.csr_array) -> Iterator[tuple[Positions, Positions, NDArray[np.bool_]]]:
        """For each level: every text's node in every tree, the node after it, and whether the text had the word."""
        has = matrix[:, self.words].astype(bool).toarray()
        nodes, texts = np.tile(self.roots, (len(has), 1)), np.arange(len(has))[:, None]
        while True:
            present = has[texts, self.asks[nodes]]
            reached = self.children.ravel()[2 * nodes + present]
            yield nodes, reached, present
            if np.array_equal(reached, nodes):
                return
            nodes = reached


@dataclass(frozen=True)
class Base:
    title: str
    view: ViewName
    shape: type[Linear] | type[Forest]


BASES = {
    "logistic": Base("Logistic regression", "weighted", Linear),
    "forest": Base("Random forest", "present", Forest),
    "multinomial": Base("Multinomial naive Bayes", "weighted", Linear),
    "complement": Base("Complement naive Bayes", "counted", Linear),
    "bernoulli": Base("Bernoulli naive Bayes", "present", Linear),
    # Capitals, small words and exclamation marks carry much of a style, and the other five never see them.
    "written": Base("Linear SVM on words as written", "written", Linear),
}
