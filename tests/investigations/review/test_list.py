"""Filtering, sorting and paging the list, checked against pandas; and the queue."""

import io
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.contrib.messages import get_messages
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from investigations.models import OpenLead
from investigations.selectors.leads import _stable_order

BACKGROUND = {"headers": {"HX-Request": "true"}}


def listed(person, address="leads/", **query):
    ids, reply = [], person.api("GET", address, {"limit": 60, **query}).json()
    while True:
        ids += [lead["id"] for lead in reply["results"]]
        if not reply["next"]:
            return ids
        reply = person.api("GET", reply["next"]).json()


def exported(person, **query):
    return pd.read_csv(io.BytesIO(person.api("GET", "leads.csv", query).getvalue()))


def decide(person, leads, **changes):
    return person.api("POST", "decisions/", {"leads": leads, **changes})


def test_conditions_and_sorts_agree_with_pandas_in_the_api_and_the_export(example):
    table = exported(example.reporter)
    owned, value, kind = table["Properties owned"], table["Average property value"], table["Rental type"]
    assert value.isna().any()
    views = [
        ({"where": ["Properties owned >= 2", "score<5"]}, table[(owned >= 2) & (table.score < 5)]),
        ({"where": "Average property value!=0"}, table[value.notna()]),
        ({"where": f"Rental type={kind[0]}"}, table[kind == kind[0]]),
        ({"sort": "-Properties owned"}, table.sort_values("Properties owned", ascending=False, kind="stable")),
        ({"sort": "Average property value"}, table.sort_values("Average property value", kind="stable")),
        ({"sort": "-Rental type"}, table.sort_values("Rental type", ascending=False, kind="stable")),
        ({"sort": "-pca_distance"}, table.sort_values("unusualness: PCA distance", ascending=False, kind="stable")),
    ]
    for query, expected in views:
        assert len(expected) > 1
        assert (
            listed(example.viewer, **query) == exported(example.reporter, **query).id.tolist() == expected.id.tolist()
        )
        assert expected.id.iloc[0] in example.viewer.get("review/", query).text


def test_filters_on_what_people_decided(example):
    everyone = listed(example.reporter)
    first, second, third = everyone[:3]
    decide(example.reporter, [first, second], label=6, assignee=example.colleague.user.pk)
    decide(example.colleague, [third], label=2, status="ruled_out", reason="A different Jones.")
    for query, expected in [
        ({"labelled": "me"}, [first, second]),
        ({"labelled": "not_me"}, everyone[2:]),
        ({"labelled": "anyone"}, everyone[:3]),
        ({"labelled": "nobody"}, everyone[3:]),
        ({"status": "ruled_out"}, [third]),
        ({"status": "new", "assignee": "nobody"}, everyone[3:]),
        ({"assignee": example.colleague.user.pk}, [first, second]),
        ({"assignee": "me"}, []),
    ]:
        assert listed(example.reporter, **query) == expected
    assert listed(example.reporter, "queue/") == everyone[3:]


def test_search_finds_a_lead_by_a_linked_rows_name(story):
    story.begin().verdict("parcels", "P6", "A5", True)
    story.retrain()
    assert listed(story.team.viewer, search="holdings PEMBERTON") == [story.holding("P6")["id"]]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"sort": "author__password"}, "no measure named"),
        ({"where": "1=1; DROP TABLE"}, "must be a measure's name"),
        ({"where": "score>many"}, "plain number"),
        ({"where": "Rental type>3"}, "is a category"),
        ({"status": "lost"}, "status"),
        ({"cursor": "x"}, "cursor"),
        ({"limit": 0}, "limit"),
    ],
)
def test_a_bad_view_names_its_cause(example, query, cause):
    reply = example.viewer.api("GET", "leads/", query)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "invalid")
    assert cause in reply.json()["error"]["message"]


