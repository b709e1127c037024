"""Keeps a trained classifier in one file: plain arrays and JSON in a zip, and never a pickle."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from scoring.errors import ScoringError

FORMAT = 1

Arrays = dict[str, NDArray[Any]]


def write_model(path: Path, medium: str, facts: Mapping[str, Any], arrays: Arrays) -> None:
    header = json.dumps({"format": FORMAT, "medium": medium, **facts}).encode()
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, header=np.frombuffer(header, np.uint8), **arrays)


def read_model(path: Path, medium: str) -> tuple[dict[str, Any], Arrays]:
    refusal = f"{path.name} is not a {medium} model that Leadline wrote. Download it again."
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            arrays = dict(stored)
        facts = json.loads(arrays.pop("header").tobytes())
    except BadZipFile, KeyError, ValueError:
        raise ScoringError(refusal) from None
    if facts["format"] > FORMAT:
        raise ScoringError(f"{path.name} was written by a newer Leadline (format {facts['format']}). Upgrade Leadline.")
    if facts["medium"] != medium:
        raise ScoringError(refusal)
    return facts, arrays
