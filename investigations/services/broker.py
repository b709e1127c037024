"""Telling the workers that a job is ready. A message holds the job's id and nothing else."""

import logging
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from investigations.models import Job

TASK = "leadline.job"
QUEUES = ("heavy", "fast")

logger = logging.getLogger(__name__)


@cache
def celery_app() -> Any:
    from celery import Celery

    return Celery("leadline", changes=dict(settings.CELERY), fixups=[])


def send(jobs: QuerySet[Job]) -> None:
    """Send these jobs once the transaction is committed. Sending one twice does no harm."""
    transaction.on_commit(partial(_publish, list(jobs.order_by("created_at").values_list("id", "queue"))))


def _publish(jobs: list[tuple[Any, str]]) -> None:
    try:
        for job_id, queue in jobs:
            celery_app().send_task(TASK, [str(job_id)], queue=queue, retry=False, ignore_result=True)
    except Exception as error:  # The row is saved, so the request has succeeded whatever the broker does.
        logger.warning("The broker took no message (%s). The job will be sent again.", type(error).__name__)
