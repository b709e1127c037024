import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from investigations.models import Job, Study
from investigations.selectors.stored import stored_run
from investigations.services import datasets
from leadline.commands.run import command

FORMULA = {"name": "Price", "dataset": "roll", "explain": "price", "using": ["area", "ward"], "max_terms": 4}
RECIPE = {"primary": "roll", "datasets": {"roll": {"key": ["parcel"]}}, "automatic_measures": True}
GAP = "Gap of assessed from expected price"


def roll_file(rows=200, seed=0):
    """Parcel P7 is assessed at a third of its worth. A price of 0 means that there was no sale."""
    random = np.random.default_rng(seed)
    area, ward = random.integers(600, 4000, rows), random.choice(["North", "<b>South</b>"], rows)
    worth = 150 * area * np.where(ward == "North", 1.5, 1)
    table = pd.DataFrame(
        {
            "parcel": [f"P{number}" for number in range(rows)],
            "area": area,
            "ward": ward,
            "clerk_minutes": random.normal(50, 10, rows).round(1),
            "assessed": (worth * np.where(np.arange(rows) == 7, 0.33, random.normal(1, 0.04, rows))).round(),
            "price": (worth * random.normal(1, 0.04, rows) * (np.arange(rows) % 4 > 0)).round(),
        }
    )
    return table.to_csv(index=False).encode()


@pytest.fixture
def roll(team, work):
    datasets.add(team.editor.member, io.BytesIO(roll_file()), "roll.csv", name="roll", is_list=True)
    work()
    assert team.editor.api("PUT", "recipe/", RECIPE).status_code == 200
    done(team.editor.api("POST", "rankings/"), work)
    return team


def done(reply, work):
    assert reply.status_code == 202, reply.content
    work()
    job = Job.objects.get(pk=reply.json()["job"])
    assert (job.state, job.message) == ("done", "")
    return job.result


def leads(person):
    return list(csv.DictReader(io.StringIO(b"".join(person.api("GET", "leads.csv")).decode("utf-8-sig"))))


def label(person, value_of, count=40):
    for lead in sorted(leads(person), key=lambda lead: lead["id"])[:count]:
        assert person.api("PUT", f"leads/{lead['id']}/label/", {"value": value_of(lead)}).status_code == 200


def mark(person, work, **marks):
    return done(
        person.api("PATCH", "audits/marks/", {"marks": {k.replace("_", " "): v for k, v in marks.items()}}), work
    )


def test_a_formula_becomes_a_measure_that_finds_the_low_assessment_and_the_command_agrees(roll, work, tmp_path):
    done(roll.reporter.api("POST", "formulas/", FORMULA), work)
    result = roll.viewer.api("GET", "formulas/Price/").json()["result"]
    assert (result["subject"], result["rows"], result["zero_rows"]) == ("ln(price)", 150, 50)
    assert result["accuracy"]["formula"] > max(0.98, result["accuracy"]["linear"])
    page = roll.viewer.get("model/formula/").text
    assert "ln(area" in page and "<b>" not in page and "Remove" not in page

    roll.reporter.post("model/formula/", {"name": "Price", "action": "gap", "actual": "assessed"})
    done(roll.reporter.api("POST", "formulas/", {**FORMULA, "name": "Price"}), work)
    folder = Study.objects.get().folder
    done(roll.reporter.api("POST", "rankings/"), work)
    assert Study.objects.get().folder == folder, "a run reuses the formula"
    ranked = leads(roll.reporter)
    assert (ranked[0]["key"], float(ranked[0][GAP])) == ("P7", pytest.approx(-67, abs=3))

    done(
        roll.reporter.api(
            "POST", "ratio-studies/", {"name": "Fair", "dataset": "roll", "assessed": "assessed", "price": "price"}
        ),
        work,
    )
    mark(roll.reporter, work, Area="relevant", area="relevant")
    (tmp_path / "roll.csv").write_bytes(roll_file())
    (tmp_path / "recipe.toml").write_bytes(b"".join(roll.reporter.api("GET", "recipe.toml")))
    arguments = [tmp_path / "recipe.toml", "--out", tmp_path / "out.csv", "--models", tmp_path / "models.json"]
    ran = CliRunner().invoke(command, list(map(str, arguments)))
    assert ran.exit_code == 0, ran.output
    local, models = pd.read_csv(tmp_path / "out.csv"), json.loads((tmp_path / "models.json").read_text())
    assert local[GAP].tolist() == pytest.approx([float(lead[GAP]) for lead in ranked])
    assert models["formulas"]["Price"] == result and result["text"] in ran.output
    assert models["ratio_studies"]["Fair"] == roll.viewer.api("GET", "ratio-studies/Fair/").json()["result"]
    assert models["audit"]["models"] == roll.viewer.api("GET", "audits/").json()["results"][0]["models"]

    (tmp_path / "out.csv").unlink()
    (tmp_path / "recipe.toml").write_text((tmp_path / "recipe.toml").read_text().replace("relevant", "sensitive"))
    assert "FAILS the audit" in CliRunner().invoke(command, list(map(str, arguments))).output
    assert not (tmp_path / "out.csv").exists()


