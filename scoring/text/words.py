"""Splits texts into words and counts them. Each distinct spelling is cleaned once, however often it occurs."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import simplemma
from numpy.typing import NDArray
from scipy import sparse

from scoring.errors import ScoringError

WORD = re.compile(r"\w+|[!?]")
LANGUAGES = {
    "en": "English",
    "nl": "Dutch",
    "fr": "French",
    "de": "German",
    "it": "Italian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "es": "Spanish",
    "sv": "Swedish",
    "tr": "Turkish",
    "uk": "Ukrainian",
}
# Anything longer is a pasted address or code, on which the lemmatiser is slow.
LONGEST_WORD = 40


@dataclass(frozen=True)
class Counted:
    """`counts` has a row for each text and a column for each spelling; `lemmas` gives each spelling's plain form."""

    counts: sparse.csr_array
    spellings: list[str]
    lemmas: list[str]


def normal(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def lemma(spelling: str, language: str) -> str:
    word = spelling.lower()
    return simplemma.lemmatize(word, language).lower() if len(word) <= LONGEST_WORD else word


def lemmas_of(phrases: Iterable[str], language: str) -> set[str]:
    return {lemma(spelling, language) for phrase in phrases for spelling in WORD.findall(normal(phrase))}


def count_words(texts: Sequence[str], language: str, ignore: Iterable[str] = ()) -> Counted:
    if language not in LANGUAGES:
        raise ScoringError(f"There is no language “{language}”. Choose from: {', '.join(LANGUAGES)}.")
    split = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    chunks = split.flatten().dictionary_encode()
    columns: dict[str, int] = {}
    inside = [
        [columns.setdefault(spelling, len(columns)) for spelling in WORD.findall(normal(chunk))]
        for chunk in chunks.dictionary.to_pylist()
    ]
    words = np.fromiter((column for chunk in inside for column in chunk), np.int32)
    by_chunk = _tally(words, np.cumsum([0, *map(len, inside)]), len(columns))
    counts = _tally(chunks.indices.to_numpy(), split.offsets.to_numpy(), len(inside)) @ by_chunk
    spellings, ignored = list(columns), lemmas_of(ignore, language)
    lemmas = [lemma(spelling, language) for spelling in spellings]
    kept = [column for column, word in enumerate(lemmas) if word not in ignored]
    return Counted(counts[:, kept], [spellings[column] for column in kept], [lemmas[column] for column in kept])


def regroup(names: Sequence[str], columns: dict[str, int]) -> sparse.csr_array:
    """The matrix that adds up counts by name into these columns, dropping the names that have none."""
    found = np.array([columns.get(name, -1) for name in names], dtype=np.int32)
    return _tally(found[found >= 0], np.cumsum([0, *(found >= 0)]), len(columns))


def _tally(columns: NDArray[np.int32], starts: NDArray[np.int64], width: int) -> sparse.csr_array:
    # scikit-learn's linear models take only 32-bit indices.
    return sparse.csr_array((np.ones(len(columns)), columns, starts.astype(np.int32)), (len(starts) - 1, width))
