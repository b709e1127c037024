"""Reading an uploaded file into a stored table, and putting that table in use."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.utils import timezone

from investigations import access, files
from investigations.jobs.attempt import Attempt
from investigations.models import Dataset, Reading
from investigations.pipeline.spelling import plain_header, spellings
from investigations.selectors import datasets
from investigations.tables import ReadOptions, Table, TableError, read_table

TITLE = "Reading the file"

# Where parsing ends on the progress bar; typing and saving take the rest.
PARSED = 0.35


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    upload = datasets.get_upload(attempt.member, attempt.arguments["dataset"])
    dataset, options = upload.dataset, ReadOptions.from_json(attempt.arguments["options"])
    original = files.local(dataset.folder) / datasets.ORIGINAL
    attempt.progress(0, "Opening the file")
    layout = replace(options, types={})
    if attempt.arguments["inherited"] and layout != ReadOptions() and upload.previous is not None:
        table = _read_like(set(upload.previous.names), attempt, original, layout, dataset.file_name)
    else:
        table = read_table(original, layout, name=dataset.file_name, progress=attempt.part(0, PARSED))
    # Another header row or next month's file may not have every column that a type was chosen for.
    spelled = spellings(table.names)
    types = {
        name if name in table.names else spelled.get(plain_header(name)): kind for name, kind in options.types.items()
    }
    table.choose_types({name: kind for name, kind in types.items() if name})
    with attempt.folder("table") as (path, folder):
        table.save(path, attempt.part(PARSED, 0.95))
    reading = Reading(dataset=dataset, options=table.options.to_json(), folder=folder, rows=len(table))

    def publish() -> dict[str, Any]:
        reading.save()
        named = access.owned(attempt.member, Dataset).filter(name=dataset.name)
        named.filter(replaced_at=None).exclude(pk=dataset.pk).update(replaced_at=timezone.now())
        named.filter(pk=dataset.pk).update(reading=reading, replaced_at=None)
        return {"dataset": dataset.pk, "rows": reading.rows}

    return publish


def _read_like(columns: set[str], attempt: Attempt, original: Path, layout: ReadOptions, name: str) -> Table:
    """Last month's corrections hold only if they still give last month's columns: a title line may have been added."""
    with suppress(TableError):
        table = read_table(original, layout, name=name, progress=attempt.part(0, PARSED))
        if 2 * len({*map(plain_header, columns)} & {*map(plain_header, table.names)}) > len(columns):
            return table
    return read_table(original, name=name, progress=attempt.part(0, PARSED))
