"""An editor reads the model, leaves a measure out, goes back, and opens a lead from a plot."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_weights_to_a_lead(newsroom, accessible):
    page = newsroom.open("Edith", "model/")
    page.on("dialog", lambda dialog: dialog.accept())
    accessible(page)
    files = newsroom.open("Edith", "files/")
    page.get_by_role("switch").first.uncheck()
    expect(page.locator("#retraining")).to_contain_text("The recipe has changed")
    # Files offers Retrain as soon as it refreshes its lists, as it does while a newer file is read.
    files.locator("body").dispatch_event("uploaded")
    expect(files.get_by_role("button", name="Retrain")).to_be_visible()
    files.close()
    with page.expect_navigation():
        page.get_by_role("button", name="Retrain").click()
    expect(page.locator(".job")).to_have_count(0, timeout=60_000)  # Until then, any page may reload itself.
    expect(page.get_by_role("heading", name="Left out")).to_be_visible()

    tabs = page.get_by_role("navigation", name="Section")
    tabs.get_by_role("link", name="History").click()
    accessible(page)
    page.get_by_role("button", name="Use this one").click()
    expect(page.get_by_role("status")).to_contain_text("No label has changed")
    tabs.get_by_role("link", name="Settings").click()
    accessible(page)

    tabs.get_by_role("link", name="Plots").click()
    # A mean of ranks has its top 1% at the very edge, beside the axis.
    chart = page.locator(".histograms > div").filter(has=page.get_by_role("heading", name="PCA and autoencoder"))
    words, tick = (chart.locator("svg").get_by_text(text, exact=True).bounding_box() for text in ("Top 1%", "100%"))
    assert words["x"] + words["width"] <= tick["x"]
    dot = page.locator(".chart .mark-symbol.role-mark").first.locator("path").last
    dot.hover(force=True)
    name = page.locator("#vg-tooltip-element .value").first.inner_text()
    dot.click(force=True)
    expect(page).to_have_url(re.compile(r"/review/\?.*lead="))
    expect(page.get_by_role("heading", name=name)).to_be_visible()
