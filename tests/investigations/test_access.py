"""Every route, with every role: deny by default, and nothing crosses from one investigation to another."""

import io
import re
import uuid

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from investigations import files
from investigations.api.base import InvestigationView, TokenView
from investigations.models import Dataset, Job, Membership, RecordsRequest, Role, User
from investigations.pipeline import suggest_recipe
from investigations.selectors.leads import Leads
from investigations.selectors.stored import stored_table
from investigations.services import datasets, decisions, investigations, recipes, records_requests

OPEN_TO_ANYONE = re.compile(
    r"health|schema|api-docs|first-account|invitation|openid_connect_\w+|mfa_authenticate"
    r"|account_(login|logout|inactive|set_password|reset_password\w*)"
)
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
MARKER = "Zxqvarnish"
# All that a viewer may send: opening a lead, and leaving.
VIEWER_CHANGES = ("review/open/", "review/hold/", "people/leave/", "members/me/")


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern


def roles_of(pattern):
    view = getattr(pattern.callback, "cls", pattern.callback)
    return getattr(view, "roles", None)


def inside():
    return [(route, pattern) for route, pattern in routes() if "<uuid:investigation_id>" in route]


def address(route, investigation, ids=None):
    def fill(part):
        if part["name"] == "investigation_id":
            return str(investigation)
        return str((ids or {}).get(part["name"], uuid.UUID(int=1) if part["kind"] == "uuid" else 987654))

    return re.sub(r"<(?:(?P<kind>\w+):)?(?P<name>\w+)>", fill, route)


def caller(person, write=True):
    """Calls a page with the person's session, or the API with her token."""
    browser, api = person.browser, APIClient(headers={"Authorization": f"Bearer {person.token(write)}"})
    return lambda method, url: (api if url.startswith("/api/") else browser).generic(method, url)


def test_every_route_in_an_investigation_says_who_may_use_it():
    assert len(inside()) > 50
    for route, pattern in inside():
        view = getattr(pattern.callback, "cls", None)
        assert roles_of(pattern), route
        assert view is None or issubclass(view, InvestigationView), route
        changes = {role for method, role in roles_of(pattern).items() if method not in ("GET", "HEAD")}
        assert Role.VIEWER not in changes or route.endswith(VIEWER_CHANGES), route


def test_every_other_route_needs_an_account_unless_it_is_listed_here(team):
    for route, pattern in routes():
        if OPEN_TO_ANYONE.fullmatch(pattern.name or ""):
            continue
        for method in ("GET", "POST"):
            reply = Client().generic(method, address(route, team.id))
            if route.startswith("/api/"):
                assert issubclass(pattern.callback.cls, TokenView), route
                assert (reply.status_code, reply.json()["error"]["code"]) == (401, "no_token"), route
            else:
                assert (
                    reply.status_code == 405
                    or "login" in reply.get("Location", "")
                    or "sign-in" in reply.get("Location", "")
                ), route


@pytest.mark.parametrize("part", ["outsider", "viewer", "reporter"])
def test_outsiders_find_nothing_and_weak_roles_are_refused(example, part):
    person = getattr(example, part)
    call = caller(person)
    for route, pattern in inside():
        for method in METHODS:
            needed = roles_of(pattern).get(method)
            if part == "outsider":
                expected = 404
            elif needed is None:
                expected = 405
            elif not person.member.has(needed):
                expected = 403
            else:
                continue
            assert call(method, address(route, example.id)).status_code == expected, (method, route)


def test_a_read_only_token_changes_nothing(example):
    call = caller(example.editor, write=False)
    for route, pattern in inside():
        for method in roles_of(pattern).keys() - {"GET"} if route.startswith("/api/") else ():
            assert call(method, address(route, example.id)).status_code == 403, (method, route)


@pytest.mark.parametrize("state", ["team", "example"])
def test_no_route_fails_on_an_empty_request(request, state):
    team = request.getfixturevalue(state)
    call = caller(team.editor)
    for route, pattern in inside():
        for method in roles_of(pattern):
            assert call(method, address(route, team.id)).status_code < 500, (method, route)


