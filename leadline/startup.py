"""Starting Django for a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click
import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

# Any number that nothing else in the database uses as an advisory lock.
MIGRATION_LOCK = 0x4C454144


def load_django() -> None:
    # Not setdefault: the variable may be left over from another Django project in the same shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "leadline.settings"
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"The data folder cannot be used: {error}. Check LEADLINE_DATA.") from error


def start_django() -> None:
    """Load the settings and bring the database up to this version."""
    load_django()
    try:
        with _one_at_a_time():
            _migrate()
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {str(error).strip()}") from error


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
