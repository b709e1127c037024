"""Faults among processes that share only PostgreSQL, Redis and a bucket."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path

import psycopg2
import pytest
import redis

from tests.harness.client import NAME, Client
from tests.harness.processes import kill, wait_for
from tests.harness.servers import S3, PostgreSQL, Redis
from tests.harness.site import OPENER, Site

SEEDS = count(1)


class Cluster:
    """The web server, and two workers that each have a data folder of their own."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.database, self.broker, self.bucket = (stack.enter_context(kind()) for kind in (PostgreSQL, Redis, S3))
        self.variables = {
            **self.database.variables,
            **self.broker.variables,
            **self.bucket.variables,
            "LEADLINE_JOB_TIMEOUT": "4",
            "LEADLINE_SLICE_ROWS": "6000",
            "LEADLINE_LOG_DETAILS": "0",
            "OMP_NUM_THREADS": "1",
        }
        self.workers = {}
        self.add_worker()
        self.add_worker()
        self.site = stack.enter_context(Site(folder / "web", **self.variables)).start("--no-workers")
        self.token = self.site.token("edith@example.org")

    def add_worker(self):
        machine = self.stack.enter_context(Site(self.folder / f"worker-{len(self.workers)}", **self.variables))
        program = [sys.executable, Path(__file__).with_name("gated_worker.py"), self.folder]
        worker = machine.spawn("worker", program=program)
        self.workers[worker.pid] = worker

    def close_gate(self, point):
        (self.folder / "closed").write_text(point)

    def held(self):
        return wait_for(lambda: next(self.folder.glob("held-*"), None), "a worker to reach the gate")

    def kill_held_worker(self):
        held = self.held()
        kill(self.workers[int(held.name.removeprefix("held-"))])
        held.unlink()
        self.add_worker()

    def query(self, statement, *values):
        with closing(psycopg2.connect(self.database.url)) as connection, connection.cursor() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall()

    def is_idle(self):
        """Whether every living worker has cleared its scratch folder."""
        living = [number for number, worker in enumerate(self.workers.values()) if worker.poll() is None]
        return not any(any(self.folder.glob(f"worker-{number}/data/scratch/*/lock")) for number in living)

    def holds_files_of(self, client):
        with OPENER.open(f"{self.bucket.url}/leadline?prefix={client.id}") as listing:
            return b"<Key>" in listing.read()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture(scope="module")
def shared_client(cluster, county):
    client = Client.create(cluster.site, cluster.token).load(county / "recipe.toml")
    client.finish(client.retrain())
    return client


@pytest.fixture
def client(cluster, shared_client):
    yield shared_client
    for path in [cluster.folder / "closed", *cluster.folder.glob("held-*")]:
        path.unlink(missing_ok=True)
    print(*(log.read_text() for log in cluster.folder.glob("*/site.log")))


def test_killing_a_worker_in_each_stage_changes_nothing_in_the_result(cluster, client, county):
    cluster.close_gate("read writing table")
    struck = Client.create(cluster.site, cluster.token)
    with ThreadPoolExecutor() as background:
        loading = background.submit(struck.load, county / "recipe.toml")
        cluster.kill_held_worker()
        loading.result()

    points = ["link stored links", "link_slice writing links", "run writing run", "run stored ranking"]
    cluster.close_gate(points[0])
    job = struck.retrain()
    for following in [*points[1:], "nowhere"]:
        cluster.held()
        assert struck.ranking() is None
        cluster.close_gate(following)
        cluster.kill_held_worker()
    struck.finish(job)

    assert struck.leads() == client.leads()
    assert cluster.query("SELECT sum(losses) FROM investigations_job WHERE investigation_id = %s", struck.id)[0][0] >= 5
    assert cluster.query("SELECT count(DISTINCT worker) FROM investigations_job WHERE kind = 'link_slice'")[0][0] > 1


def test_a_worker_killed_while_it_publishes_shows_no_half_result(cluster, client):
    before = client.ranking()
    cluster.close_gate("rank publishing")
    job = client.retrain()
    cluster.held()
    assert (client.ranking(), client.job(job)["state"]) == (before, "running")
    cluster.kill_held_worker()
    assert client.finish(job)["result"]["ranking"] == client.ranking() != before


