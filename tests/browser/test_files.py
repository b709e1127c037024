"""A reporter drops in her files, answers a question, and looks through the rows."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

PERMITS = "Alder County permits\npermit_no,owner,issued,fee\n" + "".join(
    f"{number:03},Owner {chr(65 + number)},0{number % 9 + 1}/10/2024,${number**3}.50\n" for number in range(20)
)


def file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def test_from_upload_to_rows(site, page, accessible):
    site.sign_in(page, "files-editor@example.org")
    page.goto(site.url)
    page.get_by_label("Name").fill("Rentals")
    page.get_by_role("button", name="Start an investigation").click()
    accessible(page)
    page.get_by_label("Drop your list here").set_input_files(file("permits.csv", PERMITS))
    page.get_by_label("Drop other files here").set_input_files([file("roll.csv", "a\n1\n"), file("scan.pdf", "%PDF-1")])
    expect(page.get_by_text("It is a PDF")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("1 row and 1 column.")).to_be_visible(timeout=30_000)
    page.get_by_role("link", name="Answer the question").click()
    accessible(page)

    page.get_by_label("1 October 2024").check()
    page.get_by_role("button", name="Save answer").click()
    expect(page.get_by_title("Read as 1 October 2024")).to_be_visible(timeout=30_000)
    page.get_by_role("link", name="Columns").click()
    expect(page.get_by_role("img", name="How the values of fee are spread")).to_be_visible()
    accessible(page)

    page.get_by_role("link", name="Rows").click()
    page.get_by_role("link", name="fee").click()
    expect(page.locator("tbody tr").first).to_contain_text("$6859.50")
    page.get_by_label("Search the rows").fill("owner 007")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("1 of 20 rows")
    accessible(page)

    page.get_by_role("link", name="Receipt").click()
    page.get_by_label("Drop the newer file here").set_input_files(file("june.csv", PERMITS + "020,Owner U,,\n"))
    expect(page.get_by_text("The file before it had 20 rows.")).to_be_visible(timeout=30_000)
