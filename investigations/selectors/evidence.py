"""Texts with the words behind their scores, and the texts and photos of one lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from investigations import files
from investigations.errors import Invalid
from investigations.pipeline.classifiers import texts_of
from investigations.selectors import albums
from investigations.selectors.classifiers import text_model
from investigations.selectors.leads import Leads
from investigations.selectors.records import Source
from investigations.selectors.stored import stored_table

if TYPE_CHECKING:
    from scoring.text.model import TextModel, Word

LONGEST_TEXT = 200_000
MARKED_WORDS, SHADES = 25, 3
TEXTS_SHOWN, PHOTOS_SHOWN = 3, 24


@dataclass(frozen=True)
class ScoredText:
    """`pieces` is the text in order, each piece with its shade: up to 3 towards the class, down to −3 against it."""

    text: str
    target: str
    score: float
    chances: dict[str, float]
    held_out: bool
    unlike: str
    words: list[Word]
    pieces: list[tuple[str, int]]


@dataclass(frozen=True)
class LeadText:
    measure: str
    dataset: str
    line: int
    scored: ScoredText


@dataclass(frozen=True)
class LeadPhoto:
    album: int
    number: int
    name: str
    dataset: str
    line: int


def scored_text(model: TextModel, text: str, target: str) -> ScoredText:
    from scoring.text.model import digests

    if len(text) > LONGEST_TEXT:
        raise Invalid(f"The text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. Score a part of it.")
    if not any(map(str.isalnum, text)):
        raise Invalid("There are no words to score. Paste a text, or give an article’s address.")
    chances = dict(zip(model.classes, model.fair_probabilities([text])[0].tolist(), strict=True))
    marked = model.mark(text, target)
    words = sorted({word for _, word in marked if word and word.weight}, key=lambda word: -abs(word.weight))
    words = words[:MARKED_WORDS]
    shades = {word: int(np.sign(word.weight)) * ceil(SHADES * abs(word.weight / words[0].weight)) for word in words}
    runs = groupby(marked, lambda piece: shades.get(piece[1], 0) if piece[1] else 0)
    pieces = [("".join(piece for piece, _ in run), shade) for shade, run in runs]
    held_out = bool(np.isin(digests([text]), model.seen)[0])
    return ScoredText(text, target, chances[target], chances, held_out, model.doubts([text])[0], words, pieces)


def of_lead(leads: Leads, position: int, sources: Sequence[Source]) -> dict[str, object]:
    return {"texts": _texts(leads, position), "photos": _photos(leads, sources)}


def _texts(leads: Leads, position: int) -> list[LeadText]:
    """For each measure from a text model, the lead's texts with the highest scores."""
    found = []
    for measure in leads.run.recipe.learned_measures:
        if measure.kind != "text":
            continue
        model = text_model(files.local(leads.ranking.run.folder) / measure.model)
        table = stored_table(leads.ranking.run.readings.get(dataset__name=measure.dataset).folder)
        rows = leads.run.members_in(measure.dataset, position)["row"].to_numpy()
        texts = texts_of(table, measure.columns, rows).to_pylist()
        chances = model.fair_probabilities(texts)[:, model.classes.index(measure.target)]
        best = [place for place in np.argsort(-chances, kind="stable") if any(map(str.isalnum, texts[place]))]
        for place in best[:TEXTS_SHOWN]:
            if len(texts[place]) <= LONGEST_TEXT:
                scored = scored_text(model, texts[place], measure.target)
                found.append(LeadText(measure.name, measure.dataset, int(table.lines[rows[place]]), scored))
    return found


def _photos(leads: Leads, sources: Sequence[Source]) -> list[LeadPhoto]:
    """The photos of the rows that are shown, and not of a row that a verdict has called somebody else's."""
    by_dataset = {album.dataset: album for album in albums.list_albums(leads.member)}
    found: dict[tuple[int, int], LeadPhoto] = {}
    for source in sources:
        if album := by_dataset.get(source.dataset):
            photos = albums.stored_album(album.folder)
            for record in (*source.records, *source.possible):
                for number in photos.index.find(record.cells.get(album.column)) if record.belongs else ():
                    shown = LeadPhoto(album.pk, number, photos.names[number], source.dataset, record.line)
                    found.setdefault((album.pk, number), shown)
    return list(found.values())[:PHOTOS_SHOWN]
