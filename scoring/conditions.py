"""Looks for the few conditions that leads labelled high meet together and other leads do not."""

import math
from collections.abc import Sequence

import numpy as np

from scoring.columns import MISSING, Column, Floats, Positions
from scoring.model import Factor

CUT_SHARES = (0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99)
FEW_LEVELS = 8  # a measure with no more values, such as a small count, may be cut at each of them
MOST_CATEGORIES = 30  # of one measure, those met most often among the labelled leads
LONGEST = 3  # conditions in one term: more is hard to read, and a few labels cannot support it
BEAM = 4
KEPT = 2  # of the beam, at each length
STORIES = 2  # searches; each later one looks at what the earlier left unexplained
GAIN_FOR_LENGTH = 1.1  # a further condition must explain this much more
PRIOR_WEIGHT = 1.0  # one imagined contrary label, so that a rule which fits a single lead gains little
STEP = 0.6  # the share of a found rule's effect that is taken out before the next search


def category_conditions(column: Column, labelled: Positions) -> list[Factor]:
    """The categories that labels say something about."""
    names = column.categories or ()
    codes, counts = np.unique(column.codes[labelled], return_counts=True)
    met = codes[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]]
    return [Factor(column.name, "is", names[code - 1]) for code in sorted(met) if MISSING < code <= len(names)]


def conditions(column: Column, labelled: Positions) -> list[Factor]:
    found = category_conditions(column, labelled)
    if column.categories:
        found.append(Factor(column.name, "is_not", column.categories[0]))
    if column.counts[MISSING]:
        found.append(Factor(column.name, "is"))
    for cut in _cuts(column) if column.is_number else ():
        found += [Factor(column.name, "at_least", cut), Factor(column.name, "under", cut)]
    return found


def _cuts(column: Column) -> list[float]:
    """Thresholds that a person would write: 410,000, not 412,337."""
    if len(column.levels) <= FEW_LEVELS + 1:
        return [float(level) for level in column.levels[2:]]
    lowest = float(column.levels[1])
    values = {column.quantile(share) for share in CUT_SHARES}
    if lowest in values:  # many leads share it, as with 0, so "any more" is a cut too
        values.add(float(column.levels[2]))
    cuts = {round(value, 1 - math.floor(math.log10(min(abs(value) or 1, column.spread)))) for value in values}
    return sorted(cut for cut in cuts if cut > lowest)


def find_rules(
    columns: Sequence[Column], labelled: Positions, rows: Positions, target: Floats, weights: Floats
) -> list[tuple[Factor, ...]]:
    """A beam search for conjunctions whose leads have high targets. The Lasso decides which of them count."""
    options = [(factor, column) for column in columns for factor in conditions(column, labelled)]
    if not options:
        return []
    meets = np.array([factor.of(column, rows) for factor, column in options], dtype=np.float32)
    total, weights = weights.sum(), weights.astype(np.float32)
    residual = (target - np.average(target, weights=weights)).astype(np.float32)
    found: list[tuple[int, ...]] = []
    for _ in range(STORIES):
        rules: list[tuple[int, ...]] = [()]
        covers, best = np.ones((1, len(rows)), dtype=np.float32), 0.0
        for _ in range(LONGEST):
            pull, held = (covers * weights * residual) @ meets.T, (covers * weights) @ meets.T
            gains = pull.clip(0) ** 2 / (held * (1 - held / total) + PRIOR_WEIGHT)
            if gains.max() <= best * GAIN_FOR_LENGTH:
                break
            best = float(gains.max())
            parents, added = np.unravel_index(np.argsort(-gains.ravel(), kind="stable")[:BEAM], gains.shape)
            rules = [tuple(sorted({*rules[parent], int(new)})) for parent, new in zip(parents, added, strict=True)]
            covers = covers[parents] * meets[added]
            found += rules[:KEPT]
        cover = covers[0]
        effect = (weights * residual) @ cover / (weights @ cover + PRIOR_WEIGHT)
        residual -= STEP * effect * (cover - np.average(cover, weights=weights))
    return [tuple(options[number][0] for number in rule) for rule in dict.fromkeys(found) if rule]
