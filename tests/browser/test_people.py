"""An editor brings in a colleague, changes her role and removes her; the colleague makes a token."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_invitation_to_removal(site, new_page, accessible):
    editor, colleague = new_page(), new_page()
    site.sign_in(editor, "people-editor@example.org")
    editor.goto(site.url)
    editor.get_by_label("Name").fill("Contracts")
    editor.get_by_role("button", name="Start an investigation").click()
    editor.get_by_role("link", name="People", exact=True).click()
    editor.get_by_label("Email").fill("people-nadia@example.org")
    editor.get_by_role("button", name="Invite", exact=True).click()
    link = editor.locator("#invitation-link").inner_text()
    accessible(editor)
    editor.reload()

    colleague.goto(link)
    accessible(colleague)
    colleague.get_by_label("Your name").fill("Nadia Haddad")
    colleague.get_by_label("Password").fill("marble kettle orchard")
    colleague.get_by_role("button", name="Make my account and join").click()
    colleague.get_by_role("link", name="Nadia Haddad").click()
    colleague.get_by_role("button", name="Sign out").click()
    accessible(colleague)
    colleague.get_by_label("Email").fill("people-nadia@example.org")
    colleague.get_by_label("Password").fill("marble kettle orchard")
    colleague.get_by_role("button", name="Sign in").click()
    colleague.get_by_role("link", name="Nadia Haddad").click()
    colleague.get_by_label("What is it for?").fill("Notebook")
    colleague.get_by_role("button", name="Make a token").click()
    token = colleague.locator("#secret").inner_text()
    accessible(colleague)

    own = f"/api/v1/investigations/{editor.url.split('/')[4]}/members/me/"
    editor.reload()
    editor.get_by_role("combobox", name="Role of Nadia Haddad").select_option("viewer")
    editor.get_by_role("button", name="Save the role of Nadia Haddad").click()
    expect(editor.get_by_role("status")).to_contain_text("viewer")
    assert site.request(own, token).json()["role"] == "viewer"
    editor.on("dialog", lambda dialog: dialog.accept())
    editor.get_by_role("button", name="Remove Nadia Haddad").click()
    expect(editor.get_by_role("status")).to_contain_text("no longer a member")
    assert site.request(own, token).status == 404
