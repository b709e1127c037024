"""One worker process: a Celery worker that gives its jobs back when asked to stop."""

import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error

from investigations import files
from investigations.jobs import clearing, runner, sweeper
from leadline.celery import app
from leadline.startup import repeat

# People waiting for a page or a retrain come before a long job.
HEAVY_NICENESS = 5

logger = logging.getLogger(__name__)


def work(queues: Sequence[str], name: str, *, supervised: bool) -> None:
    def leave() -> None:
        try:
            sweeper.release(name)
        except Error:
            logger.warning("The database did not take this worker's job back. It will be sent again.")
        os._exit(0)

    def leave_with_supervisor() -> None:
        sys.stdin.read()  # Ends when the supervisor does, however it dies.
        leave()

    def on_ready(**_: Any) -> None:
        # Celery's own handlers would finish the job first, which may take many minutes.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: threading.Thread(target=leave).start())

    if supervised:
        threading.Thread(target=leave_with_supervisor, daemon=True).start()
    if "heavy" in queues:
        os.nice(HEAVY_NICENESS)
    # Soon, because the worker that this one replaces may have left records in its scratch folders.
    repeat(clearing.clear_this_machine, clearing.EVERY_SECONDS, first_after=files.SCRATCH_GRACE_SECONDS)
    try:
        sweeper.recover(name)
        if settings.WARM_UP and not sweeper.ready_jobs().filter(queue__in=queues).exists():
            _warm_up(compiling="heavy" in queues)
    except Error:
        logger.warning("The database went away while this worker was starting. Its jobs will be sent again.")
    # Celery's alarm about root is for workers that unpickle messages, and would bury the first-account link.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Keeps Django's logging in place.
    signals.worker_ready.connect(on_ready, weak=False)
    app.Worker(
        hostname=name,
        queues=list(queues),
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _warm_up(*, compiling: bool) -> None:
    """A retrain needs only the libraries, and two workers must not compile the same kernels."""
    try:
        from leadline.warm_up import warm_up

        runner.definition("rank")
        if compiling:
            warm_up()
    except Exception:  # Whatever is wrong, a real job will meet it too, and can tell its author.
        logger.exception("The worker could not warm up.")
