"""Turning whatever stopped a job into a reason that its author can act on."""

import errno
import logging

from investigations.errors import EXPLAINED, Forbidden, NotFound
from investigations.files import DamagedFolder, is_bucket_error
from investigations.models import Job

DISK_FULL = "The server's disk is full. Nothing was lost. Free some space, then start this again."
BUCKET_AWAY = "The file store cannot be reached, so this was not done. Try again, or tell whoever runs this site."
DAMAGED = "A stored file is missing or damaged. Ask whoever runs this site to run `leadline doctor` on each machine."

logger = logging.getLogger(__name__)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    # DuckDB, SQLite and PostgreSQL give no error number.
    if any(words in str(error) for words in ("No space left on device", "File too large", "disk is full")):
        return True
    return error.__cause__ is not None and is_disk_full(error.__cause__)


def store_fault(error: BaseException) -> str | None:
    if is_bucket_error(error):
        return BUCKET_AWAY
    return DAMAGED if isinstance(error, DamagedFolder | FileNotFoundError) else None


def reason(job: Job, error: Exception) -> str:
    """Our own refusals are written for users. Any other text may quote a cell, and is neither shown nor logged."""
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, (*EXPLAINED, Forbidden, NotFound)):
        return str(error)
    logger.error("Job %s failed.", job, exc_info=error)
    if isinstance(error, MemoryError):
        return "The server ran out of memory. Nothing was lost. Try smaller files, or give the worker more memory."
    unexpected = f"This stopped on an unexpected error. Nothing was lost. The server's log has more, under {job.pk}."
    return store_fault(error) or unexpected
