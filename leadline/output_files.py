"""How a command writes the file that it is told to."""

from pathlib import Path
from typing import Literal


def kind_of(path: Path) -> Literal["csv", "xlsx"]:
    return "xlsx" if path.suffix.lower() == ".xlsx" else "csv"
