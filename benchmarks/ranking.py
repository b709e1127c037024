"""Counts the true leads that a simulated reviewer meets in 100 labels, retraining after every five."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from scoring import Ranker

LABELS, BETWEEN_RETRAINS, SEEDS = 100, 5, 3
SLIPS = 0.1


def invented_stories() -> dict[str, tuple[pd.DataFrame, pd.Series]]:
    """Owners with amounts, counts, categories and blanks. About one in fifty is in each story."""
    rng, size = np.random.default_rng(0), 10_000
    wealth = rng.normal(size=(size, 3))
    amounts = np.exp(10 + wealth @ rng.normal(0, 0.4, (3, 8)) + rng.normal(0, 0.5, (size, 8))).round()
    table = (
        pd.DataFrame(amounts)
        .add_prefix("amount ")
        .assign(
            properties=rng.poisson(np.exp(0.4 * wealth[:, 0] - 0.3)),
            exemptions=rng.poisson(np.exp(0.4 * wealth[:, 1] - 0.3)),
            use=rng.choice(["room", "flat", "house"], size, p=[0.55, 0.27, 0.18]),
            ward=rng.choice(list("ABCDEFGHIJKL"), size),
        )
    )
    for name in ("amount 0", "amount 1", "ward"):
        table.loc[rng.random(size) < 0.15, name] = None
    share = table.select_dtypes("number").rank(pct=True)
    underpaid = pd.Series(rng.random(size) < 0.015)
    tax = table["amount 2"] * rng.lognormal(0, 0.1, size) * np.where(underpaid, 0.55, 1)
    return {
        "three conditions": (table, (table["exemptions"] >= 2) & (table["use"] == "flat") & (share["amount 3"] > 0.6)),
        "a blank and an amount": (table, table["amount 0"].isna() & (share["amount 4"] > 0.88)),
        "a ratio": (table, (table["amount 5"] / table["amount 6"]).rank(pct=True) > 0.985),
        "two stories": (
            table,
            ((table["ward"] == "C") & (share["amount 7"] < 0.15))
            | ((table["properties"] >= 3) & (table["use"] == "house")),
        ),
        "tax out of step with value": (table.assign(tax=tax), underpaid),
    }


def found(ranker: Ranker, truth: pd.Series, model: str = "guided", slips: float = 0, known: int = 0) -> int:
    """A reviewer who slips mistakes that share of leads, and gives 0-3 or 6-10 where the other gives 0 or 10."""
    rng = np.random.default_rng(ranker.leads.seed)
    labels = pd.Series(10.0, index=rng.choice(truth.index[truth], known))
    while len(labels) < known + LABELS:
        batch = ranker.rank(labels, model).queue(BETWEEN_RETRAINS)
        high = truth[batch] != (rng.random(len(batch)) < slips)
        labels = pd.concat([labels, high * 10.0 if not slips else high * 6 + rng.integers(0, 4 + high)])
    return int(truth[labels.index[known:]].sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, help="CSV files with a 0/1 column is_anomaly (default: invented)"
    )
    folder = parser.parse_args().folder
    if folder:
        tables = {path.name.split(".")[0]: pd.read_csv(path) for path in sorted(folder.glob("*.csv*"))}
        stories = {name: (table, table.pop("is_anomaly") == 1) for name, table in tables.items()}
    else:
        stories = invented_stories()
    results = {}
    for name, (table, truth) in stories.items():
        for seed in range(SEEDS):
            ranker = Ranker(table, seed)
            results[name, seed] = {
                "guided": found(ranker, truth),
                "with slips": found(ranker, truth, slips=SLIPS),
                "one lead known": found(ranker, truth, known=1),
                "plain": found(ranker, truth, "plain"),
                "most possible": min(LABELS, truth.sum()),
                "unlabelled AP": average_precision_score(truth, ranker.detectors["unusualness"]),
            }
    means = pd.DataFrame(results).T.groupby(level=0).mean()
    means.loc["mean"] = means.mean()
    print(means.round(3).to_string())


if __name__ == "__main__":
    main()
