"""Weighs the compared pairs: finds the left table's repeats, and lets each party's rows and records vouch for it."""

from dataclasses import dataclass, replace

import numpy as np

from linkage.arrays import Array, best_of_each, components, find, join, pair_keys
from linkage.compare import Pairs
from linkage.learning import Contest, learn, with_verdicts
from linkage.levels import AGREES, Level, Route
from linkage.model import FIRMNESS, RARE, Model, may_join
from linkage.results import Found
from linkage.spec import LOWEST_PROBABILITY, SURE

QUICK_ROUNDS, ROUNDS = 6, 15
BRIDGE = 0.95  # Only a link this likely lends its record's other address and spelling to the party.
REPEATS_ARE_USUAL = (
    0.05  # With this share of repeats among the matching rows, two rows that share a record are one party.
)
SECOND_HAND = 0.5  # Evidence through another record counts for a little less than a row's own.
FAINT = 1e-4  # No prior makes a link of a likelihood this small.
BY_RECORD, BY_KIN = -1, -2


@dataclass(frozen=True)
class Claims:
    """Parties' claims to records. `row` is the left row that a claim comes from, or else `BY_RECORD`."""

    party: Array
    record: Array
    row: Array
    likelihood: Array
    outright: Array


@dataclass(frozen=True)
class Kinship:
    """Each left row's party, and how likely two different parties are one after all."""

    party: Array
    one: Array
    other: Array
    probability: Array


def find_parties(model: Model, pairs: Pairs, verdicts: Array, repeats: Pairs, copies: Array) -> Kinship:
    """Join left rows that surely repeat each other and, where repeats are usual, rows that surely share a record."""
    rows = len(copies)
    # Rows that only resemble each other are too often a series of different things.
    repeats = repeats.take(np.flatnonzero(FIRMNESS[repeats.levels].any(axis=0)))
    plain = ((FIRMNESS[repeats.levels] > 0) & (repeats.surprise > RARE)).sum(axis=0) >= 2
    recurs, promising = copies > 1, np.zeros(rows, bool)
    recurs[repeats.left[plain]] = promising[pairs.left[model.likelihoods(pairs) > 1]] = True
    usual = np.sum(recurs & promising) >= REPEATS_ARE_USUAL * promising.sum()

    contest = Contest(pairs.left, None if usual else pairs.right, _outright(pairs))
    model, likelihoods = learn(model, pairs, contest, verdicts, rows, QUICK_ROUNDS)
    within = Contest(repeats.left, None, _outright(repeats))
    among_left = replace(model, right_rows=max(rows, 1), first=0.1, further=1.0, taken=0.0)
    repeated = within.probabilities(*learn(among_left, repeats, within, None, rows, QUICK_ROUNDS, keep_rates=True))

    sure = may_join(repeats, model.spec, repeated, SURE)
    one, other = repeats.left[sure], repeats.right[sure]
    if usual and len(pairs.levels) > 1:
        sure = may_join(pairs, model.spec, contest.probabilities(model, likelihoods), BRIDGE)
        holder = np.full(pairs.right.max(initial=0) + 1, rows)
        np.minimum.at(holder, pairs.right[sure], pairs.left[sure])
        one, other = np.concatenate([one, pairs.left[sure]]), np.concatenate([other, holder[pairs.right[sure]]])
    party = np.unique(components(rows, one, other), return_inverse=True)[1]
    one, other = party[repeats.left], party[repeats.right]
    apart = np.flatnonzero((one != other) & (repeated >= LOWEST_PROBABILITY))
    apart = apart[best_of_each(pair_keys(one[apart], other[apart]), repeated[apart])]
    return Kinship(party, one[apart], other[apart], repeated[apart])


