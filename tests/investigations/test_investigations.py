"""Starting and deleting an investigation, and the log."""

from pathlib import Path

import pytest

from investigations import files
from investigations.jobs import clearing
from investigations.models import Activity, Investigation, Label

MAPPED = Path("/proc/self/maps")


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


@pytest.mark.skipif(not MAPPED.exists(), reason="Only Linux lists them.")
@pytest.mark.parametrize("by_this_process", [True, False])
def test_deleted_files_are_not_held_open(example, django_capture_on_commit_callbacks, by_this_process):
    dataset = example.editor.api("GET", "datasets/").json()["results"][0]["id"]
    for address in ("review/", "review/?sort=tails", "matches/", f"files/{dataset}/rows/?search=a&sort=1"):
        assert example.editor.get(address).status_code == 200
    assert str(example.id) in MAPPED.read_text()
    if by_this_process:
        with django_capture_on_commit_callbacks(execute=True):
            example.editor.post("settings/delete/", {"name": "Rentals"})
    else:
        files.delete_investigation(example.id)
        clearing.clear_this_machine()
    assert str(example.id) not in MAPPED.read_text()


def test_the_log_says_who_did_what_and_cannot_be_edited(team):
    team.editor.api("PATCH", "", {"guide": "10 is a story."})
    [entry] = team.reporter.api("GET", "activity/").json()["results"]
    assert (entry["author"]["name"], entry["text"]) == ("Edith Okafor", "changed the guide to labels")
    with pytest.raises(TypeError):
        Activity.objects.get().save()


def test_retraining_with_nothing_to_rank_says_what_to_do(team):
    assert "Upload a file" in team.reporter.api("POST", "rankings/", {}).json()["error"]["message"]
