"""Files that leave Leadline: whole, safe in a spreadsheet, and enough to make the ranking again."""

import csv
import hashlib
import io
import zipfile

import openpyxl
import pytest
from click.testing import CliRunner

from investigations import files
from investigations.models import Activity, Membership, Role
from investigations.selectors import exports
from investigations.services import outputs, recipes
from leadline.cli import main


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def export(person, **query):
    return rows_of(person.api("GET", "leads.csv", query).getvalue())


def test_notes_and_labellers_stay_out_unless_asked_for(story):
    story.begin().decide("P4", label=8, note="Tip from a neighbour.", status="comment_sought")
    story.decide("P5", status="confirmed")
    editor = story.team.editor
    plain = {row["key"]: row for row in export(editor)}
    assert [plain[key]["status"] for key in ("P4", "P5", "P6")] == ["unverified", "confirmed", "unverified"]
    assert "neighbour" not in str(plain)
    assert "Rafael" not in str(plain)
    assert plain["P4"]["link"] == f"http://testserver/i/{story.team.id}/review/?lead={plain['P4']['id']}"
    [full] = export(editor, search="P4", notes="true", labellers="true")
    assert (full["labelled_by"], full["notes"].endswith("Tip from a neighbour.")) == ("Rafael Lindqvist: 8", True)


def test_one_row_for_each_record(story):
    records = export(story.begin().team.reporter, search="Varga", records="true")
    assert {row["record"]: row["line"] for row in records} == {"P1": "2", "P2": "3", "P3": "4", "A1": "2", "A2": "3"}


def test_users_text_stays_text_in_pages_and_spreadsheets(story):
    story.permits = story.permits.replace("units", '"=<i>units"" [a]__b"').replace(
        "Wilhelmina Roux", "=<script>Roux</script>"
    )
    story.permits = story.permits.replace("Larkspur Court,5", "Larkspur Court,-5")
    story.begin().decide("P7", note="@SUM(1) <img src=x>", status="ruled_out", reason="+<b>no</b>")
    lead, reporter, measure = story.holding("P7")["id"], story.team.reporter, '=<i>units" [a]'
    name = next(each["name"] for each in story.holding("P7")["measures"] if measure in each["name"])
    for address in ["review/", "activity/", "overview/", "measures/", "model/", "matches/"]:
        page = reporter.get(address, {"lead": lead, "sort": f"-{name}", "where": f"{name}>=-9"}, follow=True)
        assert page.status_code == 200
        assert not [tag for tag in ("<script>Roux", "<img src=x", "<b>no", "<i>units") if tag in page.text]

    lines = list(
        csv.reader(io.StringIO(reporter.api("GET", "leads.csv", {"notes": "true"}).getvalue().decode("utf-8-sig")))
    )
    assert not [cell for line in lines for cell in line if cell.startswith(("=", "+", "@"))]
    assert "-5" in [cell for line in lines for cell in line]
    sheet = openpyxl.load_workbook(io.BytesIO(reporter.get("review/export/", {"kind": "xlsx"}).getvalue())).active
    cells = [cell for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {-5, "=<script>Roux</script>"} <= {cell.value for cell in cells}


@pytest.mark.parametrize("rows", ["leads", "records"])
def test_a_workbook_holds_the_files_amounts_as_numbers_and_loses_nothing(story, rows):
    amounts = {"P4": "$1,200.50", "P5": "(30)", "P6": "€40", "P7": "none"}
    heading, *permits = (line.rpartition(",")[0] for line in story.permits.splitlines())
    permits += [f"Q{number},Ottoline Varga,14 Kestrel Way" for number in range(40)]
    story.permits = f"{heading},fee,zip\n" + "".join(f'{row},"{amounts.get(row[:2], 7)}",02114\n' for row in permits)
    content = story.begin().team.reporter.get("review/export/", {"kind": "xlsx", "rows": rows}).getvalue()
    header, *lines = openpyxl.load_workbook(io.BytesIO(content)).active.values
    found = {row["permits: permit"]: row for row in (dict(zip(header, line, strict=True)) for line in lines)}
    assert [found[key]["permits: fee"] for key in amounts] == [1200.5, -30, "€40", "none"]
    assert found["P4"]["permits: zip"] == "02114"


def test_an_export_is_sent_whole_with_its_length_or_not_at_all(example, monkeypatch):
    reply = example.reporter.api("GET", "leads.csv", headers={"Accept": "text/csv"})
    assert int(reply["Content-Length"]) == len(reply.getvalue()) > 0

    def fail_midway(table, file, kind, advance):
        file.write(b"id,rank\n")
        raise MemoryError

    monkeypatch.setattr(outputs, "write_table", fail_midway)
    browser = example.reporter.browser
    browser.raise_request_exception = False
    reply = browser.get(f"/i/{example.id}/review/export/")
    assert (reply.status_code, "id,rank" in reply.text) == (500, False)


def contents_of(content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("review/export/?notes&labellers&sort=tails&where=score>0", "leads.csv"),
        ("review/export/?rows=records&kind=xlsx", "records.xlsx"),
        ("review/packet/", "packet.zip"),
        ("matches/with/parcels/unmatched/export/?search=a", "not-in-parcels.csv"),
    ],
)
def test_a_large_file_is_the_same_when_a_job_makes_it_in_parts(example, work, monkeypatch, address, name):
    editor = example.editor
    lead = editor.api("GET", "leads/", {"limit": 70}).json()["results"][-1]["id"]
    editor.api("POST", "decisions/", {"leads": [lead], "label": 7})
    at_once = editor.get(address).getvalue()

    monkeypatch.setattr(outputs, "QUICK_CELLS", dict.fromkeys(outputs.QUICK_CELLS, 0))
    monkeypatch.setattr(exports, "LEADS_AT_A_TIME", 64)
    waiting = editor.get(address, follow=True)
    [(page, _)] = waiting.redirect_chain
    assert "<progress" in waiting.text
    assert editor.browser.get(f"{page}file/").status_code == 404
    work()
    assert f"{name} is ready" in editor.browser.get(page).text
    reply = editor.browser.get(f"{page}file/")
    assert name in reply["Content-Disposition"]
    assert contents_of(reply.getvalue()) == contents_of(at_once)
    assert Activity.objects.filter(kind="export").count() == 2


