import base64
import re
import time
from datetime import datetime, timedelta

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.test import Client

from investigations.models import User
from investigations.services import tokens

EMAIL, PASSWORD = "nadia@example.org", "marble kettle orchard"
NEW = {"password1": "copper lantern meadow", "password2": "copper lantern meadow"}


@pytest.fixture(autouse=True)
def nadia(db):
    return User.objects.create_user(EMAIL, PASSWORD)


@pytest.fixture
def recovery_codes(sign_in):
    """Turn the second factor on, through its pages."""
    client = sign_in(EMAIL, PASSWORD)
    confirm = client.get("/account/second-factor/totp/activate/").url
    page = client.post(confirm, {"password": PASSWORD}, follow=True)
    key = base64.b32decode(re.search(r'id="key">([^<]+)', page.text)[1])
    code = TOTP(key, 6, SHA1(), 30).generate(time.time()).decode()
    page = client.post(page.request["PATH_INFO"], {"code": code}, follow=True)
    return re.search(r"<pre>([^<]+)", page.text)[1].split()


def reset(link):
    client = Client()
    client.post(client.get(link).url, NEW)
    return client


def test_a_wrong_password_and_an_unknown_address_get_the_same_answer(sign_in, signed_in):
    for client in (sign_in(EMAIL, "wrong"), sign_in("nobody@example.org", "wrong")):
        assert "That address and password do not match." in client.reply.text
        assert not signed_in(client)


def test_five_wrong_passwords_lock_the_address_and_no_other(sign_in, signed_in):
    User.objects.create_user("other@example.org", PASSWORD)
    for email in [EMAIL, EMAIL.upper(), EMAIL.title(), EMAIL, EMAIL]:
        sign_in(email, "wrong")
    locked = sign_in(EMAIL, PASSWORD)
    assert "Too many wrong attempts" in locked.reply.text
    assert not signed_in(locked)
    assert signed_in(sign_in("other@example.org", PASSWORD))


def test_signing_in_leads_only_to_this_site(client):
    form = {"login": EMAIL, "password": PASSWORD}
    assert client.post("/account/sign-in/", {**form, "next": "https://elsewhere.example/"}).url == "/"
    assert Client().post("/account/sign-in/", {**form, "next": "/account/"}).url == "/account/"


def test_changing_the_password_signs_other_browsers_out(sign_in, signed_in):
    here, there = sign_in(EMAIL, PASSWORD), sign_in(EMAIL, PASSWORD)
    assert here.post("/account/password/", {"oldpassword": PASSWORD, **NEW}).url == "/account/"
    assert (signed_in(here), signed_in(there)) == (True, False)


def test_without_a_mail_server_the_page_names_the_command(client, mailoutbox):
    assert "leadline reset-password" in client.post("/account/password/forgotten/", {"email": EMAIL}).text
    assert mailoutbox == []


def test_a_mailed_link_resets_once_and_ends_sessions_and_tokens(nadia, settings, mailoutbox, sign_in, signed_in):
    settings.SENDS_MAIL, settings.SITE_URL = True, "https://leads.example.org"
    earlier = sign_in(EMAIL, PASSWORD)
    tokens.create(nadia, "old")
    replies = [Client().post("/account/password/forgotten/", {"email": to}) for to in (EMAIL, "nobody@example.org")]
    assert replies[0].url == replies[1].url
    [mail] = mailoutbox
    link = re.search(r"https://leads.example.org(/\S+)", mail.body)[1]
    assert signed_in(reset(link))
    assert (signed_in(earlier), nadia.tokens.count()) == (False, 0)
    assert "no longer works" in Client().get(link).text


def test_a_reset_link_expires(leadline, client, monkeypatch):
    link = leadline("reset-password", EMAIL).stdout.strip()
    monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda self: datetime.now() + timedelta(hours=5))
    assert "no longer works" in client.get(link).text


def test_a_reset_lifts_the_lock_on_the_address(leadline, sign_in, signed_in):
    for _ in range(5):
        sign_in(EMAIL, "wrong")
    reset(leadline("reset-password", EMAIL).stdout.strip())
    assert signed_in(sign_in(EMAIL, NEW["password1"]))


def test_a_reset_does_not_stand_in_the_way_of_a_second_factor(nadia, settings, mailoutbox, request):
    settings.SENDS_MAIL = True
    Client().post("/account/password/forgotten/", {"email": EMAIL})
    assert len(mailoutbox) == 1
    assert len(request.getfixturevalue("recovery_codes")) == 10


def test_with_a_second_factor_the_password_is_not_enough(recovery_codes, sign_in, signed_in):
    for code, admitted in [("00000000", False), (recovery_codes[0], True), (recovery_codes[0], False)]:
        client = sign_in(EMAIL, PASSWORD)
        client.post(client.reply.url, {"code": code})
        assert signed_in(client) == admitted


def test_a_reset_keeps_the_second_factor_unless_the_command_removes_it(recovery_codes, leadline, signed_in):
    assert not signed_in(reset(leadline("reset-password", EMAIL).stdout.strip()))
    assert signed_in(reset(leadline("reset-password", EMAIL, "--second-factor").stdout.strip()))
