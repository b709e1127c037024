"""Solves a weighted Lasso exactly, by growing and pruning the set of columns in use."""

import numpy as np

from scoring.columns import Floats

TOLERANCE = 1e-7
ADDED_AT_ONCE = 12  # more at once are mostly near-copies of each other, and are dropped again
MAX_ROUNDS = 300  # far more than a fit takes; it only bounds the work if rounding makes the search cycle


def solve(design: Floats, target: Floats, weights: Floats, l1: Floats, l2: Floats) -> tuple[float, Floats]:
    """The intercept and coefficients that minimise ½ Σ weight·error² + Σ l1·|b| + ½ Σ l2·b².

    `design` has a row for each candidate term and a column for each lead.
    """
    roots = np.sqrt(weights)
    means, target_mean = design @ weights / weights.sum(), float(np.average(target, weights=weights))
    scaled = (design - means[:, None]) * roots
    pull = scaled @ ((target - target_mean) * roots)
    active, values = np.empty(0, dtype=np.intp), np.empty(0)
    for _ in range(MAX_ROUNDS):
        gradient = pull - scaled @ (values @ scaled[active])
        excess = np.abs(gradient) - l1
        excess[active] = 0
        added = np.argsort(-excess, kind="stable")[:ADDED_AT_ONCE]
        added = added[excess[added] > TOLERANCE]
        if not len(added):
            break
        active = np.concatenate([active, added])
        signs = np.concatenate([np.sign(values), np.sign(gradient[added])])
        rows = scaled[active] * signs[:, None]
        gram = rows @ rows.T + np.diag(l2[active])
        start = np.concatenate([np.abs(values), np.zeros(len(added))])
        sizes = _descend(gram, pull[active] * signs - l1[active], start)
        active, values = active[sizes > 0], (sizes * signs)[sizes > 0]
    coefficients = np.zeros(len(design))
    coefficients[active] = values
    return target_mean - float(means @ coefficients), coefficients


def _descend(gram: Floats, pull: Floats, sizes: Floats) -> Floats:
    """Walks toward the quadratic's minimum, dropping each coefficient that reaches zero on the way."""
    free = np.arange(len(sizes))
    while len(free):
        goal, now = np.linalg.solve(gram[free][:, free], pull[free]), sizes[free]
        crossing = np.flatnonzero(goal < 0)
        if not len(crossing):
            sizes[free] = goal
            break
        steps = now[crossing] / (now[crossing] - goal[crossing])
        sizes[free] = (now + steps.min() * (goal - now)).clip(0)
        dropped = crossing[steps.argmin()]
        sizes[free[dropped]] = 0
        free = np.delete(free, dropped)
    return sizes
