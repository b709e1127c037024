"""Searches for the terms: each round proposes a pool around the formula so far, and keeps the best few of it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from scoring.formula.columns import Floats, Inputs
from scoring.formula.factors import Among, Blank, Exponential, Factor, Hinge, Logarithm, Near, Step, Term
from scoring.formula.proposals import Proposer
from scoring.formula.selection import select

Singles = NDArray[np.float32]
Values = Callable[[Factor], Singles]

ROUNDS = 30
PATIENCE = 6  # rounds with next to no gain, after which the search ends early
# Single columns get the first rounds to themselves, or a pair would take the credit for one of its halves.
ROUNDS_WITHOUT_PAIRS = 2
GUESSES, PAIRS, NUDGES = 90, 90, 200
REBUILDS = 3
NUDGES_PER_TERM = 12
PAIRS_PER_FACTOR = 4

# What a term must take off the squared error, in units of the noise. The more ways there are to choose a kind of term,
# the more the best of them gains by chance, so a small table gets fewer pairs, places and large groups.
FACTOR_PRICE, PLACE_PRICE, PAIR_PRICE, GROUPING_PRICE = 6.0, 8.0, 12.0, 0.6
SHAPE_PRICES: dict[type, float] = {Hinge: 0.5, Logarithm: 1, Exponential: 1}  # on top: the easier to read wins a tie
DOUBLE_PRICE_ROWS = 50  # the noise of so few rows is itself uncertain, and chance gains are larger
# Weights shrink as if this many rows (or this share of a small table) said that they are zero.
RIDGE_ROWS, RIDGE_SHARE = 200, 0.1
# A term that follows the target this well alone is spared, or it would be split in two to escape the shrinking.
STRONG_CORRELATION = 0.05
# Keeps the equations solvable in single precision when the formula is nearly exact.
LEAST_NOISE, LEAST_RIDGE = 1e-4, 2e-5
LEAST_NOVELTY = 0.015
# A term's weight must rest on about this many rows, even for the most extreme row that it could ever meet.
FEWEST_ROWS = 12
# Errors count up to this many standard deviations, so that a one-dollar sale cannot bend the formula.
WILD_ERROR = 3.5


def find_terms(
    proposer: Proposer, target: Floats, limit: int, report: Callable[[float], None]
) -> list[tuple[Term, float]]:
    """At most `limit` terms, the largest effect first, each with its effect: its weight times its spread."""
    inputs, spread = proposer.inputs, float(target.std())
    residual = tamed = target = (target - target.mean()) / spread
    terms: list[Term] = []
    weights, noise, history = np.zeros(0), 1.0, [math.inf] * PATIENCE
    for number in range(ROUNDS):
        report(number / ROUNDS)
        values = cache(partial(_scaled, inputs))
        fresh = proposer.guesses(GUESSES, residual) if number else proposer.imitations()
        fresh += proposer.places(residual)
        proposed = [*terms, *((factor,) for factor in fresh), *_nudged(terms, proposer, residual)]
        crowds = _crowds(terms, weights, proposer)
        proposed += [(factor,) for replacements in crowds.values() for factor in replacements]
        if number >= ROUNDS_WITHOUT_PAIRS:
            proposed += _pairs(terms, fresh, values, residual)
        pool, matrix = _standardised(list(dict.fromkeys(proposed)), values, inputs.rows)
        if not pool:
            continue
        moments = (matrix @ tamed.astype(np.float32)).astype(np.float64)
        doubt = 1 / (1 + moments**2 / inputs.rows / STRONG_CORRELATION**2)
        ridge = np.maximum(noise * min(RIDGE_ROWS / inputs.rows, RIDGE_SHARE) * doubt, LEAST_RIDGE)
        gram, moments = (matrix @ matrix.T + np.diag(ridge)) / noise, moments / noise
        prices = np.array([_price(term, inputs) for term in pool])
        novelty = (LEAST_NOVELTY + 2 * ridge) / noise
        chosen = select(gram, moments, prices, novelty, list(range(len(terms))), limit, crowds)
        terms = [pool[position] for position in chosen]
        weights = np.linalg.solve(gram[np.ix_(chosen, chosen)], moments[chosen])
        fitted = weights.astype(np.float32) @ matrix[chosen]
        residual = target - fitted
        noise = max(float(residual @ residual) / max(inputs.rows - 2 * len(terms), 1), LEAST_NOISE)
        residual = np.clip(residual, -WILD_ERROR * math.sqrt(noise), WILD_ERROR * math.sqrt(noise))
        residual -= residual.mean()
        tamed = fitted + residual
        history.append(inputs.rows * math.log(noise) + prices[chosen].sum())
        if history[-1] > history[-1 - PATIENCE] - FACTOR_PRICE / 4:
            break
    effects = (weights * spread / math.sqrt(inputs.rows)).tolist()
    plain = [_plainest(term, effect, inputs) for term, effect in zip(terms, effects, strict=True)]
    return sorted(plain, key=lambda found: -abs(found[1]))


def _plainest(term: Term, effect: float, inputs: Inputs) -> tuple[Term, float]:
    """A lone hinge, step or group can be counted from either side: this takes the side that reads more easily."""
    match term:
        case (Hinge(name, low, high) as hinge,):
            values = inputs.numbers[name]
            rising = bool((values >= high).mean() - (values <= low).mean() < 0.05)
            return (replace(hinge, rising=rising),), effect if rising == hinge.rising else -effect
        case (Step(name, at, False),):
            return (Step(name, at),), -effect
        case (Among(name, levels, False),):
            return (Among(name, levels),), -effect
    return term, effect


def _scaled(inputs: Inputs, factor: Factor) -> Singles:
    """A factor's values over the largest that it can take. Single precision halves the time of the products."""
    values = factor.values(inputs)
    peak = 1 if isinstance(factor, Near) else max(values.max(), -values.min())
    singles = (values / (peak or 1)).astype(np.float32)
    singles[np.abs(singles) < 1e-8] = 0  # their products would be subnormal, which is many times slower
    return singles


