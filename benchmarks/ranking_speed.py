"""Times each step of ranking, on invented leads with 45 measures."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from scoring import Ranker
from scoring.describe import describe


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"  {step:<44}{time.perf_counter() - wall:8.3f} s {time.process_time() - cpu:8.3f} s of CPU")


def measure(size: int, folder: str) -> None:
    rng = np.random.default_rng(0)
    amounts = np.exp(rng.normal(size=(size, 8)) @ rng.normal(0, 0.3, (8, 43)) + rng.normal(0, 0.2, (size, 43)))
    table = pd.DataFrame(amounts).add_prefix("Amount ")
    table["Exemptions"] = np.where(rng.random(size) < 0.1, np.nan, rng.poisson(0.7, size))
    table["Use"] = pd.Categorical.from_codes(rng.integers(0, 3, size), pd.Index(["room", "flat", "house"]))
    print(f"{size:,} leads")
    with timed("all label-free work"):
        ranker = Ranker(table)
    with timed("save"):
        ranker.save(folder)
    top = ranker.rank(pd.Series([], dtype=float)).queue(1000)
    truth = ((table["Exemptions"] >= 1) & (table["Amount 3"] > 1))[top] * 10.0
    for count in (100, 1000):
        with timed(f"load, fit {count:,} labels, score and order"):
            ranker = Ranker.load(folder)
            ranking = ranker.rank(truth.head(count))
            order = ranking.review_order
        with timed("check on held-out labels"):
            ranking.check()
    with timed("explore after 20 labels of 0"):
        ranker.rank(0 * truth.head(20)).queue(100)
    with timed("load and explain one lead"):
        ranker = Ranker.load(folder)
        ranker.explain(ranking.model, 0)
    with timed("explain another"):
        ranker.explain(ranking.model, 1)
    with timed("describe the model"):
        describe(ranker.leads, ranking.model, order[:100])
    with timed("three reasons for every lead"):
        ranker.top_reasons(ranking.model, ranking.order)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[2_000, 20_000, 1_000_000])
    for leads in parser.parse_args().sizes:
        with TemporaryDirectory() as scratch:
            measure(leads, scratch)
