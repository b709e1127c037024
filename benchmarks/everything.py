"""Times every page, API address, action and command on a small and a large county, then each library's own benchmark.

    python -m benchmarks.everything [SMALL LARGE] [--no-libraries]

A size is a number of permits, or a folder with recipe.toml. Addresses come from the URL lists, so a new one is timed
without a change here. Rows are sorted by the large time, so the worst gap is at the top.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from functools import partial
from pathlib import Path

import click

from benchmarks.installation import (
    EDITOR,
    LONGEST_JOB_SECONDS,
    county,
    in_words,
    installation,
    new_investigation,
    peak_memory,
)
from tests.harness.site import LEADLINE

# Each times its library on a small and a large input, beside its peer where it has one.
LIBRARIES = ["reading", "pipeline", "ranking_speed", "formula", "text"]
REPEATS = 3
ADDRESSES = """
    from investigations.api.urls import in_an_investigation as api
    from investigations.pages.urls import in_an_investigation as pages
    for prefix, routes in {"/i/": pages, "/api/v1/investigations/": api}.items():
        print(*(f"{prefix}{{id}}/{route.pattern}" for route in routes))
"""


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def run(command, **options):
    """Seconds, and peak memory in words."""
    began = time.perf_counter()
    process = subprocess.Popen(command, **options)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise click.ClickException(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - began, f"{usage.ru_maxrss * 1024 / 1e9:.2f} GB"


def time_commands(site, folder):
    recipe = tomllib.loads((folder / "recipe.toml").read_text())
    link = recipe["links"][0]
    left, right = (folder / recipe["datasets"][name]["file"] for name in (recipe["primary"], link["dataset"]))
    fields = [f"--match={each['kind']}:{'+'.join(each['left'])}={'+'.join(each['right'])}" for each in link["fields"]]
    with tempfile.TemporaryDirectory() as scratch:
        out = f"--out={scratch}/out.csv"
        commands = [
            ["--help"],
            ["read", right],
            ["link", left, right, *fields, out],
            ["run", folder / "recipe.toml", out],
        ]
        for command in [*commands, ["backup", f"{scratch}/backup.tar"], ["doctor"]]:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            yield f"leadline {command[0]}", run([*LEADLINE, *command], env=site.environment, **quiet)


def time_actions(client, folder):
    def retrain():
        client.finish(client.retrain(), seconds=LONGEST_JOB_SECONDS)

    yield "job: upload and read", (timed(partial(client.load, folder / "recipe.toml")), "")
    yield "job: link, measure and rank", (timed(retrain), "")
    labels = [
        partial(client.json, "PUT", f"leads/{lead}/label/", {"value": number % 11})
        for number, (lead, _) in enumerate(client.leads()[:20])
    ]
    yield "API: save a label", (statistics.median(map(timed, labels)), "")
    yield "job: retrain", (timed(retrain), "")
    recipe = client.json("GET", "recipe/")
    dataset = recipe["links"][0]["dataset"]
    rows = next(group["rows"] for group in client.json("GET", "groups/")["results"] if group["rows"].get(dataset))
    verdict = {"dataset": dataset, "left_key": rows[recipe["primary"]][0], "right_key": rows[dataset][0], "same": False}
    yield "API: give a verdict", (timed(partial(client.json, "POST", "verdicts/", verdict)), "")
    yield "job: retrain after a verdict", (timed(retrain), "")


def time_addresses(client):
    site = client.site
    values = {
        "{id}": client.id,
        "<slug:lead_id>": client.leads()[0][0],
        "<int:dataset_id>": str(max(each["id"] for each in client.json("GET", "datasets/")["results"])),
        "<int:ranking_id>": str(client.ranking()),
        "<str:dataset>": client.json("GET", "recipe/")["links"][0]["dataset"],
    }
    cookie = {"Cookie": f"sessionid={site.session(EDITOR)}"}
    for route in site.python(ADDRESSES).split():
        address = route
        for blank, value in values.items():
            address = address.replace(blank, value)
        fetch = partial(site.request, address, client.token, headers=cookie)
        began = time.perf_counter()
        if "<" not in address and fetch().status == 200:
            first = time.perf_counter() - began
            name = route.replace("/i/{id}/", "page: /").replace("/api/v1/investigations/{id}/", "API: /")
            yield name, (statistics.median(timed(fetch) for _ in range(REPEATS)), f"first {first * 1000:.0f} ms")


@click.command(help=__doc__)
@click.argument("small", default="1000")
@click.argument("large", default="20000")
@click.option("--libraries/--no-libraries", default=True)
def main(small, large, libraries):
    results = []
    for size in (small, large):
        with county(size) as folder, installation() as site, peak_memory(site) as peaks:
            client = new_investigation(site)
            results.append(dict([*time_actions(client, folder), *time_addresses(client), *time_commands(site, folder)]))
        print(f"{size}: {in_words(peaks)}")
    print(f"{'':48}{'small, ms':>10}{'large, ms':>10}{'growth':>8}")
    for name, (seconds, note) in sorted(results[1].items(), key=lambda row: -row[1][0]):
        before = results[0].get(name, (float("nan"),))[0]
        print(f"{name:48}{before * 1000:10.0f}{seconds * 1000:10.0f}{seconds / before:8.1f}  {note}", flush=True)
    for library in LIBRARIES if libraries else ():
        print(f"\n{library}.py", flush=True)
        print("In all {:.0f} s, {}".format(*run([sys.executable, Path(__file__).with_name(f"{library}.py")])))


if __name__ == "__main__":
    main()
