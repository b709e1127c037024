"""Uploading, correcting, replacing, browsing and deleting files, through the pages and the API."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from investigations import files
from investigations.models import Activity, Dataset, Job, Ranking
from investigations.pages import dataset_rows
from investigations.services import investigations, recipes
from investigations.tables import stored

ROLL = (
    "Alder County permits\n"
    "permit_no,owner,zip,issued,fee\n"
    "007,Ida Muñoz,01002,03/04/2024,$310.50\n"
    "008,<b>Tom</b> Reyes,73301,05/06/2024,$40.00\n"
    "009,Uma Weiss,94110,07/08/2024,waived\n"
    "Total,,,,$350.50\n"
)


def file(content=ROLL, name="permits.csv"):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def upload(team, work):
    def upload(content=ROLL, name="permits.csv", address="datasets/"):
        reply = team.reporter.api("POST", address, {"file": file(content, name)}, format="multipart")
        assert reply.status_code == 202, reply.content
        work()
        return reply.json()["dataset"]

    return upload


@pytest.fixture
def detail(team):
    return lambda dataset: team.reporter.api("GET", f"datasets/{dataset}/").json()


def test_files_are_dropped_in_read_and_listed(team, work):
    team.reporter.post("files/", {"purpose": "list", "file": [file(), file("a\n1\n", "C:\\x\\Tax Roll.csv.gz")]})
    assert "Waiting its turn" in team.reporter.get("files/").text
    work()
    assert "3 rows and 5 columns. Skipped 1 title line and 1 total." in team.reporter.get("files/").text
    listed = team.viewer.api("GET", "datasets/?limit=1").json()
    listed = listed["results"] + team.viewer.api("GET", listed["next"]).json()["results"]
    assert [(one["name"], one["file_name"], one["is_list"], one["state"], one["rows"]) for one in listed] == [
        ("permits", "permits.csv", True, "ready", 3),
        ("tax-roll", "Tax Roll.csv.gz", False, "ready", 1),
    ]


def test_an_empty_or_oversized_upload_leaves_nothing_behind(team, settings):
    settings.MAX_UPLOAD_BYTES = 100
    for content, words in (("", "is empty"), (ROLL, "larger than the limit")):
        reply = team.reporter.post("files/", {"file": file(content)}, headers={"HX-Request": "true"})
        assert (reply.status_code, words in reply.text) == (400, True)
    assert not Dataset.objects.exists()
    assert not [folder for folder in files.stored_folders() if folder.startswith(str(team.id))]


def test_a_question_is_answered_on_the_receipt(team, upload, work, detail):
    dataset = upload()
    assert "4 March 2024 or 3 April 2024?" in team.reporter.get(f"files/{dataset}/").text
    team.reporter.post(f"files/{dataset}/", {"type3": "day_first"})
    team.colleague.api("PATCH", f"datasets/{dataset}/", {"types": {"zip": "text"}}, format="json")
    work()
    assert detail(dataset)["options"] == {"types": {"issued": "day_first", "zip": "text"}}
    (row,) = team.reporter.api("GET", f"datasets/{dataset}/rows/?search=munoz").json()["results"]
    assert (row["line"], row["cells"]["fee"]) == (3, "$310.50")
    assert list(row["values"].values()) == ["007", "Ida Muñoz", "01002", "2024-04-03", 310.5]


def test_an_answer_to_an_older_reading_is_refused(team, upload):
    reply = team.reporter.post(
        f"files/{upload()}/", {"type0": "number", "reading": "0"}, headers={"HX-Request": "true"}
    )
    assert reply.status_code == 400


def test_a_file_that_cannot_be_read_says_why_and_is_corrected_without_a_second_upload(team, upload, work, detail):
    dataset = upload('owner,paid\n"Ida,1\nTom,2\n')
    assert detail(dataset)["state"] == "failed"
    assert "on line 2 is not closed" in team.reporter.get(f"files/{dataset}/").text
    assert team.reporter.api("GET", f"datasets/{dataset}/rows/").status_code == 400
    team.reporter.post(f"files/{dataset}/", {"layout": "", "plain_quotes": "on"})
    work()
    assert (detail(dataset)["state"], detail(dataset)["rows"]) == ("ready", 2)


def test_a_failed_correction_keeps_the_earlier_reading(team, upload, work, detail):
    dataset = upload()
    team.reporter.post(f"files/{dataset}/", {"layout": "", "header_row": "99"})
    work()
    assert "still in use" in team.reporter.get(f"files/{dataset}/").text
    assert (detail(dataset)["rows"], detail(dataset)["options"]) == (3, {})


@pytest.mark.parametrize(
    "wrong", [{"types": {"lot": "text"}}, {"types": {"fee": "money"}}, {"encoding": "hex"}, {"separator": "ab"}]
)
def test_a_bad_correction_is_refused_at_once(team, upload, wrong):
    assert team.reporter.api("PATCH", f"datasets/{upload()}/", wrong, format="json").status_code == 400


def test_each_count_opens_its_rows_and_rows_can_change_sides(team, upload, work, detail):
    dataset = upload()
    assert "Total · $350.50" in team.reporter.get(f"files/{dataset}/set-aside/?reason=total").text
    unparsed = team.reporter.get(f"files/{dataset}/rows/?remark=0").text
    assert "<mark>waived</mark>" in unparsed and "Ida" not in unparsed
    for change in ({"keep": 6}, {"skip": 3}, {"skip": 4}, {"keep": 4}):
        team.reporter.post(f"files/{dataset}/", change)
    work()
    aside = team.reporter.api("GET", f"datasets/{dataset}/set-aside/").json()["results"]
    assert [(row["line"], row["reason"]) for row in aside] == [(1, "title"), (2, "header"), (3, "chosen")]
    team.reporter.post(f"files/{dataset}/", {"reset": ""})
    work()
    assert detail(dataset)["options"] == {}


def test_rows_are_sorted_and_paged_and_a_cursor_ends_with_its_reading(team, upload, work):
    dataset = upload()
    first = team.reporter.api("GET", f"datasets/{dataset}/rows/?sort=fee&limit=2").json()
    rest = team.reporter.api("GET", first["next"]).json()
    assert [row["line"] for row in first["results"] + rest["results"]] == [4, 3, 5]
    assert (first["count"], rest["next"]) == (3, None)
    team.reporter.post(f"files/{dataset}/", {"skip": 3})
    work()
    assert team.reporter.api("GET", first["next"]).status_code == 400


def test_a_job_that_waits_behind_no_other_says_that_no_worker_has_it(team):
    team.reporter.post("files/", {"purpose": "other", "file": [file(), file(name="roll.csv")]})
    long_ago = timezone.now() - timedelta(minutes=1)
    Job.objects.update(created_at=long_ago)
    assert team.reporter.get("files/").text.count("No worker has taken this up") == 2
    first = Job.objects.filter(pk=Job.objects.first().pk)
    first.update(state="running", seen_at=timezone.now())
    assert "No worker" not in team.reporter.get("files/").text
    first.update(seen_at=long_ago)
    assert team.reporter.get("files/").text.count("No worker has taken this up") == 1


def test_a_long_search_shows_a_bar_and_no_count_until_it_ends(team, upload, monkeypatch):
    monkeypatch.setattr(stored, "BATCH_BYTES", 1)
    monkeypatch.setattr(dataset_rows, "PAGE_SECONDS", 0)
    monkeypatch.setattr(dataset_rows, "POLL_SECONDS", 0)
    address = f"files/{upload()}/rows/?search=weiss"
    first = team.reporter.get(address).text
    assert '<progress value="0.333"' in first and "No rows here" not in first and "of 3 rows" not in first
    assert '<progress value="0.667"' in team.reporter.get(address, headers={"HX-Request": "true"}).text
    last = team.reporter.get(address, headers={"HX-Request": "true"}).text
    assert "Uma Weiss" in last and "1 of 3 rows" in last and "<progress" not in last


@pytest.mark.parametrize("query", ["sort=99", "remark=99", "column=0&common=99", "page=x", "line=-1"])
def test_a_bad_address_is_refused(team, upload, query):
    assert team.reporter.get(f"files/{upload()}/rows/?{query}").status_code in (400, 404)


def test_cells_and_names_stay_text_on_every_page(team, upload):
    dataset = upload(ROLL.replace("fee", "<b>fee").replace("Alder", "<b>"), "<b>.csv")
    for page in ("", f"{dataset}/", f"{dataset}/columns/", f"{dataset}/rows/", f"{dataset}/set-aside/"):
        text = team.editor.get(f"files/{page}").text
        assert "<b>" not in text and "&lt;b&gt;" in text


def test_the_profile_describes_each_column(team, upload):
    columns = team.viewer.api("GET", f"datasets/{upload()}/profile/").json()["columns"]
    assert {key: columns[4][key] for key in ("name", "role", "filled", "minimum", "maximum")} == {
        "name": "fee",
        "role": "amount",
        "filled": 2,
        "minimum": 40,
        "maximum": 310.5,
    }


def test_the_same_file_twice_is_pointed_out(team, upload, detail):
    first, second = upload(), upload()
    assert (detail(second)["name"], detail(second)["same_file_as"]) == ("permits-2", [first])
    assert "This is the same file as" in team.reporter.get("files/").text
    again = team.reporter.api("POST", f"datasets/{first}/replacement/", {"file": file()}, format="multipart")
    assert "nothing was replaced" in again.json()["error"]["message"]


def test_next_months_file_takes_over_once_it_is_read(team, upload, work, detail):
    old = upload()
    corrections = {"header_row": 2, "types": {"issued": "day_first", "fee": "number"}, "skip_lines": [3]}
    team.reporter.api("PATCH", f"datasets/{old}/", corrections, format="json")
    work()
    broken = upload(b"%PDF-1.7", "june.pdf", f"datasets/{old}/replacement/")
    assert (detail(old)["state"], detail(broken)["state"]) == ("ready", "failed")

    new = upload("Run in June\n" + ROLL.replace("fee", "charge"), "june.csv", f"datasets/{old}/replacement/")
    assert (detail(old)["state"], detail(new)["state"], detail(new)["name"]) == ("replaced", "ready", "permits")
    assert (detail(new)["rows"], detail(new)["options"]) == (3, {"types": {"issued": "day_first"}})
    assert detail(new)["column_changes"] == ["“fee” is gone."]

    team.reporter.post(f"files/{old}/")
    work()
    assert (detail(old)["state"], detail(new)["state"], detail(old)["rows"]) == ("ready", "replaced", 2)


def test_a_chosen_type_follows_a_respelled_header(team, upload, work, detail):
    old = upload()
    team.reporter.api("PATCH", f"datasets/{old}/", {"types": {"issued": "day_first"}}, format="json")
    work()
    new = upload(ROLL.replace("issued", "ISSUED"), "june.csv", f"datasets/{old}/replacement/")
    assert detail(new)["options"] == {"types": {"ISSUED": "day_first"}}


def test_only_editors_download_and_it_is_logged(team, upload):
    dataset = upload(ROLL.encode("cp1252"), "<i>.html")
    assert team.reporter.get(f"files/{dataset}/original/").status_code == 403
    for reply in (
        team.editor.get(f"files/{dataset}/original/"),
        team.editor.api("GET", f"datasets/{dataset}/original/"),
    ):
        assert b"".join(reply.streaming_content) == ROLL.encode("cp1252")
        assert reply["Content-Disposition"].startswith("attachment")
    assert Activity.objects.filter(text__startswith="downloaded").count() == 2


def test_viewers_see_the_receipt_but_no_rows(team, upload):
    dataset = upload()
    assert "Ida" not in team.viewer.get(f"files/{dataset}/").text
    assert team.viewer.get(f"files/{dataset}/rows/").status_code == 403
    assert team.viewer.api("GET", f"datasets/{dataset}/rows/").status_code == 403


def test_another_investigations_file_is_not_found(team, upload):
    other = investigations.create(team.editor.user, "Other").investigation_id
    dataset = upload()
    for method, address in (("GET", "rows/"), ("GET", "original/"), ("PATCH", ""), ("DELETE", "")):
        assert (
            team.editor.api(method, f"/api/v1/investigations/{other}/datasets/{dataset}/{address}").status_code == 404
        )


def test_deleting_removes_every_version_from_the_disk(team, upload, django_capture_on_commit_callbacks):
    new = upload(ROLL + "\n", "june.csv", f"datasets/{upload()}/replacement/")
    unread = upload(b"%PDF-1.7")
    with django_capture_on_commit_callbacks(execute=True):
        assert team.colleague.api("DELETE", f"datasets/{unread}/").status_code == 403
        assert team.reporter.api("DELETE", f"datasets/{unread}/").status_code == 204
        assert team.reporter.api("DELETE", f"datasets/{new}/").status_code == 403
        team.editor.post(f"files/{new}/delete/")
    assert not Dataset.objects.exists()
    assert not [folder for folder in files.stored_folders() if folder.startswith(str(team.id))]


def test_a_file_in_use_is_deleted_only_after_it_is_replaced_and_retrained(example, upload, work):
    def deleting():
        return example.editor.api("DELETE", f"datasets/{old.pk}/")

    old = Dataset.objects.get(name="permits")
    assert "is in use" in deleting().json()["error"]["message"]
    content = b"".join(example.editor.get(f"files/{old.pk}/original/").streaming_content)
    new = upload(content + b"\n", "june.csv", f"datasets/{old.pk}/replacement/")
    assert "Retrain, then delete" in deleting().json()["error"]["message"]
    receipt = example.reporter.get(f"files/{new}/").text
    assert "do not reflect this file yet" in receipt
    assert '/review/?retrained="' in receipt
    recipes.retrain(example.reporter.member)
    work()
    assert not Job.objects.exclude(state="done").exists()
    assert deleting().status_code == 204
    assert list(Ranking.objects.all()) == [example.editor.member.investigation.ranking]
    assert example.reporter.api("GET", "leads/?limit=1").status_code == 200
