"""A reporter changes how a county is matched, judges a doubtful pair, and takes the rows that did not match."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_the_form_to_the_unmatched_rows(newsroom, accessible):
    page = newsroom.open("Rafael", "matches/")
    page.get_by_role("link", name="Change what is matched").click()

    parcels = page.get_by_role("region", name="parcels.csv")
    fields = parcels.locator(".match-field[role=group]")
    before = fields.count()
    parcels.get_by_role("button", name="Add a field").click()
    expect(fields).to_have_count(before + 1)
    fields.last.get_by_label("In permits, add a column").select_option(index=1)
    expect(fields.last.get_by_label("In permits, column 1")).to_be_visible()
    fields.last.get_by_role("button", name="Remove").click()
    expect(fields).to_have_count(before)
    parcels.get_by_label("Another value to ignore").fill("RETIRED")
    page.keyboard.press("Enter")
    expect(parcels.get_by_role("checkbox", name="RETIRED")).to_be_checked()
    parcels.get_by_text("Advanced").click()
    parcels.get_by_label("Cut-off").fill("60")
    accessible(page)

    page.get_by_role("button", name="Find matches").click()
    expect(page.get_by_role("heading", name="Just above 60%")).to_be_visible(timeout=120_000)
    different = page.get_by_role("button", name="Different").first
    different.click()
    expect(different).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_text("1 verdict is not in the scores yet")).to_be_visible()
    expect(page.locator(".chart svg")).to_be_visible()
    accessible(page)

    page.get_by_role("link", name="that did not").first.click()
    count = int(page.get_by_role("heading", level=1).inner_text().split()[0])
    accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert len(download.value.path().read_text().splitlines()) == count + 1
