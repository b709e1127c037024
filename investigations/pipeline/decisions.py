"""Reads labels and verdicts from tables."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.schema import RecipeError
from investigations.pipeline.stored_run import StoredRun
from investigations.pipeline.text import cells
from investigations.pipeline.verdicts import KeyedVerdict
from investigations.tables import Source
from scoring.measures.categories import whole

if TYPE_CHECKING:
    import pandas as pd

TOP_LABEL = 10
VERDICT_COLUMNS = ("dataset", "left_key", "right_key", "same")
NAME_COLUMNS = ("left_name", "right_name")
ANSWERS = dict.fromkeys(("same", "yes", "y", "true", "1"), True) | dict.fromkeys(
    ("different", "no", "n", "false", "0"), False
)


class ImportedLabels(NamedTuple):
    """Labels by position, and the lines of the file whose label found no lead."""

    labels: pd.Series[float]
    lost_lines: list[int]


def read_labels(table: Source, run: StoredRun) -> ImportedLabels:
    """Rows with no label are skipped, and a lead with several gets their mean.

    `key` is tried before `id`, because a key means the same row wherever the file was exported.
    """
    import pandas as pd

    label, key, lead_id = (_column_like(table, name) for name in ("label", "key", "id"))
    if label is None or (key is None and lead_id is None):
        raise RecipeError("A file of labels needs a column “label”, and a column “id” or “key” as in an export.")
    written = cells(table, label)
    rows = np.flatnonzero(written.is_valid())
    lines, texts = np.asarray(table.lines)[rows], written.take(rows)
    typed = whole(table.values(label)).take(rows)
    numbers = typed if pa.types.is_floating(typed.type) else pd.to_numeric(texts.to_pandas(), errors="coerce")
    values = np.asarray(numbers, dtype=np.float64)
    if len(wrong := np.flatnonzero(~((values >= 0) & (values <= TOP_LABEL)))):
        raise RecipeError(
            f"Line {lines[wrong[0]]}, column “{label}”: “{texts[wrong[0]]}” is not a label. Use a number from 0 to 10."
        )
    positions = np.full(len(rows), -1)
    if key is not None:
        positions = run.locate(cells(table, key, rows))
    if lead_id is not None:
        ids = cells(table, lead_id, rows)
        positions = np.where(positions >= 0, positions, run.positions(pc.ascii_upper(ids)))
        if key is None:  # In a file typed by hand, an id is as likely the primary list's own.
            positions = np.where(positions >= 0, positions, run.locate(ids))
    found = positions >= 0
    labels = pd.Series(values[found], index=positions[found]).groupby(level=0).mean()
    return ImportedLabels(labels, lines[~found].tolist())


def read_verdicts(table: Source) -> list[KeyedVerdict]:
    """Rows with no answer are skipped."""
    names = [name for wanted in VERDICT_COLUMNS if (name := _column_like(table, wanted))]
    if len(names) < len(VERDICT_COLUMNS):
        raise RecipeError(f"A file of verdicts needs the columns {', '.join(VERDICT_COLUMNS)}.")
    verdicts = []
    for line, row, *row_names in zip(
        np.asarray(table.lines).tolist(),
        pa.table({name: cells(table, name) for name in names}).to_pylist(),
        *(_optional(table, name) for name in NAME_COLUMNS),
        strict=True,
    ):
        dataset, left, right, answer = row.values()
        if answer is None:
            continue
        if blank := [name for name, cell in row.items() if cell is None]:
            raise RecipeError(f"Line {line}, column “{blank[0]}” is blank. Fill it in, or remove the line.")
        if answer.lower() not in ANSWERS:
            raise RecipeError(f"Line {line}, column “{names[-1]}”: “{answer}” is not a verdict. Write yes or no.")
        verdicts.append(KeyedVerdict(dataset, left, right, ANSWERS[answer.lower()], *row_names))
    return verdicts


def _optional(table: Source, wanted: str) -> list[str]:
    name = _column_like(table, wanted)
    return list(cells(table, name).fill_null("").to_pylist()) if name else [""] * len(table)


def _column_like(table: Source, wanted: str) -> str | None:
    names = [column.name for column in table.columns]
    return (
        wanted if wanted in names else next((name for name in names if name.lower().replace(" ", "_") == wanted), None)
    )
