"""Times every page, API address, action and command on a small and a large county, then each library's own benchmark.

    python -m benchmarks.everything [SMALL LARGE] [--no-libraries]

A size is a number of permits, or a folder with recipe.toml. Addresses come from the URL lists, so a new one is timed
without a change here; its time is that of the first request. Rows are sorted by the large time, so the worst gap is at
the top.
"""

import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from functools import partial
from pathlib import Path

import click

from benchmarks import actions
from benchmarks.actions import KEPT_BYTES, timed
from benchmarks.installation import (
    EDITOR,
    county,
    in_words,
    installation,
    new_investigation,
    peak_memory,
)
from tests.harness.site import LEADLINE

# Each times its library on a small and a large input, beside its peer where it has one.
LIBRARIES = ["reading", "linking", "pipeline", "ranking_speed", "formula", "text"]
REPEATS = 3
VIEWS = [
    "review/?search=oak",
    "review/?labelled=nobody&where=score>1",
    "review/?sort=tails",
    "files/<int:dataset_id>/rows/?search=oak",
    "files/<int:dataset_id>/rows/?sort=1",
]
# A large one starts a job, so `actions.downloads` times these.
DOWNLOADS = ("/export/", "/packet/")
# A process inherits its parent's peak memory, so a small one stands between this one and the command.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[2:], check=True)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=file)
"""
ADDRESSES = """
    from investigations.api.urls import in_an_investigation as api
    from investigations.pages.urls import in_an_investigation as pages
    for prefix, routes in {"/i/": pages, "/api/v1/investigations/": api}.items():
        print(*(f"{prefix}{{id}}/{route.pattern}" for route in routes))
"""


def run(command, **options):
    """Seconds, and peak memory in words."""
    with tempfile.NamedTemporaryFile("r") as figures:
        subprocess.run([sys.executable, "-c", LAUNCHER, figures.name, *command], check=True, **options)
        seconds, kilobytes = map(float, figures.read().split())
    return seconds, f"{kilobytes * 1024 / 1e9:.2f} GB"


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
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for command in [*commands, ["token", EDITOR], ["backup", f"{scratch}/backup.tar"], ["doctor"]]:
            yield f"leadline {command[0]}", *run([*LEADLINE, *command], env=site.environment, **quiet)
        elsewhere = site.environment | {"LEADLINE_DATA": f"{scratch}/data"}
        for command in (["restore", f"{scratch}/backup.tar"], ["demo", f"--owner={EDITOR}"]):
            yield f"leadline {command[0]}", *run([*LEADLINE, *command], env=elsewhere, **quiet)


def time_addresses(client):
    site, recipe = client.site, client.json("GET", "recipe/")
    largest = max(client.json("GET", "datasets/")["results"], key=lambda each: each["rows"])
    values = {
        "{id}": client.id,
        "<slug:lead_id>": client.leads()[0][0],
        "<int:dataset_id>": str(largest["id"]),
        "<int:ranking_id>": str(client.ranking()),
        "<int:classifier_id>": str(client.json("GET", "classifiers/")["results"][0]["id"]),
        "<str:dataset>": recipe["links"][0]["dataset"],
    }
    cookie = {"Cookie": f"sessionid={site.session(EDITOR)}"}
    for route in [*site.python(ADDRESSES).split(), *(f"/i/{{id}}/{view}" for view in VIEWS)]:
        address = route
        for blank, value in values.items():
            address = address.replace(blank, value)
        if "<" in address or route.endswith(DOWNLOADS):
            continue
        fetch = partial(site.request, address, client.token, headers=cookie, keep=KEPT_BYTES)
        began = time.perf_counter()
        if (reply := fetch()).status == 200:
            first = time.perf_counter() - began
            name = route.replace("/i/{id}/", "page: /").replace("/api/v1/investigations/{id}/", "API: /")
            if "/rows/?" in route:
                has_bar = b"<progress" in reply.body
                while b"<progress" in reply.body:
                    reply = fetch(headers=cookie | {"HX-Request": "true"})
                yield f"{name}, to the end", time.perf_counter() - began, "with a progress bar" * has_bar
            yield name, first, f"then {1000 * statistics.median(timed(fetch) for _ in range(REPEATS)):.0f} ms"


def time_all(size):
    with county(size) as folder, installation() as site, peak_memory(site) as peaks:
        client = new_investigation(site)
        rows = [*actions.linking_and_labelling(client, folder)]
        permits = client.json("GET", "datasets/")["results"][0]["rows"]
        rows += [*actions.models(client, permits), *time_addresses(client), *actions.downloads(client)]
        rows += [*time_commands(site, folder), *actions.next_month(client, folder)]
    print(f"{permits:,} permits: {in_words(peaks)}")
    return {name: (seconds, "".join(note)) for name, seconds, *note in rows}


@click.command(help=__doc__)
@click.argument("small", default="2000")
@click.argument("large", default="20000")
@click.option("--libraries/--no-libraries", default=True)
def main(small, large, libraries):
    results = time_all(small), time_all(large)
    print(f"{'':60}{'small, ms':>10}{'large, ms':>10}{'growth':>8}")
    for name, (seconds, note) in sorted(results[1].items(), key=lambda row: -row[1][0]):
        before = results[0].get(name, (float("nan"),))[0]
        print(f"{name:60}{before * 1000:10.0f}{seconds * 1000:10.0f}{seconds / before:8.1f}  {note}", flush=True)
    for library in LIBRARIES if libraries else ():
        print(f"\n{library}.py", flush=True)
        print("In all {:.0f} s, {}".format(*run([sys.executable, Path(__file__).with_name(f"{library}.py")])))


if __name__ == "__main__":
    main()
