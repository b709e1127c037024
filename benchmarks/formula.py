"""Times the formula, its held-out study and the audit of a ranking, on invented houses.

python benchmarks/formula.py [ROWS ...]
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from scoring import FormulaRegressor, Ranker
from scoring.audit.rankings import audit_ranking
from scoring.formula.study import study_formula

PLACE = ("longitude", "latitude")
IDLE_COLUMNS, HOT_SPOTS = 10, 40


def houses(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Sixteen columns, and a log price with enough structure to use up all sixty terms."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"idle_{number}": random.normal(size=rows) for number in range(IDLE_COLUMNS)})
    table["area"], table["age"] = random.lognormal(7.4, 0.4, rows).round(), random.integers(0, 120, rows)
    table["lot"], table["kind"] = random.lognormal(9, 0.8, rows).round(), random.choice(list("ABCDEFGH"), rows)
    east, north = random.random((2, rows))
    table["longitude"], table["latitude"] = east / 2 - 90, north / 2 + 40
    price = (
        0.7 * np.log(table["area"]) + 0.1 * np.log(table["lot"]) * (table["kind"] < "D") + 0.5 ** (table["age"] / 15)
    )
    for x, y, height in random.random((HOT_SPOTS, 3)):
        price += (height - 0.5) * np.exp(-np.hypot(east - x, north - y) / 0.05)
    return table, price.to_numpy() + random.normal(0, 0.1, rows)


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    print(f"  {what:34} {time.perf_counter() - wall:6.2f} s ({time.process_time() - processor:.2f} s of CPU)")


def main(sizes: list[int]) -> None:
    for rows in sizes:
        table, price = houses(rows)
        print(f"{rows:,} rows")
        with timed("fit"):
            fitted = FormulaRegressor(place=PLACE).fit(table, price)
        with timed(f"predict, with {len(fitted.coef_)} terms"):
            fitted.predict(table)
        with timed("study: six fits, and their peers"):
            accuracy = study_formula(FormulaRegressor(place=PLACE), table, price).accuracy
        print(
            f"  held-out R²: linear {accuracy.linear:.3f}, formula {accuracy.formula:.3f}, trees {accuracy.trees:.3f}"
        )
        ranker, labels = Ranker(table), (table["area"][:100] / 400).clip(0, 10).round()
        ranking = ranker.rank(labels)
        order = ranking.order
        with timed("audit of a guided ranking"):
            audit_ranking(ranker, ranking.model, order, {"area": "relevant", "idle_0": "irrelevant"}, labels)


if __name__ == "__main__":
    main([int(argument) for argument in sys.argv[1:]] or [1000, 25_000, 1_000_000])
