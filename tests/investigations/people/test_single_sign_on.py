"""Against a small OpenID Connect provider on loopback, with the settings read from the environment as in real use."""

import base64
import hashlib
import json
import re
import runpy
import threading
import time
import uuid
from html import unescape
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client

from investigations.models import Membership, User
from investigations.services import tokens
from investigations.services.accounts import create_first_account, first_account_path
from leadline.settings import accounts

KEY = rsa.generate_private_key(65537, 2048)
EMAIL, PASSWORD = "nadia@example.org", "marble kettle orchard"


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server.issuer
        endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token", "userinfo")}
        pages = {
            "/.well-known/openid-configuration": {"issuer": issuer, "jwks_uri": f"{issuer}/keys", **endpoints},
            "/keys": {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True) | {"kid": "1"}]},
            "/userinfo": self.server.claims,
        }
        self.reply(503 if self.server.down else 200, pages[self.path])

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (form["client_secret"], challenge.decode()) != ("secret", self.server.challenge):
            return self.reply(400, {"error": "invalid_grant"})
        claims = {"iss": self.server.issuer, "aud": "leadline", "exp": time.time() + 60, "jti": str(uuid.uuid4())}
        signed = jwt.encode(claims | self.server.claims, jwt.Key.load(KEY, "RS256"), "RS256", {"kid": "1"})
        return self.reply(200, {"access_token": "access", "token_type": "Bearer", "id_token": signed})

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider(db, settings, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.issuer, server.claims, server.down = f"http://127.0.0.1:{server.server_port}", {}, False
        variables = {
            "ISSUER": server.issuer,
            "CLIENT_ID": "leadline",
            "CLIENT_SECRET": "secret",
            "DOMAINS": "paper.example",
        }
        for name, value in variables.items():
            monkeypatch.setenv(f"LEADLINE_OIDC_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        settings.SOCIALACCOUNT_PROVIDERS = runpy.run_path(accounts.__file__)["SOCIALACCOUNT_PROVIDERS"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def sign_on(provider):
    """Press the button on a page, and come back from the provider as the person with these claims."""

    def journey(page="/account/sign-in/", client=None, button=None, state=None, **claims):
        client = client or Client()
        button = button or unescape(re.search(r'action="(/account/oidc/[^"]+)', client.get(page).text)[1])
        asked = dict(parse_qsl(urlsplit(client.post(button).url).query))
        provider.challenge = asked["code_challenge"]
        provider.claims = {"sub": "1", "email": EMAIL, "email_verified": True, "name": "Nadia Haddad"} | claims
        client.reply = client.get(
            asked["redirect_uri"], {"code": "code", "state": state or asked["state"]}, follow=True
        )
        return client

    return journey


def who(client):
    return (
        str(User.objects.get(pk=client.session["_auth_user_id"]).email) if "_auth_user_id" in client.session else None
    )


def test_an_invited_newcomer_signs_on_and_joins_by_the_link(invite, sign_on):
    link = invite(EMAIL)
    client = sign_on(link)
    assert client.reply.request["PATH_INFO"] == link
    assert not Membership.objects.filter(user__email=EMAIL).exists()
    client.post(link)
    assert Membership.objects.get(user__email=EMAIL).user.name == "Nadia Haddad"
    assert who(sign_on()) == EMAIL


def test_a_stranger_gets_no_account(sign_on):
    assert "Ask an editor to invite" in sign_on().reply.text
    assert not User.objects.exists()


@pytest.mark.parametrize("claims", [{"email_verified": False}, {"email": None}, {"aud": "other"}, {"state": "other"}])
def test_an_answer_that_proves_nothing_signs_nobody_in(sign_on, claims):
    User.objects.create_user(EMAIL, PASSWORD)
    client = sign_on(**claims)
    assert (who(client), 'class="notice error"' in client.reply.text) == (None, True)
    assert User.objects.get().check_password(PASSWORD)


def test_a_listed_domain_needs_no_verified_claim(sign_on):
    User.objects.create_user("nadia@paper.example")
    assert who(sign_on(email="Nadia@paper.example", email_verified=None)) == "nadia@paper.example"


def test_the_first_sign_on_shuts_out_whoever_claimed_the_address(invite, sign_on, signed_in, sign_in, client):
    client.post(invite(EMAIL), {"name": "Not Nadia", "password": PASSWORD})
    user = User.objects.get(email=EMAIL)
    tokens.create(user, "kept")
    assert signed_in(sign_on())
    assert (signed_in(client), signed_in(sign_in(EMAIL, PASSWORD)), user.tokens.count()) == (False, False, 0)


def test_a_proven_account_keeps_its_password(sign_on, sign_in, signed_in):
    create_first_account(first_account_path().split("/")[2], EMAIL, "Nadia", PASSWORD)
    assert signed_in(sign_on())
    assert signed_in(sign_in(EMAIL, PASSWORD))


def test_the_address_picks_the_account_whatever_the_id_or_the_session(team, sign_on):
    assert who(sign_on(email="editor@example.org", sub="1")) == "editor@example.org"
    assert who(sign_on(email="viewer@example.org", sub="1")) == "viewer@example.org"
    button = "/account/oidc/sso/?process=connect"
    assert who(sign_on(client=team.outsider.browser, button=button, email="viewer@example.org")) == "viewer@example.org"


def test_no_password_can_be_added_from_the_site(sign_on, settings, mailoutbox):
    settings.SENDS_MAIL = True
    User.objects.create_user(EMAIL)
    assert "you use single sign-on" in sign_on().get("/account/password/", follow=True).text
    Client().post("/account/password/forgotten/", {"email": EMAIL})
    assert mailoutbox == []
    assert first_account_path() is None


def test_a_provider_that_is_down_gets_a_message(provider, client):
    provider.down = True
    assert "cannot be reached" in client.post("/account/oidc/sso/", follow=True).text


def test_it_is_off_unless_set_up(db, client):
    assert "/oidc/" not in client.get("/account/sign-in/").text
    assert client.post("/account/oidc/sso/").status_code == 404


def test_whoever_waits_for_a_reset_mail_is_told_that_single_sign_on_gets_none(provider, settings):
    settings.SENDS_MAIL = True
    for address in ("forgotten", "mailed"):
        assert "signs in only with single sign-on" in Client().get(f"/account/password/{address}/").text
