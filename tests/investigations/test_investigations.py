"""Starting and deleting an investigation, and the log."""

import pytest

from investigations import files
from investigations.models import Activity, Investigation, Label


def test_whoever_starts_an_investigation_is_its_only_member(team):
    reply = team.outsider.api("POST", "/api/v1/investigations/", {"name": "  Water   bills "}).json()
    assert (reply["name"], reply["role"]) == ("Water bills", "editor")
    assert team.editor.api("GET", f"/api/v1/investigations/{reply['id']}/").status_code == 404
    assert "Give the investigation a name" in team.outsider.browser.post("/", {"name": " "}).text


def test_deleting_asks_for_the_name_and_removes_the_files(example, django_capture_on_commit_callbacks):
    [lead] = example.editor.api("GET", "leads/", {"limit": 1}).json()["results"]
    example.editor.api("PUT", f"leads/{lead['id']}/label/", {"value": 3})
    assert "type the investigation" in example.editor.post("settings/delete/", {"name": "Rental"}, follow=True).text
    assert [folder for folder in files.stored_folders() if str(example.id) in folder]

    with django_capture_on_commit_callbacks(execute=True):
        example.editor.post("settings/delete/", {"name": "Rentals"})
    assert not [folder for folder in files.stored_folders() if str(example.id) in folder]
    assert not (Investigation.objects.exists() or Label.objects.exists() or Activity.objects.exists())


def test_the_log_says_who_did_what_and_cannot_be_edited(team):
    team.editor.api("PATCH", "", {"guide": "10 is a story."})
    [entry] = team.reporter.api("GET", "activity/").json()["results"]
    assert (entry["author"]["name"], entry["text"]) == ("Edith Okafor", "changed the guide to labels")
    with pytest.raises(TypeError):
        Activity.objects.get().save()


def test_retraining_with_nothing_to_rank_says_what_to_do(team):
    assert "Upload a file" in team.reporter.api("POST", "rankings/", {}).json()["error"]["message"]
