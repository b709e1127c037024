"""Treats a table's columns as the parts of an input."""

from collections.abc import Callable, Mapping
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scoring.audit.explanations import draw_masks, local_weights
from scoring.audit.findings import Kind, Role

# Paired masks hold half as much as their number says, so this is three equations per unknown.
SAMPLES_PER_COLUMN = 6
FEWEST_SAMPLES = 48
CELLS_AT_ONCE = 2_000_000


def column_kinds(marks: Mapping[str, Role]) -> list[Kind]:
    """A kind for each role in use. Irrelevant columns are also judged alone, or idle ones would hide a shortcut."""
    marked = {role: sorted(name for name in marks if marks[name] == role) for role in get_args(Role)}
    kinds = [Kind(f"{role.capitalize()} measures", role, frozenset(names)) for role, names in marked.items() if names]
    if len(marked["irrelevant"]) > 1:
        kinds += [Kind(name, "irrelevant", frozenset([name])) for name in marked["irrelevant"]]
    return kinds


def typical_positions(table: pd.DataFrame) -> dict[str, int]:
    """For each column, a row that has its median or its commonest category, or a blank if most rows do."""

    def typical_position(column: pd.Series) -> int:
        if pd.api.types.is_numeric_dtype(column) and column.notna().mean() > 0.5:
            return int(np.argsort(column.to_numpy(dtype=float, na_value=np.nan))[column.count() // 2])
        codes, _ = pd.factorize(column, use_na_sentinel=False)
        return int(np.argmax(codes == np.bincount(codes).argmax()))

    return {name: typical_position(table[name]) for name in table.columns}


def explain_rows(
    predict: Callable[[pd.DataFrame], ArrayLike], rows: pd.DataFrame, others: pd.DataFrame, seed: int = 0
) -> pd.DataFrame:
    """LIME for many rows at once. To hide a column is to give it its typical value in `others`."""
    masks = draw_masks(rows.shape[1], max(SAMPLES_PER_COLUMN * rows.shape[1], FEWEST_SAMPLES), seed)
    typical = pd.DataFrame({name: others[name].array[[at]] for name, at in typical_positions(others).items()})
    pool = pd.concat([rows, typical], ignore_index=True)
    outputs = []
    for batch in np.array_split(masks, min(1 + masks.size * len(rows) // CELLS_AT_ONCE, len(masks))):
        masked = {
            name: pool[name].array.take(np.where(shown[:, None], np.arange(len(rows)), len(rows)).ravel())
            for name, shown in zip(rows, batch.T, strict=True)
        }
        outputs.append(np.asarray(predict(pd.DataFrame(masked)), dtype=float).reshape(len(batch), len(rows)))
    weights = local_weights(masks, np.concatenate(outputs)).T
    # Hiding a value that is already typical changes nothing, so any weight on it is sampling noise.
    codes = np.column_stack([pd.factorize(pool[name])[0] for name in rows])
    weights[codes[:-1] == codes[-1]] = 0
    return pd.DataFrame(weights, index=rows.index, columns=rows.columns)
