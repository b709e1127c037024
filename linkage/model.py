"""Learns from the pairs themselves how true matches agree, and turns each pair's evidence into odds.

A pair has three explanations. It is a *match*, whose fields agree independently, each at learned rates. It is *chance*,
at a rate known from how common its values are. Or it is a *look-alike* (a relative, a tenant, a sister company), at a
rate learned for each whole pattern of levels. EM shares each pair among the three, starting from sound defaults and
shrunk toward them, while a record's candidates compete for it.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkage.arrays import Array, find
from linkage.compare import Pairs
from linkage.levels import AGREES, HOUSEHOLD_MATCHES, MEANINGS, Level
from linkage.spec import LinkSpec

LEVELS = len(Level)
ROUNDS = 15
PRIOR_MATCHES = 30  # The defaults count for as much as this many matches...
PRIOR_ROWS = 30  # ...and this many rows.
LOOKALIKES = 0.3  # For each row, before learning: how many look-alikes of every sort.
SECOND_ADDRESS = 0.03  # A relative or a tenant explains one shared address, and seldom two.
# How far above its default a pattern's rate of look-alikes may rise, by how firmly the pattern agrees. The firmest
# patterns must stay matches, for it is from them that the other fields' rates are learned.
MOST_LOOKALIKES = np.array([1000, 100, 10])
MISFIT = (
    0.1  # Fields are not quite independent, so a pattern this much commoner than expected is no sign of look-alikes.
)
CLOSENESS = 0.15  # Within a level, look-alikes thin out as the shared words get rarer.
RARE = 4  # The surprise from which a shared value points to a party and not to a state or a year.
MOST_CLUSTERED = 3  # A few parties with hundreds of matches must not make everyone's first match unlikely.
MOST_TAKEN = 0.95
NAMELESS = 0.2  # The highest likelihood of a pair that has nothing but addresses to compare.
MOST_DOUBTFUL = 5  # How far above its default the matches' rate of a name that does not agree may rise.
HOPELESS = -7  # Log-odds, on lenient weights, below which a pair is dropped before learning.
LENIENT_RATE = 0.03
DECIDED = 1e12  # The odds of a verdict.

# A missing unit is no fault of a match, so these are one level; the number of rows that fit tells them apart.
_TIERS = np.arange(LEVELS)
_TIERS[[Level.ADDRESS_UNIT, Level.ADDRESS_BUILDING]] = Level.ADDRESS_SAME
# Rates are conditional on what there is to compare: nothing, two people's names, or anything else.
_SITUATIONS = np.digitize(np.arange(LEVELS), [Level.PERSON_SAME, Level.WORDS_SAME])
_LOOKALIKES = np.array([MEANINGS[level].lookalikes for level in Level])
FIRMNESS = np.zeros(LEVELS, np.int64)
FIRMNESS[[Level.WORDS_SAME, Level.WORDS_TYPO, Level.ADDRESS_UNIT, Level.ADDRESS_SAME, Level.VALUE_SAME]] = 1
FIRMNESS[[Level.PERSON_SAME, Level.PERSON_TYPO, Level.PERSON_NICKNAME]] = 2
_PERSON_DOUBTFUL = (_SITUATIONS == 1) & ~AGREES


@dataclass(frozen=True)
class Model:
    """`rates[factor][cell]` is how often a match falls in a cell; `lookalikes` go with the sorted `patterns`.

    `first` and `further` are the prior odds of a party's first match and the expected number of further ones.
    `taken` is the share of right rows that have a match.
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
    def default(cls, spec: LinkSpec, right_rows: int) -> "Model":
        rates = tuple(_default_rates(spec, len(factor)) for factor in _factors(spec))
        return cls(spec, max(right_rows, 1), rates, np.empty(0, np.int64), np.empty(0))

    @property
    def prior(self) -> float:
        """The log-odds that two rows picked at random match."""
        return float(np.log(max(self.first, self.further) / self.right_rows))

    def weights(self, pairs: Pairs) -> Array:
        """Each field's log Bayes factor against chance."""
        weights, default = pairs.surprise.astype(np.float64), np.log(_default_rates(self.spec, 1))
        for factor, rates in zip(_factors(self.spec), self.rates, strict=True):
            # Two addresses have one rate. Each that is filled takes its default, and an equal part of the rest.
            own, filled = default[pairs.levels[factor]], pairs.levels[factor] != Level.BLANK
            rest = np.log(rates[_cells(pairs.levels, factor)]) - own.sum(axis=0)
            weights[factor] += own + filled * rest / np.maximum(filled.sum(axis=0), 1)
        return weights

    def likelihoods(self, pairs: Pairs) -> Array:
        """How much likelier each pair is as a match than as anything else, if a party has one match."""
        sample = _Sample(pairs, self)
        known = find(self.patterns, sample.patterns)
        lookalikes = np.where(known >= 0, np.append(self.lookalikes, 0)[known], sample.default_lookalikes)
        return sample.likelihoods(self, lookalikes)[0]


