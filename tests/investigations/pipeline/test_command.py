"""`leadline run`."""

import io

import click
import pandas as pd
import pytest
from click.testing import CliRunner

from investigations.pipeline import KeyedVerdict
from leadline.cli import main

RECIPE = 'primary = "gifts"\n[datasets.gifts]\nfile = "gifts.csv"\n'


def leadline_run(*arguments):
    return CliRunner().invoke(main, ["run", *map(str, arguments)], catch_exceptions=False)


def test_it_gives_the_ranking_that_stored_links_and_later_verdicts_give(county, make, tmp_path):
    best = int(make.rank(county.run).order[0])
    key, parcel = county.run.keys[best].as_py(), county.run.members_in("parcels", best)["key"][0].as_py()
    run = county.run_again(tmp_path / "run", [KeyedVerdict("parcels", key, parcel, False)], county.run)
    ranking = make.rank(run, {int(run.locate([key])[0]): 9})
    (tmp_path / "labels.csv").write_text(f"key,label\n{key},9\nnobody,2\n")
    (tmp_path / "verdicts.csv").write_text(f"dataset,left_key,right_key,same\nparcels,{key},{parcel},no\n")
    files = [f"--{name}={tmp_path / name}.csv" for name in ("out", "labels", "verdicts")]
    result = leadline_run(county.folder / "recipe.toml", *files)
    assert "No ranked lead for 1 of the labels (line 3)" in result.output
    leads = pd.read_csv(tmp_path / "out.csv")
    assert leads.key.tolist() == run.keys.take(ranking.order).to_pylist()
    assert leads.score.tolist() == pytest.approx(ranking.scores[ranking.order])
    assert leads.dropna(subset="label")[["key", "label"]].to_numpy().tolist() == [[key, 9]]


@pytest.mark.parametrize(
    ("recipe", "out", "message"),
    [
        ("primary = ", "out.csv", "recipe.toml is not valid TOML"),
        (RECIPE + "colour = 1", "out.csv", "In datasets, gifts, colour: there is no such setting"),
        (RECIPE + "read = { tabs = true }", "out.csv", "tabs: there is no such setting"),
        (RECIPE.replace("gifts.csv", "gone.csv"), "out.csv", "gone.csv, does not exist"),
        (RECIPE + '[ranking]\nleft_out = ["Age"]', "out.csv", "“Age”, which is not a measure"),
        (RECIPE, "gifts.csv", "is one of the inputs"),
    ],
)
def test_it_names_the_cause_and_writes_nothing(tmp_path, recipe, out, message):
    gifts = "donor_name,amount\nInes Marlowe,25\nPiet Vandersol,40\n"
    (tmp_path / "gifts.csv").write_text(gifts)
    (tmp_path / "recipe.toml").write_text(recipe)
    result = leadline_run(tmp_path / "recipe.toml", "--out", tmp_path / out)
    assert (result.exit_code, (tmp_path / "gifts.csv").read_text()) == (1, gifts)
    assert message in result.output
    assert not (tmp_path / "out.csv").exists()


def test_a_terminal_gets_a_progress_bar_with_messages_on_lines_of_their_own(tmp_path, monkeypatch):
    (tmp_path / "gifts.csv").write_text("donor,amount\n" + "".join(f"Donor {n},{n * n}\n" for n in range(30)))
    (tmp_path / "recipe.toml").write_text(RECIPE)
    assert "%" not in leadline_run(tmp_path / "recipe.toml", "--out", tmp_path / "out.csv").output

    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    main(["run", str(tmp_path / "recipe.toml"), "--out", str(tmp_path / "out.csv")], standalone_mode=False)
    lines = click.unstyle(terminal.getvalue()).splitlines()
    assert any("90%" in line and "Writing the leads" in line for line in lines)
    assert f"Wrote {tmp_path / 'out.csv'}. Leads ranked: 30. Labels learned from: 0." in lines
