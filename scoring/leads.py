"""Everything known about the leads before any label, and its form on disk."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.columns import Column, Fitted, Floats, Positions
from scoring.errors import ScoringError
from scoring.options import DETECTORS, UNUSUALNESS, RankerOptions

FORMAT = 2
SCORE_NAMES = (*DETECTORS, UNUSUALNESS)


@dataclass(frozen=True, eq=False)
class Leads:
    columns: tuple[Column, ...]
    detectors: Floats  # a row for each of SCORE_NAMES, in the detector's own units
    rarities: Floats  # the same rows, mapped to 0..1 by rank
    fitted: Fitted  # what the detectors need to score further leads
    options: RankerOptions
    seed: int

    def __len__(self) -> int:
        return int(self.detectors.shape[1])

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def usable(self) -> list[Column]:
        return [column for column in self.columns if column.varies]

    def rarity(self, name: str = UNUSUALNESS) -> Floats:
        return np.asarray(self.rarities[SCORE_NAMES.index(name)])

    def sample(self, count: int) -> Positions:
        """The same random leads every time."""
        return np.sort(np.random.default_rng(self.seed).choice(len(self), min(len(self), count), replace=False))

    def save(self, folder: Path) -> None:
        """One file of raw arrays, to be mapped into memory, and one of JSON that says where each lies."""
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "arrays.bin").open("wb") as file:

            def put(array: NDArray[Any] | None) -> dict[str, Any] | None:
                if array is None:
                    return None
                file.write(bytes(-file.tell() % 64))
                place = {"offset": file.tell(), "dtype": array.dtype.str, "shape": array.shape}
                file.write(np.ascontiguousarray(array).data)
                return place

            columns = [
                {"name": c.name, "categories": c.categories, "mean": c.mean, "deviation": c.deviation}
                | {"arrays": {part: put(getattr(c, part)) for part in ("codes", "counts", "levels", "exact")}}
                for c in self.columns
            ]
            scores = {"detectors": put(self.detectors), "rarities": put(self.rarities)}
            fitted = {name: put(array) for name, array in self.fitted.items()}
        about = {"format": FORMAT, "seed": self.seed, "options": asdict(self.options), "fitted": fitted}
        (folder / "ranker.json").write_text(json.dumps(about | scores | {"columns": columns}), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Leads:
        about = json.loads((folder / "ranker.json").read_text(encoding="utf-8"))
        if about["format"] != FORMAT:
            raise ScoringError("These scores were saved by another version of Leadline. Run the recipe again.")
        data = np.memmap(folder / "arrays.bin", mode="r")

        def get(place: dict[str, Any]) -> NDArray[Any]:
            return np.ndarray(place["shape"], place["dtype"], data, place["offset"])

        columns = tuple(
            Column(
                name=c["name"],
                categories=None if c["categories"] is None else tuple(c["categories"]),
                mean=c["mean"],
                deviation=c["deviation"],
                **{part: get(place) for part, place in c["arrays"].items() if place},
            )
            for c in about["columns"]
        )
        fitted = {name: get(place) for name, place in about["fitted"].items()}
        options = RankerOptions(**about["options"])
        return cls(columns, get(about["detectors"]), get(about["rarities"]), fitted, options, about["seed"])
