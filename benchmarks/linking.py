"""Accuracy, time and memory of `leadline link`, with both hash families and beside Splink, as whole processes."""

import argparse
import csv
import importlib.util
import multiprocessing
import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

LEADLINE = str(Path(sys.executable).parent / "leadline")
PEER = Path(__file__).with_name("linking_splink.py")


def generate(folder: Path, permits: int) -> None:
    from investigations.pipeline.example import write_county

    write_county(folder, permits=permits)


def leadline_command(folder: Path, recipe: dict, link: dict, out: Path) -> list[str]:
    sides = [recipe["datasets"][name] for name in (recipe["primary"], link["dataset"])]
    matches = [f"--match={each['kind']}:{'+'.join(each['left'])}={'+'.join(each['right'])}" for each in link["fields"]]
    return [
        *(LEADLINE, "link", *(str(folder / side["file"]) for side in sides), *matches),
        f"--id={'='.join(side['key'][0] for side in sides)}",
        *(f"--same={link.get('same', 'person')}", "--min-probability=0.01", f"--out={out}"),
    ]


def timed(command: list[str]) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and peak megabytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"Failed: {subprocess.list2cmdline(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def graded(truth_file: Path, links_file: Path) -> tuple[float, ...]:
    """Precision, recall and F1 at 0.5; then precision and recall at 0.95."""
    with truth_file.open(newline="") as file:
        truth = {(row["left_id"], row["right_id"]) for row in csv.DictReader(file)}
    with links_file.open(newline="", encoding="utf-8-sig") as file:
        links = [
            (float(row["probability"]), (row["left_id"], row["right_id"]) in truth) for row in csv.DictReader(file)
        ]

    def at(cut_off: float) -> tuple[float, float]:
        kept = [right for probability, right in links if probability >= cut_off]
        return sum(kept) / max(len(kept), 1), sum(kept) / len(truth)

    precision, recall = at(0.5)
    return precision, recall, 2 * precision * recall / (precision + recall or 1), *at(0.95)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds recipe.toml, its files and truth/DATASET.csv")
    parser.add_argument("--permits", type=int, default=20_000, help="the size of the invented county, if no folder")
    parser.add_argument("--runs", type=int, default=3, help="timings are the median of this many")
    parser.add_argument("--no-splink", action="store_true", help="Splink's set-up is for the invented county only")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, out = arguments.folder or Path(scratch), Path(scratch) / "links.csv"
        if arguments.folder is None:
            # A child starts with its parent's peak memory, so the county is made elsewhere.
            with multiprocessing.Pool(1) as pool:
                pool.apply(generate, (folder, arguments.permits))
        recipe = tomllib.loads((folder / "recipe.toml").read_text(encoding="utf-8"))
        print(f"{'':<34}precision recall    F1  sure: precision recall   seconds    CPU      MB")
        for link in recipe["links"]:
            ours = leadline_command(folder, recipe, link, out)
            commands = {"Leadline": ours, "Leadline, hyperplanes": [*ours, "--family=hyperplanes"]}
            if not arguments.no_splink and importlib.util.find_spec("splink"):
                commands["Splink"] = [sys.executable, str(PEER), str(folder), link["dataset"], str(out)]
            for name, command in commands.items():
                if name != "Splink":
                    timed(command)  # Fills the compiler's cache.
                cost = map(median, zip(*(timed(command) for _ in range(arguments.runs)), strict=True))
                figures = graded(folder / "truth" / f"{link['dataset']}.csv", out)
                line = "{:<11}{:<23}{:9.3f}{:7.3f}{:6.3f}{:17.3f}{:7.3f}{:10.2f}{:7.2f}{:8,.0f}"
                print(line.format(link["dataset"], name, *figures, *cost), flush=True)


if __name__ == "__main__":
    main()