def test_paging_stays_on_one_ranking_through_a_retrain_and_labelling(example, work):
    before = listed(example.reporter)
    first = example.reporter.api("GET", "leads/", {"limit": 10, "labelled": "nobody"}).json()
    decide(example.reporter, before[:5], label=0)
    decide(example.reporter, before[5:10], label=10)
    example.reporter.api("POST", "rankings/", {})
    work()
    assert listed(example.reporter) != before
    second = example.reporter.api("GET", first["next"]).json()["results"]
    assert [lead["id"] for lead in second] == before[10:20]
    assert {lead["ranking"] for lead in second} == {first["results"][0]["ranking"]}


def opened(person, leads):
    return person.post("review/open/", {"lead": leads}, **BACKGROUND).context["lead"].id


def test_people_who_review_at_once_get_different_leads(example):
    first, second, third = listed(example.reporter)[:3]
    assert example.reporter.get("review/").context["lead"].id == first
    assert example.colleague.get("review/").context["lead"].id == second
    assert opened(example.reporter, [second, third]) == third
    assert listed(example.editor, "queue/")[0] == first
    assert "Cora Nakamura</span> has this lead open" in example.editor.get("review/", {"lead": second}).text

    OpenLead.objects.update(seen_at=timezone.now() - timedelta(minutes=5))
    assert opened(example.reporter, [second, third]) == second


def test_people_share_out_the_leads_that_nobody_has_labelled(example):
    leads, view = listed(example.reporter), {"labelled": "nobody"}
    assert example.reporter.get("review/", view).context["lead"].id == leads[0]
    page = example.colleague.get("review/", view)
    assert (page.context["lead"].id, "data-unlabelled" in page.text) == (leads[1], True)
    example.colleague.api("POST", "decisions/", {"leads": leads[2:4], "label": 2})
    asked = {"lead": leads[0], "next": leads[1:9], "unlabelled": ""}
    assert example.reporter.post("review/hold/", asked, **BACKGROUND).context["lead"].id == leads[4]


def test_the_lead_that_is_kept_for_one_person_is_handed_to_no_other(example):
    leads = listed(example.reporter)

    def kept(person, lead, following):
        return person.post("review/hold/", {"lead": lead, "next": following}, **BACKGROUND).context["lead"].id

    assert kept(example.reporter, leads[0], leads[1:9]) == leads[1]
    assert opened(example.colleague, leads[:9]) == leads[2]
    assert kept(example.colleague, leads[2], leads[3:9]) == leads[3]
    assert kept(example.reporter, leads[1], leads[2:9]) == leads[4]
    assert kept(example.viewer, leads[0], leads[5:9]) == leads[5]
    assert listed(example.editor, "queue/")[:2] == [leads[0], leads[5]]
    # Nobody is said to be looking at a lead that is only kept.
    presence = example.editor.post("review/hold/", {"lead": leads[0]}, **BACKGROUND).text
    assert [lead in presence for lead in leads[:5]] == [False, True, True, False, False]


def test_the_number_of_queries_does_not_grow_with_the_work(example):
    leads, browser = listed(example.reporter), example.editor.browser

    def queries():
        counts = []
        for address in [f"review/?all&lead={leads[0]}", "overview/", "disagreements/", "activity/"]:
            browser.get(f"/i/{example.id}/{address}")
            with CaptureQueriesContext(connection) as captured:
                browser.get(f"/i/{example.id}/{address}")
            counts.append(len(captured))
        return counts

    def work_on(some):
        for person, value in [(example.reporter, 1), (example.colleague, 9)]:
            decide(person, some, label=value, note="Checked.", status="checking", assignee=person.user.pk)

    work_on(leads[:1])
    few = queries()
    work_on(leads[:60])
    assert queries() == few


def test_acting_on_many_leads_is_all_or_nothing(example):
    leads = listed(example.reporter)[:3]
    reply = decide(example.reporter, leads, label=4, status="ruled_out")
    assert reply.json()["error"]["message"] == "Say why the lead is ruled out."
    assert listed(example.reporter, labelled="anyone") == []

    example.reporter.post("review/many/?where=score>=4", {"action": "status", "status": "checking", "everything": "on"})
    assert listed(example.reporter, status="checking") == listed(example.reporter, where="score>=4") != []


