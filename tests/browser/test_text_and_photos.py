"""A reporter teaches a text model and ranks by it, then uploads photos, draws a box and sorts one."""

import pytest

from scoring.photos import is_installed
from tests.harness.processes import require
from tests.harness.tips import tip, tips_file

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def root(site, page, request):
    """An investigation whose list is a file of tips, with the page signed in."""
    email = f"{request.node.name[-20:]}@example.org"
    investigation = site.python(f"""
        import io
        from investigations.pipeline import suggest_recipe
        from investigations.selectors import albums, stored
        from investigations.services import accounts, datasets, investigations, recipes
        member = investigations.create(accounts.ensure_account({email!r}), "Tips")
        datasets.add(member, io.BytesIO({tips_file(40, marks={"routine": "(Reuters)"})!r}), "tips.csv")
        from tests.harness.processes import wait_for
        wait_for(lambda: albums.readings(member), "the file")
        table = stored.stored_table(albums.readings(member)["tips"].folder)
        recipes.change(member, lambda _: suggest_recipe({{"tips": table}}, "tips"), "chose the list")
        print(member.investigation_id)
    """)
    site.sign_in(page, email)
    return f"{site.url}/i/{investigation}/"


def test_from_texts_to_marked_words_on_a_lead(root, page, accessible):
    page.goto(f"{root}measures/text/")
    page.get_by_role("link", name="Teach a text model").click()
    page.locator("#id_name").fill("Urgency")
    accessible(page)
    page.get_by_role("button", name="Save and train").click()
    expect(page.get_by_text("Source marks (Reuters)").first).to_be_visible()
    accessible(page)
    page.get_by_role("button", name="Leave out “Source marks”").click()
    page.get_by_role("button", name="Add as a measure").click()
    page.get_by_role("button", name="Rank the leads").click()
    expect(page.get_by_role("button", name="Retrain")).to_be_visible()
    page.get_by_role("link", name="Score a text").click()
    page.get_by_label("Paste a text").fill(tip("urgent", 500))
    page.get_by_role("button", name="Score the text").click()
    accessible(page)
    page.get_by_role("button", name="routine").click()
    expect(page.get_by_role("status")).to_contain_text("for the next training")
    page.goto(f"{root}review/")
    expect(page.locator(".lead blockquote mark").first).to_be_visible()


def test_from_a_zip_to_boxes_and_classes(root, page, accessible):
    require(is_installed(), "the photos extra")
    from tests.harness.streets import street, zipped

    page.goto(f"{root}measures/photos/")
    content = zipped({f"{number}.png": street(number, car=True)[0] for number in range(2)})
    page.get_by_label("A zip of photos").set_input_files({"name": "a.zip", "mimeType": "", "buffer": content})
    page.get_by_label("Column of file names").select_option("tips/photo")
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="Teach a photo model").click()
    page.locator("#id_name").fill("Looks commercial")
    page.get_by_label("Classes to give by hand").fill("home, shop")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Sort photos").last.click()
    page.get_by_label("Class of 1.png").select_option("shop")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    page.reload()
    expect(page.get_by_label("Class of 1.png")).to_have_value("shop")
    accessible(page)

    page.get_by_role("link", name="Draw boxes on 0.png").click()
    page.get_by_label("Kind to draw").select_option("car")
    area = page.locator("#canvas").bounding_box()
    page.mouse.move(area["x"] + 0.6 * area["width"], area["y"] + 0.9 * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + 0.2 * area["width"], area["y"] + 0.7 * area["height"])
    page.mouse.up()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#canvas text")).to_have_text("car")
    expect(page.get_by_role("status")).to_contain_text("Saved the boxes")
    assert [edge.input_value() for edge in page.get_by_role("spinbutton").all()] == ["20", "70", "60", "90"]
    accessible(page)
