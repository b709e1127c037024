"""Picks the few best terms from a pool, by adding, swapping and dropping one at a time."""

from collections.abc import Collection, Iterable

import numpy as np

from scoring.formula.columns import Floats

# A move must gain this much log-likelihood, which ends the search before it chases rounding errors.
SMALLEST_GAIN = 0.05
MOST_MOVES = 200


def select(
    gram: Floats,
    moments: Floats,
    prices: Floats,
    least_novelty: Floats,
    start: list[int],
    limit: int,
    rebuild: Iterable[Collection[int]] = (),
) -> list[int]:
    """The pool's positions that minimise the squared error plus the prices of the terms, at most `limit` of them.

    `gram` and `moments` are the terms' products with each other and with the target, in units of the noise, so no move
    touches the rows. A term enters only if the others leave `least_novelty` of its square unexplained, so that no two
    say the same thing. Each set in `rebuild` is taken out in turn for a fresh start, since one term may do for several.
    """

    def worth(chosen: list[int]) -> float:
        explained = moments[chosen] @ np.linalg.solve(gram[np.ix_(chosen, chosen)], moments[chosen])
        return float(explained - prices[chosen].sum())

    best = _climb(gram, moments, prices, start, limit, least_novelty)
    for leaving in rebuild:
        others = [position for position in best if position not in leaving]
        best = max(best, _climb(gram, moments, prices, others, limit, least_novelty), key=worth)
    return best


def _climb(
    gram: Floats, moments: Floats, prices: Floats, start: list[int], limit: int, least_novelty: Floats
) -> list[int]:
    """Makes the best add, drop or swap until none gains. One inverse gives the exact worth of them all."""
    chosen = list(start)
    for _ in range(MOST_MOVES):
        inverse = np.linalg.inv(gram[np.ix_(chosen, chosen)])
        crossed = gram[chosen]
        weights, projections = inverse @ moments[chosen], inverse @ crossed
        unexplained = moments - weights @ crossed
        novelty = np.diag(gram) - np.einsum("ij,ij->j", projections, crossed)
        novelty[chosen] = -np.inf
        adds = _gain(unexplained, novelty, least_novelty) - prices
        if len(chosen) < limit and adds.max() > SMALLEST_GAIN:
            chosen.append(int(adds.argmax()))
            continue
        if not chosen:
            break
        pivots = np.diag(inverse)
        drops = prices[chosen] - weights**2 / pivots
        freed = unexplained + projections * (weights / pivots)[:, None]
        swaps = _gain(freed, novelty + projections**2 / pivots[:, None], least_novelty) - prices + drops[:, None]
        if max(drops.max(), swaps.max()) <= SMALLEST_GAIN:
            break
        if drops.max() >= swaps.max():
            del chosen[int(drops.argmax())]
        else:
            leaving, entering = divmod(int(swaps.argmax()), len(prices))
            chosen[leaving] = entering
    return chosen


def _gain(unexplained: Floats, novelty: Floats, least_novelty: Floats) -> Floats:
    gains = np.full(novelty.shape, -np.inf)
    np.divide(unexplained**2, novelty, out=gains, where=novelty >= least_novelty)
    return gains
