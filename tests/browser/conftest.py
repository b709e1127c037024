"""An investigation on the real site, with an editor and two reporters in it."""

import uuid
from dataclasses import dataclass

import pytest

from tests.harness.client import Client
from tests.harness.processes import wait_for

NAMES = ("Edith", "Rafael", "Cora")


@dataclass
class Newsroom:
    site: object
    id: str
    sessions: dict
    token: str
    new_page: object = None

    def open(self, name, address, **options):
        page = self.new_page(**options)
        page.context.add_cookies([{"name": "sessionid", "value": self.sessions[name], "url": self.site.url}])
        page.goto(f"{self.site.url}/i/{self.id}/{address}")
        return page

    def api(self, address, method="GET", body=None):
        return self.site.request(f"/api/v1/investigations/{self.id}/{address}", self.token, method, body)

    def finish_jobs(self):
        def states():
            return {job["state"] for job in self.api("jobs/").json()["results"]}

        wait_for(lambda: not states() & {"queued", "running"}, "the jobs to end", pause=0.2)
        assert states() == {"done"}


@pytest.fixture
def empty_newsroom(site, new_page):
    """Edith is the editor, whose token `api` uses; Rafael and Cora are reporters."""
    investigation, token, *sessions = site.python(f"""
        from django.test import Client
        from investigations.models import Membership, User
        from investigations.services import investigations, tokens
        users = [User.objects.create_user(f"{{name}}@{uuid.uuid4().hex}.example", name=name) for name in {NAMES}]
        member = investigations.create(users[0], "Rentals")
        for user in users[1:]:
            Membership.objects.create(investigation=member.investigation, user=user, role="reporter")
        print(member.investigation_id, tokens.create(users[0], "test", can_write=True))
        for user in users:
            (client := Client()).force_login(user)
            print(client.cookies["sessionid"].value)
    """).split()
    return Newsroom(site, investigation, dict(zip(NAMES, sessions, strict=True)), token, new_page)


@pytest.fixture
def newsroom(empty_newsroom, county):
    """With a county that is linked and ranked."""
    Client(empty_newsroom.site, empty_newsroom.token, empty_newsroom.id).load(county / "recipe.toml").retrain()
    empty_newsroom.finish_jobs()
    return empty_newsroom


@pytest.fixture
def example_newsroom(empty_newsroom, site):
    """With a small example, whose formula and ratio study take several times as long as its ranking."""
    site.python(f"""
        from investigations.models import Membership
        from investigations.services import jobs
        member = Membership.objects.get(investigation={empty_newsroom.id!r}, role="editor")
        jobs.start(member, "example", {{"permits": 200}})
    """)
    empty_newsroom.finish_jobs()
    return empty_newsroom
