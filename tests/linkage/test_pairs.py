"""The table of values that must and must not agree."""

import csv
from pathlib import Path

import pytest

from linkage import KINDS, Verdict

with (Path(__file__).parent / "pairs.tsv").open(encoding="utf-8", newline="") as file:
    PAIRS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("sides", [("left", "right"), ("right", "left")])
@pytest.mark.parametrize("kind", KINDS)
def test_values_agree_as_the_table_says(link_rows, kind, sides):
    rows = [row for row in PAIRS if row["kind"] == kind]
    # A verdict keeps a pair and its evidence, however poorly it agrees.
    verdicts = [Verdict(row, row, False) for row in range(len(rows))]
    links = link_rows([kind], *([[row[side]] for row in rows] for side in sides), verdicts)
    own = [at for at, pair in enumerate(links.pairs.to_pylist()) if pair["left"] == pair["right"]]
    wrong = [
        (row["left"], row["right"], evidence.fields[0].sentence)
        for row, evidence, agrees in zip(rows, links.evidence(own), links.agrees(0)[own], strict=True)
        if agrees != (row["agrees"] == "yes")
    ]
    assert wrong == []


def test_a_file_that_puts_surnames_first_is_recognised_without_commas(link_rows, likely):
    left = [["Robert Alan"], ["Mary Tarn"], ["Anna Brellow"]]
    right = [["QUILL ROBERT ALAN"], ["TARN MARY"], ["BRELLOW JAMES A ETUX ANNA"], ["WICK THOMAS"]]
    found = likely(link_rows(["name"], left, right), 0.9)
    assert set(found) == {(1, 1), (2, 2)}
