"""A real site to time, the files to give it, and a watch on its memory. Linux only."""

import re
import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from investigations.pipeline.example import write_county
from tests.harness.client import Client
from tests.harness.processes import group_of
from tests.harness.servers import PostgreSQL, Redis
from tests.harness.site import Site

EDITOR = "editor@example.org"
LONGEST_JOB_SECONDS = 3600
WARM_UP_PERMITS = 200


@contextmanager
def county(source):
    """A folder with recipe.toml: the one named, or an invented county with that many permits."""
    if not str(source).isdigit():
        yield Path(source)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_county(Path(folder), int(source), seed=7)
        yield Path(folder)


@contextmanager
def installation(postgresql=False, single_threaded_workers=0):
    """A running site that has done one small job, so that no timing includes starting up or compiling."""
    with ExitStack() as stack:
        variables = {"LEADLINE_WARM_UP": "1"}
        if postgresql:
            variables |= stack.enter_context(PostgreSQL()).variables | stack.enter_context(Redis()).variables
        site = stack.enter_context(Site(Path(stack.enter_context(tempfile.TemporaryDirectory())), **variables))
        site.start(*["--no-workers"] * bool(single_threaded_workers))
        for _ in range(single_threaded_workers):
            site.spawn("worker", "--threads=1")
        with county(WARM_UP_PERMITS) as folder:
            client = new_investigation(site).load(folder / "recipe.toml")
        client.finish(client.retrain(), seconds=LONGEST_JOB_SECONDS)
        yield site


def new_investigation(site):
    return Client.create(site, site.token(EDITOR))


@contextmanager
def peak_memory(site):
    """Yields, by process, its peak in GB: with the stored files that it mapped, and (sampled) without them."""
    peaks, over = {}, threading.Event()
    processes = {pid: command for process in site.processes for pid, command in group_of(process).items()}

    def watch():
        while not over.wait(0.1):
            for pid, command in processes.items():
                with suppress(OSError):
                    sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
                    name = " ".join(re.findall(r"\b(serve|worker|heavy|fast)\b", command)[:2])
                    now = (int(sizes.get(field, 0)) * 1024 / 1e9 for field in ("VmHWM", "RssAnon"))
                    peaks[name] = tuple(map(max, now, peaks.get(name, (0, 0)), strict=True))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        over.set()
        watcher.join()


def in_words(peaks):
    return "; ".join(
        f"{name} {mapped:.2f} GB ({own:.2f} without mapped files)" for name, (mapped, own) in peaks.items()
    )
