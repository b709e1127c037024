"""Proposes factors: imitations of the trees' shapes, guesses at what is still unexplained, and small changes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from scoring.formula.columns import Column, Floats, Inputs
from scoring.formula.factors import Among, Blank, Exponential, Factor, Hinge, Logarithm, Near, Place, Step
from scoring.formula.shapes import Dependence

KNOTS = 400
TRUSTED_DIGITS = 11  # values that differ only in later ones differ by rounding errors
BENDS_PER_SHAPE = 3
CLIMBS, BLENDS = 120, 8
# From a whole region down to a few blocks: the number of map cells along the longer side.
MAP_SIZES = (3, 6, 12, 25, 50, 100, 200)
CELLS_PER_MAP = 6
# Added to the rows of a cell or a category, so that one wild row does not make it look surely wrong.
DAMPING_ROWS = 5


def rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is at least `low` and below `high`."""
    coarsest = -math.floor(math.log10(high - low or 1)) - 1
    for digits in range(coarsest, coarsest + 3):
        for value in (round(low, digits), round(low + 10.0**-digits, digits)):
            if low <= value < high:
                return value + 0.0
    return low


class Proposer:
    """Every factor that it makes has round numbers in it, so that the formula is used exactly as it is printed."""

    def __init__(self, inputs: Inputs, shapes: Sequence[Dependence], place: Place | None, seed: int) -> None:
        self.inputs, self.shapes, self.place = inputs, shapes, place
        self.random = np.random.default_rng(seed)
        self.knots = {name: _knots(values) for name, values in inputs.numbers.items()}
        # Columns that the trees lean on get more of the guesses, and every column gets some.
        spread = np.sqrt([shape.heights.std() for shape in shapes])
        self.chances = spread + (spread.mean() / 4 or 1)
        self.chances /= self.chances.sum()

    def imitations(self) -> list[Factor]:
        """For each partial dependence: a line, curves, steps where it jumps, hinges where it bends, or its groups."""
        factors: list[Factor] = [Blank(name) for name, blank in self.inputs.blanks.items() if blank.any()]
        for shape in self.shapes:
            name = shape.column
            if name in self.inputs.levels:
                order = np.argsort(shape.heights)
                gaps = np.argsort(-np.diff(shape.heights[order]))[:BENDS_PER_SHAPE]
                factors += [self._among(name, shape.grid[order[gap + 1 :]].astype(int).tolist()) for gap in gaps]
                continue
            low, high = self.knots[name][0], self.knots[name][-1]
            jumps = np.diff(shape.heights)
            factors += [Step(name, self._snap(name, shape.grid[at])) for at in np.argsort(-np.abs(jumps))[:2]]
            if len(self.knots[name]) > 2:
                inner = self._snap(name, shape.grid[0]), self._snap(name, shape.grid[-1])
                factors += [Hinge(name, low, high), Hinge(name, *inner), self._logarithm(name, low, high)]
                factors += [Exponential(name, low, high, rounded((high - low) / 6), up) for up in (True, False)]
                for at in np.argsort(-np.abs(np.diff(jumps)))[:BENDS_PER_SHAPE]:
                    bend = self._snap(name, shape.grid[at + 1])
                    factors += [Hinge(name, bend, high), Hinge(name, low, bend, rising=False)]
        return factors

    def merged(self, name: str, weighted: Sequence[tuple[Factor, float]]) -> list[Factor]:
        """Single factors that come closest to the sum of several on one column, found by climbing from each."""
        knots = self.knots[name]
        line = Inputs(pd.DataFrame({name: knots}), [Column(name)])
        curve = np.sum([weight * factor.values(line) for factor, weight in weighted], axis=0)
        curve -= curve.mean()

        def likeness(factor: Factor) -> float:
            values = factor.values(line)
            values = values - values.sum() / len(values)
            return float((values @ curve) ** 2 / (values @ values or 1))

        found = []
        for factor, _ in weighted[:2]:
            best = likeness(factor)
            for _ in range(CLIMBS):
                if (score := likeness(other := self.nudge(factor, curve))) > best:
                    factor, best = other, score
            found.append(factor)
        return found

    def between(self, spots: Sequence[Near]) -> list[Factor]:
        """Places that could do for several that overlap."""
        mixes = self.random.dirichlet(np.ones(len(spots)), BLENDS)
        return [self._near(spots[0].place, *mix) for mix in mixes @ [(at.east, at.north, at.reach) for at in spots]]

    def guesses(self, count: int, residual: Floats) -> list[Factor]:
        names = [self.shapes[at].column for at in self.random.choice(len(self.shapes), count, p=self.chances)]
        return [self._group(name, residual) if name in self.inputs.levels else self._shape(name) for name in names]

    def places(self, residual: Floats) -> list[Factor]:
        """Nearness to the middles of the map cells, large and small, in which the formula is most surely wrong."""
        if (place := self.place) is None:
            return []
        east, north = self.inputs.numbers[place.east], self.inputs.numbers[place.north]
        axes = []
        for name, length in ((place.east, place.east_length), (place.north, place.north_length)):
            low, high = np.quantile(self.knots[name], [0.01, 0.99])
            axes.append((np.clip(self.inputs.numbers[name], low, high) - low) * length)
        factors: list[Factor] = []
        for size in MAP_SIZES:
            side = max(axis.max() for axis in axes) / size or 1.0
            across, up = ((axis / side + self.random.random()).astype(np.intp) for axis in axes)
            cells = across * (size + 2) + up
            counts, sums = np.bincount(cells), np.bincount(cells, residual)
            used = np.flatnonzero(counts)
            for cell in used[np.argsort(-(sums[used] ** 2) / (counts[used] + DAMPING_ROWS))[:CELLS_PER_MAP]]:
                inside = cells == cell
                factors.append(self._near(place, east[inside].mean(), north[inside].mean(), side / 2))
        return factors

    def nudge(self, factor: Factor, residual: Floats) -> Factor:
        """The factor with its numbers moved by a random amount, small or large, or with a neighbouring shape."""
        size = 10 ** self.random.uniform(-1.5, 0)
        stretch = math.exp(size * self.random.normal())
        choice = self.random.random()
        match factor:
            case Near(place, east, north, reach):
                across, up = self.random.normal(size=2) * reach * size
                return self._near(
                    place, east + across / place.east_length, north + up / place.north_length, reach * stretch
                )
            case Among(name, levels, inside):
                return self._regroup(name, levels, inside, residual)
            case Blank():
                return factor
            case Step(name, at, rising):
                if choice < 0.6:
                    return Step(name, self._move(name, at, size), rising)
                other = self._move(name, at, size)
                return Hinge(name, min(at, other), max(at, other), rising)
        name, low, high = factor.column, factor.low, factor.high
        if choice < 0.6:
            ends = (self._move(name, low, size), high) if choice < 0.3 else (low, self._move(name, high, size))
            low, high = sorted(ends)
            if isinstance(factor, Logarithm) and not 0 < 2 * (low - factor.origin) < high - factor.origin:
                return self._logarithm(name, low, high)
            return replace(factor, low=low, high=high)
        if choice < 0.85 and isinstance(factor, Exponential):
            return replace(factor, halving=rounded(factor.halving * stretch, 3))
        return self._shape_between(name, low, high)

    def _shape(self, name: str) -> Factor:
        knots = self.knots[name]
        if self.inputs.blanks[name].any() and self.random.random() < 0.1:
            return Blank(name)
        low, high = sorted(knots[at] for at in self.random.integers(len(knots), size=2))
        choice = self.random.random()
        return self._shape_between(name, knots[0] if choice < 0.5 else low, knots[-1] if 0.3 < choice < 0.8 else high)

    def _shape_between(self, name: str, low: float, high: float) -> Factor:
        knots, choice, rising = self.knots[name], self.random.random(), self.random.random() < 0.5
        first, last = knots.index(low), knots.index(high)
        if choice < 0.15 or last - first < 2:
            return Step(name, knots[(first + last) // 2], rising)
        if choice < 0.3:
            return self._logarithm(name, low, high)
        if choice < 0.45:
            return Exponential(name, low, high, rounded((high - low) * 10 ** self.random.uniform(-1.5, -0.3)), rising)
        return Hinge(name, low, high, rising)

    def _logarithm(self, name: str, low: float, high: float) -> Factor:
        room = (high - low) * 10 ** self.random.uniform(-3, -1) or 1.0
        return Logarithm(name, low, high, 0.0 if 0 < 2 * low < high else roundest(low - 2 * room, low - room))

    def _snap(self, name: str, value: float) -> float:
        knots = self.knots[name]
        return knots[min(int(np.searchsorted(knots, value)), len(knots) - 1)]

    def _move(self, name: str, knot: float, size: float) -> float:
        knots = self.knots[name]
        steps = size * len(knots) * self.random.normal() / 4
        return knots[min(max(knots.index(knot) + int(steps + math.copysign(1, steps)), 0), len(knots) - 1)]

    def _near(self, place: Place, east: float, north: float, reach: float) -> Near:
        east, north, reach = float(east), float(north), float(reach)
        east_room, north_room = reach / 40 / place.east_length, reach / 40 / place.north_length
        point = roundest(east - east_room, east + east_room), roundest(north - north_room, north + north_room)
        return Near(place, *point, rounded(reach))

    def _level_errors(self, name: str, residual: Floats) -> tuple[Floats, Floats]:
        codes, size = self.inputs.codes[name] + 1, len(self.inputs.levels[name]) + 1
        sums, counts = np.bincount(codes, residual, size), np.bincount(codes, minlength=size) + DAMPING_ROWS
        return sums[1:].astype(np.float64), counts[1:].astype(np.float64)

    def _group(self, name: str, residual: Floats) -> Among:
        """The few categories, or many, that the formula most surely puts too high, or too low."""
        sums, counts = self._level_errors(name, residual)
        order = np.argsort(self.random.choice([-1, 1]) * sums / np.sqrt(counts))
        group = self._among(name, order[: int(len(order) ** self.random.random())].tolist())
        return replace(group, inside=bool(self.random.random() < 0.7))

    def _regroup(self, name: str, levels: tuple[str, ...], inside: bool, residual: Floats) -> Among:
        """Moves one category into or out of the group, most likely one that the formula gets wrong."""
        sums, counts = self._level_errors(name, residual)
        moved = self.inputs.levels[name][int(np.argmax(sums**2 / counts * self.random.random(len(sums)) ** 3))]
        return Among(name, tuple(sorted(set(levels) ^ {moved})), inside)

    def _among(self, name: str, codes: list[int]) -> Among:
        levels = self.inputs.levels[name]
        inside = 2 * len(codes) <= len(levels)
        return Among(name, tuple(level for code, level in enumerate(levels) if (code in codes) == inside), inside)


def _knots(values: Floats) -> list[float]:
    """Round numbers spread evenly over the rows, where a term may bend, step or stop."""
    quantiles = np.unique(np.quantile(values, np.linspace(0, 1, KNOTS + 1), method="nearest"))
    marks = sorted({rounded(value, TRUSTED_DIGITS) for value in quantiles})
    if len(marks) == 1:
        return [marks[0]]
    last = 0.0 - roundest(-marks[-1], -marks[-2])
    return sorted({*(roundest(low, high) for low, high in pairwise(marks)), last})
