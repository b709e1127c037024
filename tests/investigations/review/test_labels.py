"""Each member has her own label; the model learns from the mean; colleagues' labels stay hidden."""

import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from investigations.models import Activity, Label
from investigations.selectors.leads import Leads


def top(team, count=1):
    return [lead["id"] for lead in team.editor.api("GET", "leads/", {"limit": count}).json()["results"]]


def give(person, lead, value):
    return person.api("PUT", f"leads/{lead}/label/", {"value": value})


def learned_from(team, work):
    team.editor.api("POST", "rankings/", {})
    assert [job.state for job in work()] == ["done"]
    leads = Leads(team.editor.member)
    return {leads.run.ids[position].as_py(): value for position, value in leads.stored.labels.items()}


def test_the_model_learns_from_the_mean_of_each_members_latest_label(example, work):
    first, second = top(example, 2)
    for person, lead, value in [
        ("reporter", first, 1),
        ("reporter", first, 9),
        ("colleague", first, 4),
        ("reporter", second, 5),
    ]:
        give(getattr(example, person), lead, value)
    example.reporter.api("DELETE", f"leads/{second}/label/")
    assert learned_from(example, work) == {first: 6.5}
    history = example.reporter.api("GET", f"leads/{first}/").json()["history"]
    assert [event["text"] for event in history] == ["labelled it 4", "labelled it 9", "labelled it 1"]


def test_an_editor_settles_a_disagreement_and_can_reopen_it(example, work):
    [lead] = top(example)
    give(example.reporter, lead, 9)
    give(example.colleague, lead, 5)
    assert "Cora Nakamura: <strong>5" in example.editor.get("disagreements/").text
    overview = example.editor.api("GET", "overview/").json()
    assert (overview["disputed"], overview["agreement"]) == (1, {"leads": 1, "mean_gap": 4, "share_close": 0})

    example.editor.post("disagreements/", {"lead": lead, "value": "2"})
    assert "No disagreements" in example.editor.get("disagreements/").text
    assert learned_from(example, work) == {lead: 2}
    assert example.editor.api("DELETE", f"leads/{lead}/settlement/").json()["team_label"] == 7


@pytest.mark.parametrize("value", [11, -1, 2.5, "high", None])
def test_a_label_off_the_scale_is_refused(example, value):
    [lead] = top(example)
    assert give(example.reporter, lead, value).status_code == 400
    if value is not None:
        reply = example.reporter.post(f"review/leads/{lead}/label/", {"value": value}, headers={"HX-Request": "true"})
        assert (reply.status_code, "whole number" in reply.text) == (400, True)
    assert not Label.objects.exists()


@pytest.mark.parametrize("values", [[7], [5, 5, 5], [0, 0]])
def test_one_label_or_equal_labels_still_give_a_ranking(example, work, values):
    for lead, value in zip(top(example, len(values)), values, strict=True):
        give(example.reporter, lead, value)
    assert len(learned_from(example, work)) == len(values)
    scores = [lead["score"] for lead in example.viewer.api("GET", "leads/").json()["results"]]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] > scores[-1]


def seen_by(person, lead):
    """Every way in which a reporter might learn what a colleague gave."""
    detail = person.api("GET", f"leads/{lead}/").json()
    exported = person.api("GET", "leads.csv", {"labellers": "true"}).getvalue().decode("utf-8-sig")
    row = next(row for row in csv.DictReader(io.StringIO(exported)) if row["id"] == lead)
    return {
        "mean": detail["team_label"] is not None,
        "labels": "Cora Nakamura" in str(detail["labels"]),
        "history": "labelled it 9" in str(detail["history"]),
        "page": "Cora Nakamura: <strong>9" in person.get("review/", {"lead": lead}).text,
        "export": bool(row["team_label"] or row["labelled_by"]),
        "filter": bool(person.api("GET", "leads/", {"where": "team_label>=0"}).json()["results"]),
        "disputed": bool(person.api("GET", "leads/", {"labelled": "disputed"}).json()["results"]),
        "sort": person.api("GET", "leads/", {"sort": "team_label"}).json()["results"][0]["id"] == lead,
        "overview": person.api("GET", "overview/").json()["agreement"]["mean_gap"] is not None,
    }


def test_colleagues_labels_are_hidden_everywhere_until_one_gives_ones_own(example):
    lead = top(example, 3)[-1]
    give(example.colleague, lead, 9)
    give(example.editor, lead, 1)
    assert not any(seen_by(example.reporter, lead).values())
    assert {entry.text for entry in Activity.objects.filter(kind="label")} == {"gave a label"}
    give(example.reporter, lead, 3)
    assert all(seen_by(example.reporter, lead).values())


def test_an_editor_can_switch_the_hiding_off(example):
    lead = top(example, 3)[-1]
    give(example.colleague, lead, 9)
    give(example.editor, lead, 1)
    example.editor.post("settings/", {"name": "Rentals"})
    assert all(seen_by(example.reporter, lead).values())


def test_a_viewer_sees_the_mean_and_no_names(example):
    [lead] = top(example)
    give(example.colleague, lead, 9)
    example.colleague.api("POST", "decisions/", {"leads": [lead], "note": "A source told me."})
    detail = example.viewer.api("GET", f"leads/{lead}/").json()
    assert (detail["team_label"], detail["labels"], detail["history"]) == (9, [], [])
    assert "A source told me." not in example.viewer.get("review/", {"lead": lead}).text


def upload(person, text):
    return person.api("POST", "labels/", {"file": SimpleUploadedFile("labels.csv", text.encode())}, format="multipart")


def test_labels_are_imported_from_an_export(example):
    first, second, _ = top(example, 3)
    give(example.reporter, first, 4)
    rows = list(csv.DictReader(io.StringIO(example.reporter.api("GET", "leads.csv").getvalue().decode("utf-8-sig"))))[
        :4
    ]
    rows[1]["label"] = "10"
    rows[3] |= {"id": "nobody", "key": "nobody", "label": "1"}
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    assert upload(example.reporter, text.getvalue()).json() == {"saved": 1, "unchanged": 1, "lost_lines": [5]}
    assert example.reporter.api("GET", f"leads/{second}/").json()["my_label"] == 10


def test_a_file_with_one_wrong_label_saves_none(example):
    first, second = top(example, 2)
    reply = upload(example.reporter, f"id,label\n{first},3\n{second},11\n")
    assert "Line 3" in reply.json()["error"]["message"]
    assert not Label.objects.exists()