class _Sample:
    """Pairs by their distinct patterns of levels, which is all that most of the arithmetic needs."""

    def __init__(self, pairs: Pairs, model: Model) -> None:
        spec = model.spec
        codes = _cells(pairs.levels, list(range(len(spec.fields))))
        self.patterns, first, self.pattern = np.unique(codes, return_index=True, return_inverse=True)
        self.levels = _TIERS[pairs.levels[:, first]]
        self.cells = [_cells(self.levels, factor) for factor in _factors(spec)]
        self.chance = model.right_rows * np.exp(-pairs.surprise.sum(axis=0, dtype=np.float64))
        self.default_lookalikes = np.full(len(first), LOOKALIKES)
        self.tilt = np.zeros(len(pairs))
        firm = np.zeros(len(first), np.int64)
        for index, field in enumerate(spec.fields):
            levels, surprise = _TIERS[pairs.levels[index]], pairs.surprise[index]
            counts = np.maximum(np.bincount(levels, minlength=LEVELS), 1)
            usual = np.bincount(levels, surprise, LEVELS) / counts
            # Look-alikes share a state or a year at least as often as strangers do.
            readily = np.maximum(_LOOKALIKES, np.exp(-usual)) if field.kind not in ("name", "address") else _LOOKALIKES
            self.default_lookalikes *= readily[self.levels[index]]
            firm += (FIRMNESS * (usual > RARE if field.kind not in ("name", "address") else 1))[self.levels[index]]
            if field.kind in ("name", "text"):
                self.tilt -= CLOSENESS * (levels > Level.WORDS_OTHER_NUMBER) * (surprise - usual[levels])
        self.tilt = np.exp(self.tilt)
        places = (self.levels == Level.ADDRESS_SAME).sum(axis=0)
        self.default_lookalikes *= SECOND_ADDRESS ** np.maximum(places - 1, 0)
        self.most_lookalikes = self.default_lookalikes * MOST_LOOKALIKES[np.minimum(firm, 2)]
        self.most = np.full(len(first), DECIDED)
        named = [index for index, field in enumerate(spec.fields) if field.kind == "name"]
        if named:
            # An address says where, not who.
            who = [index for index, field in enumerate(spec.fields) if field.kind != "address"]
            self.most[(self.levels[who] == Level.BLANK).all(axis=0)] = NAMELESS

    def likelihoods(self, model: Model, lookalikes: Array) -> tuple[Array, Array]:
        """Each pair's likelihood ratio, and how likely it is a look-alike if it is no match."""
        matches = np.prod([rates[cells] for rates, cells in zip(model.rates, self.cells, strict=True)], axis=0)
        alike = lookalikes[self.pattern] * self.tilt
        others = self.chance + alike
        ratio = (matches / (1 - model.taken))[self.pattern] / others
        return np.minimum(ratio, self.most[self.pattern]), alike / others


def worth_keeping(pairs: Pairs, spec: LinkSpec, right_rows: int) -> Array:
    lenient = np.log(np.maximum(_default_rates(spec, 1), LENIENT_RATE)).astype(np.float32)
    odds = (lenient[pairs.levels] + pairs.surprise).sum(axis=0) - np.log(max(right_rows, 1))
    return np.asarray((odds > HOPELESS) & pairs.surprise.any(axis=0) | AGREES[pairs.levels].all(axis=0))


@dataclass(frozen=True)
class Contest:
    """Who competes: each pair's party and record, numbered from 0, and how many there are of each in all.

    With no `record`, a record may match many parties, as it may while a file's repeats are not yet known.
    """

    party: Array
    parties: int
    record: Array | None
    records: int
    outright: Array

    def odds(self, model: Model, likelihoods: Array, rivalry: Array) -> tuple[Array, Array]:
        """One round of belief propagation: each pair's odds, and the `rivalry` to start the next round from."""
        own = np.log1p(model.further * likelihoods * rivalry)
        others = np.exp(-np.maximum(np.bincount(self.party, own)[self.party] - own, 0))
        # `others` is the chance that none of the party's other pairs is a match. Where a party seldom has two, one
        # match tells against another, but never against a record that agrees outright.
        others[self.outright if model.further < model.first else []] = 1
        odds = likelihoods / (others / model.first + (1 - others) / model.further)
        if self.record is not None:
            rivalry = 1 / (1 + np.maximum(np.bincount(self.record, odds)[self.record] - odds, 0))
        return odds * rivalry, rivalry

    def probabilities(self, model: Model, likelihoods: Array) -> Array:
        rivalry = np.ones(len(likelihoods))
        for _ in range(4):
            odds, rivalry = self.odds(model, likelihoods, rivalry)
        return np.asarray(odds / (1 + odds))


