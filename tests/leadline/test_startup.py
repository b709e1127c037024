import click
import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from leadline import startup


def test_a_database_from_a_newer_version_is_refused(db, monkeypatch):
    monkeypatch.setattr(startup, "load_django", lambda: None)
    startup.start_django()
    MigrationRecorder(connection).record_applied("investigations", "9999_later")
    with pytest.raises(click.ClickException, match="newer Leadline"):
        startup.start_django()
