"""Steps that several tests of accounts take."""

import re
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from django.core.cache import cache
from django.test import Client

from leadline.cli import main


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture
def invite(team):
    """Invite through the People page, and return the path of the link that it shows."""

    def link(email, role="reporter", by=team.editor):
        page = by.post("people/invitations/", {"email": email, "role": role}, follow=True).text
        return urlsplit(re.search(r'id="invitation-link">([^<]+)', page)[1]).path

    return link


@pytest.fixture
def sign_in(db):
    def attempt(email, password):
        client = Client()
        client.reply = client.post("/account/sign-in/", {"login": email, "password": password})
        return client

    return attempt


@pytest.fixture
def signed_in():
    return lambda client: client.get("/account/").status_code == 200


@pytest.fixture
def leadline(db, monkeypatch):
    """Run a command on the test's database. Starting Django again would undo the test settings."""
    monkeypatch.setattr("leadline.startup.start_django", lambda: None)
    return lambda *arguments: CliRunner().invoke(main, arguments)
