"""What a newsroom does to a running site, each step with its time. A name that starts "job" has a progress bar."""

import csv
import re
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.installation import EDITOR, LONGEST_JOB_SECONDS
from benchmarks.text import generated
from investigations.pipeline import parse_recipe
from investigations.pipeline.example.studies import with_studies
from tests.harness.client import NAME
from tests.harness.processes import wait_for

MANY_LEADS = 200
PERMITS_AN_ARTICLE = 40
# Holding the whole of a large download would take this process longer than the site takes to send it.
KEPT_BYTES = 20_000


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def until_idle(client, action=lambda: None):
    """Do something, and wait for every job that it starts."""

    def states():
        return {job["state"] for job in client.json("GET", "jobs/")["results"]}

    action()
    wait_for(lambda: not states() & {"queued", "running"}, "the jobs to end", LONGEST_JOB_SECONDS, pause=0.05)
    assert states() == {"done"}, client.json("GET", "jobs/")


def as_job(client, action):
    return timed(partial(until_idle, client, action))


def linking_and_labelling(client, folder):
    yield "job: upload and read", timed(partial(client.load, folder / "recipe.toml"))
    yield "job: link, measure and rank", as_job(client, client.retrain)
    labels = [
        partial(client.json, "PUT", f"leads/{lead}/label/", {"value": number % 11})
        for number, (lead, _) in enumerate(client.leads()[:40])
    ]
    yield "API: save a label", statistics.median(map(timed, labels))
    yield "job: retrain", as_job(client, client.retrain)
    recipe = client.json("GET", "recipe/")
    dataset = recipe["links"][0]["dataset"]
    rows = next(group["rows"] for group in client.json("GET", "groups/")["results"] if group["rows"].get(dataset))
    verdict = {"dataset": dataset, "left_key": rows[recipe["primary"]][0], "right_key": rows[dataset][0], "same": False}
    yield "API: give a verdict", timed(partial(client.json, "POST", "verdicts/", verdict))
    yield "job: retrain after a verdict", as_job(client, client.retrain)

    many = [lead["id"] for lead in client.json("GET", f"leads/?limit={MANY_LEADS}")["results"]]
    change = {"leads": many, "status": "checking"}
    yield f"API: set the status of {MANY_LEADS} leads", timed(partial(client.json, "POST", "decisions/", change))
    table = "id,label\n" + "".join(f"{lead},{number % 7}\n" for number, lead in enumerate(many))
    yield f"API: import {MANY_LEADS} labels", timed(partial(client.send_file, "labels/", "labels.csv", table.encode()))
    measure = {"name": "Rows", "kind": "summary", "dataset": dataset, "how": "count"}
    yield "API: preview a measure", timed(partial(client.json, "POST", "measures/preview/", measure))
    yield "API: add a measure", timed(partial(client.json, "POST", "measures/", measure))
    rule = {"of": "Rows", "test": "at_least", "value": 2}
    yield "API: preview a filter", timed(partial(client.json, "POST", "filters/preview/", rule))
    yield "job: retrain with a new measure", as_job(client, client.retrain)


def models(client, permits):
    """A formula, a ratio study and an audit, where the files have their columns; and a text model."""
    recipe = with_studies(parse_recipe(client.json("GET", "recipe/"))).model_dump(mode="json")
    if client.request("PUT", "recipe/", recipe).status == 200:
        for name, address in {"formulas": "formulas/", "ratio_studies": "ratio-studies/"}.items():
            yield f"job: {address}", as_job(client, partial(client.json, "POST", address, recipe[name][0]))
        yield "job: retrain and audit", as_job(client, client.retrain)
    yield "job: label-formula/", as_job(client, partial(client.json, "POST", "label-formula/", {}))
    with tempfile.TemporaryDirectory() as scratch:
        with (path := Path(scratch, "articles.csv")).open("w", newline="") as file:
            articles = zip(*generated(max(permits // PERMITS_AN_ARTICLE, 100)), strict=True)
            csv.writer(file).writerows([("text", "label"), *articles])
        client.finish(client.upload(path))
    settings = {"medium": "text", "name": "Style", "dataset": "articles", "body": "text", "label": "label"}
    yield "job: train a text model", as_job(client, partial(client.json, "POST", "classifiers/", settings))
    address = f"classifiers/{client.json('GET', 'classifiers/')['results'][0]['id']}/"
    yield "API: score a text", timed(partial(client.json, "POST", f"{address}scores/", {"text": "Rents rose. " * 200}))
    column = {"dataset": "articles", "columns": ["text"]}
    yield "job: score a column", as_job(client, partial(client.json, "POST", f"{address}column-scores/", column))


def downloads(client):
    """As the pages give them: at once, or by way of a job."""
    cookie = {"Cookie": f"sessionid={client.site.session(EDITOR)}"}
    fetch = partial(client.site.request, headers=cookie, keep=KEPT_BYTES)

    def download(address):
        reply = fetch(f"/i/{client.id}/{address}")
        assert reply.status == 200, reply.body
        if job := re.search(rb"/jobs/([0-9a-f-]{36})/", reply.body):
            until_idle(client)
            fetch(f"/i/{client.id}/exports/{job[1].decode()}/file/")
        return bool(job)

    for address in ("review/export/", "review/export/?kind=xlsx", "review/export/?rows=records", "review/packet/"):
        began = time.perf_counter()
        has_bar = download(address)
        yield f"download: /{address}", time.perf_counter() - began, "with a progress bar" if has_bar else "at once"


def next_month(client, folder):
    recipe = client.json("GET", "recipe/")
    path = folder / recipe["datasets"][recipe["primary"]]["file"]
    [dataset] = [each for each in client.json("GET", "datasets/")["results"] if each["name"] == recipe["primary"]]
    shorter = path.read_bytes().rstrip().rpartition(b"\n")[0]
    replace = partial(client.send_file, f"datasets/{dataset['id']}/replacement/", path.name, shorter)
    yield "job: replace the list", as_job(client, replace)
    yield "job: link and rank the new list", as_job(client, client.retrain)
    yield "API: delete the investigation", timed(partial(client.request, "DELETE", f"?name={NAME}"))
    assert client.request("GET", "").status == 404
