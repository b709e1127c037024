"""The Celery app. Its one task runs the job that a message names."""

import ctypes
import logging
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


def run_job(task: Any, job_id: str) -> None:
    close_old_connections()
    try:
        runner.execute(job_id, task.request.hostname)
    except Exception:  # Celery would log the exception's text, which may quote a cell.
        logger.exception("Job %s could not be begun or ended. It will be sent again.", job_id)
    if task.request.delivery_info["routing_key"] == "heavy":  # The next retrain is quicker for finding its run open.
        _give_memory_back()


def _give_memory_back() -> None:
    """Open tables, and what Arrow and NumPy have freed, would each be a gigabyte under the next job's peak."""
    stored.close_all()
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # Only glibc has it, or needs it.
        trim(0)


app.task(run_job, name=broker.TASK, bind=True)
