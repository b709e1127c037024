"""Fits the model to the pairs by EM, without labels, while parties and records compete for each other."""

from dataclasses import dataclass, replace

import numpy as np

from linkage.arrays import Array
from linkage.compare import Pairs
from linkage.levels import AGREES, Level
from linkage.model import SITUATIONS, Model, Patterns, factors

PRIOR_MATCHES = 30  # The default rates count for as much as this many matches...
PRIOR_ROWS = 30  # ...the default look-alikes for this many rows...
PRIOR_PARTIES = 10  # ...and the default prior, that half of the parties have 1.5 matches each, for this many parties.
MISFIT = (
    0.1  # Fields are not quite independent, so a pattern this much commoner than expected is no sign of look-alikes.
)
MOST_DOUBTFUL = 5  # How far above its default the matches' rate of names that a relative may have can rise.
MOST_CLUSTERED = 3  # A few parties with hundreds of matches must not make everyone's first match unlikely.
MOST_TAKEN = 0.95
MOST_UNNAMED = 1  # Matches that rest on an address, such as a partner's, for each one whose name agrees.
DECIDED = 1e13  # The likelihood of a verdict, which outweighs any pair's own.
MESSAGE_ROUNDS = 4
_DOUBTFUL = ((SITUATIONS == 1) & ~AGREES) | (np.arange(len(Level)) == Level.WORDS_OTHER_NUMBER)


@dataclass(frozen=True)
class Contest:
    """Who competes: each pair's party and record, numbered from 0, and whether it agrees outright.

    With no `record`, a record may match many parties, as it may while a table's repeats are not yet known.
    """

    party: Array
    record: Array | None
    outright: Array

    def odds(self, model: Model, likelihoods: Array, rivalry: Array) -> tuple[Array, Array]:
        """One round of belief propagation: each pair's odds, and the `rivalry` to start the next round from."""
        own = np.log1p(model.further * likelihoods * rivalry)
        alone = np.exp(np.minimum(own - np.bincount(self.party, own)[self.party], 0))
        # Where a party seldom has two matches, one tells against another, but never against one that agrees outright.
        if model.further < model.first:
            alone[self.outright] = 1
        odds = likelihoods / (alone / model.first + (1 - alone) / model.further)
        if self.record is not None:
            rivalry = 1 / (1 + np.maximum(np.bincount(self.record, odds)[self.record] - odds, 0))
        return odds * rivalry, rivalry

    def probabilities(self, model: Model, likelihoods: Array) -> Array:
        rivalry = np.ones(len(likelihoods))
        for _ in range(1 if self.record is None else MESSAGE_ROUNDS):
            odds, rivalry = self.odds(model, likelihoods, rivalry)
        return np.asarray(odds / (1 + odds))


def with_verdicts(likelihoods: Array, verdicts: Array | None) -> Array:
    """`verdicts` is 1 for same, -1 for different and 0 for none."""
    if verdicts is not None and verdicts.any():
        decided = np.flatnonzero(verdicts)
        likelihoods[decided] = DECIDED ** verdicts[decided]
    return likelihoods


def learn(
    model: Model,
    pairs: Pairs,
    contest: Contest,
    verdicts: Array | None,
    parties: int,
    rounds: int,
    *,
    records: int | None = None,
    keep_rates: bool = False,
) -> tuple[Model, Array]:
    """The fitted model, and each pair's likelihood under it. `records` counts the distinct right rows."""
    patterns, rivalry = Patterns(pairs, model), np.ones(len(pairs))
    lookalikes, default = patterns.default_lookalikes, Model.default(model.spec, model.right_rows)
    named = patterns.named[patterns.pattern] | (False if verdicts is None else verdicts > 0)
    for _ in range(rounds):
        likelihoods, alike = patterns.likelihoods(model, lookalikes)
        odds, rivalry = contest.odds(model, with_verdicts(likelihoods, verdicts), rivalry)
        no_match = 1 / (1 + odds)
        # Where few names agree, neighbours would pass for the matches and teach the model to find more neighbours.
        by_name = np.sum(1 - no_match, where=named)
        by_place = len(pairs) - no_match.sum() - by_name
        if by_place > MOST_UNNAMED * (by_name + 1):
            no_match = np.where(named, no_match, 1 - (1 - no_match) * MOST_UNNAMED * (by_name + 1) / by_place)
        matches = np.bincount(patterns.pattern, 1 - no_match, len(lookalikes))
        rates, chances = _rates(default, patterns, matches)
        exposure, seen = parties * chances, np.bincount(patterns.pattern, no_match * alike, len(lookalikes))
        seen = np.maximum(seen - MISFIT * matches, np.minimum(seen, exposure * patterns.default_lookalikes))
        lookalikes = (seen + PRIOR_ROWS * patterns.default_lookalikes) / (exposure + PRIOR_ROWS)
        lookalikes = np.minimum(lookalikes, patterns.most_lookalikes)
        matched = -np.expm1(np.bincount(contest.party, np.log(no_match))).sum()
        first, further = _priors(float(matches.sum()), float(matched), parties)
        taken = 0 if contest.record is None else matches.sum() / ((records or model.right_rows) + PRIOR_PARTIES)
        model = replace(model, first=first, further=further, taken=min(float(taken), MOST_TAKEN))
        model = model if keep_rates else replace(model, rates=rates)
    model = replace(model, patterns=patterns.codes, lookalikes=lookalikes)
    return model, with_verdicts(patterns.likelihoods(model, lookalikes)[0], verdicts)


def _rates(default: Model, patterns: Patterns, matches: Array) -> tuple[tuple[Array, ...], Array]:
    """How often a match falls in each factor's cells; and how often one has each pattern's fields to compare."""
    learned, chances = [], np.ones(len(matches))
    for factor, cells, usual in zip(factors(default.spec), patterns.cells, default.rates, strict=True):
        situation = SITUATIONS if len(factor) == 1 else (3 * SITUATIONS[:, None] + SITUATIONS).ravel()
        counts = np.bincount(cells, matches, len(usual))
        totals = np.bincount(situation, counts)[situation]
        chances *= (totals[cells] + 1) / (matches.sum() + 1)
        rates = (counts + PRIOR_MATCHES * usual) / (totals + PRIOR_MATCHES)
        if len(factor) == 1:
            rates = np.where(_DOUBTFUL, np.minimum(rates, MOST_DOUBTFUL * usual), rates)
        learned.append(rates)
    return tuple(learned), chances


def _priors(matches: float, matched: float, parties: int) -> tuple[float, float]:
    """A party has no match, or else a Poisson number of them that is not zero."""
    further = each = (matches + 1.5 * PRIOR_PARTIES) / (matched + PRIOR_PARTIES)
    for _ in range(20):  # Newton's method, for the rate whose mean without its zeros is `each`.
        further -= (further + each * np.expm1(-further)) / max(1 - each * np.exp(-further), 1e-6)
    further = max(further, 1e-3)
    some = (matched + PRIOR_PARTIES / 2) / (parties - matched + PRIOR_PARTIES / 2)
    return float(some * further / np.expm1(min(further, MOST_CLUSTERED))), float(further)
