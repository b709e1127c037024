"""An editor fits a formula, reads the ratio study, makes the ranking fail its audit, and accepts it."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_a_formula_to_a_failed_audit(example_newsroom, accessible):
    page = example_newsroom.open("Edith", "model/formula/")
    page.get_by_role("link", name="New formula").click()
    expect(page.get_by_label("Number to explain")).to_have_value("sale_price")
    expect(page.get_by_role("checkbox", name="assessed_value")).not_to_be_checked()
    page.get_by_label("Most terms").fill("2")
    page.get_by_role("button", name="Fit the formula").click()
    expect(page.locator(".errorlist")).to_contain_text("“Sale price” is taken")
    page.errors.clear()
    accessible(page)
    page.get_by_label("Name", exact=True).fill("Short & simple")
    page.get_by_role("button", name="Fit the formula").click()
    expect(page.get_by_role("heading", name="The formula, in 2 terms")).to_be_visible(timeout=90_000)
    expect(page.locator(".chart svg")).to_have_count(9, timeout=30_000)
    accessible(page)

    tabs = page.get_by_role("navigation", name="Section")
    tabs.get_by_role("link", name="Ratio study").click()
    expect(page.locator(".chart .mark-symbol path")).to_have_count(10, timeout=30_000)
    accessible(page)

    tabs.get_by_role("link", name="Audit").click()
    page.get_by_label("Mark for Total exempted").select_option("sensitive")
    page.get_by_role("button", name="Save the marks and audit").click()
    expect(page.get_by_role("button", name="Leave out “Total exempted”")).to_be_visible(timeout=60_000)
    page.get_by_role("button", name="Retrain", exact=True).click()
    expect(page.get_by_text("has not taken over the queue")).to_be_visible(timeout=60_000)
    accessible(page)
    page.get_by_label("Or say why").fill("The amount is the story")
    page.get_by_role("button", name="Accept this ranking").click()
    expect(page.get_by_text("The queue now follows this ranking")).to_be_visible()
