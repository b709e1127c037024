"""A trained text model: it scores texts, marks their words, and goes to and from a file."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.held_out import Accuracy, Floats, class_number, softmax, towards
from scoring.model_file import read_model, write_model
from scoring.text.bases import BASES, Forest, Linear
from scoring.text.familiarity import Familiarity
from scoring.text.vocabulary import Vocabulary, Words
from scoring.text.words import WORD, Counted, count_words, lemma, normal, regroup
from scoring.threads import blocks

# Texts counted at a time, which bounds memory whatever the size of the column.
BATCH = 20_000


@dataclass(frozen=True)
class Word:
    """A word of one text in its plain form, how often it occurs, and what it adds to the log-odds of a class."""

    lemma: str
    count: int
    weight: float


@dataclass(frozen=True, eq=False)
class TextModel:
    """`stack` weighs the base models' scores. `seen` and `held_out` hold each training text's digest and its score."""

    classes: list[Any]
    language: str
    ignore: list[str]
    vocabulary: Vocabulary
    bases: dict[str, Linear | Forest]
    stack: Linear
    familiarity: Familiarity
    accuracies: list[Accuracy]
    seen: NDArray[np.uint64]
    held_out: Floats

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """A row for each text and a column for each class."""
        result = np.zeros((len(texts), len(self.classes)))
        for block in blocks(len(texts), BATCH):
            views = self.vocabulary.views(self.count(texts[block]))
            scores = np.hstack([base.scores(views[BASES[name].view]) for name, base in self.bases.items()])
            result[block] = softmax(scores @ self.stack.weights + self.stack.intercepts)
        return result

    def fair_probabilities(self, texts: Sequence[str]) -> Floats:
        """As `probabilities`, but a training text gets its held-out score, so that its label cannot flatter it."""
        wanted = digests(texts)
        places = np.searchsorted(self.seen, wanted).clip(max=len(self.seen) - 1)
        result, new = self.held_out[places], np.flatnonzero(self.seen[places] != wanted)
        result[new] = self.probabilities([texts[position] for position in new.tolist()])
        return np.asarray(result)

    def doubts(self, texts: Sequence[str]) -> list[str]:
        """For each text, why it is unlike the training texts, or nothing."""
        return self.familiarity.doubts(self.count(texts), self.vocabulary)

    def explain(self, texts: Sequence[str], target: Any) -> list[list[Word]]:
        """Every word of each text, with its exact part in the log-odds of `target` against the other classes."""
        counted = self.count(texts)
        views, lemmas = self.vocabulary.views(counted), sorted(set(counted.lemmas))
        columns = {word: column for column, word in enumerate(lemmas)}
        by_lemma = regroup(counted.lemmas, columns)
        from_lemmas = regroup(lemmas, self.vocabulary.lemmas.columns).T
        from_spellings = regroup(counted.spellings, self.vocabulary.spellings.columns).T @ by_lemma
        directions = towards(self.stack.weights, class_number(self.classes, target)).reshape(len(self.bases), -1)
        counts = counted.counts @ by_lemma
        credit = 0 * counts
        for (name, base), direction in zip(self.bases.items(), directions, strict=True):
            view = BASES[name].view
            credit += base.credit(views[view], direction) @ (from_spellings if view == "written" else from_lemmas)
        places = counts.tocoo()
        explained: list[list[Word]] = [[] for _ in texts]
        if places.nnz:
            for text, column, count, weight in zip(*places.coords, places.data, credit[places.coords], strict=True):
                explained[text].append(Word(lemmas[column], int(count), float(weight)))
        return explained

    def mark(self, text: str, target: Any) -> list[tuple[str, Word | None]]:
        """The whole text in pieces: each word with its part in the score, and what lies between words."""
        text = normal(text)
        words = {word.lemma: word for word in self.explain([text], target)[0]}
        pieces: list[tuple[str, Word | None]] = []
        end = 0
        for found in WORD.finditer(text):
            pieces += [(text[end : found.start()], None), (found[0], words.get(lemma(found[0], self.language)))]
            end = found.end()
        return [*pieces, (text[end:], None)]

    def count(self, texts: Sequence[str]) -> Counted:
        return count_words(texts, self.language, self.ignore)

    def save(self, path: Path) -> None:
        lemmas, spellings = self.vocabulary.lemmas, self.vocabulary.spellings
        facts = {
            "classes": self.classes,
            "language": self.language,
            "ignore": self.ignore,
            "lemmas": lemmas.names,
            "spellings": spellings.names,
            "familiarity": asdict(self.familiarity),
            "accuracies": [asdict(accuracy) for accuracy in self.accuracies],
        }
        arrays = {"lemmas": lemmas.texts, "spellings": spellings.texts, "seen": self.seen, "held_out": self.held_out}
        for name, part in {**self.bases, "stack": self.stack}.items():
            arrays |= {f"{name}.{field}": array for field, array in vars(part).items()}
        write_model(path, "text", facts, arrays)

    @classmethod
    def load(cls, path: Path) -> TextModel:
        facts, arrays = read_model(path, "text")

        def part(name: str, shape: Any) -> Any:
            return shape(*(arrays[f"{name}.{field.name}"] for field in fields(shape)))

        lemmas, spellings = (Words(facts[name], arrays[name]) for name in ("lemmas", "spellings"))
        return cls(
            facts["classes"],
            facts["language"],
            facts["ignore"],
            Vocabulary(lemmas, spellings, len(arrays["seen"])),
            {name: part(name, base.shape) for name, base in BASES.items()},
            part("stack", Linear),
            Familiarity(**facts["familiarity"]),
            [Accuracy(**accuracy) for accuracy in facts["accuracies"]],
            arrays["seen"],
            arrays["held_out"],
        )


def digests(texts: Sequence[str]) -> NDArray[np.uint64]:
    """The same for texts that differ only in spacing."""
    hashes = (hashlib.blake2b(" ".join(normal(text).split()).encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(hashes), "<u8")
