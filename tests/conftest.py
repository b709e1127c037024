"""Choosing the tests' database. In the harness, which is a plugin, pytest-django's fixture would override this."""

import environ
import pytest


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Each test process has a server, or a file, of its own."""
    from django.conf import settings
    from django.db import connections

    database = connections.settings["default"]
    if request.config.getoption("--postgresql"):
        database.update(environ.Env.db_url_config(request.getfixturevalue("postgresql").url), OPTIONS={})
        del connections["default"]
    else:
        # A file, as in real use: a job's heartbeat has a connection of its own.
        database["TEST"]["NAME"] = settings.DATA_FOLDER / "test.sqlite3"
        database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
