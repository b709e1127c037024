"""The Measures page."""

import re
import tomllib

from investigations.pipeline import parse_recipe
from investigations.selectors import recipes
from investigations.selectors.measures import Measures

LIVE = {"headers": {"HX-Request": "true"}}
SENIORS = {
    "kind": "summary",
    "dataset": "parcels",
    "how": "count",
    "where.0.subject": "row:exemptions",
    "where.0.test": "contains",
    "where.0.value": "OV65",
    "name": "<b>Seniors</b>",
}


def listed(person):
    return {measure.name: measure for measure in Measures(person.member).measures}


def as_drawn(page):
    """What a browser would post if nothing were touched."""
    form = dict(re.findall(r'<input type="(?:text|number)" id="[^"]+" name="([^"]+)" value="([^"]*)"', page))
    for name, options in re.findall(r'<select id="[^"]+" name="([^"]+)"(.*?)</select>', page, re.DOTALL):
        form[name] = re.search(r'value="([^"]*)" selected', options)[1]
    return form | {
        name: "on" * bool(checked) for name, checked in re.findall(r'"checkbox"[^>]*name="(.+?)"( checked)?', page)
    }


def test_before_there_is_a_list_it_leads_to_matches(team):
    assert "Go to Matches" in team.reporter.get("measures/").text
    assert "Once a reporter has chosen the list" in team.viewer.get("measures/").text


def test_a_measure_is_previewed_saved_and_ranked(example, work):
    before = recipes.current(example.reporter.member)
    preview = example.reporter.post("measures/new/", SENIORS, **LIVE).text
    assert "Number of rows in parcels where exemptions contains OV65" in preview
    assert "Highest" in preview
    assert recipes.current(example.reporter.member) == before

    assert example.reporter.post("measures/new/", SENIORS).status_code == 302
    page = example.viewer.get("measures/").text
    assert "&lt;b&gt;Seniors" in page
    assert "At the next retrain" in page
    assert "Remove" not in page
    example.reporter.post("retrain/")
    work()
    assert listed(example.viewer)["<b>Seniors</b>"].found["highest"] >= 1


def test_a_refused_measure_keeps_what_was_typed(example):
    reply = example.reporter.post("measures/new/", SENIORS | {"name": "Properties owned"})
    assert reply.status_code == 400
    assert "already a measure called" in reply.text
    assert as_drawn(reply.text)["where.0.value"] == "OV65"
    assert (
        "“Value” still needs an answer" in example.reporter.post("measures/new/", SENIORS | {"where.0.value": ""}).text
    )


def test_a_cleared_condition_spares_the_next_and_one_whose_column_is_gone_is_not_dropped(example):
    second = {"where.1.subject": "row:condition", "where.1.test": "is", "where.1.value": "Poor"}
    cleared = example.reporter.post("measures/new/", SENIORS | second | {"where.0.subject": ""}, **LIVE)
    assert "parcels where condition is Poor" in cleared.text
    stale = example.reporter.post("measures/new/", SENIORS | second | {"where.0.subject": "row:renamed"})
    assert (stale.status_code, as_drawn(stale.text)["where.0.subject"]) == (400, "row:renamed")


def test_every_kind_can_be_built_and_survives_its_edit_form_unchanged(example):
    forms = [
        SENIORS | {"name": "Either", "where.0.value": "OV65 | DV", "where.1.subject": "row:owner_name"},
        {"kind": "summary", "dataset": "parcels", "how": "maximum", "column": "sale_date", "name": "Sold"},
        {"kind": "days_between", "start": "Sold", "end": "issued"},
        {"kind": "prefix", "of": "rental_zip", "length": "3", "name": "ZIP3", "ranked": ""},
        {"kind": "rarity", "of": "ZIP3"},
        {"kind": "fill", "of": "Average property value", "by.0": "rental_zip", "by.1": "ZIP3", "zero_is_missing": "on"},
        {"kind": "relative", "of": "Total exempted", "by": "ZIP3", "centre": "median"},
        {"kind": "arithmetic", "how": "ratio", "of.0": "Total exempted", "of.1": "Properties owned"},
    ]
    for form in forms:
        assert "notice error" not in example.reporter.post("measures/new/", form, **LIVE).text
        assert example.reporter.post("measures/new/", form).status_code == 302
    before, browser = recipes.current(example.reporter.member), example.reporter.browser
    assert [measure.kind for measure in before.measures[-8:]] == [form["kind"] for form in forms]
    for measure in listed(example.reporter).values():
        address = f"/i/{example.id}/measures/{measure.id}/"
        assert browser.post(address, as_drawn(browser.get(address).text)).status_code == 302
    assert recipes.current(example.reporter.member) == before


def test_a_filter_is_previewed_and_counts_what_it_dropped(example, work):
    form = {"of": "Homestead exemptions", "test": "is", "value": "0"}
    promised = re.search(r"Drops (\d+) of", example.reporter.post("measures/filters/new/", form, **LIVE).text)[1]
    example.reporter.post("measures/filters/new/", form)
    example.reporter.post("retrain/")
    work()
    assert int(promised) > 0
    assert f"Dropped {promised}" in example.viewer.get("measures/").text
    (rule,) = Measures(example.reporter.member).filters
    example.reporter.post(f"measures/filters/{rule.id}/remove/")
    assert not recipes.current(example.reporter.member).filters


def test_a_starter_shows_its_guesses_and_adds_its_measures(example):
    before = listed(example.reporter)
    example.reporter.post(f"measures/{before['Total exempted'].id}/remove/")
    assert "Total exempted" not in listed(example.reporter)
    form = as_drawn(example.reporter.get("measures/starters/homestead/").text)
    assert (form["code"], form["lived_in"]) == ("HS", "Room in own home")
    assert "needs an answer" in example.reporter.post("measures/starters/homestead/", form | {"code": ""}).text
    example.reporter.post("measures/starters/homestead/", form)
    assert list(listed(example.reporter)) == list(before)


def test_the_recipe_downloads_as_toml(example):
    text = example.reporter.get("measures/recipe.toml").getvalue().decode()
    assert parse_recipe(tomllib.loads(text)) == recipes.current(example.reporter.member)


def test_the_preview_says_when_is_passes_over_cells_that_list_several_values(example):
    def preview(test):
        form = SENIORS | {"where.0.test": test, "where.0.value": "HS"}
        return example.reporter.post("measures/new/", form, **LIVE).text

    assert "leaves out cells that say more, such as “HS, " in preview("is")
    assert "leaves out" not in preview("has_word")
