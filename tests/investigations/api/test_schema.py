"""The schema is valid, errors have one shape, and no generated request gives a 500."""

import io
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.cache import cache
from django.core.management import call_command
from rest_framework.throttling import UserRateThrottle

from tests.harness.client import Client


def test_the_schema_validates_without_warnings():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(schema := io.StringIO()))
    assert "/api/v1/investigations/{investigation_id}/leads/{lead_id}/label/" in schema.getvalue()
    assert "weakest role" not in schema.getvalue()


def test_every_refusal_has_one_shape(team, monkeypatch):
    replies = [
        team.editor.api("POST", "decisions/", "{", content_type="application/json"),
        team.editor.api("POST", "decisions/", "a=b", content_type="text/plain"),
        team.viewer.api("GET", "activity/"),
        team.editor.api("GET", "leads/"),
        team.editor.api("GET", "nothing/here/"),
        team.editor.api("PUT", "leads/"),
    ]
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", "1/minute")
    replies.append(team.editor.api("GET", ""))
    cache.clear()
    assert [reply.status_code for reply in replies] == [400, 415, 403, 404, 404, 405, 429]
    assert {(*reply.json(), *reply.json()["error"]) for reply in replies} == {("error", "code", "message")}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (r'{"a": ["\u0000"]}', 400),
        (r'{"\ud800": 1}', 400),
        ("[" * 100_000, 400),
        (r'{"guide": "\\u0000 \ud83c\udfe0"}', 200),
    ],
    ids=["NUL", "surrogate", "deep", "look-alike"],
)
def test_json_that_no_database_can_store_is_refused(team, body, status):
    assert team.editor.api("PATCH", "", body, content_type="application/json").status_code == status


def test_generated_requests_give_no_server_error(site, county, tmp_path):
    client = Client.create(site, site.token("fuzzed@example.org")).load(county / "recipe.toml")
    client.finish(client.retrain())
    investigation = client.id
    token = site.run("token", "fuzzed@example.org", "--write", f"--investigation={investigation}")

    def first(resource):
        return site.request(f"/api/v1/investigations/{investigation}/{resource}/", token).json()["results"][0]["id"]

    known = {"investigation_id": investigation, "lead_id": first("leads"), "ranking_id": first("rankings")}
    known |= {"dataset_id": first("datasets"), "dataset": "parcels"}
    (tmp_path / "schemathesis.toml").write_text(
        "[parameters]\n" + "".join(f'{name} = "{value}"\n' for name, value in known.items())
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/v1/schema/"]
    command += ["--header", f"Authorization: Bearer {token}", "--checks=not_a_server_error,response_schema_conformance"]
    # Deleting the investigation's own things would leave later requests nothing to reach.
    command += [
        "--exclude-method=DELETE",
        "--exclude-path-regex=/scores/$",  # It would fetch the addresses that are made up for it.
        "--phases=fuzzing",
        "--max-examples=3",
        "--seed=1",
        "--generation-database=none",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    site.request(f"/api/v1/investigations/{investigation}/", token, "PATCH", {"name": "Done"})
    site.request(f"/api/v1/investigations/{investigation}/?name=Done", token, "DELETE")
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
