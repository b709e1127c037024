"""Counts the homestead cheats that a reviewer meets in the first 100 leads, when she labels as the truth says."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from investigations import pipeline
from investigations.pipeline.example import write_county
from investigations.tables import read_table

LEADS, BETWEEN_RETRAINS, AIM = 100, 5, 90


def cheats_met(county: Path, scratch: Path) -> tuple[int, int, int]:
    """With no labels, with retraining, and in the whole county. Every answer to the starter recipe is its own guess."""
    tables = {name: read_table(county / f"{name}.csv") for name in ("permits", "parcels", "utilities")}
    recipe = pipeline.suggest_recipe(tables, "permits")
    recipe = recipe.changed(links=[link.model_copy(update={"same": "household"}) for link in recipe.links])
    homestead = pipeline.STARTERS["homestead"]
    answers = homestead.guess(recipe, tables)
    print("Guessed:", answers)
    run = pipeline.link_and_run(homestead.apply(recipe, answers), tables, scratch)

    truth = pd.read_csv(county / "truth" / "suspicion.csv", dtype={"id": str})
    truth["lead"] = run.locate(truth["id"].tolist())
    suspicion = truth.groupby("lead")["suspicion"].max().astype(float)
    cheats = truth[truth["suspicion"] > 0]

    def parties(leads: np.ndarray) -> int:
        """A cheat who was split into two leads counts once, and so does a lead that holds two cheats."""
        return int(cheats[cheats["lead"].isin(leads)].groupby("lead")["party"].first().nunique())

    first = pipeline.build_ranking(run, suspicion[:0], scratch / "ranking")
    seen = first.queue[:BETWEEN_RETRAINS]
    while len(seen) < min(LEADS, len(run)):
        ranking = pipeline.build_ranking(run, suspicion[seen], scratch / f"ranking-{len(seen)}")
        seen = np.concatenate([seen, ranking.queue[:BETWEEN_RETRAINS]])
    return parties(first.order[:LEADS]), parties(seen), cheats["party"].nunique()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("county", nargs="?", type=Path, help="a folder like the example's (default: a full-size one)")
    county = parser.parse_args().county
    with TemporaryDirectory() as scratch:
        if county is None:
            write_county(county := Path(scratch) / "county", permits=20_000)
        unlabelled, labelled, total = cheats_met(county, Path(scratch))
    print(
        f"Of {total} cheats, the first {LEADS} leads hold {unlabelled} with no labels and {labelled} with retraining."
    )
    raise SystemExit(labelled < min(AIM, total))


if __name__ == "__main__":
    main()