def _standardised(terms: list[Term], values: Values, rows: int) -> tuple[list[Term], Singles]:
    """The terms that rest on enough rows, and a row of values for each with mean 0 and length 1."""
    fewest = min(FEWEST_ROWS, math.sqrt(rows) / 2)
    pool: list[Term] = []
    matrix = np.empty((len(terms), rows), np.float32)
    for term in terms:
        row = matrix[len(pool)]
        np.multiply(values(term[0]), values(term[1]) if len(term) > 1 else 1, out=row)
        mean = float(row.mean())
        row -= mean
        square, farthest = float(row @ row), max(1 - mean, -float(row.min()), 1e-3)
        if square >= fewest * farthest**2:
            row /= math.sqrt(square)
            pool.append(term)
    return pool, matrix[: len(pool)]


def _pairs(terms: list[Term], fresh: list[Factor], values: Values, residual: Floats) -> list[Term]:
    """The products of two factors that best follow what is still unexplained."""
    factors = list(dict.fromkeys([*(factor for term in terms for factor in term), *fresh]))
    matrix = np.array([values(factor) for factor in factors])
    parents = len(factors) // 2  # those in use come first
    means = matrix.mean(axis=1)
    products = (matrix[:parents] * residual.astype(np.float32)) @ matrix.T
    matrix *= matrix
    spreads = np.sqrt(np.maximum(matrix.mean(axis=1) - means**2, 1e-12))
    # A product is news either as a whole, or beside its two factors, where only their joint swing is.
    alone = products**2 / (matrix[:parents] @ matrix.T + 1e-3)
    beside = (products / np.outer(spreads[:parents], spreads)) ** 2
    found: dict[frozenset[int], Term] = {}
    for scores in (alone, beside):
        goal, uses = len(found) + PAIRS // 2, np.zeros(len(factors), int)
        for position in np.argsort(-scores, axis=None)[: 20 * PAIRS].tolist():
            first, second = divmod(position, len(factors))
            apart = set(factors[first].columns).isdisjoint(factors[second].columns)
            if apart and max(uses[first], uses[second]) < PAIRS_PER_FACTOR and len(found) < goal:
                uses[[first, second]] += 1
                found[frozenset((first, second))] = (factors[first], factors[second])
    return list(found.values())


def _nudged(terms: list[Term], proposer: Proposer, residual: Floats) -> list[Term]:
    """Each term with one factor changed a little, and some halves of pairs alone."""
    halves = [(factor,) for term in terms if len(term) > 1 for factor in term]
    nudged: list[Term] = [half for half in halves if proposer.random.random() < 0.3]
    for number in range(min(NUDGES, NUDGES_PER_TERM * len(terms))):
        factors = list(terms[number % len(terms)])
        moved = proposer.random.integers(len(factors))
        factors[moved] = proposer.nudge(factors[moved], residual)
        nudged.append(tuple(factors))
    return nudged


def _crowds(terms: list[Term], weights: Floats, proposer: Proposer) -> dict[tuple[int, ...], list[Factor]]:
    """A few sets of terms, by position, that share one number or one spot, each with factors that may replace them."""
    lone = {at: term[0] for at, term in enumerate(terms) if len(term) == 1 and not isinstance(term[0], Among | Blank)}
    spots = {at: factor for at, factor in lone.items() if isinstance(factor, Near)}
    crowds: dict[tuple[int, ...], list[Factor]] = {}
    for first in proposer.random.permutation(list(lone)).tolist():
        if first in spots:
            crowd = tuple(at for at in spots if spots[at].overlaps(spots[first]))
        else:
            crowd = tuple(at for at in lone if lone[at].columns == lone[first].columns)
        if len(crowd) < 2 or crowd in crowds or len(crowds) == REBUILDS:
            continue
        if first in spots:
            crowds[crowd] = proposer.between([spots[at] for at in crowd])
        else:
            weighted = [(lone[at], weights[at] / lone[at].values(proposer.inputs).std()) for at in crowd]
            crowds[crowd] = proposer.merged(lone[first].columns[0], weighted)
    return crowds


def _price(term: Term, inputs: Inputs) -> float:
    price = PAIR_PRICE * (len(term) - 1)
    for factor in term:
        price += PLACE_PRICE if isinstance(factor, Near) else FACTOR_PRICE
        price += SHAPE_PRICES.get(type(factor), 0)
        if isinstance(factor, Among):
            price += GROUPING_PRICE * math.log(math.comb(len(inputs.levels[factor.column]), len(factor.levels)))
    return price * (1 + DOUBLE_PRICE_ROWS / inputs.rows)
