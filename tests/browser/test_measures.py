"""A reporter builds a measure and a filter from menus, and retrains with them."""

import pytest

from tests.browser.network import hold_next

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_menus_to_a_new_ranking(newsroom, accessible):
    page = newsroom.open("Rafael", "measures/")
    accessible(page)
    page.get_by_role("link", name="Add a measure").click()
    page.wait_for_load_state()  # A choice redraws nothing until htmx has loaded.
    preview = page.get_by_role("region", name="Preview")
    page.get_by_label("Only rows where").select_option("row:exemptions")
    expect(preview).to_contain_text("Fill in “Value”")
    # The redrawn menus arrive in the middle of her typing.
    held = hold_next(page, page.url)
    with page.expect_request(page.url):
        page.get_by_label("Test").select_option("contains")
    page.get_by_label("Value").press_sequentially("OV")
    before = page.get_by_label("Value").element_handle()
    held[0].continue_()
    before.wait_for_element_state("hidden")
    page.keyboard.type("65")
    expect(preview).to_contain_text("where exemptions contains OV65")
    page.get_by_label("And where").select_option("row:property_address")
    expect(preview).to_contain_text("contains OV65 and property_address matched")
    accessible(page)
    page.get_by_label("Name").fill("Senior exemptions on rentals")
    page.get_by_role("button", name="Save the measure").click()

    page.get_by_role("link", name="Add a filter").click()
    page.wait_for_load_state()
    page.get_by_label("Drop leads where").select_option("Properties owned")
    page.get_by_label("Value").fill("0")
    expect(preview).to_contain_text("Drops")
    dropped = preview.locator("strong").inner_text().split()[1]
    page.get_by_role("button", name="Save the filter").click()
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_text(f"Dropped {dropped}")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("listitem").filter(has_text="Senior exemptions on rentals")).to_contain_text("0 to")

    page.get_by_role("link", name="Set up Homestead exemptions").click()
    page.wait_for_load_state()
    page.get_by_label("The type of rental").select_option("")
    expect(page.get_by_label("The type where the owner lives")).to_have_count(0)
    page.get_by_label("The type of rental").select_option("rental_type")
    expect(page.get_by_label("The type where the owner lives")).to_have_value("Room in own home")
    accessible(page)
