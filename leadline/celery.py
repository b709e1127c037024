"""The Celery app. Its one task runs the job that a message names."""

import ctypes
import logging
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from threading import Timer
from typing import Any

import pyarrow as pa
from django.conf import settings
from django.db import close_old_connections

from leadline.startup import load_django

load_django()

from investigations.jobs import runner  # noqa: E402
from investigations.selectors import stored  # noqa: E402
from investigations.services import broker  # noqa: E402

if not settings.REDIS_URL:
    from leadline import embedded_broker

    embedded_broker.install()

app = broker.celery_app()
logger = logging.getLogger(__name__)

# Each slice of a link that runs at once takes up to a gigabyte.
LANES = min(pa.cpu_count(), 3)
IDLE_SECONDS = 2
lanes = ThreadPoolExecutor(LANES, "lane")
in_lanes: set[Future[None]] = set()


def run_job(task: Any, job_id: str) -> None:
    """Returns when the worker has room for another job, which for a link's slices is before this one ends."""
    run = partial(_run, job_id, task.request.hostname)
    if task.request.delivery_info["routing_key"] != "heavy":
        run()  # The next retrain is quicker for finding its run open.
    elif _fits_a_lane(job_id):
        in_lanes.add(lanes.submit(_run_in_lane, run))
        _wait_for_lanes(LANES - 1)
    else:
        _wait_for_lanes(0)
        _give_memory_back()
        run()
        _give_memory_back()


def _fits_a_lane(job_id: str) -> bool:
    close_old_connections()
    with suppress(Exception):  # Running the job will meet the same fault, and log it.
        return runner.runs_side_by_side(job_id)
    return False


def _wait_for_lanes(most_busy: int) -> None:
    while len(in_lanes) > most_busy:
        in_lanes.difference_update(wait(in_lanes, return_when=FIRST_COMPLETED).done)


def _run(job_id: str, worker: str) -> None:
    close_old_connections()
    try:
        runner.execute(job_id, worker)
    except Exception:  # Celery would log the exception's text, which may quote a cell.
        logger.exception("Job %s could not be begun or ended. It will be sent again.", job_id)


def _run_in_lane(run: Callable[[], None]) -> None:
    run()
    stored.close_all()
    # The next slice needs the freed memory again, and fetching it anew would slow the link.
    Timer(IDLE_SECONDS, _give_memory_back_if_idle).start()


def _give_memory_back_if_idle() -> None:
    if all(job.done() for job in list(in_lanes)):
        _give_memory_back()


def _give_memory_back() -> None:
    """Open tables, and what Arrow and NumPy have freed, would each be a gigabyte under the next job's peak."""
    stored.close_all()
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # Only glibc has it, or needs it.
        trim(0)


app.task(run_job, name=broker.TASK, bind=True)
