import socket
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from investigations.models import Activity, Invitation, Membership, User
from investigations.services import investigations, tokens

FORM = {"name": "Nadia Haddad", "password": "marble kettle orchard"}


def roles(email):
    return [member.role for member in Membership.objects.filter(user__email=email)]


def test_a_newcomer_joins_once_with_no_mail_server(team, invite, client, mailoutbox):
    link = invite("Nadia@Example.org", "viewer")
    assert link.split("/")[2] not in str(list(Invitation.objects.values()) + list(Activity.objects.values()))
    assert "Rentals" in client.get(link).text
    client.post(link, {**FORM, "email": "someone-else@example.org"})
    assert roles("nadia@example.org") == ["viewer"]
    assert "Nadia Haddad" in client.get(f"/i/{team.id}/people/").text
    assert Client().post(link, FORM).status_code == 404
    assert mailoutbox == []


def test_the_link_is_shown_once(team):
    browser = team.editor.browser
    first = browser.post(f"/i/{team.id}/people/invitations/", {"email": "n@example.org", "role": "viewer"}, follow=True)
    assert "/join/" in first.text
    assert "/join/" not in browser.get(f"/i/{team.id}/people/").text


def test_an_expired_a_withdrawn_and_a_replaced_link_are_dead(team, invite, client):
    expired, withdrawn, replaced = (invite(f"{name}@example.org") for name in ("late", "gone", "again"))
    Invitation.objects.filter(email="late@example.org").update(expires_at=timezone.now() - timedelta(seconds=1))
    team.editor.post(f"people/invitations/{Invitation.objects.get(email='gone@example.org').pk}/withdraw/")
    renewed = invite("again@example.org")
    assert [client.post(link, FORM).status_code for link in (expired, withdrawn, replaced)] == [404] * 3
    assert client.post(renewed, FORM).status_code == 302


@pytest.mark.parametrize("password", [None, "her own long password"])
def test_an_invitation_never_touches_an_existing_account(invite, client, signed_in, password):
    before = User.objects.create_user("nadia@example.org", password, "Nadia")
    assert "Sign in to join" in client.post(invite(before.email), FORM).text
    after = User.objects.get(pk=before.pk)
    assert (after.password, after.name) == (before.password, before.name)
    assert not signed_in(client)
    assert roles(before.email) == []


def test_an_existing_account_joins_by_pressing_the_button(team, invite):
    link = invite(team.outsider.user.email)
    team.outsider.browser.get(link)
    assert roles(team.outsider.user.email) == []
    team.outsider.browser.post(link)
    assert roles(team.outsider.user.email) == ["reporter"]


def test_the_link_is_no_use_to_another_account(team, invite):
    link = invite("nadia@example.org", "editor")
    assert team.outsider.browser.post(link).status_code == team.viewer.browser.post(link).status_code == 403
    assert (roles(team.outsider.user.email), roles(team.viewer.user.email)) == ([], ["viewer"])


def test_claiming_a_colleagues_address_opens_nothing_and_ends_with_her_reset(team, invite, leadline, signed_in):
    elsewhere = investigations.create(team.outsider.user, "Elsewhere").investigation_id
    invitee = {"email": "nadia@example.org", "role": "viewer"}
    claim = team.outsider.api("POST", f"/api/v1/investigations/{elsewhere}/invitations/", invitee).json()["link"]
    claimant = Client()
    claimant.post(claim, FORM)
    token = {"Authorization": f"Bearer {tokens.create(User.objects.get(email=invitee['email']), 'kept')}"}

    link = invite(invitee["email"])
    assert claimant.get(f"/i/{team.id}/people/").status_code == 404
    assert "Rentals" not in claimant.get("/").text + claimant.get("/account/").text

    nadia = Client()
    form = nadia.get(leadline("reset-password", invitee["email"]).stdout.strip()).url
    nadia.post(form, {"password1": "only she knows this", "password2": "only she knows this"})
    nadia.post(link)
    assert nadia.get(f"/i/{team.id}/people/").status_code == 200
    assert not signed_in(claimant)
    assert Client().get(f"/api/v1/investigations/{team.id}/members/", headers=token).status_code == 401


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"email": "nadia", "role": "viewer"}, "not an email address"),
        ({"email": "a@example.org\nBcc: b@example.org", "role": "viewer"}, "not an email address"),
        ({"email": "nadia@example.org", "role": "owner"}, "Choose a role"),
        ({"email": "Viewer@example.org", "role": "editor"}, "a member already"),
    ],
)
def test_a_bad_invitation_names_the_cause(team, form, cause):
    assert cause in team.editor.post("people/invitations/", form, headers={"HX-Request": "true"}).text
    assert not Invitation.objects.exists()


def test_with_a_mail_server_the_link_is_mailed_without_the_investigations_name(team, settings, mailoutbox):
    settings.SENDS_MAIL, settings.SITE_URL = True, "https://leads.example.org"
    issued = team.editor.api("POST", "invitations/", {"email": "nadia@example.org", "role": "viewer"}).json()
    [mail] = mailoutbox
    assert issued["mailed"]
    assert issued["link"].startswith("https://leads.example.org/join/")
    assert issued["link"] in mail.body
    assert mail.to == ["nadia@example.org"]
    assert "Rentals" not in mail.subject + mail.body


def test_when_the_mail_fails_the_editor_still_gets_the_link(team, settings, client):
    settings.SENDS_MAIL = True
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        host, port = silent.getsockname()
        settings.MAILERS = {"default": {"OPTIONS": {"host": host, "port": port}}}
        issued = team.editor.api("POST", "invitations/", {"email": "nadia@example.org", "role": "viewer"}).json()
    assert not issued["mailed"]
    assert client.get(issued["link"]).status_code == 200


def test_only_editors_see_invitations(team, invite):
    invite("nadia@example.org")
    [listed] = team.editor.api("GET", "invitations/").json()["results"]
    assert set(listed) == {"id", "email", "role", "invited_by", "expires_at"}
    assert "nadia@" not in team.reporter.get("people/").text
    assert team.reporter.api("GET", "invitations/").status_code == 403
    assert team.editor.api("DELETE", f"invitations/{listed['id']}/").status_code == 204
    assert not Invitation.objects.exists()
