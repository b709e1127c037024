"""An index from every word to the leads that hold it."""

from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.files import read_columns, write_columns
from investigations.pipeline.text import words
from scoring.measures.categories import Flags, Positions

LAST_CHARACTER = "\U0010ffff"


def write_index(path: Path, columns: Iterable[tuple[Positions, pa.Array]], size: int) -> None:
    """Each column is some texts and the lead of each."""
    holders, encoded = [], []
    for leads, texts in (part for column in columns for part in (column, _unhyphenated(*column))):
        split = words(texts)
        holders.append(leads[pc.list_parent_indices(split).to_numpy()].astype(np.int32))
        encoded.append(pc.dictionary_encode(split.flatten()))
    # Sorting the columns' vocabularies together merges them, with no need to hash every word again.
    vocabulary = pa.concat_arrays([column.dictionary for column in encoded])
    numbers = pc.rank(vocabulary, tiebreaker="dense").to_numpy().astype(np.int64) - 1
    bounds = np.cumsum([0, *(len(column.dictionary) for column in encoded)])
    entries = np.concatenate(
        [
            numbers[start + column.indices.to_numpy()] * size + leads
            for start, column, leads in zip(bounds, encoded, holders, strict=False)
        ]
    )
    entries.sort()
    entries = entries[np.diff(entries, prepend=-1) > 0]
    example = np.empty(numbers.max() + 1, dtype=np.int64)
    example[numbers] = np.arange(len(numbers))
    offsets = np.searchsorted(entries, np.arange(len(example) + 1) * size)
    holding = pa.LargeListArray.from_arrays(offsets, (entries % size).astype(np.int32))
    write_columns(path, {"word": vocabulary.take(example), "leads": holding})


def _unhyphenated(leads: Positions, texts: pa.Array) -> tuple[Positions, pa.Array]:
    """Hyphenated words once more, closed up, so that "sunray" finds "Sun-Ray"."""
    places = np.flatnonzero(pc.match_substring(texts, "-").fill_null(False))
    places = places[np.flatnonzero(pc.match_substring_regex(texts.take(places), r"\pL-\pL"))]
    return leads[places], pc.replace_substring(texts.take(places), "-", "")


class SearchIndex:
    def __init__(self, path: Path, size: int) -> None:
        columns = read_columns(path)
        self._size, self._words = size, columns["word"]
        self._offsets, self._leads = columns["leads"].offsets.to_numpy(), columns["leads"].values.to_numpy()

    def search(self, text: str) -> Flags:
        """The leads that have, for every word of the text, a word that begins with it."""
        found = np.ones(self._size, dtype=bool)
        for word in set(words(pa.array([text]))[0].as_py()) - {""}:
            first, last = self._place(word), self._place(word + LAST_CHARACTER)
            holding = np.zeros(self._size, dtype=bool)
            holding[self._leads[self._offsets[first] : self._offsets[last]]] = True
            found &= holding
            if not found.any():
                break
        return found

    def holds(self, lead: int, word: str) -> bool:
        """Whether a lead has exactly this word."""
        first, last = self._place(word), self._place(word + "\0")
        return lead in self._leads[self._offsets[first] : self._offsets[last]]

    def _place(self, word: str) -> int:
        return bisect_left(self._words, word, key=lambda entry: entry.as_py())
