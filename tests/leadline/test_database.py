"""The tests meet the database that they are said to."""

from django.db import connection


def test_the_database_is_the_one_asked_for(db, request):
    if request.config.getoption("--postgresql"):
        assert connection.vendor == "postgresql"
    else:
        assert connection.settings_dict["NAME"].is_file()
