"""Faults in `leadline serve` as it comes: SQLite, the embedded broker, two workers."""

import os
import resource
import signal
import sys
from pathlib import Path

from tests.harness.processes import free_port, group_of, kill, require, wait_for
from tests.harness.site import Site


def worker(site, queue):
    def find():
        return next((pid for pid, command in group_of(site.server).items() if f"--queue={queue}" in command), None)

    return wait_for(find, f"the {queue} worker")


def running(client, job):
    wait_for(lambda: client.job(job)["state"] != "queued", "the job to begin")
    return job


def test_a_killed_worker_is_replaced_and_its_job_finishes(ranked):
    site = ranked.site.start()
    job = running(ranked, ranked.relink(seed=1))
    os.kill(worker(site, "heavy"), signal.SIGKILL)
    ranked.finish(job)
    assert "lost its worker" in site.log.read_text()
    mapped = Path(f"/proc/{worker(site, 'heavy')}/maps")
    wait_for(lambda: str(site.data / "files") not in mapped.read_text(), "the worker to close its tables", 10)


def test_a_crash_of_everything_loses_no_label_and_no_job(ranked):
    site = ranked.site.start()
    with ranked.labelling() as saved:
        job = running(ranked, ranked.relink(seed=1))
        kill(site.server)
    site.start()
    assert saved.items() <= ranked.labels().items()
    assert ranked.finish(job)["result"]["ranking"] == ranked.ranking()


def test_ctrl_c_and_a_killed_web_server_both_leave_no_worker_behind(ranked):
    site = ranked.site.start()
    job = running(ranked, ranked.relink(seed=1))
    os.killpg(site.server.pid, signal.SIGINT)
    assert site.server.wait() == 0
    assert group_of(site.server) == {}

    site.start()
    ranked.finish(job)
    site.server.kill()
    site.server.wait()
    wait_for(lambda: not group_of(site.server), "the workers to leave")
    assert not any(words in site.log.read_text() for words in ("Traceback", "lost its worker"))


def test_a_worker_with_two_cores_holds_two_slices_and_gives_both_back(ranked, tmp_path):
    site = ranked.site
    site.environment |= {"LEADLINE_SLICE_ROWS": "6000", "OMP_NUM_THREADS": "2"}
    site.start("--no-workers")
    before = ranked.ranking(), ranked.leads()
    site.python("from investigations.models import LinkSet; LinkSet.objects.update(signature='out of date')")
    ranked.json("PUT", "recipe/", {**ranked.json("GET", "recipe/"), "title": ["permit_id"]})

    def held():
        return site.python("""
            from investigations.models import Job
            print(Job.objects.filter(state="running", waiting=False).count())
        """)

    (tmp_path / "closed").write_text("link_slice writing links")
    gated = [sys.executable, Path(__file__).with_name("gated_worker.py"), tmp_path]
    first, job = site.spawn("worker", program=gated), ranked.retrain()
    wait_for(lambda: any(tmp_path.glob("held-*")) and held() == "2", "two slices to be under way")
    first.terminate()
    assert (first.wait(), held()) == (0, "0")
    assert any(site.data.glob("scratch/*/work"))

    site.spawn("worker")
    ranked.finish(job)
    assert ranked.ranking() != before[0]
    assert ranked.leads() == before[1]
    wait_for(lambda: not any(site.data.glob("scratch/*/work")), "what the first worker left to be cleared", 20)


def test_a_start_without_redis_says_so(tmp_path):
    with Site(tmp_path, REDIS_URL=f"redis://127.0.0.1:{free_port()}") as site:
        site.start("--no-workers")
        assert "Redis is not answering" in site.log.read_text()


def test_a_disk_that_takes_no_more_is_named_and_nothing_is_lost(ranked, tmp_path):
    require(hasattr(resource, "prlimit"), "Linux")
    site = ranked.site.start()
    ranked.finish(ranked.retrain())
    before, unlimited = ranked.leads(), resource.RLIM_INFINITY
    # The file is half the limit as text, and over it once read. The database stays well under.
    wide = tmp_path / "wide.csv"
    wide.write_text("\n".join([",".join(f"c{column}" for column in range(20)), *[",".join("a" * 20)] * 100_000]))
    resource.prlimit(worker(site, "fast"), resource.RLIMIT_FSIZE, (8_000_000, unlimited))
    assert "disk is full" in ranked.finish(ranked.upload(wide), "failed")["message"]
    assert not any(site.data.glob("scratch/*/work"))

    resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    assert ranked.request("PUT", f"leads/{before[0][0]}/label/", {"value": 3}).status == 503
    resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert ranked.leads() == before
    ranked.json("PUT", f"leads/{before[0][0]}/label/", {"value": 4})
    ranked.finish(ranked.retrain())


def test_a_first_start_prints_a_link_keeps_its_files_private_and_admits_no_second(ranked_once, tmp_path):
    assert [path for path in ranked_once.site.data.rglob("*") if path.stat().st_mode & 0o077] == []
    with Site(tmp_path / "first") as site:
        site.start("--no-workers", umask=0)
        link = site.log.read_text().split()[-1]
        assert site.request(link.removeprefix(site.url)).status == 200
        assert [path for path in [site.data, *site.data.rglob("*")] if path.stat().st_mode & 0o077] == []
        assert "already running" in site.call("serve").stderr
        assert "Try another --port" in Site(tmp_path / "second").call("serve", f"--port={site.port}").stderr
