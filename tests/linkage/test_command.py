"""`leadline link`."""

import csv
import math

import pytest
from click.testing import CliRunner

from leadline.cli import main

MATCHES = ["--match", "name:owner=account name", "--match", "address:street+zip=address"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "left.csv").write_text(
        "id,owner,street,zip\n007,Robert Quill,12 Larch St,79701\n008,Anna Tarn,9 Elm Ave,79702\n"
        "009,Bob Quill,12 Larch Street,79701\n"
    )
    (tmp_path / "right.csv").write_text(
        'id,account name,address\nU1,"QUILL, ROBERT",12 LARCH ST 79701\nU2,Zed Wick,1 Oak Rd\n'
    )


def run(*arguments):
    return CliRunner().invoke(main, ["link", *arguments])


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_links_and_unmatched_rows_are_written(tmp_path):
    result = run("left.csv", "right.csv", *MATCHES, "--id", "id", "--out", "links.csv", "--unmatched", "rest.csv")
    assert "2 of 3 rows matched" in result.output
    first, second = read(tmp_path / "links.csv")
    assert list(first)[:4] == ["left_id", "right_id", "probability", "evidence"]
    assert (first["left_id"], second["left_id"], first["right_id"]) == ("007", "009", "U1")
    assert first["evidence"] == "Same name, same address"
    log_odds = sum(float(value) for value in list(first.values())[4:])
    assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(float(first["probability"]), abs=1e-3)
    assert [row["owner"] for row in read(tmp_path / "rest.csv")] == ["Anna Tarn"]


def test_one_file_with_no_options_gives_its_repeats_by_line(tmp_path):
    result = run("left.csv", "--out", "links.csv")
    assert 'Guessed --match "address:street+zip=street+zip"' in result.output
    assert "2 of 3 rows matched" in result.output
    assert [(row["left_id"], row["right_id"]) for row in read(tmp_path / "links.csv")] == [("2", "4")]


def test_no_matches_is_a_file_with_only_a_header(tmp_path):
    assert run("left.csv", "right.csv", "--match", "identifier:id", "--out", "links.csv").exit_code == 0
    assert (tmp_path / "links.csv").read_text(encoding="utf-8-sig").startswith("left_id,right_id,probability")
    assert read(tmp_path / "links.csv") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--match", "name:owner=holder"], "right.csv has no column “holder”"),
        (["--match", "person:owner=address"], "“person” is not a kind of field"),
        (["--match", "owner"], "KIND:COLUMN=COLUMN"),
        ([*MATCHES, "--id", "key"], "left.csv has no column “key”"),
        ([*MATCHES, "--hash-size", "40"], "1 to 8"),
        ([*MATCHES, "--out", "left.csv"], "one of the files to link"),
        ([*MATCHES, "--out", "absent/links.csv"], "absent"),
    ],
)
def test_bad_input_gets_a_message(arguments, message):
    result = run("left.csv", "right.csv", "--out", "links.csv", *arguments)
    assert result.exit_code == 1
    assert message in result.output
