"""Says when a text is unlike those that a model was trained on."""

from dataclasses import dataclass

import numpy as np

from scoring.held_out import Floats
from scoring.text.vocabulary import FEWEST_TEXTS, Vocabulary
from scoring.text.words import Counted, regroup

# One training text in this many falls outside the usual range at each end.
TAIL = 0.02
# A length counts as unlike only when it is this many times outside the usual range.
LENGTH_MARGIN = 2


@dataclass(frozen=True)
class Familiarity:
    """The usual range of the training texts: their number of words, and how rare those words were."""

    fewest_words: float
    most_words: float
    most_surprise: float

    @classmethod
    def learn(cls, counted: Counted, vocabulary: Vocabulary) -> Familiarity:
        fewest, most = np.quantile(counted.counts.sum(axis=1), [TAIL, 1 - TAIL])
        return cls(float(fewest), float(most), float(np.quantile(_surprise(counted, vocabulary, own=1), 1 - TAIL)))

    def doubts(self, counted: Counted, vocabulary: Vocabulary) -> list[str]:
        """For each text, why it is unlike the training texts, or nothing."""
        lengths = counted.counts.sum(axis=1)
        causes = {
            "It is much shorter than the training texts.": lengths < self.fewest_words / LENGTH_MARGIN,
            "It is much longer than the training texts.": lengths > self.most_words * LENGTH_MARGIN,
            "Many of its words were rare or absent in the training texts.": _surprise(counted, vocabulary, own=0)
            > self.most_surprise,
        }
        return [" ".join(cause for cause, found in causes.items() if found[text]) for text in range(len(lengths))]


def _surprise(counted: Counted, vocabulary: Vocabulary, own: int) -> Floats:
    """The mean of −log(share of training texts with the word). A training text does not count its `own` use."""
    known = vocabulary.spellings
    others = regroup(counted.spellings, known.columns) @ known.texts - own
    surprise = -np.log(np.where(others >= FEWEST_TEXTS, others, 1) / (vocabulary.texts - own))
    return np.asarray(counted.counts @ surprise / np.maximum(counted.counts.sum(axis=1), 1))
