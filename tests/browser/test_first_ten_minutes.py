"""A new installation, from the printed link to an export; and then next month's file."""

import csv
import re

import pytest

from investigations.pipeline.example import write_county
from tests.harness.processes import wait_for
from tests.harness.site import Site

expect = pytest.importorskip("playwright.sync_api").expect


def test_the_first_ten_minutes_and_next_month(tmp_path, page, accessible):
    write_county(tmp_path, permits=100)
    with Site(tmp_path / "site") as site:
        site.start()
        wait_for(lambda: "/start/" in site.log.read_text(), "the first-account link")
        page.goto(re.search(r"http\S+/start/\S+", site.log.read_text())[0])
        page.get_by_label("Your name").fill("Edith Okafor")
        page.get_by_label("Email").fill("edith@example.org")
        page.get_by_label("Password").fill("marble kettle orchard")
        page.get_by_role("button", name="Make my account").click()
        accessible(page)
        page.get_by_label("Name").fill("Rentals")
        page.get_by_role("button", name="Start an investigation").click()

        page.get_by_label("Drop your list here").set_input_files(tmp_path / "permits.csv")
        page.get_by_label("Drop other files here").set_input_files(tmp_path / "parcels.csv")
        expect(page.get_by_text(re.compile(r"[\d,]+ rows and \d+ columns"))).to_have_count(2)
        page.get_by_role("link", name="set up the matching").click()
        expect(page.locator(".match-field[role=group]")).to_have_count(3)
        page.get_by_role("button", name="Find matches").click()
        expect(page.get_by_role("link", name="that did not")).to_be_visible(timeout=120_000)

        page.get_by_role("link", name="Review", exact=True).click()
        expect(page.locator("#rows li[aria-current]")).to_be_visible()
        expect(page.get_by_role("heading", name="parcels.csv")).to_be_visible()
        first = page.locator("article.lead").get_attribute("data-lead")
        page.keyboard.type("t0081")
        page.get_by_role("button", name="Retrain").click()
        expect(page.get_by_role("status")).to_contain_text("Retrained on 5 labelled leads")
        page.get_by_role("link", name="What the model weighs").click()
        expect(page.get_by_text("Overall unusualness").first).to_be_visible()

        before = export(page)
        assert sorted(row["label"] for row in before.values() if row["label"]) == ["0", "0", "1", "10", "8"]

        with (tmp_path / "permits.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        next(row for row in rows if row["permit_id"] == before[first]["key"])["issued"] = "2026-12-01"
        rows.append(
            rows[0]
            | {"permit_id": "STR-999999", "operator_name": "Zuleika Thistlewood", "mailing_address": "1 New Row"}
        )
        with (tmp_path / "next.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(reversed(rows))
        page.get_by_role("button", name="Close").click()
        page.get_by_role("link", name="Files").click()
        page.get_by_role("link", name="permits.csv").click()
        page.get_by_label("Drop the newer file here").set_input_files(tmp_path / "next.csv")
        expect(page.get_by_text("The file before it had 100 rows.")).to_be_visible()
        page.get_by_role("link", name="Review", exact=True).click()
        expect(page.get_by_text("A file has been replaced")).to_be_visible()
        page.get_by_role("button", name="Retrain").click()
        expect(page.get_by_role("status")).to_contain_text("Retrained on 5 labelled leads", timeout=120_000)
        expect(page.locator(f"#rows li[data-lead={first}]")).to_contain_text("Changed")

        after = export(page)
        assert [after[lead]["name"] for lead in after.keys() - before.keys()] == ["Zuleika Thistlewood"]
        assert (after[first]["label"], after[first]["changed"]) == ("10", "yes")

        page.get_by_role("button", name="Close").click()
        page.locator(f"#rows li[data-lead={first}] a").click()
        expect(page.locator("article.lead")).to_have_attribute("data-lead", first)
        page.keyboard.press("9")
        expect(page.locator(f"#rows li[data-lead={first}]")).not_to_contain_text("Changed")


def export(page):
    page.get_by_role("link", name="Review", exact=True).click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    return {row["id"]: row for row in csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())}
