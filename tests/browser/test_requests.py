"""Parts of a page that are fetched again, when the server is slow, refuses or cannot be reached."""

import pytest

from tests.browser.network import forgive, hold_next

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_failure_is_told_and_changes_nothing(newsroom):
    page = newsroom.open("Rafael", "matches/")
    toast, pairs, show = page.locator("#toast"), page.locator("#pairs"), page.get_by_role("button", name="Show")
    expect(show).to_be_visible()
    before = pairs.inner_text()

    quoted = 'No row is called <p id="pairs" hx-swap-oob="true">this</p>.'
    for status, kind, told in [(400, "text/plain", quoted), (500, "text/html", "Something went wrong on the server")]:
        held = hold_next(page, "**/pairs/?*")
        with page.expect_request("**/pairs/?*"):
            show.click()
        expect(pairs).to_contain_text("The closest calls")
        held[0].fulfill(status=status, content_type=kind, body=quoted)
        expect(toast).to_contain_text(told)
        assert pairs.inner_text() == before

    page.context.set_offline(True)
    show.click()
    expect(toast).to_contain_text("Leadline cannot be reached")
    page.context.set_offline(False)

    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Same").first.click()
    expect(toast).to_contain_text("You are signed out")
    assert pairs.inner_text() == before
    forgive(page, "status of 400", "status of 500", "status of 403", "ERR_INTERNET_DISCONNECTED", "Failed to fetch")


def test_a_script_in_a_reply_is_not_run(newsroom):
    page = newsroom.open("Rafael", "matches/")
    reply = '<p>Redrawn</p><script src="/static/vendor/vega.min.js"></script><script>document.title = "Ran"</script>'
    page.route("**/pairs/?*", lambda route: route.fulfill(content_type="text/html", body=reply))
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#pairs")).to_have_text("Redrawn")
    expect(page.locator("#pairs script")).to_have_count(0)


def test_a_slow_switch_ends_as_it_was_left(newsroom):
    page = newsroom.open("Rafael", "model/")
    page.clock.install()
    switch = page.get_by_role("switch").first
    held = hold_next(page, "**/model/use/")
    with page.expect_request("**/model/use/"):
        switch.uncheck()
    switch.check()
    switch.uncheck()
    page.clock.fast_forward("10:00")
    with page.expect_response(lambda reply: reply.request is not held[0].request) as last:
        held[0].continue_()
    assert "use=" not in last.value.request.post_data
    expect(page.locator("#retraining")).to_contain_text("The recipe has changed")
    expect(page.locator("#toast")).to_be_hidden()


def test_a_double_click_gives_one_verdict(newsroom):
    page = newsroom.open("Rafael", "matches/")
    page.get_by_label("Pairs around").fill("40")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("heading", name="Just above 40%")).to_be_visible()
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    held = hold_next(page, "**/pairs/?*")
    different = page.get_by_role("button", name="Different").first
    with page.expect_request("**/pairs/?*"):
        different.dblclick()
    expect(different).to_have_attribute("aria-pressed", "false")
    held[0].continue_()
    expect(different).to_have_attribute("aria-pressed", "true")
    expect(different).to_be_focused()

    shown = page.locator(".pair").count()
    page.get_by_role("button", name="More pairs").click()
    expect(page.locator(".pair").nth(shown)).to_be_visible()
    expect(page.get_by_role("heading", name="Just above 40%")).to_be_visible()
    assert len(posts) == 1


def test_each_part_of_the_matching_form_is_redrawn_in_its_place(newsroom, site):
    site.python(f"""
        import io
        from investigations.models import Membership
        from investigations.services import datasets
        member = Membership.objects.get(investigation={newsroom.id!r}, role="editor")
        datasets.add(member, io.BytesIO(b"owner_name,city\\nAda Byron,Alder\\nMary Smith,Birch\\n"), "2024.csv")
    """)
    newsroom.finish_jobs()
    page = newsroom.open("Rafael", "matches/")
    page.get_by_role("link", name="Change what is matched").click()

    # This file's name looks like a number, and must reach the server as it is.
    card = page.get_by_role("region", name="2024.csv")
    card.get_by_role("checkbox").check()
    fields = card.locator(".match-field[role=group]")
    expect(fields.first).to_be_visible()
    before = fields.count()
    card.get_by_role("button", name="Add a field").click()
    expect(fields).to_have_count(before + 1)
    card.get_by_role("button", name="Remove field 1").click()
    expect(fields).to_have_count(before)

    card.get_by_text("Advanced").click()
    card.get_by_label("Key of 2024, add a column").select_option("city")
    expect(card.get_by_label("Key of 2024, column 1")).to_be_visible()
    page.get_by_label("Key of permits, add a column").select_option(index=1)
    expect(page.get_by_label("Key of permits, column 1")).to_be_visible()
    expect(page.get_by_label("Key of permits, add a column")).to_have_count(1)

    page.get_by_label("Your list").select_option("parcels")
    expect(page.get_by_text("Your list so far is permits")).to_be_visible()
    expect(page.locator("#matching")).to_have_count(1)


def test_going_back_is_left_to_the_browser(newsroom):
    page = newsroom.open("Rafael", "matches/")
    expect(page.get_by_role("heading", name="The closest calls")).to_be_visible()
    # htmx marks the entries that it means to restore by itself, without their styles and scripts.
    assert page.evaluate("history.state") is None
    page.get_by_role("link", name="Review", exact=True).click()
    page.go_back()
    expect(page.locator(".chart svg")).to_be_visible()
    expect(page.get_by_role("heading", name="The closest calls")).to_be_visible()
