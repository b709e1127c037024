"""`leadline worker`: one more worker for a site that is served elsewhere."""

import os
import signal
import socket

import click


@click.command("worker")
@click.option(
    "--queue",
    "queues",
    type=click.Choice(["heavy", "fast"]),
    multiple=True,
    default=["heavy", "fast"],
    help="heavy reads and links; fast retrains. Default: both.",
)
@click.option("--threads", type=click.IntRange(min=1), help="How many cores a job may use. Default: all.")
@click.option("--slot", hidden=True, help="Set by `serve`, which gives a restarted worker the same slot.")
def command(queues: tuple[str, ...], threads: int | None, slot: str | None) -> None:
    """Run background jobs: one at a time, or a slice of a large link on each core."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Until there is a job to give back, Ctrl-C needs no traceback.
    # Arrow's allocator holds freed memory for a while, which adds a gigabyte to the peak of reading a large file.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "0")
    if threads:
        # Each library reads its variable when it is first imported.
        os.environ.update(dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads)))
    from leadline.startup import start_django

    start_django()
    from leadline.worker import work

    work(queues, f"{slot or os.getpid()}@{socket.gethostname()}", supervised=slot is not None)
