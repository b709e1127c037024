"""Weighs the compared pairs: finds the left table's repeats, and lets each party's rows and records vouch for it."""

from dataclasses import dataclass, replace

import numpy as np

from linkage.arrays import Array, best_of_each, components, find, join, pair_keys
from linkage.compare import Pairs
from linkage.levels import AGREES, Level, Route
from linkage.model import FIRMNESS, RARE, Contest, Model, learn, outright, with_verdicts
from linkage.spec import LOWEST_PROBABILITY, SURE

BRIDGE = 0.95  # Only a link this likely lends its record's other address and spelling to the party.
REPEATS_ARE_USUAL = 0.05  # With this share of repeats in the left table, two rows that share a record are one party.
SECOND_HAND = 0.5  # Evidence through another record counts for a little less than a row's own.
FAINT = 1e-4


@dataclass(frozen=True)
class Claims:
    """Each party's best claim to each record, in order of party and record. `row` is the left row it comes from, or
    -1 where it comes from a record."""

    party: Array
    record: Array
    row: Array
    likelihood: Array
    outright: Array

    def best(self) -> "Claims":
        best = best_of_each(pair_keys(self.party, self.record), self.likelihood)
        return Claims(*(values[best] for values in vars(self).values()))


@dataclass(frozen=True)
class Kinship:
    """Each left row's party, and how likely two different parties are one after all."""

    party: Array
    one: Array
    other: Array
    probability: Array

    @property
    def parties(self) -> int:
        return int(self.party.max(initial=-1)) + 1


def weigh_alone(
    model: Model, pairs: Pairs, rows: int, verdicts: Array, rounds: int, rates: bool = True, rival: bool = False
) -> tuple[Model, Array]:
    """A model and each pair's probability, with no competition for records."""
    contest = Contest(pairs.left, rows, None, model.right_rows, outright(pairs))
    model = learn(model, pairs, replace(contest, record=pairs.right) if rival else contest, verdicts, rounds, rates)
    return model, contest.probabilities(model, with_verdicts(model.likelihoods(pairs), verdicts))


def may_repeat(pairs: Pairs) -> Array:
    """With one field, rows that only resemble each other are too often a series of different things."""
    return np.asarray(FIRMNESS[pairs.levels].any(axis=0))


def repeats_are_usual(repeats: Pairs, rows: int, copies: int) -> bool:
    plain = (FIRMNESS[repeats.levels] * (repeats.surprise > RARE) > 0).sum(axis=0) >= 2
    return (
        copies + np.count_nonzero(np.bincount(repeats.left[plain & (repeats.left != repeats.right)]))
        >= REPEATS_ARE_USUAL * rows
    )


def find_parties(rows: int, repeats: Pairs, repeated: Array, pairs: Pairs, matched: Array, usual: bool) -> Kinship:
    """Join rows that surely repeat each other and, where repeats are usual, rows that surely share a record."""
    sure = repeated >= SURE
    one, other = repeats.left[sure], repeats.right[sure]
    if usual and len(pairs.levels) > 1:
        sure = np.flatnonzero(matched >= BRIDGE)
        holder = np.zeros(pairs.right.max(initial=0) + 1, np.int64)
        best = sure[best_of_each(pairs.right[sure], matched[sure])]
        holder[pairs.right[best]] = pairs.left[best]
        one, other = np.concatenate([one, pairs.left[sure]]), np.concatenate([other, holder[pairs.right[sure]]])
    party = np.unique(components(rows, one, other), return_inverse=True)[1]
    one, other = party[repeats.left], party[repeats.right]
    apart = np.flatnonzero((one != other) & (repeated >= LOWEST_PROBABILITY))
    apart = apart[best_of_each(pair_keys(one[apart], other[apart]), repeated[apart])]
    return Kinship(party, one[apart], other[apart], repeated[apart])


def weigh_parties(
    model: Model, pairs: Pairs, verdicts: Array, kinship: Kinship, records: int
) -> tuple[Model, Claims, Array]:
    """Learn again from each party's best pair with each record, now with parties competing for records.

    Also returns the records that surely match and say something new about their party, as positions among the claims.
    """
    party = kinship.party[pairs.left]
    # "Different" must outrank the party's other rows, as "same" does.
    strength = with_verdicts(model.likelihoods(pairs), np.abs(verdicts))
    best = best_of_each(pair_keys(party, pairs.right), strength)
    pairs, party, verdicts = pairs.take(best), party[best], verdicts[best]
    contest = Contest(party, kinship.parties, pairs.right, records, outright(pairs))
    model = learn(Model.default(model.spec, model.right_rows), pairs, contest, verdicts)
    likelihood = with_verdicts(model.likelihoods(pairs), verdicts)
    probability = contest.probabilities(model, likelihood)
    familiar = np.isin(pairs.levels, [Level.PERSON_SAME, Level.WORDS_SAME]) | (
        AGREES[pairs.levels] & (pairs.levels > Level.WORDS_DIFFERENT)
    )
    kept = np.flatnonzero(likelihood > FAINT)
    bridges = np.flatnonzero(((probability >= BRIDGE) & ~familiar.all(axis=0))[kept] & (len(pairs.levels) > 1))
    return (
        model,
        Claims(party[kept], pairs.right[kept], pairs.left[kept], likelihood[kept], contest.outright[kept]),
        bridges,
    )


def second_hand(model: Model, pairs: Pairs, party: Array) -> Claims:
    """The claims that sure records make for their parties."""
    likelihood = SECOND_HAND * model.likelihoods(pairs)
    return Claims(party[pairs.left], pairs.right, np.full(len(pairs), -1), likelihood, outright(pairs))


def settle(
    model: Model, direct: Claims, hops: Claims, kinship: Kinship, records: int
) -> tuple[Array, Array, Array, Array]:
    """Every likely pair of a left row and a record, with its probability and route."""
    # A sure record vouches for others, but it cannot overrule a verdict, and its own row's claim needs no help.
    own = find(pair_keys(direct.party, direct.record), pair_keys(hops.party, hops.record))
    settled = np.append((direct.likelihood < FAINT**2) | (direct.likelihood > 1 / FAINT), False)[own]
    hops = replace(hops, likelihood=np.where(settled, 0, hops.likelihood))
    claims = Claims(*map(np.concatenate, zip(vars(direct).values(), vars(hops).values(), strict=True))).best()
    contest = Contest(claims.party, kinship.parties, claims.record, records, claims.outright)
    probability = contest.probabilities(model, claims.likelihood)

    # What is won by a party that may be the same as another counts for that one too, in proportion.
    likely = np.flatnonzero(probability >= LOWEST_PROBABILITY)
    claim, kin = join(claims.party[likely], kinship.one)
    claim = likely[claim]
    keys = pair_keys(
        np.concatenate([claims.party, kinship.other[kin]]), np.concatenate([claims.record, claims.record[claim]])
    )
    keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    total = np.minimum(
        np.bincount(inverse, np.concatenate([probability, probability[claim] * kinship.probability[kin]])), 1
    )
    source = np.concatenate([claims.row, np.full(len(claim), -2)])[first]
    source[total > 2 * np.concatenate([probability, np.zeros(len(claim))])[first]] = -2

    likely = np.flatnonzero(total >= LOWEST_PROBABILITY)
    claim, left = join(keys[likely] >> 32, kinship.party)
    claim = likely[claim]
    route = np.select([source[claim] == left, source[claim] == -1], [Route.DIRECT, Route.RECORD], Route.REPEAT)
    return left, keys[claim] & 0xFFFFFFFF, total[claim], route.astype(np.uint8)
