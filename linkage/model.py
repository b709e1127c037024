"""Turns a pair's levels into the odds that it is a match.

A pair has three explanations. It is a *match*, whose fields agree independently, each at learned rates. It is *chance*,
at a rate known from how common its values are. Or it is a *look-alike* (a relative, a tenant, a sister company), at a
rate learned for each whole pattern of levels.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from linkage.arrays import Array, find
from linkage.compare import Pairs
from linkage.levels import AGREES, HOUSEHOLD_MATCHES, MEANINGS, OF_PERSONS, Level
from linkage.spec import LinkSpec

LEVELS = len(Level)
LOOKALIKES = 0.3  # For each row, before learning: how many look-alikes of every sort.
SECOND_ADDRESS = 0.03  # A relative or a tenant explains one shared address, and seldom two.
# How far above its default a pattern's rate of look-alikes may rise, by how firmly the pattern agrees. The firmest
# patterns must stay matches, for it is from them that the other fields' rates are learned.
MOST_LOOKALIKES = np.array([1000, 100, 10])
CLOSENESS = 0.15  # Within a level, look-alikes thin out as the shared words get rarer.
RARE = 4  # The surprise from which a shared value points to a party and not to a state or a year.
HIGHEST_LIKELIHOOD = 1e11
NAMELESS = 0.3  # The highest odds with no name to go by: an address says where, not who.
KINDRED = 5.0  # The highest odds for a name that may be a relative's: enough for a link, too low to merge leads.
HOPELESS = -7  # Log-odds, with no rate below the lenient one, under which a pair is dropped before learning.
LENIENT_RATE = 0.03
SURE_BY_NAME = 0.99
KIN_FIELDS = 3  # Relatives share a home and a telephone, or a home and a birthday, but hardly more.

# Rates are conditional on what there is to compare: nothing, two people's names, or anything else.
SITUATIONS = np.select([np.arange(LEVELS) == Level.BLANK, OF_PERSONS], [0, 1], 2)
FIRMNESS = np.zeros(LEVELS, np.int8)
FIRMNESS[[Level.WORDS_SAME, Level.WORDS_TYPO, Level.ADDRESS_UNIT, Level.ADDRESS_SAME, Level.VALUE_SAME]] = 1
FIRMNESS[[Level.PERSON_SAME, Level.PERSON_TYPO, Level.PERSON_NICKNAME]] = 2
# A missing unit is no fault of a match, so these are one level; the number of rows that fit tells them apart.
_TIERS = np.arange(LEVELS)
_TIERS[[Level.ADDRESS_UNIT, Level.ADDRESS_BUILDING]] = Level.ADDRESS_SAME
_SISTERS = (Level.WORDS_OTHER_NUMBER, Level.WORDS_MOST, Level.WORDS_HALF, Level.WORDS_SOME, Level.WORDS_DIFFERENT)
_RELATIVES = (
    Level.PERSON_MIDDLE_AS_FIRST,
    Level.PERSON_OTHER_MIDDLE,
    Level.PERSON_ONE_GENERATION,
    Level.PERSON_OTHER_GENERATION,
    Level.PERSON_SURNAME,
    Level.PERSON_DIFFERENT,
)
_LOOKALIKES = np.array([MEANINGS[level].lookalikes for level in Level])


@dataclass(frozen=True)
class Model:
    """`rates[factor][cell]` is how often a match falls in a cell; `lookalikes` go with the sorted `patterns`.

    `first` and `further` are the prior odds of a party's first match and of each further one. `taken` is the share of
    right rows that have a match.
    """

    spec: LinkSpec
    right_rows: int
    rates: tuple[Array, ...]
    patterns: Array
    lookalikes: Array
    first: float = 1.0
    further: float = 1.0
    taken: float = 0.0

    @classmethod
    def default(cls, spec: LinkSpec, right_rows: int) -> Self:
        usual = _default_rates(spec)
        rates = tuple(usual if len(factor) == 1 else np.outer(usual, usual).ravel() for factor in factors(spec))
        return cls(spec, max(right_rows, 1), rates, np.empty(0, np.int64), np.empty(0))

    @classmethod
    def from_arrays(cls, spec: LinkSpec, right_rows: int, arrays: Mapping[str, Array]) -> Self:
        rates = tuple(arrays[f"rates_{index}"] for index in range(len(factors(spec))))
        return cls(spec, max(right_rows, 1), rates, arrays["patterns"], arrays["lookalikes"], *arrays["priors"])

    def arrays(self) -> dict[str, Array]:
        priors = np.array([self.first, self.further, self.taken])
        rates = {f"rates_{index}": rates for index, rates in enumerate(self.rates)}
        return {"patterns": self.patterns, "lookalikes": self.lookalikes, "priors": priors, **rates}

    @property
    def prior(self) -> float:
        """The log-odds that two rows picked at random match."""
        return float(np.log(max(self.first, self.further) / self.right_rows))

    def weights(self, pairs: Pairs) -> Array:
        """Each field's log Bayes factor against chance."""
        weights, default = pairs.surprise.astype(np.float64), np.log(_default_rates(self.spec))
        for factor, rates in zip(factors(self.spec), self.rates, strict=True):
            # Two addresses have one rate. Each that is filled takes its default, and an equal part of the rest.
            own, filled = default[pairs.levels[factor]], pairs.levels[factor] != Level.BLANK
            rest = np.log(rates)[_cells(pairs.levels[factor])] - own.sum(axis=0)
            weights[factor] += own + filled * rest / np.maximum(filled.sum(axis=0), 1)
        return weights

    def likelihoods(self, pairs: Pairs) -> Array:
        """How much likelier each pair is as a match than as anything else, for a prior of one match a party."""
        patterns = Patterns(pairs, self)
        known = find(self.patterns, patterns.codes)
        lookalikes = np.where(known >= 0, np.append(self.lookalikes, 0)[known], patterns.default_lookalikes)
        return patterns.likelihoods(self, lookalikes)[0]


