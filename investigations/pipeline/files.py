"""The files of a run or a ranking. Tables are uncompressed Arrow, which a web process maps without reading."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from investigations.pipeline.schema import RecipeError
from scoring.measures.categories import whole

FORMAT = 1


def write_columns(path: Path, columns: Mapping[str, Any]) -> None:
    table = pa.table(dict(columns), metadata={"format": str(FORMAT)}).combine_chunks()
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write_table(table)


def read_columns(path: Path) -> dict[str, pa.Array]:
    reader = pa.ipc.open_file(pa.memory_map(str(path)))
    _check_format(path, int(reader.schema.metadata[b"format"]))
    table = reader.read_all()
    return {
        name: column.chunk(0) if column.num_chunks == 1 else whole(column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    }


def write_json(path: Path, data: Mapping[str, Any]) -> None:
    path.write_text(json.dumps({"format": FORMAT, **data}, ensure_ascii=False), encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    data: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    _check_format(path, data.pop("format"))
    return data


def _check_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise RecipeError(f"{path.name} was written by a newer Leadline (format {version}). Upgrade Leadline.")
