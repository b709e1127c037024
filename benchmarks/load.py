"""A real site under load.

    python -m benchmarks.load scale 20000 200000     upload to ranked queue, memory and F1, at each size
    python -m benchmarks.load workers 200000         linking with one single-threaded worker, and with two

A size is a number of permits in an invented county, or a folder with recipe.toml and perhaps truth/DATASET.csv.
"""

import time

import click

from benchmarks.installation import (
    LONGEST_JOB_SECONDS,
    county,
    in_words,
    installation,
    new_investigation,
    peak_memory,
)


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


if __name__ == "__main__":
    main()