def test_a_failed_formula_fails_the_ranking_that_it_feeds_until_its_column_is_left_out(roll, work):
    done(roll.reporter.api("POST", "formulas/", FORMULA), work)
    mark(roll.reporter, work, ward="sensitive")
    assert "Fails its audit" in roll.viewer.get("model/formula/").text
    assert roll.reporter.api("POST", "formulas/Price/measures/", {"actual": "assessed"}).status_code == 201
    assert "held_by_audit" in done(roll.reporter.api("POST", "rankings/"), work)
    assert GAP not in leads(roll.reporter)[0]
    assert "held_by_audit" not in done(roll.reporter.api("POST", "audits/leave-out/", {"name": "ward"}), work)
    assert GAP in leads(roll.reporter)[0]
    assert roll.viewer.api("GET", "formulas/Price/").json()["settings"]["using"] == ["area"]
    assert roll.reporter.api("DELETE", "formulas/Price/").status_code == 204
    assert roll.viewer.api("GET", "recipe/").json()["measures"] == []


def test_a_failed_ranking_takes_over_only_when_an_editor_accepts_it(roll, work):
    first = roll.editor.member.investigation.ranking_id
    label(roll.reporter, lambda lead: 10 * (float(lead["Clerk minutes"]) > 55))
    unaudited = done(roll.reporter.api("POST", "rankings/"), work)["ranking"]
    assert roll.viewer.api("GET", "audits/").json()["results"] == []
    mark(roll.reporter, work, Clerk_minutes="irrelevant")
    assert "The ranking in use fails its audit" in roll.viewer.get("model/audit/").text

    held = done(roll.reporter.api("POST", "rankings/"), work)
    assert roll.editor.member.investigation.ranking_id == unaudited
    assert "has not taken over the queue" in roll.reporter.get("review/").text
    audit = roll.viewer.api("GET", f"audits/{held['held_by_audit']}/").json()
    assert audit["models"][0]["culprits"] == ["Clerk minutes"]
    assert {finding["scope"] for finding in audit["models"][0]["findings"]} >= {"all", "top", "right"}

    accept = f"audits/{audit['id']}/accept/"
    assert roll.reporter.api("POST", accept, {"reason": "Fine"}).status_code == 403
    assert roll.reporter.api("PATCH", "audits/marks/", {"marks": {"Clerk minutes": None}}).status_code == 403
    assert roll.reporter.api("PUT", "recipe/", RECIPE).status_code == 403
    for ranking in (held["ranking"], first):
        assert "under Audit" in roll.reporter.api("POST", f"rankings/{ranking}/restore/").text
    assert roll.editor.api("POST", accept, {"reason": "Slow filings are the story"}).status_code == 200
    assert roll.editor.member.investigation.ranking_id == held["ranking"]
    done(roll.reporter.api("POST", "audits/"), work)
    assert "Failed its audit, accepted" in roll.viewer.get("model/history/").text
    assert "Slow filings are the story" in roll.viewer.get("model/audit/").text

    assert "held_by_audit" in done(roll.reporter.api("POST", "rankings/"), work)
    roll.editor.post("model/audit/", {"leave_out": "Clerk minutes"})
    work()
    current = roll.editor.member.investigation.ranking
    assert current.pk > held["ranking"] and "Clerk minutes" not in stored_run(current.run).ranker.leads.by_name


