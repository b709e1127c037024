"""`leadline read`."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from leadline.cli import main

ROLL = "Alder roll\nowner;zip;paid;sold\nIda Muñoz;01002;1.310,50;03/04/2024\nTom Reyes;73301;40;\n"


@pytest.fixture
def roll(tmp_path):
    (tmp_path / "roll.csv").write_text(ROLL, encoding="utf-8")
    return str(tmp_path / "roll.csv")


def test_rows_go_to_stdout_and_the_receipt_to_stderr(roll):
    done = CliRunner().invoke(main, ["read", roll, "--type", "sold=day_first"])
    assert done.stdout.splitlines() == [
        '{"owner": "Ida Muñoz", "zip": "01002", "paid": 1310.5, "sold": "2024-04-03"}',
        '{"owner": "Tom Reyes", "zip": "73301", "paid": 40, "sold": null}',
    ]
    assert "2 rows and 4 columns. Skipped 1 title line." in done.stderr


def test_a_question_says_how_to_answer_it(roll):
    done = CliRunner().invoke(main, ["read", roll, "--profile"])
    assert '--type "sold=month_first" or --type "sold=day_first"' in done.stderr
    assert [json.loads(line)["filled"] for line in done.stdout.splitlines()] == [2, 2, 2, 1]


@pytest.mark.parametrize(("option", "words"), [("--encoding=ascii", "not valid ascii"), ("--type=sold", "COLUMN=TYPE")])
def test_a_refusal_is_a_message(roll, option, words):
    done = CliRunner().invoke(main, ["read", roll, option])
    assert done.exit_code and words in done.stderr and not done.stdout


def test_reading_and_writing_cells_imports_nothing_heavy(roll):
    code = (
        "import io, sys; from investigations.tables import read_table, write_table;"
        "write_table(read_table(sys.argv[1]).cells, io.BytesIO()); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code, roll], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "django", "duckdb", "fastexcel"} & set(modules.split())