def weigh_parties(
    model: Model, pairs: Pairs, verdicts: Array, kinship: Kinship, records: int
) -> tuple[Model, Claims, Array]:
    """Learn from each party's best pair with each record, with parties competing for the records.

    Also returns the bridges: those among the claims that are sure and say something new about their party.
    """
    party = kinship.party[pairs.left]
    # "Different" must outrank the party's other rows, as "same" does.
    best = best_of_each(pair_keys(party, pairs.right), with_verdicts(model.likelihoods(pairs), np.abs(verdicts)))
    pairs, party, verdicts = pairs.take(best), party[best], verdicts[best]
    contest = Contest(party, pairs.right, _outright(pairs))
    parties = int(kinship.party.max(initial=-1)) + 1
    model, likelihood = learn(model, pairs, contest, verdicts, parties, ROUNDS, records=records)
    known = np.isin(np.arange(len(Level)), [Level.PERSON_SAME, Level.WORDS_SAME])
    known |= AGREES & (np.arange(len(Level)) > Level.WORDS_DIFFERENT)
    lends = (contest.probabilities(model, likelihood) >= BRIDGE) & ~known[pairs.levels].all(axis=0)
    kept = np.flatnonzero((likelihood > FAINT) | (verdicts < 0))
    claims = Claims(party[kept], pairs.right[kept], pairs.left[kept], likelihood[kept], contest.outright[kept])
    # With one field there is nothing else to hold a chain of ever looser spellings together.
    return model, claims, np.flatnonzero(lends[kept] & (len(pairs.levels) > 1))


def weigh_repeats(model: Model, pairs: Pairs, rows: int, verdicts: Array) -> tuple[Found, Model]:
    """Score a table's pairs with itself."""
    contest = Contest(pairs.left, None, _outright(pairs))
    model, likelihoods = learn(model, pairs, contest, verdicts, rows, ROUNDS)
    routes = np.full(len(pairs), Route.DIRECT, np.uint8)
    return Found(pairs.left, pairs.right, contest.probabilities(model, likelihoods), routes), model


def second_hand(model: Model, pairs: Pairs, party: Array, strength: Array) -> Claims:
    """The claims that the bridges make for their parties. None is likelier than its own bridge's `strength`."""
    likelihood = SECOND_HAND * np.minimum(model.likelihoods(pairs), strength[pairs.left])
    return Claims(party[pairs.left], pairs.right, np.full(len(pairs), BY_RECORD), likelihood, _outright(pairs))


def settle(model: Model, direct: Claims, hops: Claims, kinship: Kinship) -> Found:
    """Every likely pair of a left row and a record."""
    # A bridge cannot overrule a verdict, and a row's own strong claim needs no help.
    own = find(pair_keys(direct.party, direct.record), pair_keys(hops.party, hops.record))
    settled = np.append((direct.likelihood < FAINT) | (direct.likelihood > 1 / FAINT), False)[own]
    hops = replace(hops, likelihood=np.where(settled, 0, hops.likelihood))
    claims = Claims(*map(np.concatenate, zip(vars(direct).values(), vars(hops).values(), strict=True)))
    best = best_of_each(pair_keys(claims.party, claims.record), claims.likelihood)
    claims = Claims(*(values[best] for values in vars(claims).values()))
    won = Contest(claims.party, claims.record, claims.outright).probabilities(model, claims.likelihood)

    # What is won by a party that may be the same as another counts for that one too, in proportion.
    likely = np.flatnonzero(won >= LOWEST_PROBABILITY)
    claim, kin = join(claims.party[likely], kinship.one)
    claim = likely[claim]
    keys = np.concatenate([pair_keys(claims.party, claims.record), pair_keys(kinship.other[kin], claims.record[claim])])
    keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    total = np.minimum(np.bincount(inverse, np.concatenate([won, won[claim] * kinship.probability[kin]])), 1)
    source = np.concatenate([claims.row, np.full(len(claim), BY_KIN)])[first]
    source[total > 2 * np.concatenate([won, np.zeros(len(claim))])[first]] = BY_KIN

    likely = np.flatnonzero(total >= LOWEST_PROBABILITY)
    claim, left = join(keys[likely] >> 32, kinship.party)
    claim = likely[claim]
    route = np.select([source[claim] == left, source[claim] == BY_RECORD], [Route.DIRECT, Route.RECORD], Route.REPEAT)
    return Found(left, keys[claim] & 0xFFFFFFFF, total[claim], route.astype(np.uint8))


def _outright(pairs: Pairs) -> Array:
    """Whether each pair agrees firmly in every field that both rows fill."""
    return np.asarray(((FIRMNESS[pairs.levels] > 0) | (pairs.levels == Level.BLANK)).all(axis=0))
