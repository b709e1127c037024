"""The Celery app. Its one task runs the job that a message names."""

import logging
from typing import Any

import pyarrow as pa
from django.conf import settings
from django.db import close_old_connections

from leadline.startup import load_django

load_django()

from investigations.jobs import runner  # noqa: E402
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
    # Arrow keeps what it freed, which after reading a large file would be a gigabyte under the next job's peak.
    pa.default_memory_pool().release_unused()


app.task(run_job, name=broker.TASK, bind=True)