def test_pressing_retrain_many_times_at_once_runs_one_at_a_time_and_misses_no_label(cluster, client):
    cluster.close_gate("rank stored ranking")
    first = client.retrain()
    held = cluster.held()
    client.json("PUT", f"leads/{client.leads()[50][0]}/label/", {"value": 10})
    with ThreadPoolExecutor(4) as presses:
        (second,) = set(presses.map(lambda _: client.retrain(), range(4)))
    assert client.job(second)["state"] == "queued"
    held.unlink()
    assert client.finish(first)["result"]["ranking"] < client.finish(second)["result"]["ranking"] == client.ranking()
    assert cluster.query("SELECT label_count FROM investigations_ranking WHERE id = %s", client.ranking()) == [(1,)]


def test_a_message_holds_only_an_id_and_may_be_delivered_twice(cluster, client):
    cluster.close_gate("rank stored ranking")
    with redis.Redis.from_url(cluster.broker.url) as broker, broker.monitor() as traffic:
        job = client.retrain()
        sent = next(seen["command"] for seen in traffic.listen() if seen["command"].startswith("LPUSH fast "))
        message = sent.removeprefix("LPUSH fast ")
        assert f'"argsrepr": "[\'{job}\']", "kwargsrepr": "{{}}"' in message
        held = cluster.held()
        broker.lpush("fast", message, message)
        wait_for(lambda: not broker.llen("fast"), "the other worker to take the copies")
    held.unlink()
    client.finish(job)
    assert cluster.query("SELECT attempt FROM investigations_job WHERE id = %s", job) == [(1,)]


def test_work_goes_on_when_redis_restarts_empty(cluster, client):
    cluster.broker.crash()
    with client.labelling() as saved:
        job = client.retrain()
    assert client.job(job)["state"] == "queued"
    cluster.broker.start()
    client.finish(job)
    assert saved.items() <= client.labels().items()


def test_no_label_is_lost_and_the_job_finishes_when_postgresql_crashes(cluster, client):
    cluster.close_gate("rank stored ranking")
    job = client.retrain()
    held = cluster.held()
    with client.labelling() as saved:
        cluster.database.crash()
        held.unlink()
        refusal = client.request("GET", "leads/")
    assert (refusal.status, cluster.site.request("/healthz").status) == (503, 503)
    assert "database is not answering" in refusal.json()["error"]["message"]
    cluster.database.start()
    assert client.finish(job)["result"]["ranking"] == client.ranking()
    assert saved.items() <= client.labels().items()


def test_cancelling_stops_every_slice_and_keeps_the_ranking(cluster, client):
    before = client.ranking()
    cluster.close_gate("link_slice writing links")
    job = client.relink(next(SEEDS))
    held = cluster.held()
    assert client.json("DELETE", f"jobs/{job}/")["state"] == "cancelled"
    assert cluster.query("SELECT id FROM investigations_job WHERE state IN ('queued', 'running')") == []
    held.unlink()
    assert client.ranking() == before
    assert cluster.site.call("doctor").returncode == 0


def test_deleting_an_investigation_under_a_job_leaves_nothing_of_it(cluster, client):
    cluster.close_gate("link_slice writing links")
    client.relink(next(SEEDS))
    held = cluster.held()
    assert cluster.holds_files_of(client)
    assert client.request("DELETE", f"?name={NAME}").status == 204
    held.unlink()
    wait_for(cluster.is_idle, "the workers to stop")
    wait_for(lambda: not cluster.holds_files_of(client), "the bucket to be empty")
    assert cluster.query("SELECT id FROM investigations_job WHERE investigation_id = %s", client.id) == []


def test_a_bucket_that_is_away_is_named_and_labelling_goes_on(cluster, county, tmp_path):
    client = Client.create(cluster.site, cluster.token)
    client.finish(client.upload(county / "permits.csv"))
    client.json("PUT", "recipe/", {"primary": "permits", "datasets": {"permits": {"file": "permits.csv"}}})
    client.finish(client.retrain())
    lead = client.leads()[0][0]
    cluster.bucket.crash()
    try:
        assert client.json("PUT", f"leads/{lead}/label/", {"value": 4})["my_label"] == 4
        assert "file store cannot be reached" in client.finish(client.retrain(), "failed")["message"]
        with pytest.raises(AssertionError, match=r"503.*file store cannot be reached"):
            client.upload(county / "parcels.csv")
        assert "Error: The bucket cannot be used" in cluster.site.call("backup", tmp_path / "backup.tar").stderr
    finally:
        cluster.bucket.start()


def test_no_log_of_all_this_quotes_a_record(cluster, shared_client, county):
    logs = "".join(log.read_text() for log in cluster.folder.glob("*/site.log"))
    cells = {cell for line in (county / "permits.csv").read_text().splitlines()[1:] for cell in line.split(",")}
    assert "Leadline is running" in logs
    assert [cell for cell in cells if len(cell) > 8 and cell.strip('"') in logs] == []