class Patterns:
    """Pairs by their distinct patterns of levels, which is all that most of the arithmetic needs."""

    def __init__(self, pairs: Pairs, model: Model) -> None:
        spec, codes = model.spec, _cells(pairs.levels)
        self.codes = np.unique(codes)
        self.pattern = np.searchsorted(self.codes, codes)
        # The most fields that a link may have need the sign's bit too.
        places = LEVELS ** np.arange(len(spec.fields), dtype=np.uint64)[::-1, None]
        levels = (self.codes.view(np.uint64) // places % LEVELS).astype(np.int64)
        self.cells = [_cells(levels[factor]) for factor in factors(spec)]
        self.chance = model.right_rows * np.exp(-pairs.surprise.sum(axis=0, dtype=np.float64))

        second_addresses = np.maximum((levels == Level.ADDRESS_SAME).sum(axis=0) - 1, 0)
        self.default_lookalikes = LOOKALIKES * SECOND_ADDRESS**second_addresses
        firmness, closeness = np.zeros(len(self.codes), np.int64), np.zeros(len(pairs))
        for field, level, own, surprise in zip(spec.fields, levels, pairs.levels, pairs.surprise, strict=True):
            readily, firm = _LOOKALIKES, FIRMNESS
            if field.kind != "address":
                usual = np.bincount(own, surprise, LEVELS) / np.maximum(np.bincount(own, minlength=LEVELS), 1)
                if field.kind != "name":
                    # Look-alikes share a state or a year at least as often as strangers do.
                    readily, firm = np.maximum(readily, np.exp(-usual)), firm * (usual > RARE)
                if field.kind in ("name", "text"):
                    closeness += ((own > Level.WORDS_OTHER_NUMBER) & ~OF_PERSONS[own]) * (surprise - usual[own])
            self.default_lookalikes *= readily[level]
            firmness += firm[level]
            if field.kind == "name":
                # Partners share a telephone as well as a home, twins a birthday, and sister companies an office.
                firmness -= _may_be_kin(level, spec)
        self.tilt = np.exp(-CLOSENESS * closeness)
        self.most_lookalikes = self.default_lookalikes * MOST_LOOKALIKES[firmness.clip(0, 2)]

        self.highest = np.select(
            [only_addresses(levels, spec), _only_kinship(levels, spec)], [NAMELESS, KINDRED], np.inf
        )
        who = [field.kind != "address" for field in spec.fields]
        self.named = AGREES[levels[who]].any(axis=0) | (not any(who))

    def likelihoods(self, model: Model, lookalikes: Array) -> tuple[Array, Array]:
        """Each pair's likelihood ratio, and how likely it is a look-alike if it is no match."""
        matches = np.prod([rates[cells] for rates, cells in zip(model.rates, self.cells, strict=True)], axis=0)
        alike = lookalikes[self.pattern] * self.tilt
        others = self.chance + alike
        highest = np.minimum(self.highest / max(model.first, model.further), HIGHEST_LIKELIHOOD)
        return np.minimum((matches / (1 - model.taken))[self.pattern] / others, highest[self.pattern]), alike / others


def only_addresses(levels: Array, spec: LinkSpec) -> Array:
    """Whether nothing but addresses ties each pair: its names are missing or, between persons, another person's."""
    kinds = np.array([field.kind for field in spec.fields])
    nobody = [Level.BLANK]
    if spec.same == "person":
        nobody += [Level.PERSON_OTHER_GENERATION, Level.PERSON_SURNAME, Level.PERSON_DIFFERENT]
    unnamed = np.isin(levels[kinds == "name"], nobody).all(axis=0) & ("name" in kinds)
    return np.asarray(unnamed & ~AGREES[levels[(kinds != "name") & (kinds != "address")]].any(axis=0))


def _may_be_kin(levels: Array, spec: LinkSpec) -> Array:
    return np.isin(levels, _SISTERS + _RELATIVES if spec.same == "person" else _SISTERS)


def _only_kinship(levels: Array, spec: LinkSpec) -> Array:
    """Whether no name agrees well, one may be a relative's, and the other fields agree no more than a relative's do."""
    names = levels[[field.kind == "name" for field in spec.fields]]
    kin = _may_be_kin(names, spec)
    others = (AGREES[levels] & (levels != Level.ADDRESS_REPEATED)).sum(axis=0) - AGREES[names].sum(axis=0)
    return np.asarray(kin.any(axis=0) & ~(AGREES[names] & ~kin).any(axis=0) & (others < KIN_FIELDS))


def only_a_middle_name(levels: Array, spec: LinkSpec) -> Array:
    """Whether each pair rests on a middle name used as a first name, with no more beside it than relatives share."""
    found = (levels == Level.PERSON_MIDDLE_AS_FIRST).any(axis=0)
    found[found] = _only_kinship(levels[:, found], spec)
    return np.asarray(found)


def may_join(pairs: Pairs, spec: LinkSpec, probability: Array, least: float) -> Array:
    """Whether each pair may make one party of its rows. All that either row matches is then the other's too, with no
    doubt left, so a person's name alone must be nearly certain."""
    agreeing = AGREES[pairs.levels].sum(axis=0)
    names = pairs.levels[[field.kind == "name" for field in spec.fields]]
    name_only = (agreeing < 2) & (SITUATIONS[names] == 1).any(axis=0) & (len(spec.fields) > 1)
    return np.asarray(probability >= np.where(name_only, SURE_BY_NAME, least))


def worth_keeping(pairs: Pairs, spec: LinkSpec, right_rows: int) -> Array:
    lenient = np.log(np.maximum(_default_rates(spec), LENIENT_RATE)).astype(np.float32)
    odds = (lenient[pairs.levels] + pairs.surprise).sum(axis=0) - np.log(max(right_rows, 1))
    return np.asarray(((odds > HOPELESS) & pairs.surprise.any(axis=0)) | AGREES[pairs.levels].all(axis=0))


def factors(spec: LinkSpec) -> list[list[int]]:
    """The fields whose rates are learned together: two addresses often repeat each other."""
    places = [index for index, field in enumerate(spec.fields) if field.kind == "address"][:2]
    return [[index] for index in range(len(spec.fields)) if index not in places] + [places] * bool(places)


def _cells(levels: Array) -> Array:
    """Several fields' levels as the digits of one number."""
    cells = np.zeros(levels.shape[1], np.int64)
    for field in levels:
        cells = cells * LEVELS + _TIERS[field]
    return cells


def _default_rates(spec: LinkSpec) -> Array:
    changed = HOUSEHOLD_MATCHES if spec.same == "household" else {}
    return np.array([changed.get(level, MEANINGS[level].matches) for level in Level])
