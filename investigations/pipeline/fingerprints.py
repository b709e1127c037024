"""A number per lead that changes when its rows or their cells do, and not when a file gains a column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from investigations.pipeline.hashing import Hashes, hash_texts, mix
from investigations.pipeline.keys import content_columns
from investigations.pipeline.members import Leads
from investigations.pipeline.scope import Tables
from investigations.pipeline.spelling import plain_header
from investigations.pipeline.text import cells


@dataclass(frozen=True)
class Contents:
    """Each lead's cells, hashed: `whole` in all of `columns`, and `comparable` in those that the last run had."""

    whole: Hashes
    comparable: Hashes
    columns: dict[str, list[str]]
    primary_file: str


def hash_contents(
    tables: Tables, leads: Leads, keys: Mapping[str, Hashes], earlier_columns: Mapping[str, Sequence[str]]
) -> Contents:
    """`keys` holds the key hash of each member. Hashes are added up, so no order of rows or columns matters."""
    whole, comparable = np.zeros((2, leads.size), dtype=np.uint64)
    columns: dict[str, list[str]] = {}
    files = []
    for dataset, members in leads.members.items():
        in_old_columns, in_new_columns = keys[dataset].copy(), np.zeros(len(members.row), dtype=np.uint64)
        row = np.zeros(len(members.row), dtype=np.uint64)
        names = content_columns(tables[dataset])
        columns[dataset] = [plain_header(name) for name in names]
        for name, salt in zip(names, hash_texts(pa.array(columns[dataset], pa.string())), strict=True):
            cell = mix(hash_texts(cells(tables[dataset], name, members.row)) + salt)
            row += cell
            total = in_old_columns if plain_header(name) in earlier_columns.get(dataset, ()) else in_new_columns
            total += mix(cell ^ keys[dataset])
        np.add.at(comparable, members.lead, in_old_columns)
        np.add.at(whole, members.lead, in_old_columns + in_new_columns)
        files.append(f"{mix(row).sum():016x}")
    return Contents(whole, comparable, columns, files[0])
