"""Scoring every text in a column, for a download."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from investigations.jobs.attempt import Attempt
from investigations.pipeline.classifiers import TEXTS_AT_A_TIME, text_chances, texts_of
from investigations.selectors import albums
from investigations.selectors.classifiers import SCORES, get_classifier, model_file, text_model
from investigations.selectors.stored import stored_table
from investigations.tables import write_table
from scoring.threads import blocks

TITLE = "Scoring the column"

SCORED = 0.6


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    member, dataset, columns = attempt.member, attempt.arguments["dataset"], attempt.arguments["columns"]
    training = get_classifier(member, attempt.arguments["classifier"], "text").trained
    model, target = text_model(model_file(training)), training.report["target"]
    table = stored_table(albums.reading_with(member, dataset, columns).folder)
    texts, doubts = texts_of(table, columns), []
    chances = pa.array(text_chances(model, texts, target, attempt.part(0, SCORED)), from_pandas=True)
    for block in blocks(len(texts), TEXTS_AT_A_TIME):
        attempt.progress(SCORED + (1 - SCORED) * block.start / len(texts), "Comparing with the training texts")
        some = texts[block].to_pylist()
        doubts += [doubt if text and doubt else None for text, doubt in zip(some, model.doubts(some), strict=True)]
    added = [pa.array(table.lines), chances, pa.array(doubts, pa.string())]
    names = ["line", f"chance of {target}", "unlike the training texts", *table.names]
    with attempt.folder("scores") as (path, folder):
        write_table(pa.table([*added, *table.cells.columns], names), path / SCORES)
    result = {"folder": folder, "scored": len(chances) - chances.null_count, "unlike": sum(map(bool, doubts))}
    return lambda: result
