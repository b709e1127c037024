import pytest

from investigations.errors import Forbidden, NotFound
from investigations.models import Activity, Invitation, Membership, Role, Token
from investigations.services import investigations, invitations, members, tokens


def test_a_new_role_holds_from_the_next_request(team):
    assert team.reporter.api("GET", "invitations/").status_code == 403
    team.editor.post(f"people/{team.reporter.member.pk}/role/", {"role": "editor"})
    assert team.reporter.api("GET", "invitations/").status_code == 200
    assert Activity.objects.get().text == "changed the role of reporter@example.org to editor"


def test_removal_takes_effect_at_once(team):
    browser = team.reporter.browser
    tokens.create(team.reporter.user, "limited", investigation_id=team.id)
    assert browser.get(f"/i/{team.id}/people/").status_code == 200
    assert team.editor.api("DELETE", f"members/{team.reporter.member.pk}/").status_code == 204
    assert browser.get(f"/i/{team.id}/people/").status_code == 404
    assert team.reporter.api("GET", "members/").status_code == 404
    assert not Token.objects.filter(name="limited").exists()


def test_the_only_editor_stays(team):
    own = f"members/{team.editor.member.pk}/"
    for attempt in [("PUT", own, {"role": "viewer"}), ("DELETE", own), ("DELETE", "members/me/")]:
        reply = team.editor.api(*attempt)
        assert (reply.status_code, "the only editor" in reply.text) == (400, True)
    team.editor.api("PUT", f"members/{team.viewer.member.pk}/", {"role": "editor"})
    assert team.editor.post("people/leave/").url == "/"
    assert Membership.objects.get(role=Role.EDITOR).user == team.viewer.user


def test_two_editors_cannot_unseat_each_other(team):
    members.change_role(team.editor.member, team.reporter.member.pk, Role.EDITOR)
    first, second = team.editor.member, team.reporter.member
    members.change_role(first, second.pk, Role.VIEWER)
    with pytest.raises(Forbidden):
        members.remove(second, team.viewer.member.pk)
    members.remove(first, second.pk)
    with pytest.raises(NotFound):
        members.remove(second, first.pk)


@pytest.mark.parametrize("step", [("PUT", {"role": "reporter"}), ("DELETE", None)])
def test_an_editors_links_die_with_her_role(team, invite, client, step):
    members.change_role(team.editor.member, team.reporter.member.pk, Role.EDITOR)
    hers, his = invite("way-back@example.org", "editor"), invite("nadia@example.org", by=team.reporter)
    team.reporter.api(step[0], f"members/{team.editor.member.pk}/", step[1])
    assert (client.get(hers).status_code, client.get(his).status_code) == (404, 200)


def test_anyone_may_leave_but_only_editors_remove(team):
    assert team.reporter.post(f"people/{team.viewer.member.pk}/remove/").status_code == 403
    assert team.viewer.api("DELETE", "members/me/").status_code == 204
    listed = team.reporter.api("GET", "members/").json()["results"]
    assert {member["email"] for member in listed} == {
        f"{part}@example.org" for part in ("editor", "reporter", "colleague")
    }


def test_ids_from_another_investigation_are_not_found(team):
    other = investigations.create(team.outsider.user, "Elsewhere")
    invitation = invitations.invite(other, "nadia@example.org", Role.VIEWER, "").invitation
    assert team.editor.api("PUT", f"members/{other.pk}/", {"role": "viewer"}).status_code == 404
    assert team.editor.api("DELETE", f"members/{other.pk}/").status_code == 404
    assert team.editor.api("DELETE", f"invitations/{invitation.pk}/").status_code == 404
    assert team.editor.api("DELETE", f"members/{10**30}/").status_code == 404
    assert Invitation.objects.exists()
