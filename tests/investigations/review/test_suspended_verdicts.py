"""A verdict that a newer file has set aside is shown on its lead and under Earlier work."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from investigations.pipeline import parse_recipe
from investigations.services import recipes

RENEW = "They are still one party"


def pane(story, key, person="reporter"):
    return getattr(story.team, person).get("review/", {"lead": story.holding(key)["id"]}).text


def test_a_sale_is_told_on_the_lead_and_under_earlier_work(story):
    story.begin().verdict("parcels", "P6", "A5", True)
    story.replace("parcels", story.parcels.replace("PEMBERTON HOLDINGS LLC", "NDIAYE PHILIPPA"))
    earlier = story.team.reporter.get("earlier-work/").text
    assert f'lead={story.holding("P6")["id"]}">Open Desmond Achebe' in earlier
    for page in (earlier, pane(story, "P6")):
        assert "P6 (Desmond Achebe) and A5 (PEMBERTON HOLDINGS LLC) are the same party" in page
        assert "In parcels-next.csv, A5 now has the name “NDIAYE PHILIPPA”" in page
        assert "P6 now has" not in page
    assert [RENEW in pane(story, "P6", person) for person in ("reporter", "viewer")] == [True, False]
    assert "set aside" not in pane(story, "P4")
    [told] = story.team.reporter.api("GET", "earlier-work/").json()["verdicts"]
    assert (told["right_name"], told["right_name_now"]) == ("PEMBERTON HOLDINGS LLC", "NDIAYE PHILIPPA")
    assert told["leads"] == [story.holding("P6")["id"]]

    form = {"action": "verdict", "dataset": "parcels", "left_key": "P6", "right_key": "A5", "same": "same"}
    assert "set aside" not in story.team.reporter.post(f"review/leads/{story.holding('P6')['id']}/", form).text
    assert story.rows("P6") == ["A5", "P6"]
    assert "added by a verdict" in pane(story, "P6")


def test_rows_that_have_gone_are_told_at_no_cost_in_queries(story):
    def queries(key):
        browser, address = story.team.reporter.browser, f"/i/{story.team.id}/review/?lead={story.holding(key)['id']}"
        browser.get(address)
        with CaptureQueriesContext(connection) as captured:
            browser.get(address)
        return len(captured)

    story.begin().verdict("permits", "P4", "P7", True)
    story.verdict("permits", "P5", "P7", False)
    story.verdict("parcels", "P4", "A3", True)
    story.decide("P4", label=3)
    assert "Set aside" not in story.team.reporter.get("review/?retrained=").text
    kept = [line for line in story.permits.splitlines() if not line.startswith(("P4", "P5"))]
    story.replace("permits", "\n".join(kept))
    page = pane(story, "P7")
    assert "P4 is not in permits-next.csv" in page
    assert "P5 is not in permits-next.csv" in page
    assert RENEW not in page
    assert "Set aside: the work on 1 lead and 3 verdicts" in story.team.reporter.get("review/?retrained=").text
    assert "Set aside" not in story.team.viewer.get("review/?retrained=").text
    assert queries("P7") == queries("P6")
    assert story.team.reporter.get("earlier-work/").text.count(">Open ") == 2


def test_verdicts_on_a_file_that_is_no_longer_matched_say_so(story):
    story.begin().verdict("parcels", "P6", "A5", True)
    story.verdict("permits", "P6", "P7", True)
    alone = parse_recipe({"primary": "permits", "datasets": {"permits": {"key": ["permit"]}}})
    recipes.change(story.team.editor.member, lambda _: alone, "unticked the parcels")
    story.retrain()
    assert "no longer checked against parcels." in story.team.reporter.get("earlier-work/").text
    page = pane(story, "P6")
    assert "no longer checked against itself." in page
    assert RENEW not in page
