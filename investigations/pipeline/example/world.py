"""Who lives in the invented county, and where."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.measures.categories import Flags, Numbers, Positions

PLACES_PER_STREET = 60
HOUSE_NUMBERS = 4900
FLATS_PER_BLOCK = 40
SHARE_IN_FLATS = 0.25
ZIP_GRID = 6


@cache
def word_lists() -> dict[str, list[str]]:
    text = resources.files(__package__).joinpath("names.toml").read_text(encoding="utf-8")
    return {name: words.split() for name, words in tomllib.loads(text).items()}


def compounds(*lists: str, separator: str = "") -> list[str]:
    return [separator.join(parts) for parts in product(*(word_lists()[name] for name in lists))]


def long_and_short(words: list[str]) -> tuple[pa.Array, pa.Array]:
    forms = [word.split("/") for word in words]
    return pa.array([form[0] for form in forms]), pa.array([form[-1] for form in forms])


def join(*parts: pa.Array | str, separator: str = " ") -> pa.Array:
    """Join the parts that are not null."""
    return pc.binary_join_element_wise(*parts, separator, null_handling="skip")


def only(where: Flags, values: pa.Array | str) -> pa.Array:
    return pc.if_else(where, values, pa.scalar(None, pa.string()))


def as_text(numbers: Positions) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def draw_skewed(rng: np.random.Generator, choices: int, size: int, flatness: int) -> Positions:
    """Draws as uneven as names are: a few are common and most are rare."""
    weights = np.cumsum(1 / (np.arange(choices) + flatness) ** 1.15)
    return np.asarray(np.searchsorted(weights, rng.random(size) * weights[-1]))


@dataclass(frozen=True)
class Places:
    """Dwellings. A flat shares its number and street with its block, and a house has unit 0."""

    number: Positions
    street: Positions
    unit: Positions
    street_names: pa.Array
    street_types: Positions
    street_east: Numbers
    street_north: Numbers

    @classmethod
    def draw(cls, rng: np.random.Generator, size: int) -> Places:
        stems = compounds("street_starts", "street_endings", separator=" ")
        stems = [*word_lists()["street_starts"], *rng.permutation(stems).tolist()]
        streets = max(40, size // PLACES_PER_STREET)
        if streets > len(stems):
            stems += rng.permutation(compounds("surname_starts", "surname_middles", "surname_endings")).tolist()
        streets = min(streets, len(stems))
        plots = rng.choice(streets * HOUSE_NUMBERS, size, replace=False)
        flats = np.flatnonzero(rng.random(size) < SHARE_IN_FLATS)
        flats, order = rng.permutation(flats), np.arange(len(flats))
        plots[flats] = plots[flats[order - order % FLATS_PER_BLOCK]]
        unit = np.zeros(size, dtype=np.int64)
        unit[flats] = 101 + order % FLATS_PER_BLOCK // 10 * 100 + order % 10
        types = rng.integers(len(word_lists()["street_types"]), size=streets)
        east, north = rng.random((2, streets))
        number, street = 100 + plots % HOUSE_NUMBERS, plots // HOUSE_NUMBERS
        return cls(number, street, unit, pa.array(stems[:streets]), types, east, north)

    def zip_codes(self, places: Positions) -> Positions:
        cell = (self.street_east * ZIP_GRID).astype(np.int64) * ZIP_GRID + (self.street_north * ZIP_GRID).astype(int)
        codes: Positions = (79601 + cell // 18 * 100 + cell % 18)[self.street[places]]
        return codes


@dataclass(frozen=True)
class Parties:
    """Households and companies. Names are positions in the word arrays, and -1 means that there is none."""

    home: Positions
    company: Flags
    first: Positions
    partner: Positions
    initial: Positions
    surname: Positions
    trade: Positions
    first_names: pa.Array
    short_names: pa.Array
    surnames: pa.Array

    @classmethod
    def draw(cls, rng: np.random.Generator, size: int, company_share: Numbers) -> Parties:
        men = word_lists()["men"] + compounds("first_starts", "men_endings")
        women = word_lists()["women"] + compounds("first_starts", "women_endings")
        surnames = [
            *rng.permutation(compounds("surname_starts", "surname_endings")).tolist(),
            *rng.permutation(compounds("surname_starts", "surname_middles", "surname_endings")).tolist(),
        ]
        man, woman = draw_skewed(rng, len(men), size, 8), len(men) + draw_skewed(rng, len(women), size, 10)
        man_first = rng.random(size) < 0.5
        company = rng.random(size) < company_share
        first_names, short_names = long_and_short(men + women)
        return cls(
            home=np.arange(size),
            company=company,
            first=np.where(man_first, man, woman),
            partner=np.where(rng.random(size) < 0.4, np.where(man_first, woman, man), -1),
            initial=np.where(rng.random(size) < 0.7, rng.integers(20, size=size), -1),
            # A company picks a name that is not taken, so its names are spread evenly.
            surname=np.where(
                company, rng.integers(len(surnames), size=size), draw_skewed(rng, len(surnames), size, 25)
            ),
            trade=rng.integers(len(word_lists()["trades"]), size=size),
            first_names=first_names,
            short_names=short_names,
            surnames=pa.array(surnames),
        )