def test_acting_on_many_leads_says_what_was_done(example):
    reporter = example.reporter
    leads = listed(reporter)[:2]
    request = reporter.api("POST", "requests/", {"agency": "County Clerk", "sent_on": "2020-01-06"}).json()["id"]
    for form, said in [
        ({"action": "label", "value": 0}, "Gave 2 leads the label 0."),
        ({"action": "label", "value": ""}, "Took your label off 2 leads."),
        ({"action": "note", "text": "Rang twice", "lead": leads[0]}, "Added the note to 1 lead."),
        ({"action": "status", "status": "comment_sought"}, "Set 2 leads to Comment sought."),
        ({"action": "assign", "assignee": reporter.user.pk}, f"Assigned 2 leads to {reporter.user}."),
        ({"action": "assign", "assignee": ""}, "Assigned 2 leads to nobody."),
        ({"action": "off_request", "request": request}, "Took 2 leads off the records request to County Clerk."),
    ]:
        reply = reporter.post("review/many/", {"lead": leads, **form})
        assert str(list(get_messages(reply.wsgi_request))[-1]) == said


def test_a_records_request_covers_many_leads_and_shows_when_overdue(example):
    leads = listed(example.reporter)[:3]
    decide(example.reporter, leads[:1], status="confirmed")
    example.reporter.post("requests/", {"agency": "County Clerk", "sent_on": "2020-01-06", "due_on": "2020-01-20"})
    [request] = example.reporter.api("GET", "requests/").json()["results"]
    example.reporter.post("review/many/", {"action": "request", "request": request["id"], "lead": leads})
    assert listed(example.reporter, status="records_requested") == leads[1:]
    [overdue] = example.editor.api("GET", "overview/").json()["overdue"]
    assert overdue["leads"] == sorted(leads)

    address = f"requests/{request['id']}/"
    assert example.colleague.api("PATCH", address, {"answered_on": "2019-12-31"}).status_code == 400
    assert (
        example.colleague.api("PATCH", address, {"answered_on": "2020-02-03", "answer": "12 pages"}).status_code == 200
    )
    assert example.editor.api("GET", "overview/").json()["overdue"] == []
    assert [person.api("DELETE", address).status_code for person in (example.colleague, example.reporter)] == [403, 204]


def test_the_leads_with_a_match_are_one_link_from_the_matches_page(story):
    reporter = story.begin().team.reporter
    assert "review/?matched=parcels" in reporter.get("matches/").text
    assert "Has a match in parcels" in reporter.get("review/?matched=parcels").text
    found = reporter.api("GET", "leads/", {"matched": "parcels"}).json()["results"]
    assert sorted(lead["name"] for lead in found) == ["Barnaby Quill", "Ingrid Solheim", "Ottoline Varga"]
    assert reporter.api("GET", "leads/", {"matched": "permits"}).status_code == 400


def test_amounts_and_names_may_be_typed_as_people_write_them(story):
    story.permits = story.permits.replace("Wilhelmina Roux", "Sun-Ray Stays")
    reporter = story.begin().team.reporter

    def names(**query):
        return sorted(lead["name"] for lead in reporter.api("GET", "leads/", query).json()["results"])

    assert names(search="sunray") == names(search="sun ray") == ["Sun-Ray Stays"]
    assert names(where="Total value>=$250,000") == ["Barnaby Quill", "Ottoline Varga"]
    assert reporter.api("GET", "leads/", {"where": "Total value>=2,5"}).status_code == 400
    form = {"of": "Total value", "test": "at_least", "value": "250,000"}
    assert "Drops 2 of 5 leads" in reporter.post("measures/filters/new/", form, headers={"HX-Request": "true"}).text


def test_the_quick_sort_agrees_with_a_stable_one_on_ties_near_ties_and_extremes():
    rng = np.random.default_rng(0)
    awkward = [0.0, -0.0, 1e-300, -1e-300, 1e300, -1e300, 2e300, np.inf, -np.inf, 1.0, 1 + 1e-12, -1.0, -1 - 1e-12]
    numbers = rng.choice(np.concatenate([awkward, rng.normal(size=20)]), 2000)
    assert _stable_order(numbers).tolist() == sorted(range(len(numbers)), key=numbers.__getitem__)
