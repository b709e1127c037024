"""What the review desk says about a lead and about a retrain."""

import pytest

from investigations.pages import review
from investigations.pipeline import parse_recipe
from investigations.selectors.records import compare
from investigations.services import recipes


def pane(story, key):
    return story.team.reporter.get("review/", {"lead": story.holding(key)["id"]}).text


def test_a_retrain_that_ends_while_the_page_is_drawn_is_not_announced_over_the_old_ranking(story, monkeypatch):
    story.begin().decide("P4", label=9)
    recipes.retrain(story.team.editor.member)
    draw = review.lead_context

    def finish_then_draw(*arguments):
        story.work()
        return draw(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(review, "lead_context", finish_then_draw)
        overtaken = story.team.reporter.get("review/?retrained=").text
    assert "What the model weighs" not in overtaken
    assert 'hx-trigger="every 400ms"' in overtaken
    assert "Retrained on 1 labelled lead." in story.team.reporter.get("review/?retrained=").text


def test_a_match_names_the_line_that_it_was_compared_with(story):
    lines = {"P1": 2, "P2": 3, "P3": 4}
    for record in story.begin().holding("P1")["sources"][1]["records"]:
        assert f"compared with line {lines[record['primary_key']]} of your list" in pane(story, "P1")
    assert "<mark>" not in pane(story, "P4")  # Road and RD


def test_a_reason_that_rests_on_a_filled_value_says_so(story):
    rows = [f"P{number},Owner {number},Elm Row,{2 + number % 3},{100 + number}" for number in range(10, 50)]
    rows += ["P98,Ada,Elm Row,,9000", "P99,Bo,Elm Row,2,9000"]
    story.permits = "\n".join(["permit,owner,address,units,fee", *rows])
    measures = [
        {"kind": "fill", "name": "Units", "of": "units", "by": ["address"], "ranked": False},
        {"kind": "arithmetic", "name": "Fee a unit", "how": "ratio", "of": ["fee", "Units"]},
    ]
    recipe = parse_recipe(
        {"primary": "permits", "datasets": {"permits": {}}, "automatic_measures": False, "measures": measures}
    )
    recipes.change(story.begin().team.editor.member, lambda _: recipe, "divided the fee")
    story.retrain()
    assert ["Estimated" in pane(story, key) for key in ("P98", "P99")] == [True, False]


def test_a_lead_is_put_on_a_records_request_and_taken_off_after_its_rows_changed(story):
    reporter = story.begin().team.reporter
    reporter.post("requests/", {"agency": "County Clerk", "sent_on": "2020-01-06", "due_on": "2020-01-20"})
    [request] = reporter.api("GET", "requests/").json()["results"]
    assert "Add this lead" in pane(story, "P4")
    assert "County Clerk" not in story.team.viewer.get("review/").text

    def act(person, key, action):
        return person.post(f"review/leads/{story.holding(key)['id']}/", {"action": action, "request": request["id"]})

    for key in ("P4", "P5"):
        assert "Overdue since 20 Jan 2020" in act(reporter, key, "request").text
    story.replace("permits", story.permits.replace("Marram Road,3", "Marram Road,8"))
    assert act(story.team.viewer, "P4", "off_request").status_code == 403
    assert "Overdue" not in act(reporter, "P4", "off_request").text
    assert reporter.api("GET", "requests/").json()["results"][0]["leads"] == [story.holding("P5")["id"]]
    assert story.holding("P4")["status"] == "records_requested"
    assert reporter.get("activity/").text.count("took the lead off") == 1
    reporter.api("POST", "decisions/", {"leads": [story.holding("P5")["id"]], "off_request": request["id"]})
    assert reporter.api("GET", "requests/").json()["results"][0]["leads"] == []


@pytest.mark.parametrize(("is_address", "marked"), [(True, ["41"]), (False, ["41 N", "LN"])])
def test_an_abbreviation_is_no_difference_in_an_address(is_address, marked):
    compared = compare(("mail",), "41 N TAMARISK LN", "14 North Tamarisk Lane", is_address=is_address)
    assert [piece for piece, differs in compared.pieces if differs] == marked


def test_a_lost_zero_or_apostrophe_is_no_difference():
    compared = compare(("mail",), "9 CHILDRENS WAY 2119", "90 Children's Way 02119", is_address=True)
    assert [piece for piece, differs in compared.pieces if differs] == ["9"]


def test_a_name_in_several_columns_is_headed_by_all():
    assert compare(("Last", "First"), "Quill Barnaby", "", is_address=False).label == "Last, First"


def test_a_settlement_is_confirmed(story):
    form = {"lead": story.begin().holding("P4")["id"], "value": "0"}
    assert "Settled Barnaby Quill at 0." in story.team.editor.post("disagreements/", form, follow=True).text
