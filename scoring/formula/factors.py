"""The shapes that terms are made of. Each gives its value for every row, and says in words how to work it out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoring.formula.columns import Floats, Inputs


def figure(value: float) -> str:
    """A number in full, so that what is printed is what is used. Four digits take no comma, because of years."""
    text = np.format_float_positional(abs(value), trim="-")
    whole, point, fraction = text.partition(".")
    return ("−" if value < 0 else "") + (f"{int(whole):,}" if len(whole) > 4 else whole) + point + fraction


def _less(text: str, amount: float) -> str:
    return f"{text} {'−' if amount > 0 else '+'} {figure(abs(amount))}" if amount else text


@dataclass(frozen=True)
class _OnColumn:
    column: str

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)


@dataclass(frozen=True)
class _Held(_OnColumn):
    """Holding a value between two ends keeps one wild cell from making a wild prediction."""

    low: float
    high: float

    def held(self, inputs: Inputs) -> Floats:
        return np.clip(inputs.numbers[self.column], self.low, self.high)

    def held_words(self) -> str:
        return f"{self.column} held between {figure(self.low)} and {figure(self.high)}"


@dataclass(frozen=True)
class Hinge(_Held):
    """A straight stretch between two bends, counted upward from the lower or downward from the higher."""

    rising: bool = True
    shape: Literal["hinge"] = "hinge"

    def values(self, inputs: Inputs) -> Floats:
        return self.held(inputs) - self.low if self.rising else self.high - self.held(inputs)

    def words(self) -> str:
        if self.rising:
            return f"how far {self.column} is above {figure(self.low)}, stopping at {figure(self.high)}"
        return f"how far {self.column} is below {figure(self.high)}, stopping at {figure(self.low)}"


@dataclass(frozen=True)
class Logarithm(_Held):
    origin: float
    shape: Literal["logarithm"] = "logarithm"

    def values(self, inputs: Inputs) -> Floats:
        return np.log(self.held(inputs) - self.origin)

    def words(self) -> str:
        return f"ln({_less(self.column, self.origin)}), with {self.held_words()}"


@dataclass(frozen=True)
class Exponential(_Held):
    """1 at one end, and halving with each `halving` away from it."""

    halving: float
    rising: bool
    shape: Literal["exponential"] = "exponential"

    def values(self, inputs: Inputs) -> Floats:
        return np.exp2(-np.abs(self.held(inputs) - (self.high if self.rising else self.low)) / self.halving)

    def words(self) -> str:
        end = f"below {figure(self.high)}" if self.rising else f"above {figure(self.low)}"
        return f"1, halved for every {figure(self.halving)} that {self.column} is {end}, with {self.held_words()}"


@dataclass(frozen=True)
class Step(_OnColumn):
    at: float
    rising: bool = True
    shape: Literal["step"] = "step"

    def values(self, inputs: Inputs) -> Floats:
        return np.asarray((inputs.numbers[self.column] > self.at) == self.rising, dtype=np.float64)

    def words(self) -> str:
        return f"1 if {self.column} is {'above' if self.rising else 'at most'} {figure(self.at)}"


@dataclass(frozen=True)
class Blank(_OnColumn):
    shape: Literal["blank"] = "blank"

    def values(self, inputs: Inputs) -> Floats:
        return inputs.blanks[self.column].astype(np.float64)

    def words(self) -> str:
        return f"1 if {self.column} is blank"


@dataclass(frozen=True)
class Among(_OnColumn):
    """A group of categories."""

    levels: tuple[str, ...]
    inside: bool = True
    shape: Literal["group"] = "group"

    def values(self, inputs: Inputs) -> Floats:
        chosen = set(self.levels)
        by_code = [(level in chosen) == self.inside for level in (*inputs.levels[self.column], None)]
        return np.array(by_code, dtype=np.float64)[inputs.codes[self.column]]

    def words(self) -> str:
        quoted = [f"“{level}”" for level in self.levels]
        levels = " or ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))
        return f"1 if {self.column} is {'' if self.inside else 'not '}{levels}"


@dataclass(frozen=True)
class Place:
    """The two columns that say where a row is, and the length of one unit of each."""

    east: str
    north: str
    east_length: float = 1.0
    north_length: float = 1.0
    unit: str = ""


@dataclass(frozen=True)
class Near:
    """1 at a point, and one half at `reach` from it."""

    place: Place
    east: float
    north: float
    reach: float
    shape: Literal["near"] = "near"

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.place.east, self.place.north)

    def values(self, inputs: Inputs) -> Floats:
        place = self.place
        squared = np.square((inputs.numbers[place.east] - self.east) * (place.east_length / self.reach))
        squared += np.square((inputs.numbers[place.north] - self.north) * (place.north_length / self.reach))
        squared += 1
        return np.reciprocal(squared, out=squared)

    def overlaps(self, other: Near) -> bool:
        across, up = self.east - other.east, self.north - other.north
        apart = np.hypot(across * self.place.east_length, up * self.place.north_length)
        return bool(apart < 1.5 * min(self.reach, other.reach))

    def words(self) -> str:
        point = f"{self.place.east} {figure(self.east)}, {self.place.north} {figure(self.north)}"
        return f"nearness to {point}, with a reach of {figure(self.reach)} {self.place.unit}".strip()


Factor = Hinge | Logarithm | Exponential | Step | Blank | Among | Near
Term = tuple[Factor, ...]  # the product of one or two factors


def term_values(term: Term, inputs: Inputs) -> Floats:
    first, *others = (factor.values(inputs) for factor in term)
    return first * others[0] if others else first
