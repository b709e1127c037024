"""The words that a model knows, and the views of a text that its base models read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from scoring.errors import ScoringError
from scoring.held_out import Floats
from scoring.text.words import Counted, regroup

ViewName = Literal["weighted", "counted", "present", "written"]

# A word in one text alone can only be memorised.
FEWEST_TEXTS = 2
MOST_WORDS = 100_000


@dataclass(frozen=True)
class View:
    """A row for each text. A base model's score is divided by `scale`, so that length alone makes no text certain."""

    matrix: sparse.csr_array
    scale: Floats

    def take(self, rows: object) -> View:
        return View(self.matrix[rows], self.scale[rows])  # type: ignore[call-overload]


@dataclass(frozen=True)
class Words:
    """Words in the order of their columns, and how many training texts had each."""

    names: list[str]
    texts: Floats

    @classmethod
    def common(cls, counts: sparse.csr_array, names: list[str]) -> Words:
        distinct = sorted(set(names))
        grouped = counts @ regroup(names, {name: column for column, name in enumerate(distinct)})
        texts = np.bincount(grouped.indices, minlength=len(distinct)).astype(np.float64)
        kept = np.sort(np.argsort(-texts, kind="stable")[: min(MOST_WORDS, (texts >= FEWEST_TEXTS).sum())])
        return cls([distinct[column] for column in kept], texts[kept])

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}


@dataclass(frozen=True)
class Vocabulary:
    """`lemmas` are plain forms without stop words; `spellings` are all words as they were written."""

    lemmas: Words
    spellings: Words
    texts: int

    @classmethod
    def learn(cls, counted: Counted, language: str) -> Vocabulary:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        stop_words = ENGLISH_STOP_WORDS if language == "en" else frozenset()
        kept = [column for column, word in enumerate(counted.lemmas) if len(word) > 1 and word not in stop_words]
        lemmas = Words.common(counted.counts[:, kept], [counted.lemmas[column] for column in kept])
        if not lemmas.names:
            raise ScoringError("No word occurs in two of these texts. Choose a column that holds sentences.")
        return cls(lemmas, Words.common(counted.counts, counted.spellings), counted.counts.shape[0])

    def views(self, counted: Counted) -> dict[ViewName, View]:
        lemmas = counted.counts @ regroup(counted.lemmas, self.lemmas.columns)
        spellings = counted.counts @ regroup(counted.spellings, self.spellings.columns)
        # In a fixed order, a text's sums come out the same whichever texts are scored with it.
        lemmas.sort_indices()
        spellings.sort_indices()
        present = _with_values(lemmas, np.ones(lemmas.nnz))
        return {
            "weighted": self._weighted(lemmas, self.lemmas),
            "counted": View(lemmas, np.sqrt(1 + lemmas.sum(axis=1))),
            "present": View(present, np.sqrt(1 + present.sum(axis=1))),
            "written": self._weighted(spellings, self.spellings),
        }

    def _weighted(self, counts: sparse.csr_array, words: Words) -> View:
        """TF-IDF with a logarithm on the count, each row of unit length."""
        rarity = 1 + np.log((1 + self.texts) / (1 + words.texts))
        weights = (1 + np.log(counts.data)) * rarity[counts.indices]
        lengths = np.sqrt(_with_values(counts, weights**2).sum(axis=1))
        return View(_with_values(counts, weights / np.repeat(lengths, np.diff(counts.indptr))), np.ones(len(lengths)))


def _with_values(pattern: sparse.csr_array, values: Floats) -> sparse.csr_array:
    return sparse.csr_array((values, pattern.indices, pattern.indptr), pattern.shape)
