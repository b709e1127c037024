"""Audits a text model: which words it leans on, and whether people marked them irrelevant or sensitive."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scoring.audit import Audit, Explanation, Kind, Scope, audit
from scoring.held_out import class_number
from scoring.text.model import TextModel, Word
from scoring.text.words import lemmas_of

# Enough texts for a narrow interval on a word that one text in twenty has.
AUDITED, TOP_SHARE = 1000, 0.2
LEADING_WORDS = 20


@dataclass(frozen=True)
class WordAudit:
    """`towards` and `against` are the words with the most weight, each with its share of all explanations."""

    audit: Audit
    towards: list[tuple[str, float]]
    against: list[tuple[str, float]]


def audit_words(
    model: TextModel, texts: Sequence[str], labels: Sequence[Any], target: Any, kinds: Sequence[Kind], seed: int = 0
) -> WordAudit:
    """A kind's parts are words as people typed them. Every form of such a word counts."""
    chosen = np.random.default_rng(seed).permutation(len(texts))[:AUDITED]
    texts, labels = [texts[place] for place in chosen], [labels[place] for place in chosen]
    words, shown = model.explain(texts, target), _usual_spellings(model, texts)
    explanations = [
        Explanation(
            [shown[word.lemma] for word in text],
            np.array([word.weight for word in text]),
            np.array([word.count for word in text], dtype=np.float64),
        )
        for text in words
    ]
    chances = model.fair_probabilities(texts)
    right = chances.argmax(axis=1) == [model.classes.index(label) for label in labels]
    best_first = np.argsort(-chances[:, class_number(model.classes, target)], kind="stable")
    scopes: dict[Scope, Any] = {
        "all": range(len(texts)),
        "top": best_first[: round(TOP_SHARE * len(texts))],
        "right": np.flatnonzero(right),
        "wrong": np.flatnonzero(~right),
    }
    named = [
        replace(kind, parts=frozenset(shown[word] for word in lemmas_of(kind.parts, model.language) & shown.keys()))
        for kind in kinds
    ]
    found = audit(named, {scope: [explanations[place] for place in places] for scope, places in scopes.items()})
    return WordAudit(found, _leading(words, shown, 1), _leading(words, shown, -1))


def _usual_spellings(model: TextModel, texts: Sequence[str]) -> dict[str, str]:
    """For each lemma the spelling that the texts use most, so that a finding says “Reuters” and not “reuters”."""
    counted = model.count(texts)
    rarest_first = np.argsort(counted.counts.sum(axis=0), kind="stable")
    return {counted.lemmas[column]: counted.spellings[column] for column in rarest_first}


def _leading(texts: Sequence[Sequence[Word]], shown: dict[str, str], sign: int) -> list[tuple[str, float]]:
    totals: Counter[str] = Counter()
    for text in texts:
        totals.update({word.lemma: sign * word.weight for word in text})
    whole = sum(abs(word.weight) for text in texts for word in text)
    return [(shown[word], total / whole) for word, total in totals.most_common(LEADING_WORDS) if total > 0]
