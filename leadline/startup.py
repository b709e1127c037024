"""What commands do first: start Django, take the data folder, set chores going."""

import itertools
import logging
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, close_old_connections, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

# Any number that nothing else in the database uses as an advisory lock.
MIGRATION_LOCK = 0x4C454144
BUCKET_ADVICE = "Check that it exists, and LEADLINE_S3_BUCKET, LEADLINE_S3_ENDPOINT and the AWS_ keys."

logger = logging.getLogger(__name__)


def load_django() -> None:
    # Not setdefault: the variable may be left over from another Django project in the same shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "leadline.settings"
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}. Check LEADLINE_DATA.") from error
    except (ImproperlyConfigured, ValueError) as error:
        raise click.ClickException(f"A setting cannot be used: {error}.") from error
    # Libraries spill records into temporary files, and the data folder is the place that was chosen for those.
    tempfile.tempdir = str(settings.SCRATCH_FOLDER)


def start_django() -> None:
    """Load the settings and bring the database up to this version."""
    load_django()
    with plain_service_errors(), _one_at_a_time():
        _migrate()


@contextmanager
def plain_service_errors() -> Iterator[None]:
    from investigations.files import is_bucket_error

    try:
        yield
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {str(error).strip()}") from error
    except Exception as error:
        if is_bucket_error(error):
            raise click.ClickException(f"The bucket cannot be used: {error}\n{BUCKET_ADVICE}") from error
        raise


def stop_tidily() -> None:
    """SIGTERM then ends a command as Ctrl-C does, so that it removes what it has half written."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


@contextmanager
def holding_data_folder() -> Iterator[None]:
    """Only one server, or one restore, may use a data folder at a time."""
    try:
        held = FileLock(settings.DATA_FOLDER / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise click.ClickException(
            f"Leadline is already running on {settings.DATA_FOLDER}. Stop it, or set LEADLINE_DATA to another folder."
        ) from None
    with held:
        yield


def repeat(chore: Callable[[], None], seconds: float, first_after: float | None = None) -> None:
    """Do a chore now and then, for as long as the process lives, whatever happened the last time."""

    def loop() -> None:
        for pause in itertools.chain([first_after or seconds], itertools.repeat(seconds)):
            time.sleep(pause)
            try:
                close_old_connections()
                chore()
            except Exception as error:
                logger.warning("The %s did not finish (%s).", chore.__name__, type(error).__name__)

    threading.Thread(target=loop, name=chore.__name__, daemon=True).start()


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    known = executor.loader.graph
    if any(step[0] == "investigations" and step not in known.nodes for step in executor.loader.applied_migrations):
        raise click.ClickException("This database was made by a newer Leadline. Upgrade before you open it.")
    if executor.migration_plan(known.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """The web server and its workers may start together, on different machines."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_FOLDER / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
