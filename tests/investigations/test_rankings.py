"""The Model pages and the rankings in the API."""

import html
import json
import re

import pytest

from investigations.models import Activity, Investigation, Job, Ranking


def retrain(person, work):
    job = person.api("POST", "rankings/").json()["job"]
    work()
    assert Job.objects.get(pk=job).state == "done"
    return person.api("GET", "rankings/").json()["results"][0]["id"]


def listed(person):
    return [lead["id"] for lead in person.api("GET", "leads/?limit=30").json()["results"]]


def label(person, leads, values):
    for lead, value in zip(leads, values, strict=True):
        assert person.api("PUT", f"leads/{lead}/label/", {"value": value}).status_code in (200, 201)


def text(reply):
    assert reply.status_code == 200
    return html.unescape(reply.content.decode())


@pytest.fixture
def trained(example, work):
    label(example.reporter, listed(example.reporter)[:14], [0] * 7 + [10] * 7)
    return retrain(example.reporter, work)


@pytest.mark.parametrize("address", ["model/", "model/plots/", "model/settings/", "model/history/"])
def test_before_any_ranking(team, address):
    assert "Nothing has been ranked yet" in text(team.viewer.get(address))


def test_the_page_and_the_api_describe_the_same_model(example, trained):
    described = example.viewer.api("GET", f"rankings/{trained}/").json()
    assert described["ranking"]["author"]["name"] == "Rafael Lindqvist"
    assert (described["ranking"]["kind"], described["ranking"]["label_count"]) == ("guided", 14)
    assert [each["against"] for each in described["check"]["comparisons"]] == ["unusualness", "previous"]
    page = text(example.viewer.get("model/"))
    assert all(line["words"] in page for line in described["formula"])
    assert all(effect["name"] in page and effect["shape"] in page for effect in described["effects"])
    assert "on the 14 labels given since" in page
    assert 'role="switch"' not in page


def test_few_labels_are_met_with_doubt(example, work):
    assert "learned from no labels" in text(example.reporter.get("model/"))
    label(example.reporter, listed(example.reporter)[:1], [9])
    retrain(example.reporter, work)
    assert "too early to say" in text(example.reporter.get("model/"))


def test_a_measure_is_left_out_and_put_back(example, work):
    first = example.reporter.member.investigation.ranking_id
    before = example.viewer.api("GET", f"rankings/{first}/").json()
    name = before["effects"][-1]["name"]
    reply = example.reporter.post("model/use/", {"measure": name}, headers={"HX-Request": "true"})
    assert "The recipe has changed" in text(reply)
    described = example.viewer.api("GET", f"rankings/{retrain(example.reporter, work)}/").json()
    assert described["left_out"] == [*before["left_out"], name]
    assert name not in [effect["name"] for effect in described["effects"]]
    back = example.reporter.api("POST", "rankings/settings/left-out/", {"measure": name, "left_out": False})
    assert back.json()["left_out"] == before["left_out"]
    unknown = example.reporter.api("POST", "rankings/settings/left-out/", {"measure": "Luck", "left_out": True})
    assert unknown.status_code == 400 and "Luck" in unknown.content.decode()


def test_settings_are_saved_used_and_reset(example, trained, work):
    form = example.reporter.get("model/settings/").context["form"]
    given = {name: form[name].value() for name in form.fields}
    example.reporter.post("model/settings/", given | {"model": "plain", "components": 2})
    left_out = example.viewer.member.investigation.recipe["ranking"]["left_out"]
    defaults = {"model": "guided", "components": 8, "power": 2, "weights": None, "left_out": left_out}
    assert example.viewer.api("GET", "rankings/settings/").json() == defaults | {"model": "plain", "components": 2}
    plain = retrain(example.reporter, work)
    assert "It ignores" in text(example.viewer.get("model/"))
    components = example.viewer.api("GET", f"rankings/{plain}/plots/").json()["components"]
    assert sum(component["kept"] for component in components) == 2

    nothing = example.reporter.post("model/settings/", given | {field.name: 0 for field in form.weights()})
    assert nothing.status_code == 400 and b"Every weight is 0" in nothing.content
    example.reporter.post("model/settings/", {"reset": ""})
    assert example.viewer.api("GET", "rankings/settings/").json() == defaults


@pytest.mark.parametrize(
    "changes", [{"model": "forest"}, {"components": 0}, {"power": "nan"}, {"power": 99}, {"weights": {"luck": 1}}]
)
def test_bad_settings_are_refused(example, changes):
    before = example.reporter.member.investigation.recipe
    assert example.reporter.api("PATCH", "rankings/settings/", changes).status_code == 400
    assert example.reporter.member.investigation.recipe == before


