import re

import pytest
from django.test import Client

from investigations.models import Token, User
from investigations.services import investigations, tokens


def call(secret, investigation, method="GET"):
    url = f"/api/v1/investigations/{investigation}/members/me/"
    return Client().generic(method, url, headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_shown_once_kept_hashed_read_only_and_revocable(team):
    browser = team.reporter.browser
    page = browser.post("/account/tokens/", {"token-name": "Notebook"}, follow=True)
    secret = re.search(r'id="secret">([^<]+)', page.text)[1]
    assert "no-store" in page["Cache-Control"]
    assert secret not in browser.get("/account/").text + str(list(Token.objects.values())) + str(dict(browser.session))
    assert (call(secret, team.id), call(secret, team.id, "DELETE")) == (200, 403)
    token = Token.objects.get()
    assert token.used_at
    assert team.editor.browser.post(f"/account/tokens/{token.pk}/revoke/").status_code == 404
    browser.post(f"/account/tokens/{token.pk}/revoke/")
    assert call(secret, team.id) == 401


def test_a_limited_token_sees_one_investigation_and_goes_with_it(team):
    other = investigations.create(team.editor.user, "Elsewhere")
    secret = tokens.create(team.editor.user, "limited", investigation_id=other.investigation_id)
    assert (call(secret, other.investigation_id), call(secret, team.id)) == (200, 404)
    investigations.delete(other, "Elsewhere")
    assert call(secret, team.id) == 401


def test_a_token_cannot_name_a_strangers_investigation(team):
    page = team.outsider.browser.post("/account/tokens/", {"token-name": "x", "token-investigation_id": team.id})
    assert "Select a valid choice" in page.text
    assert not Token.objects.exists()


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer a b", "Bearer leadline_0", "Bearer é", "Basic YTpi"])
def test_without_a_good_token_even_a_signed_in_browser_gets_401(team, header):
    reply = team.editor.browser.get(f"/api/v1/investigations/{team.id}/members/", headers={"Authorization": header})
    assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")


def test_an_inactive_accounts_token_is_refused(team):
    secret = team.editor.token(write=False)
    User.objects.update(is_active=False)
    assert call(secret, team.id) == 401


def test_the_command_prints_a_token(team, leadline):
    reader, writer = (leadline("token", "Viewer@example.org", *flag).stdout.strip() for flag in [(), ("--write",)])
    assert [call(reader, team.id), call(reader, team.id, "DELETE"), call(writer, team.id, "DELETE")] == [200, 403, 204]
    assert "No account has the address" in leadline("token", "nobody@example.org").stderr
    assert "no such investigation" in leadline("token", "editor@example.org", "--investigation=7").stderr


def test_the_schema_describes_the_token(db, client):
    assert client.get("/api/v1/schema/").json()["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