@pytest.fixture
def elsewhere(example, work):
    """Another investigation, full of a marker, in which the editor is an editor too. Gives the ids of its things."""
    member = investigations.create(example.outsider.user, f"{MARKER} story")
    Membership.objects.create(investigation=member.investigation, user=example.editor.user, role=Role.EDITOR)
    content = "owner,amount\n" + "".join(f"{MARKER} {name},{len(name)}\n" for name in ("Ash", "Birch", "Hornbeam"))
    datasets.add(member, io.BytesIO(content.encode()), f"{MARKER}.csv", name="secret")
    work()
    dataset = Dataset.objects.get(name="secret")
    recipes.change(member, lambda _: suggest_recipe({"secret": stored_table(dataset.reading.folder)}, "secret"), MARKER)
    job = recipes.retrain(member)
    work()
    member = Membership.objects.get(pk=member.pk)
    leads = Leads(member)
    decisions.note(leads, [0], MARKER)
    request = records_requests.save(member, {"agency": MARKER, "sent_on": "2020-01-06", "due_on": "2020-01-07"})
    User.objects.filter(pk=member.user_id).update(name=MARKER)
    yield {
        "dataset_id": dataset.pk,
        "job_id": job.pk,
        "lead_id": leads.run.ids[0].as_py(),
        "member_id": member.pk,
        "membership_id": member.pk,
        "ranking_id": leads.ranking.pk,
        "request_id": request.pk,
        "user_id": member.user_id,
    }
    files.delete_investigation(member.investigation_id)


def test_no_id_or_search_reaches_another_investigation(example, elsewhere):
    editor, call = example.editor, caller(example.editor)
    for route, pattern in inside():
        url = address(route, example.id, elsewhere)
        foreign = url != address(route, example.id)
        for method in roles_of(pattern).keys() - {"HEAD"} if foreign else roles_of(pattern).keys() & {"GET"}:
            reply = call(method, f"{url}?search={MARKER[:5]}&q={MARKER[:5]}")
            assert MARKER.encode() not in reply.getvalue(), (method, route)
            assert not foreign or reply.status_code == 404 or (method != "GET" and reply.status_code in (302, 400)), (
                method,
                route,
            )

    [mine] = [lead["id"] for lead in editor.api("GET", "leads/", {"limit": 1}).json()["results"]]
    replies = [
        editor.api("GET", "leads/", {"ranking": elsewhere["ranking_id"]}),
        editor.api("GET", "leads/", {"cursor": f"{elsewhere['ranking_id']}.0"}),
        editor.api("POST", "decisions/", {"leads": [elsewhere["lead_id"]], "label": 1}),
        editor.api("POST", "decisions/", {"leads": [mine], "assignee": elsewhere["user_id"]}),
        editor.api("POST", "decisions/", {"leads": [mine], "request": elsewhere["request_id"]}),
        editor.api("POST", "decisions/", {"leads": [mine], "off_request": elsewhere["request_id"]}),
        editor.post("review/hold/", {"ranking": elsewhere["ranking_id"], "lead": elsewhere["lead_id"]}),
        editor.api("PATCH", f"requests/{elsewhere['request_id']}/", {"agency": "Mine"}),
        editor.get("review/export/", {"ranking": elsewhere["ranking_id"]}),
        editor.post("review/open/", {"ranking": elsewhere["ranking_id"], "lead": elsewhere["lead_id"]}),
        editor.post("review/many/", {"action": "request", "lead": mine, "request": elsewhere["request_id"]}),
    ]
    assert [reply.status_code for reply in replies] == [404] * len(replies)
    assert RecordsRequest.objects.get().agency == MARKER
    assert Dataset.objects.filter(name="secret").exists()
    assert Job.objects.get(pk=elsewhere["job_id"]).state == "done"
    assert Membership.objects.get(pk=elsewhere["member_id"]).role == Role.EDITOR
