"""A fixed cast, and the example investigation, for tests of pages and the API."""

import shutil
import uuid
from dataclasses import dataclass

import pytest
from django.apps import apps
from django.core import serializers
from django.test import Client
from rest_framework.test import APIClient

from investigations import access, files
from investigations.models import Investigation, Job, Membership, Role, User
from investigations.pipeline.example import studies
from investigations.services import jobs, tokens

INVESTIGATION = uuid.UUID("11111111-1111-4111-8111-111111111111")
CAST = {
    "editor": ("Edith Okafor", Role.EDITOR),
    "reporter": ("Rafael Lindqvist", Role.REPORTER),
    "colleague": ("Cora Nakamura", Role.REPORTER),
    "viewer": ("Viktor Abara", Role.VIEWER),
    "outsider": ("Olga Brandt", None),
}
EXAMPLE_PERMITS = 200


@dataclass
class Person:
    """`get` and `post` take addresses under the investigation's pages, and `api` under its API."""

    user: User

    @property
    def member(self):
        return access.membership(self.user, INVESTIGATION)

    @property
    def browser(self):
        client = Client()
        client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")
        return client

    def get(self, address, data=None, **options):
        return self.browser.get(f"/i/{INVESTIGATION}/{address}", data, **options)

    def post(self, address, data=None, **options):
        return self.browser.post(f"/i/{INVESTIGATION}/{address}", data, **options)

    def api(self, method, address, data=None, *, write=True, **options):
        client = APIClient(headers={"Authorization": f"Bearer {self.token(write)}"})
        url = address if address.startswith(("/", "http")) else f"/api/v1/investigations/{INVESTIGATION}/{address}"
        return getattr(client, method.lower())(url, data, **options)

    def token(self, write):
        return tokens.create(self.user, "test", can_write=write)


@dataclass
class Team:
    editor: Person
    reporter: Person
    colleague: Person
    viewer: Person
    outsider: Person
    id = INVESTIGATION


@pytest.fixture
def team(db):
    """An empty investigation with the cast in it."""
    investigation = Investigation.objects.create(id=INVESTIGATION, name="Rentals")
    people = {}
    for number, (part, (name, role)) in enumerate(CAST.items(), 9001):
        user = User.objects.create(pk=number, email=f"{part}@example.org", name=name)
        if role:
            Membership.objects.create(pk=number, investigation=investigation, user=user, role=role)
        people[part] = Person(user)
    yield Team(**people)
    files.delete_investigation(INVESTIGATION)


@pytest.fixture(scope="session")
def built_example(tmp_path_factory):
    return {"files": tmp_path_factory.mktemp("example")}


@pytest.fixture
def example(team, work, built_example, monkeypatch):
    """The team's investigation holding a small example, ranked. The real jobs build it once; later tests get a copy."""
    home = files.local(files.new_folder(INVESTIGATION, "any")).parent
    if "rows" in built_example:
        shutil.copytree(built_example["files"], home, dirs_exist_ok=True)
        for row in serializers.deserialize("json", built_example["rows"]):
            row.save()
        return team
    monkeypatch.setattr(studies, "FORMULA_TERMS", 3)  # The whole formula would take most of the time.
    jobs.start(team.editor.member, "example", {"permits": EXAMPLE_PERMITS}, queue="heavy")
    work()
    assert [job.message for job in Job.objects.exclude(state="done")] == []
    shutil.copytree(home, built_example["files"], dirs_exist_ok=True)
    models = apps.get_app_config("investigations").get_models()
    built_example["rows"] = serializers.serialize("json", [row for model in models for row in model.objects.all()])
    return team
