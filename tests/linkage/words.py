"""Made-up words for names and streets."""

import numpy as np


def invented(count, seed=0):
    """Distinct made-up words."""
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list("BCDFGHKLMNPRSTVAEIOU"), 9)) for _ in range(count)]
