"""The recipe, measures, filters and starters in the API."""

import pytest

from investigations.models import Investigation

ELECTRICITY = {"name": "Electricity", "kind": "summary", "dataset": "utilities", "how": "sum", "column": "monthly_kwh"}
PER_HOME = {"name": "Per home", "kind": "arithmetic", "how": "ratio", "of": ["Electricity", "Properties owned"]}


@pytest.fixture
def call(example):
    return lambda method, address, data=None: example.reporter.api(method, address, data, format="json")


def by_name(reply):
    return {measure["name"]: measure for measure in reply.json()["measures"]}


def test_renaming_a_measure_follows_through_and_one_in_use_cannot_be_removed(call):
    assert call("POST", "measures/", ELECTRICITY).status_code == 201
    call("POST", "measures/", PER_HOME)
    before = by_name(call("POST", "filters/", {"of": "Electricity", "test": "is", "value": 0}))
    recipe = call("GET", "recipe/").json()
    recipe["audit"]["marks"]["Electricity"] = "sensitive"
    assert call("PUT", "recipe/", recipe).status_code == 200
    reply = call("PUT", f"measures/{before['Electricity']['id']}/", ELECTRICITY | {"name": "Power"})
    assert by_name(reply)["Per home"]["settings"]["of"] == ["Power", "Properties owned"]
    assert reply.json()["filters"][0]["description"] == "Power is 0"
    assert call("GET", "recipe/").json()["audit"]["marks"]["Power"] == "sensitive"
    refused = call("DELETE", f"measures/{by_name(reply)['Power']['id']}/")
    assert (refused.status_code, "used by the measure “Per home”" in refused.text) == (400, True)
    assert call("DELETE", f"measures/{before['Electricity']['id']}/").status_code == 404


def test_an_automatic_measure_can_be_changed_removed_and_brought_back(call):
    automatic = by_name(call("PATCH", "measures/", {"automatic": True}))
    matches, total = automatic["Matches in utilities"], automatic["Total monthly kwh"]
    call("DELETE", f"measures/{matches['id']}/")
    left = by_name(call("PUT", f"measures/{total['id']}/", ELECTRICITY))
    assert set(automatic) ^ set(left) == {"Matches in utilities", "Total monthly kwh", "Electricity"}
    assert set(by_name(call("PATCH", "measures/", {"automatic": True}))) == {*automatic, "Electricity"}


def test_measures_that_a_new_file_broke_are_shown_and_mended_one_at_a_time(call):
    recipe = call("GET", "recipe/").json()
    recipe["measures"] += [ELECTRICITY | {"name": name, "column": "kwh_a_month"} for name in ("One", "Two")]
    assert "no column “kwh_a_month” in utilities" in call("PUT", "recipe/", recipe).text
    Investigation.objects.update(recipe=recipe)
    broken = by_name(call("GET", "measures/"))
    assert [name for name, measure in broken.items() if measure["fault"]] == ["One", "Two"]
    assert call("PUT", f"measures/{broken['One']['id']}/", ELECTRICITY).status_code == 200
    assert not any(each["fault"] for each in by_name(call("DELETE", f"measures/{broken['Two']['id']}/")).values())


def test_a_preview_needs_the_links_of_the_present_recipe(call):
    preview = call("POST", "measures/preview/", ELECTRICITY).json()
    assert sum(count for _, count in preview["bars"]) == preview["leads"] > 100
    recipe = call("GET", "recipe/").json()
    del recipe["links"][1]["fields"][2]
    assert call("PUT", "recipe/", recipe).json() == recipe
    assert "needs the matches" in call("POST", "measures/preview/", ELECTRICITY).text


def test_starters(call):
    homestead = call("GET", "starters/").json()[0]
    assert {question["name"]: question["guess"] for question in homestead["questions"]}["address"] == "property_address"
    assert "Exemptions on rentals" in by_name(call("POST", "starters/homestead/", {"answers": {"rental_type": ""}}))
    assert "not one of the choices" in call("POST", "starters/homestead/", {"answers": {"amount": "owner_name"}}).text


@pytest.mark.parametrize("body", [[], {"kind": "guess"}, ELECTRICITY | {"column": None}, ELECTRICITY | {"name": ""}])
def test_a_malformed_body_is_refused(call, body):
    for method, address in [("POST", "measures/"), ("POST", "filters/preview/"), ("PUT", "recipe/")]:
        assert call(method, address, body).status_code == 400
