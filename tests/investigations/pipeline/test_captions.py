"""Which spelling of its name a lead is shown by."""

import pandas as pd
import pytest

from investigations.pipeline import KeyedVerdict

NAME = {"kind": "name", "left": ["name"], "right": ["name"]}


@pytest.mark.parametrize(
    ("own", "linked", "title"),
    [
        (["Ada Qiull", "Ada Quill", "ADA QUILL"], [], "ADA QUILL"),
        (["Ada Qiull", "Ada Quill", "Ada Quill"], [], "Ada Quill"),
        (["Ada Qiull", "Ada Quill"], ["QUILL ADA M"], "Ada Quill"),
        (["Ada Qiull", "Ada Qiull", "Ada Quill"], ["QUILL ADA", "QUILL, ADA"], "Ada Quill"),
        (["Ada", "Ada Quill", None], [], "Ada Quill"),
        (["Elm Hopsital", "Elm Hospital"], [], "Elm Hospital"),
        (["Ada Quill"], ["BO VANE", "BO VANE"], "Ada Quill"),
    ],
)
def test_a_title_is_the_lists_spelling_that_the_rows_most_agree_on(make, own, linked, title):
    def table(letter, names):
        return make.table(pd.DataFrame({"id": [f"{letter}{n}" for n in range(len(names))], "name": names}))

    tables = {"list": table("L", [*own, "Birchwood County Hospital"]), "roll": table("R", [*linked, "Zed Orr"])}
    verdicts = [KeyedVerdict("list", "L0", f"L{n}", True) for n in range(1, len(own))]
    verdicts += [KeyedVerdict("roll", "L0", f"R{n}", True) for n in range(len(linked))]
    datasets = {name: {"key": ["id"]} for name in tables}
    links = [{"dataset": "roll", "fields": [NAME]}]
    run = make.run(tables, verdicts=verdicts, datasets=datasets, links=links, automatic_measures=True)
    assert set(run.titles.to_pylist()) == {title, "Birchwood County Hospital"}
