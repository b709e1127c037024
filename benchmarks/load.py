"""A real site under load.

    python -m benchmarks.load scale 20000 200000     upload to ranked queue, memory and F1, at each size
    python -m benchmarks.load workers 200000         linking with one single-threaded worker, and with two
    python -m benchmarks.load reviewers 20000        25 people labelling during a link job, on each database

A size is a number of permits in an invented county, or a folder with recipe.toml and perhaps truth/DATASET.csv.
"""

import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import click

from benchmarks.installation import (
    LONGEST_JOB_SECONDS,
    county,
    in_words,
    installation,
    new_investigation,
    peak_memory,
)

REVIEWERS = 25
# A quick reviewer reads a lead in this many seconds.
PACE = (2, 6)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("sizes", nargs=-1, required=True)
@click.option("--postgresql", is_flag=True)
def scale(sizes, postgresql):
    first = None
    for size in sizes:
        with county(size) as folder, installation(postgresql) as site, peak_memory(site) as peaks:
            client = new_investigation(site)
            began = time.perf_counter()
            client.load(folder / "recipe.toml")
            read = time.perf_counter() - began
            client.finish(client.retrain(), seconds=LONGEST_JOB_SECONDS)
            client.json("GET", "queue/")
            seconds = time.perf_counter() - began
            first = first or seconds
            print(f"{size}: {seconds:.1f} s ({seconds / first:.1f} times the first), {read:.1f} s to upload and read")
            print(f"  {in_words(peaks)}\n  F1: {accuracy(client, folder)}")


def accuracy(client, folder):
    return client.site.python(f"""
        from pathlib import Path
        from investigations.models import Run
        from investigations.pipeline import link_spec
        from investigations.selectors.stored import run_readings, stored_run, stored_table
        from investigations.tables import read_table
        run = Run.objects.filter(investigation={client.id!r}).latest("pk")
        stored = stored_run(run)
        def ids(name, rows):
            table = stored_table(run_readings(run)[name].folder)
            return table.cells[stored.recipe.datasets[name].key[0]].take(rows).to_pylist()
        for name in stored.recipe.linked_datasets:
            if (path := Path({str(folder)!r}, "truth", name + ".csv")).exists():
                truth = set(zip(*read_table(path).cells.to_pydict().values()))
                pairs = stored.links(name).pairs
                pairs = pairs.filter(pairs["probability"].to_numpy() >= link_spec(stored.recipe, name).min_probability)
                found = set(zip(ids(stored.recipe.primary, pairs["left"]), ids(name, pairs["right"])))
                print(name, round(2 * len(found & truth) / (len(found) + len(truth)), 3), end="  ")
    """)


@main.command()
@click.argument("size")
def workers(size):
    seconds, digests = {}, {}
    with county(size) as folder:
        for number in (1, 2):
            with installation(True, number) as site, peak_memory(site) as peaks:
                client = new_investigation(site).load(folder / "recipe.toml")
                job = client.finish(client.retrain(), seconds=LONGEST_JOB_SECONDS)["id"]
                took, digests[number] = site.python(f"""
                    from investigations import files
                    from investigations.models import Job, LinkSet
                    links = Job.objects.filter(parent={job!r}).order_by("finished_at").last()
                    assert links, "These files are too small to be cut into slices."
                    print((links.finished_at - links.parent.created_at).total_seconds())
                    sets = LinkSet.objects.filter(investigation={client.id!r}).order_by("name")
                    print([(files.local(each.folder) / files.MANIFEST).read_text() for each in sets])
                """).splitlines()
                seconds[number] = float(took)
                print(f"{number} worker(s): linking took {seconds[number]:.1f} s; {in_words(peaks)}")
    print(f"Two take {seconds[2] / seconds[1]:.2f} of the time of one. Same links: {digests[1] == digests[2]}")


@main.command()
@click.argument("size")
@click.option("--seconds", default=60, help="Link jobs follow each other for this long.")
def reviewers(size, seconds):
    with county(size) as folder:
        for name, postgresql in {"SQLite": False, "PostgreSQL": True}.items():
            with installation(postgresql) as site:
                client = new_investigation(site).load(folder / "recipe.toml")
                client.finish(client.retrain(), seconds=LONGEST_JOB_SECONDS)
                replies = label_while_linking(client, seconds)
            times = [took * 1000 for took, _ in replies]
            print(
                f"{name}: {len(replies)} labels, {sum(not fine for _, fine in replies)} errors;"
                f" median {statistics.median(times):.0f} ms, 95% within {statistics.quantiles(times, n=20)[-1]:.0f} ms,"
                f" slowest {max(times):.0f} ms"
            )


def label_while_linking(client, seconds):
    """Each label's time, and whether it and the requests around it succeeded."""
    tokens = client.site.python(f"""
        from investigations.models import Membership, User
        from investigations.services import tokens
        for number in range({REVIEWERS}):
            user = User.objects.create_user(f"reviewer{{number}}@example.org")
            Membership.objects.create(investigation_id={client.id!r}, user=user, role="reporter")
            print(tokens.create(user, "benchmark", can_write=True))
    """).split()
    over, leads = threading.Event(), client.json("GET", "leads/?limit=1000")["results"]

    def review(number):
        me, chance, replies = replace(client, token=tokens[number]), random.Random(number), []
        for lead in leads[number::REVIEWERS]:
            opened = me.request("GET", f"leads/{lead['id']}/")
            if over.wait(chance.uniform(*PACE)):
                break
            began = time.perf_counter()
            saved = me.request("PUT", f"leads/{lead['id']}/label/", {"value": chance.randrange(11)})
            replies.append((time.perf_counter() - began, opened.status == 200 and saved.status < 300))
        return replies

    with ThreadPoolExecutor(REVIEWERS) as pool:
        sessions = pool.map(review, range(REVIEWERS))
        try:
            until, seeds = time.monotonic() + seconds, count(100)
            while time.monotonic() < until:
                client.finish(client.relink(next(seeds)), seconds=LONGEST_JOB_SECONDS)
        finally:
            over.set()
        return [reply for replies in sessions for reply in replies]


if __name__ == "__main__":
    main()
