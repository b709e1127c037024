"""Trains the text model, audits it and times it.

python benchmarks/text.py                     45,000 generated articles
python benchmarks/text.py A.csv [B.csv]       a file with the columns title, text and label; then that model on B
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from scoring.audit import Kind
from scoring.text.audit import audit_words
from scoring.text.model import TextModel
from scoring.text.training import train

ARTICLES, WORDS_EACH, VOCABULARY = 45_000, 430, 200_000
SOURCE_MARKS = Kind("Source marks", "irrelevant", frozenset({"Reuters", "Getty", "Flickr", "YouTube", "Twitter"}))


def generated(articles: int = ARTICLES) -> tuple[list[str], list[str]]:
    """Zipf's law over invented words, with each word a little commoner in one of the classes."""
    random = np.random.default_rng(0)
    words = np.array(["".join(word) for word in random.choice(list("abcdefghiklmnoprstuw"), (VOCABULARY, 6))], object)
    texts, labels = [], []
    for label in ("fake", "real"):
        weights = random.lognormal(0, 0.15, VOCABULARY) / np.arange(1, VOCABULARY + 1) ** 1.1
        drawn = random.choice(VOCABULARY, (articles // 2, WORDS_EACH), p=weights / weights.sum())
        texts += [" ".join(words[row]) for row in drawn]
        labels += [label] * len(drawn)
    return texts, labels


def read(path: str) -> tuple[list[str], list[str]]:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return (table.title + "\n" + table.text).tolist(), table.label.tolist()


def timed(what, work):
    wall, processor = time.perf_counter(), time.process_time()
    result = work()
    print(f"{what}: {time.perf_counter() - wall:.2f} s ({time.process_time() - processor:.2f} s of processor time)")
    return result


def main(paths: list[str]) -> None:
    texts, labels = read(paths[0]) if paths else generated()
    model = timed(f"Training on {len(texts):,} texts", lambda: train(texts, labels))
    for result in model.accuracies:
        print(f"  {result.model:32} {result.accuracy:.1%} held out")
    found = timed("Audit", lambda: audit_words(model, texts, labels, model.classes[0], [SOURCE_MARKS]))
    print("  " + ("\n  ".join(found.audit.reasons) or "passed"))
    timed(f"Scoring {len(texts):,} texts", lambda: model.probabilities(texts))
    timed("Marking one text", lambda: model.mark(texts[0], model.classes[0]))
    with TemporaryDirectory() as folder:
        model.save(Path(folder) / "model.npz")
        timed("Loading the model", lambda: TextModel.load(Path(folder) / "model.npz"))
    if found.audit.failed:
        model = train(texts, labels, ignore=sorted(SOURCE_MARKS.parts))
        print(f"Without the source marks: {model.accuracies[0].accuracy:.1%} held out")
    for path in paths[1:]:
        texts, labels = read(path)
        right = np.array(model.classes)[model.probabilities(texts).argmax(axis=1)] == labels
        unlike = np.mean([bool(doubt) for doubt in model.doubts(texts)])
        print(f"On {Path(path).name}: {right.mean():.1%} right, {unlike:.0%} called unlike the training texts")


if __name__ == "__main__":
    main(sys.argv[1:])
