"""`leadline backup`, `restore` and `doctor`."""

import os
from dataclasses import replace

from tests.harness.servers import PostgreSQL
from tests.harness.site import Site

EVERY_ROW = """
    import json
    from django.apps import apps
    for model in apps.get_app_config("investigations").get_models(include_auto_created=True):
        for row in model.objects.order_by("pk").values():
            print(json.dumps(row, default=str, sort_keys=True))
"""


def test_a_backup_taken_while_people_label_moves_to_postgresql_and_back(ranked, tmp_path):
    ranked.site.start("--no-workers")
    with ranked.labelling() as saved:
        job, earlier = ranked.retrain(), dict(saved)
        ranked.site.run("backup", tmp_path / "one.tar")
    assert (tmp_path / "one.tar").stat().st_mode & 0o777 == 0o600

    with PostgreSQL() as server, Site(tmp_path / "moved", **server.variables) as moved:
        moved.run("restore", tmp_path / "one.tar")
        client = replace(ranked, site=moved.start("--no-workers"))
        assert client.leads() == ranked.leads()
        assert earlier.items() <= client.labels().items()
        assert client.job(job) == ranked.job(job)
        client.json("PUT", f"leads/{client.leads()[-1][0]}/label/", {"value": 7})  # New rows get unused ids.
        worker = moved.spawn("worker")
        client.finish(job)
        worker.terminate()
        worker.wait()

        moved.run("backup", tmp_path / "two.tar")
        with Site(tmp_path / "back") as back:
            back.run("restore", tmp_path / "two.tar")
            assert back.python(EVERY_ROW) == moved.python(EVERY_ROW) != ""


def test_damage_is_found_and_nothing_is_written_over(ranked, tmp_path):
    site, archive = ranked.site, tmp_path / "backup.tar"
    assert site.call("doctor").returncode == 0
    damaged = next(site.data.glob("files/*/ranking-*/[!.]*.json"))
    damaged.write_text("{}")
    found = site.call("doctor")
    assert found.returncode == 1
    assert damaged.parent.name in found.stdout

    partly = site.call("backup", archive)
    assert partly.returncode == 1
    assert "holds everything but" in partly.stderr
    assert "exists" in site.call("backup", archive).stderr
    assert "in use" in site.call("restore", archive).stderr

    lacking = Site(tmp_path / "lacking").call("restore", archive)
    assert lacking.returncode == 1
    assert damaged.parent.name in lacking.stderr

    archive.write_bytes(archive.read_bytes().replace(b"edith@example.org", b"edith@example.net"))
    fresh = Site(tmp_path / "fresh")
    assert "not a whole Leadline backup" in fresh.call("restore", archive).stderr
    assert not any(fresh.data.glob("files/*"))


def test_a_damaged_ranking_is_named_and_a_retrain_replaces_it(ranked):
    next(ranked.site.data.glob("files/*/ranking-*/scores.arrow")).unlink()
    session = {"Cookie": f"sessionid={ranked.site.start().session('edith@example.org')}"}
    refusal = ranked.request("GET", "leads/")
    assert refusal.status == 503
    assert "leadline doctor" in refusal.json()["error"]["message"]
    assert "Retrain on the Measures page" in ranked.site.call("doctor").stdout
    assert b">Retrain<" in ranked.site.request(f"/i/{ranked.id}/measures/", headers=session).body
    ranked.finish(ranked.retrain())
    assert ranked.leads()


def test_a_backup_that_is_stopped_leaves_nothing(ranked, tmp_path):
    stored = next(ranked.site.data.glob("files/*/ranking-*/scores.arrow"))
    stored.unlink()
    os.mkfifo(stored)  # Holds the backup where it reads this file.
    backup = ranked.site.spawn("backup", tmp_path / "stopped.tar")
    with stored.open("wb"):
        backup.terminate()
        assert backup.wait(30) == 1
    assert not [*tmp_path.glob("stopped*"), *ranked.site.data.glob("scratch/*/work")]