def test_a_ranking_that_is_held_back_is_not_offered_and_asks_for_no_retrain(roll, work):
    first = roll.editor.member.investigation.ranking_id
    label(roll.reporter, lambda lead: 10 * (float(lead["Clerk minutes"]) > 55))
    done(roll.reporter.api("POST", "rankings/"), work)
    mark(roll.reporter, work, Clerk_minutes="irrelevant")
    roll.reporter.post("model/use/", {"measure": "Area"})
    assert "The recipe has changed" in roll.reporter.get("review/").text
    done(roll.reporter.api("POST", "rankings/"), work)
    for address in ("review/", "files/", "matches/", "measures/", "model/history/"):
        page = roll.reporter.get(address).text
        assert "Ranking 3 failed its audit" in page and "That one fails too" in page
        assert "The recipe has changed" not in page and 'class="primary">Retrain' not in page
    assert "Use this one" not in page and "Held back" in page and "Audit it first" in page

    roll.reporter.post("model/audit/", {"ranking": first})
    work()
    assert "Audit it first" not in roll.reporter.get("model/history/").text
    roll.reporter.post("model/use/", {"measure": "Clerk minutes"})
    assert "The recipe has changed" in roll.reporter.get("review/").text


def test_a_sensitive_column_is_kept_out_and_its_stand_in_is_named(roll, work):
    roll.reporter.post("model/audit/", {"watch": "roll:ward"})
    work()
    (audit,) = roll.viewer.api("GET", "audits/").json()["results"]
    (column,) = audit["models"][0]["sensitive"]
    assert not audit["failed"] and not column["in_use"]
    assert column["stand_ins"][0] == {"measure": "Ward", "strength": pytest.approx(1)}
    assert sum(group["top_leads"] for group in column["groups"]) == 20


def test_the_labels_formula_is_offered_only_after_it_beats_the_lasso(roll, work):
    assert roll.reporter.api("PUT", "label-formula/", {"in_use": True}).status_code == 400
    roll.reporter.post("model/formula/labels/")
    work()
    assert "needs 20 labelled leads" in roll.viewer.get("model/formula/labels/").text
    label(roll.reporter, lambda lead: round(10 * min(max(float(lead["Area"]) - 1500, 0) / 800, 1)), count=60)
    done(roll.reporter.api("POST", "label-formula/"), work)
    assert "Rank the leads by the formula" in roll.reporter.get("model/formula/labels/").text
    done(roll.reporter.api("PUT", "label-formula/", {"in_use": True}), work)
    assert roll.editor.member.investigation.ranking.kind == "formula"
    assert float(leads(roll.reporter)[0]["Area"]) > 2200
    assert "how far Area is" in roll.viewer.get("model/").text
    assert roll.viewer.get("review/").status_code == 200


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"explain": "ward", "using": ["area"]}, "needs numbers in “ward”"),
        ({"using": ["aera"]}, "no column “aera”"),
        ({"using": ["price"]}, "cannot explain itself"),
        ({"dataset": "other"}, "needs other"),
        ({"name": "a/b"}, "In name"),
    ],
)
def test_a_formula_that_cannot_be_fitted_is_refused_at_once(roll, changes, message):
    reply = roll.reporter.api("POST", "formulas/", FORMULA | changes)
    assert reply.status_code == 400 and message in json.dumps(reply.json(), ensure_ascii=False)


def test_the_example_shows_both_and_its_audit_lets_any_retrain_through(example, work):
    assert "nearness to longitude" in example.viewer.get("model/formula/").text
    assert "Cheaper properties" in example.viewer.get("model/ratios/").text
    page = example.viewer.get("model/audit/").text
    assert page.count("Passes") == 2 and "Over-65 exemptions" in page
    label(example.reporter, lambda lead: int(float(lead["Over-65 exemptions"]) > 0) * 10, count=15)
    assert (
        done(example.reporter.api("POST", "rankings/"), work)["ranking"]
        == example.editor.member.investigation.ranking_id
    )
