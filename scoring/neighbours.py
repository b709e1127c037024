"""Measures how far each lead is from the nearest of some drawn leads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scoring.columns import Column, Fitted, Floats, Positions, Report
from scoring.space import Scale, coordinates
from scoring.threads import blocks, in_threads

Digests = NDArray[np.uint64]

DISTANCES_AT_ONCE = 2**18  # a megabyte, which stays in the cache between the product and the minimum
LEADS_AT_ONCE = 4096
FEWEST_ROWS = 64  # a thinner matrix product wastes the processor


@dataclass(frozen=True)
class Search:
    """The distance to the nearest lead of each draw, averaged over the draws."""

    name: str
    scale: Scale
    finds_nearest: bool = False

    def fit(self, columns: Sequence[Column], digests: Digests, lone: NDArray[np.bool_], drawn: Positions) -> Fitted:
        """`drawn` has a row of positions for each draw."""
        points = coordinates(columns, drawn.ravel(), self.scale)
        references = np.vstack([-2 * points, np.square(points).sum(axis=0)]).T
        return {
            f"{self.name}.references": references.reshape(*drawn.shape, -1).copy(),
            # A lead is not its own neighbour, unless it stands for a twin: equal leads must get equal scores.
            f"{self.name}.selves": np.where(lone[drawn], digests[drawn], ~digests[drawn]).ravel(),
        }

    def run(
        self, fitted: Fitted, columns: Sequence[Column], digests: Digests, report: Report
    ) -> tuple[Floats, NDArray[np.int32]]:
        """The mean distances and, if this search finds them, each lead's nearest reference in each draw."""
        draws, sample, width = fitted[f"{self.name}.references"].shape
        references = fitted[f"{self.name}.references"].reshape(-1, width)
        own_rows, own_references = _matches(digests, fitted[f"{self.name}.selves"])

        def work(rows: slice) -> tuple[Floats, NDArray[np.int32]]:
            block = coordinates(columns, rows, self.scale)
            lengths = np.square(block).sum(axis=0)
            block = np.vstack([block, np.ones_like(lengths)])
            least = np.empty((draws, len(lengths)), dtype=np.float32)
            nearest = np.empty((draws * self.finds_nearest, len(lengths)), dtype=np.int32)
            for part in blocks(len(lengths), max(FEWEST_ROWS, DISTANCES_AT_ONCE // len(references))):
                own = slice(*np.searchsorted(own_rows, [rows.start + part.start, rows.start + part.stop]))
                selves = own_references[own], own_rows[own] - rows.start - part.start
                # numpy is quick at `min` across rows and at `argmin` along them, hence the two layouts.
                if self.finds_nearest:
                    squares = block[:, part].T @ references.T
                    squares.T[selves] = np.inf
                    found = squares.reshape(-1, draws, sample).argmin(axis=2) + np.arange(draws) * sample
                    least[:, part], nearest[:, part] = np.take_along_axis(squares, found, axis=1).T, found.T
                else:
                    squares = references @ block[:, part]
                    squares[selves] = np.inf
                    least[:, part] = squares.reshape(draws, sample, -1).min(axis=1)
            return np.sqrt((least + lengths).clip(0)).mean(axis=0), nearest

        step = LEADS_AT_ONCE if len(references) > LEADS_AT_ONCE else 4 * LEADS_AT_ONCE
        distances, nearest = zip(*in_threads(work, blocks(len(digests), step), report), strict=True)
        return np.concatenate(distances), np.concatenate(nearest, axis=1)


def digest(columns: Sequence[Column]) -> Digests:
    """A number for each lead, the same for leads whose measures all have the same codes."""
    digests = np.zeros(len(columns[0].codes), dtype=np.uint64)
    for column in columns:
        digests += column.codes
        digests *= np.uint64(0x9E3779B97F4A7C15)
    return digests


def _matches(left: Digests, right: Digests) -> tuple[NDArray[Any], NDArray[Any]]:
    """The positions on both sides of every equal pair, in the order of `left`."""
    rows = np.flatnonzero(pd.Series(left).isin(right))
    pairs = pd.DataFrame({"digest": left[rows], "left": rows}).merge(
        pd.DataFrame({"digest": right, "right": np.arange(len(right))}), how="left"
    )
    return pairs["left"].to_numpy(), pairs["right"].to_numpy()