def test_a_file_that_was_not_made_can_be_tried_again(example, work, monkeypatch):
    def fail(*arguments):
        raise MemoryError

    monkeypatch.setitem(outputs.QUICK_CELLS, "csv", 0)
    browser, page = example.reporter.browser, example.reporter.get("review/export/?rows=records")["Location"]
    assert "Try again" not in browser.get(page).text
    with monkeypatch.context() as patch:
        patch.setattr(outputs, "write_table", fail)
        work()
    failed = browser.get(page).text
    assert "Making the file failed." in failed
    assert "Try again</button>" in failed
    assert example.editor.browser.post(page).status_code == 404
    page = browser.post(page)["Location"]
    work()
    assert "records.csv is ready" in browser.get(page).text


def test_a_file_that_a_job_made_is_only_for_whoever_asked_while_she_may_have_it(example, work, monkeypatch):
    monkeypatch.setitem(outputs.QUICK_CELLS, "zip", 0)
    file = example.editor.get("review/packet/")["Location"] + "file/"
    [job] = work()
    Membership.objects.filter(user=example.reporter.user).update(role=Role.EDITOR)
    assert example.reporter.browser.get(file).status_code == 404
    for role, status in [(Role.REPORTER, 403), (Role.EDITOR, 200)]:
        Membership.objects.filter(user=example.editor.user).update(role=role)
        assert example.editor.browser.head(file).status_code == status
    files.delete(job.result["folder"])
    assert "Export it again" in example.editor.browser.get(file).text


@pytest.mark.parametrize("link_again", [False, True])
def test_the_packet_makes_the_same_ranking_again(example, work, tmp_path, monkeypatch, link_again):
    editor = example.editor
    recipes.change(editor.member, lambda recipe: recipe.changed(formulas=[]), "dropped what is slow to fit again")
    leads = [lead["id"] for lead in editor.api("GET", "leads/", {"limit": 8}).json()["results"]]
    for place, lead in enumerate(leads):
        editor.api("PUT", f"leads/{lead}/label/", {"value": place})
        example.reporter.api("PUT", f"leads/{lead}/label/", {"value": 10 * (place % 2)})
    record = editor.api("GET", f"leads/{leads[0]}/").json()["sources"][1]["records"][0]
    editor.api(
        "POST",
        "verdicts/",
        {"dataset": "parcels", "left_key": record["primary_key"], "right_key": record["key"], "same": False},
    )
    editor.api("POST", "rankings/", {"link_again": link_again})
    work()
    editor.api("PUT", f"leads/{leads[0]}/label/", {"value": 10})  # Too late for this ranking.

    zipfile.ZipFile(io.BytesIO(editor.get("review/packet/").getvalue())).extractall(tmp_path)
    for dataset in editor.api("GET", "datasets/").json()["results"]:
        (tmp_path / dataset["file_name"]).write_bytes(
            editor.api("GET", f"datasets/{dataset['id']}/original/").getvalue()
        )
    checksums = [line.split("  ") for line in (tmp_path / "checksums.txt").read_text().splitlines()]
    assert [hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() == digest for digest, name in checksums] == [
        True
    ] * 3
    [command] = [
        line.split()[1:] for line in (tmp_path / "README.txt").read_text().splitlines() if "leadline run" in line
    ]
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, command)
    assert done.exit_code == 0, done.output

    again, packed = (rows_of((tmp_path / name).read_bytes()) for name in ("ranking.csv", "leads.csv"))
    assert [(row["key"], row["score"]) for row in again] == [(row["key"], row["score"]) for row in packed]
    history = [row["what"] for row in rows_of((tmp_path / "history.csv").read_bytes())]
    assert (len(history), history[-2:]) == (18, ["verdict: different", "labelled it 10"])
