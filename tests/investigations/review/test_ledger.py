"""The kept ledger always equals the history played from the start."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from django.db import connection, transaction

from investigations.models import Status
from investigations.selectors import ledger
from investigations.selectors.leads import Leads
from investigations.services import decisions

# Inside a transaction nothing is kept.
pytestmark = pytest.mark.django_db(transaction=True)


def labels(person):
    return Leads(person.member).decisions.training_labels().to_dict()


def test_playing_entries_one_by_one_equals_playing_them_all(story, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_RECENT", 3)
    team, rng = story.begin().team, random.Random(1)
    for _ in range(40):
        leads, position = Leads(rng.choice([team.editor, team.reporter]).member), rng.randrange(4)
        before = leads.decisions.ledger
        shown = repr(before)
        action, *arguments = rng.choice(
            [
                (decisions.label, {position: rng.choice([None, 0, 7, 10])}),
                (decisions.set_status, [position], rng.choice(Status.values), "Checked."),
                (decisions.assign, [position], rng.choice([None, team.colleague.user.pk])),
            ]
        )
        action(leads, *arguments)
        assert leads.decisions.ledger != before
        assert repr(before) == shown
    kept = ledger._kept.pop(leads.run)
    assert kept == ledger.ledger(leads.member, leads.run)


def test_a_label_that_commits_after_a_later_one_was_sent_is_not_missed(story):
    team, written, go_on = story.begin().team, threading.Event(), threading.Event()

    def label(person, values):
        with closing(connection), transaction.atomic():
            decisions.label(Leads(person.member), values)
            if not written.is_set():
                written.set()
                assert go_on.wait(10)

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(label, team.reporter, {0: 1})
        assert written.wait(10)
        wait([quick := pool.submit(label, team.colleague, {1: 2})], timeout=0.3)
        assert 0 not in labels(team.editor)
        go_on.set()
    slow.result(), quick.result()
    assert labels(team.editor) == {0: 1, 1: 2}


def test_a_rollback_is_forgotten(story):
    reporter = story.begin().team.reporter
    decisions.label(Leads(reporter.member), {0: 1, 1: 2})
    with transaction.atomic():
        decisions.label(Leads(reporter.member), {0: 9})
        assert labels(reporter) == {0: 9, 1: 2}
        transaction.set_rollback(True)
    decisions.label(Leads(reporter.member), {1: 5})
    assert labels(reporter) == {0: 1, 1: 5}


def test_a_lead_whose_reporter_has_left_is_nobodys(story):
    team = story.begin().team
    story.decide("P4", assignee=team.colleague.user.pk)
    assert story.holding("P4")["assignee"]["name"] == "Cora Nakamura"
    team.colleague.member.delete()
    assert len(team.reporter.api("GET", "leads/", {"assignee": "nobody"}).json()["results"]) == 5
