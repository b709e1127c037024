import uuid
from datetime import timedelta

import pytest

from investigations import files
from investigations.jobs import clearing
from investigations.models import Dataset, Investigation, LinkGroup, LinkSet, Ranking, Reading, Run
from investigations.services import datasets, jobs, recipes


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(clearing, "GRACE", timedelta(0))
    monkeypatch.setattr(clearing, "JOB_FILES_KEPT", timedelta(0))
    monkeypatch.setattr(clearing, "KEPT_RANKINGS", 1)


def stray(owner):
    folder = files.new_folder(owner, "run")
    with files.scratch() as path:
        files.store(path, folder)
    return folder


def stored(team):
    return {folder for folder in files.stored_folders() if folder.startswith(str(team.id))}


def test_old_results_go_and_the_investigation_stays_whole(example, work, impatient):
    member = example.editor.member
    lead = example.editor.api("GET", "leads/").json()["results"][0]["id"]
    example.editor.api("PUT", f"leads/{lead}/label/", {"value": 9}, format="json")
    first = Run.objects.get()
    datasets.correct(member, Dataset.objects.get(name="utilities").pk, {"separator": ","})
    work()
    recipes.retrain(member)
    work()
    assert (Run.objects.count(), Reading.objects.count(), LinkSet.objects.count()) == (2, 4, 4)
    before = example.editor.api("GET", "leads/").json()
    stray(example.id)

    clearing.clear_away()

    assert [model.objects.count() for model in (Ranking, Run, Reading, LinkSet, Dataset)] == [1, 1, 3, 3, 3]
    assert not LinkGroup.objects.filter(run_id=first.pk).exists()
    assert stored(example) == clearing.folders_in_use()
    assert example.editor.api("GET", "leads/").json() == before
    assert example.editor.api("GET", f"leads/{lead}/").json()["my_label"] == 9


def test_an_old_ranking_that_the_team_went_back_to_is_kept(example, work, impatient):
    old = Ranking.objects.get()
    for _ in range(2):
        recipes.retrain(example.editor.member)
        work()
    Investigation.objects.update(ranking=old)
    clearing.clear_away()
    assert Ranking.objects.count() == 2
    assert example.viewer.api("GET", "leads/").status_code == 200


def test_a_folder_on_its_way_into_the_database_is_left(team):
    folder = stray(team.id)
    clearing.clear_away()
    assert stored(team) == {folder}


def test_nothing_is_cleared_under_a_job_or_from_an_unknown_investigation(team, impatient):
    folders = {stray(team.id), stray(uuid.uuid4())}
    jobs.start(team.editor.member, "rank")
    clearing.clear_away()
    assert folders <= set(files.stored_folders())
