"""Two reporters at once, by keyboard; and the editor's day."""

import csv
import re

import pytest

from tests.browser.network import await_routes, forgive, hold_next

expect = pytest.importorskip("playwright.sync_api").expect


def shows(page, lead):
    expect(page.locator("article.lead")).to_have_attribute("data-lead", lead)


def labels(newsroom, lead):
    return {label["user"]["name"]: label["value"] for label in newsroom.api(f"leads/{lead}/").json()["labels"]}


def at_the_desk(newsroom, name):
    """Her review page, once a next lead is kept for her."""
    page = newsroom.open(name, "files/")
    page.clock.install()  # It runs as usual, but can be put forward.
    with page.expect_response("**/hold/"):
        page.get_by_role("link", name="Review", exact=True).click()
    return page


@pytest.mark.both_databases
def test_two_reporters_at_once(newsroom, accessible):
    leads = [lead["id"] for lead in newsroom.api("leads/").json()["results"]]
    rafael = at_the_desk(newsroom, "Rafael")
    cora = at_the_desk(newsroom, "Cora")
    shows(rafael, leads[0])
    shows(cora, leads[2])
    expect(cora.get_by_text("Rafael is looking")).to_be_visible()
    accessible(cora)

    # A lead that came back to the queue with his old label is not stepped over.
    rafael.locator(f'li[data-lead="{leads[4]}"]').evaluate("row => (row.dataset.label = '5')")

    # His next lead is shown before the server has heard that he moved on.
    held = hold_next(rafael, "**/hold/")
    with rafael.expect_request("**/hold/"):
        rafael.keyboard.press("t")
    shows(rafael, leads[1])

    # Quick keys act in turn, and the queue steps over the lead that Cora has open and the one kept for her.
    rafael.keyboard.type("37")
    held[0].continue_()
    shows(rafael, leads[5])
    rafael.route("**/hold/", lambda route: route.abort("internetdisconnected"))  # So that no next lead is at hand.
    rafael.keyboard.press("z")
    shows(rafael, leads[4])
    assert [labels(newsroom, lead) for lead in leads[:5]] == [{"Rafael": 10}, {"Rafael": 3}, {}, {}, {}]

    cora.keyboard.type("kk")
    shows(cora, leads[0])
    expect(cora.get_by_text("1 colleague has labelled this lead")).to_be_visible()
    cora.keyboard.press("c")
    cora.keyboard.type("2 of these look like a duplex")
    cora.keyboard.press("Control+Enter")
    expect(cora.locator(".list").get_by_text("2 of these look like a duplex")).to_be_in_viewport()

    # A reply that arrives while she writes does not turn the rest of her note into keys.
    held = hold_next(cora, f"**/leads/{leads[0]}/")
    with cora.expect_request(f"**/leads/{leads[0]}/"):
        cora.keyboard.type("accalled ")
    held[0].continue_()
    expect(cora.get_by_text("Cora took it")).to_be_visible()
    cora.keyboard.type("at 5")
    expect(cora.locator("#note")).to_have_value("called at 5")
    cora.keyboard.press("Escape")

    cora.keyboard.type("]n")
    expect(cora.get_by_text("Different, says Cora")).to_be_visible()
    expect(cora.get_by_text("do not reflect a verdict")).to_be_visible()
    expect(cora.locator(".record.apart .compared dd").first).to_have_css("text-decoration-line", "line-through")
    expect(cora.locator(".compared dd").first).to_have_css("text-decoration-line", "none")
    cora.keyboard.press("z")
    expect(cora.get_by_text("Different, says Cora")).to_have_count(0)
    cora.keyboard.type("4k")
    expect(cora.get_by_text("Rafael: 10")).to_be_visible()
    assert newsroom.api(f"leads/{leads[0]}/").json()["assignee"]["name"] == "Cora"

    # A label that could not be saved says so, and is neither lost nor overwritten by keys meant for later leads.
    rafael.context.set_offline(True)
    rafael.keyboard.type("982x")
    expect(rafael.get_by_role("button", name="Act on 1")).to_be_visible()
    expect(rafael.locator("#unsaved")).to_contain_text("Your label was not saved")

    # The page tries again by itself, also while a proxy answers for the server.
    rafael.route("**/label/", lambda route: route.fulfill(status=502))
    rafael.context.set_offline(False)
    await_routes(rafael)
    rafael.clock.fast_forward(5000)
    expect(rafael.locator("#unsaved")).to_contain_text("went wrong on the server")
    rafael.unroute("**/label/")
    rafael.clock.fast_forward(5000)
    expect(rafael.locator("#unsaved")).to_be_hidden()
    assert labels(newsroom, leads[4]) == {"Rafael": 9}

    # A refusal waits for his click.
    rafael.route("**/label/", lambda route: route.fulfill(status=403, content_type="text/plain", body="Not now."))
    await_routes(rafael)
    rafael.locator(".scale").get_by_role("button", name="9").click()
    expect(rafael.locator("#unsaved")).to_contain_text("Not now.")
    rafael.unroute("**/label/")
    rafael.locator("#unsaved button").click()
    expect(rafael.locator("#unsaved")).to_be_hidden()
    rafael.unroute("**/hold/")

    # His retrain does not reshuffle her queue.
    rafael.get_by_role("button", name="Retrain").click()
    expect(rafael.get_by_role("status")).to_contain_text("Retrained on 3 labelled leads")
    cora.keyboard.type("jj")
    shows(cora, leads[2])
    expect(cora.locator(".lead-head .stats")).to_contain_text(re.compile(r"Rank\s*3"))
    # Last, since the browser may report a stopped request some time after it.
    forgive(rafael, "ERR_INTERNET_DISCONNECTED", "status of 502", "status of 403")


