"""Reads the word lists: the files in `words/`, and the nicknames package."""

import csv
from functools import cache
from pathlib import Path

import nicknames

FOLDER = Path(__file__).parent / "words"


def lines(name: str) -> list[str]:
    text = (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@cache
def word_list(name: str) -> dict[str, str]:
    """Every spelling in a list, with the first word of its line."""
    return {spelling: line.split()[0] for line in lines(name) for spelling in line.split()}


@cache
def road_kinds() -> dict[str, int]:
    """Each word that may come before a road's number, with a bit for each kind of road that it can mean."""
    kinds: dict[str, int] = {}
    for kind, line in enumerate(lines("numbered_roads")):
        for word in line.split():
            kinds[word] = kinds.get(word, 0) | 1 << kind
    return kinds


@cache
def nickname_pairs() -> list[tuple[str, str]]:
    """(formal name, nickname) in capitals."""
    with nicknames.with_names_csv_path() as path:
        rows = list(csv.reader(path.read_text(encoding="utf-8").upper().splitlines()))
    return [(name, other) for name, _, other in rows[1:] if name.isalpha() and other.isalpha()]


@cache
def counterparts() -> list[tuple[str, str]]:
    return [(one, other) for one, other in map(str.split, lines("counterparts"))]


@cache
def given_names() -> frozenset[str]:
    return frozenset([*(name for name, _ in nickname_pairs()), *word_list("first_names"), *word_list("counterparts")])