def outright(pairs: Pairs) -> Array:
    """Whether each pair agrees firmly in every field that both rows fill."""
    return np.asarray(((FIRMNESS[pairs.levels] > 0) | (pairs.levels == Level.BLANK)).all(axis=0))


def with_verdicts(likelihoods: Array, verdicts: Array) -> Array:
    """`verdicts` is 1 for same, -1 for different and 0 for none."""
    decided = np.flatnonzero(verdicts)
    likelihoods[decided] = DECIDED ** (1.1 * verdicts[decided])
    return likelihoods


def learn(
    model: Model, pairs: Pairs, contest: Contest, verdicts: Array, rounds: int = ROUNDS, rates: bool = True
) -> Model:
    """Improve a model by EM. With `rates` off, how matches agree is taken as known."""
    sample, rivalry = _Sample(pairs, model), np.ones(len(pairs))
    lookalikes, default = sample.default_lookalikes, Model.default(model.spec, model.right_rows)
    for _ in range(rounds):
        likelihoods, alike = sample.likelihoods(model, lookalikes)
        odds, rivalry = contest.odds(model, with_verdicts(likelihoods, verdicts), rivalry)
        match = odds / (1 + odds)
        matches = np.bincount(sample.pattern, match, len(sample.patterns))
        exposure, learned = np.full(len(matches), float(contest.parties)), []
        for factor, cells, usual in zip(_factors(model.spec), sample.cells, default.rates, strict=True):
            situation = _situations(len(factor))
            counts = np.bincount(cells, matches, len(usual))
            totals = np.bincount(situation, counts)[situation]
            exposure *= (totals[cells] + 1) / (matches.sum() + 1)
            found = (counts + PRIOR_MATCHES * usual) / (totals + PRIOR_MATCHES)
            if len(factor) == 1:
                found = np.where(_PERSON_DOUBTFUL, np.minimum(found, MOST_DOUBTFUL * usual), found)
            learned.append(found)
        seen = np.bincount(sample.pattern, (1 - match) * alike, len(matches))
        seen = np.maximum(seen - MISFIT * matches, np.minimum(seen, exposure * sample.default_lookalikes))
        lookalikes = (seen + PRIOR_ROWS * sample.default_lookalikes) / (exposure + PRIOR_ROWS)
        lookalikes = np.minimum(lookalikes, sample.most_lookalikes)
        model = _with_priors(replace(model, rates=tuple(learned)) if rates else model, contest, match)
    return replace(model, patterns=sample.patterns, lookalikes=lookalikes)


def _with_priors(model: Model, contest: Contest, match: Array) -> Model:
    """A party has no match, or else a Poisson number of them that is not zero."""
    prior = PRIOR_ROWS / 3
    matched = float(np.sum(1 - np.exp(np.bincount(contest.party, np.log(np.maximum(1 - match, 1e-12))))))
    each = (match.sum() + 1.5 * prior) / (matched + prior)
    further = each
    for _ in range(50):
        further -= (further - each * -np.expm1(-further)) / max(1 - each * np.exp(-further), 1e-6)
    further = max(further, 1e-3)
    some = (matched + prior / 2) / (contest.parties - matched + prior / 2)
    taken = 0.0 if contest.record is None else float(match.sum()) / (contest.records + prior)
    first = some * further / np.expm1(min(further, MOST_CLUSTERED))
    return replace(model, first=float(first), further=float(further), taken=min(taken, MOST_TAKEN))


def _factors(spec: LinkSpec) -> list[list[int]]:
    """The fields that are learned together: two addresses often repeat each other."""
    places = [index for index, field in enumerate(spec.fields) if field.kind == "address"][:2]
    return [[index] for index in range(len(spec.fields)) if index not in places] + [places] * bool(places)


def _cells(levels: Array, fields: list[int]) -> Array:
    cells = np.zeros(levels.shape[1], np.int64)
    for field in fields:
        cells = cells * LEVELS + _TIERS[levels[field]]
    return cells


def _situations(fields: int) -> Array:
    return _SITUATIONS if fields == 1 else (3 * _SITUATIONS[:, None] + _SITUATIONS).ravel()


def _default_rates(spec: LinkSpec, fields: int) -> Array:
    changed = HOUSEHOLD_MATCHES if spec.same == "household" else {}
    rates = np.array([changed.get(level, MEANINGS[level].matches) for level in Level])
    return rates if fields == 1 else np.outer(rates, rates).ravel()