def test_the_editors_day(newsroom, accessible):
    leads = newsroom.api("leads/").json()["results"]
    for name, key in [("Rafael", "9"), ("Cora", "2")]:
        reporter = newsroom.open(name, f"review/?all&lead={leads[0]['id']}")
        with reporter.expect_response("**/label/"):
            reporter.keyboard.press(key)

    edith = newsroom.open("Edith", "disagreements/")
    accessible(edith)
    edith.get_by_role("spinbutton").fill("8")
    edith.get_by_role("button", name="Settle").click()
    expect(edith.get_by_text("No disagreements")).to_be_visible()

    edith.get_by_role("link", name="Records requests").click()
    edith.get_by_label("Agency").fill("Appraisal district")
    edith.get_by_label("Sent").fill("2020-01-06")
    edith.get_by_label("Due").fill("2020-01-20")
    edith.get_by_role("button", name="Record request").click()
    accessible(edith)
    edith.get_by_role("link", name="Tick leads in the list").click()
    expect(edith.locator("#rows li[aria-current]")).to_be_visible()
    edith.keyboard.type("xjx")
    edith.get_by_role("button", name="Act on 2").click()
    accessible(edith)
    edith.get_by_role("button", name="Add to request").click()
    expect(edith.get_by_role("status")).to_contain_text("Added 2 leads to the records request to")

    edith.get_by_role("link", name="Desk").click()
    expect(edith.get_by_text("Due 20 Jan 2020")).to_be_visible()
    accessible(edith)
    edith.get_by_role("link", name="2 Records requested").click()
    edith.locator("#pane").get_by_role("combobox", name="Status").select_option("Confirmed")
    edith.locator("#pane").get_by_role("button", name="Set status").click()
    expect(edith.locator("#rows").get_by_text("Confirmed")).to_be_visible()

    edith.get_by_role("button", name="Filter and sort").click()
    edith.locator("#filters").get_by_role("combobox", name="Status").select_option("Any")
    edith.get_by_role("combobox", name="Measure").select_option("Team's label")
    edith.get_by_role("textbox", name="Value").fill("8")
    accessible(edith)
    edith.get_by_role("button", name="Show leads").click()
    expect(edith).to_have_url(re.compile(r"review/\?where=team_label%3E%3D8$"))
    edith.get_by_role("button", name="Export").click()
    with edith.expect_download() as download:
        edith.get_by_role("button", name="Download CSV").click()
    [row] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (row["name"], row["status"], row["team_label"]) == (leads[0]["name"], "confirmed", "8")


def test_on_a_phone_in_the_dark_and_the_api_docs(newsroom, accessible):
    page = newsroom.open("Rafael", "review/", viewport={"width": 375, "height": 740}, color_scheme="dark")
    expect(page.locator("article.lead")).to_be_hidden()
    page.locator("#rows a").nth(1).click()
    expect(page.get_by_role("button", name="10", exact=True)).to_be_in_viewport()
    accessible(page)
    tabs = page.locator(".masthead nav a").evaluate_all("links => links.map(link => link.href)")
    for url in tabs:
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, url

    page.goto(f"{newsroom.site.url}/api/v1/docs/")
    page.get_by_text("The list, best score first").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