def test_going_back_restores_the_order_and_keeps_the_labels(example, work):
    first, before = example.reporter.member.investigation.ranking_id, listed(example.reporter)
    label(example.reporter, before[:12], [0] * 6 + [10] * 6)
    second = retrain(example.reporter, work)
    assert listed(example.reporter) != before
    assert "new in the top" in text(example.viewer.get("model/history/"))
    assert example.viewer.api("POST", f"rankings/{first}/restore/").status_code == 403
    assert example.colleague.post(f"model/history/{first}/restore/").status_code == 302
    assert listed(example.reporter) == before
    assert example.reporter.api("GET", f"leads/{before[8]}/").json()["my_label"] == 10
    assert Activity.objects.filter(text="went back to ranking 1").exists()
    assert "Not the ranking in use" in text(example.viewer.get(f"model/?ranking={second}"))
    assert example.reporter.api("POST", f"rankings/{second}/restore/").json()["in_use"]


def test_history_lists_the_labels_but_hides_them_from_a_colleague(example, trained, work):
    def labels(person, ranking):
        return person.api("GET", f"rankings/{ranking}/labels/").json()["labels"]

    assert sorted(each["team_label"] for each in labels(example.viewer, trained)) == [0] * 7 + [10] * 7
    assert {each["team_label"] for each in labels(example.colleague, trained)} == {None}
    assert text(example.colleague.get(f"model/history/{trained}/")).count(">hidden<") == 14
    seen = {each["id"] for each in labels(example.editor, trained)}
    fresh = next(lead for lead in listed(example.colleague) if lead not in seen)
    label(example.colleague, [fresh], [7])
    later = labels(example.colleague, retrain(example.colleague, work))
    assert [(each["id"], each["team_label"]) for each in later if each["is_new"]] == [(fresh, 7)]


def test_another_investigations_ranking_is_not_found(example):
    ranking = example.editor.member.investigation.ranking
    Investigation.objects.update(ranking=None)
    ranking.investigation = Investigation.objects.create(name="Other")
    ranking.save()
    for address in ("model/?ranking=", "model/plots/?ranking="):
        assert example.editor.get(f"{address}{ranking.pk}").status_code == 404
    assert example.editor.api("POST", f"rankings/{ranking.pk}/restore/").status_code == 404


def test_a_dot_leads_to_its_lead(example, trained):
    page = example.viewer.get("model/plots/").content.decode()
    scatter, *others = (json.loads(html.unescape(spec)) for spec in re.findall(r'data-spec="([^"]*)"', page))
    best = scatter["data"]["values"][-1]
    assert (best["rank"], best["url"]) == (1, f"/i/{example.id}/review/?lead={listed(example.viewer)[0]}")
    plots = example.viewer.api("GET", f"rankings/{trained}/plots/").json()
    assert len(others) == len(plots["scores"]) + 1
    leads = example.viewer.member.investigation.ranking.run.lead_count
    assert {sum(each["leads"] for each in score["bins"]) for score in plots["scores"]} == {leads}


def test_each_investigation_counts_its_own_rankings_and_never_reuses_a_number(example, work):
    first = example.reporter.member.investigation.ranking
    other = Investigation.objects.create(name="Other")
    Ranking.objects.create(investigation=other, author=first.author, run=first.run, number=1, label_count=0)
    Ranking.objects.filter(pk=retrain(example.reporter, work)).delete()
    Investigation.objects.filter(pk=example.id).update(ranking=first)
    third = retrain(example.reporter, work)
    first.delete()
    (listed,) = example.viewer.api("GET", "rankings/").json()["results"]
    assert (listed["id"], listed["number"]) == (third, 3) and third != 3
    for address in ("model/", "model/history/", f"model/history/{third}/", "model/audit/"):
        assert set(re.findall(r"Ranking (\d+)", text(example.viewer.get(address)))) == {"3"}


def test_pages_say_when_there_are_labels_to_learn_from(example, work):
    def says(words):
        return {words in text(example.reporter.get(address)) for address in ("review/", "model/", "measures/")}

    assert says("Ranked by unusualness.") == {True}
    label(example.colleague, listed(example.reporter)[:1], [9])
    assert says("new labels to learn from") == {True}
    retrain(example.reporter, work)
    assert says("Learned from 1 labelled lead.") == {True}
