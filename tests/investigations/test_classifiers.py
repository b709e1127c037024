"""Text and photo models through the pages, the API, the jobs and `leadline run`."""

import csv
import io
import sys
import zipfile
from collections import Counter
from dataclasses import asdict
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

import scoring.photos
from investigations import articles, files
from investigations.models import Album, Membership, Training
from investigations.pipeline import suggest_recipe
from investigations.selectors.albums import readings
from investigations.selectors.stored import stored_table
from investigations.services import datasets, investigations, recipes
from leadline.cli import main
from scoring.text import training
from tests.harness.processes import require
from tests.harness.tips import tip, tips_file

TEXT = {"medium": "text", "name": "Urgency", "dataset": "tips", "headline": "subject", "body": "message"}
MARKS = [{"name": "Source marks", "role": "irrelevant", "words": ["newswire"]}]
COLUMNS = {"dataset": "tips", "columns": ["subject", "message"]}
CONTENT = tips_file(40, marks={"routine": "(Newswire)"}, labelled=30)


@pytest.fixture
def done(work):
    def finish():
        assert [job.message for job in work() if job.state != "done"] == []

    return finish


@pytest.fixture
def desk(team, done, monkeypatch):
    """The team, with a file of tips as its list."""
    monkeypatch.setattr(training, "TREES", 8)
    datasets.add(team.reporter.member, io.BytesIO(CONTENT), "tips.csv")
    done()
    table = stored_table(readings(team.reporter.member)["tips"].folder)
    recipes.change(team.reporter.member, lambda _: suggest_recipe({"tips": table}, "tips"), "chose the list")
    return team


@pytest.fixture
def teach(desk, done):
    def trained(**settings):
        reply = desk.reporter.api("POST", "classifiers/", settings)
        assert reply.status_code == 201, reply.json()
        done()
        return f"classifiers/{reply.json()['id']}/", reply.json()["id"]

    return trained


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def ranked(desk, done):
    desk.reporter.api("POST", "rankings/")
    done()
    return {row["key"]: row for row in rows(desk.reporter.api("GET", "leads.csv").getvalue())}


def assert_the_packet_gives_the_ranking(desk, leads, folder, measure):
    zipfile.ZipFile(io.BytesIO(desk.editor.api("GET", "packet.zip").getvalue())).extractall(folder)
    (folder / "tips.csv").write_bytes(CONTENT)
    command = ["run", f"{folder}/recipe.toml", f"--labels={folder}/labels.csv", f"--out={folder}/out.csv"]
    assert CliRunner().invoke(main, command).exit_code == 0
    again = [(row["key"], row["score"], row[measure]) for row in rows((folder / "out.csv").read_bytes())]
    assert again == [(key, row["score"], row[measure]) for key, row in leads.items()]
    next(folder.glob("model-*.npz")).unlink()
    assert "does not exist" in CliRunner().invoke(main, command).output


def test_from_a_failed_audit_to_a_measure_that_the_packet_reproduces(desk, teach, done, tmp_path):
    api, number = teach(**TEXT, label="class", target="urgent", kinds=MARKS)
    page, reporter = f"measures/text/{number}/", desk.reporter
    assert "Source marks (Newswire)" in desk.viewer.get(page).text
    assert "A high score means “urgent”" in reporter.get(page).text
    assert "fails its audit" in reporter.api("POST", f"{api}measures/", COLUMNS).text
    assert reporter.api("GET", f"{api}model.npz").status_code == 400
    reporter.post(f"{page}act/", {"action": "leave_out", "kind": "Source marks"})
    done()
    assert reporter.api("GET", api).json()["state"] == "ready"
    reporter.post(f"{page}act/", {"action": "measure", "dataset": "tips", "column": ["subject", "message"]})
    leads = ranked(desk, done)
    unlabelled = [float(leads[f"T{row:03}"]["Urgency score"]) for row in range(30, 40)]
    assert min(unlabelled[::2]) > 0.5 > max(unlabelled[1::2])
    pane = desk.viewer.post("review/open/", {"lead": leads["T030"]["id"]}).text
    assert '<mark class="shade3">' in pane
    [text] = desk.viewer.api("GET", f"leads/{leads['T030']['id']}/texts-and-photos/").json()["texts"]
    assert (text["line"], round(text["scored"]["score"], 4)) == (32, unlabelled[0])

    # Training again changes no measure by itself, and the ranking's packet outlives the model.
    reporter.api("POST", f"{api}trainings/")
    done()
    assert "still uses an earlier training" in reporter.get(page).text
    assert "Remove that first" in desk.editor.api("DELETE", api).text
    state = reporter.api("PUT", f"{api}measures/").json()
    assert state["measures"][0]["model"] == state["training"]["file_name"]
    measures = reporter.api("GET", "measures/").json()["measures"]
    reporter.api("DELETE", f"measures/{measures[-1]['id']}/")
    assert desk.editor.api("DELETE", api).status_code == 204
    assert_the_packet_gives_the_ranking(desk, leads, tmp_path, "Urgency score")


def test_a_recipe_is_no_way_round_the_audit_but_an_editor_may_accept(desk, teach, work, done):
    api, _ = teach(**TEXT, label="class", kinds=MARKS)
    measure = {"kind": "text", "name": "Tone", "model": Training.objects.get().file_name, "target": "urgent", **COLUMNS}
    desk.reporter.api("POST", "measures/", measure)
    desk.reporter.api("POST", "rankings/")
    assert "fails its audit" in work()[0].message
    assert desk.editor.api("POST", f"{api}acceptance/", {"reason": "All come by wire"}).json()["state"] == "ready"
    assert "Tone" in ranked(desk, done)["T001"]


def test_the_teams_labels_teach_and_each_lead_is_scored_held_out(desk, teach, done):
    leads = ranked(desk, done)
    for row in range(14):
        desk.reporter.api("PUT", f"leads/{leads[f'T{row:03}']['id']}/label/", {"value": 4 if row % 2 else 5})
    api, _ = teach(**TEXT)
    report = desk.viewer.api("GET", api).json()["training"]["report"]
    assert (report["target"], report["examples"], report["against"][0][0]) == ("suspicious", 14, "Newswire")
    texts = [f"About next door\n{tip('urgent', row)}" for row in (0, 20)]
    scored = [desk.reporter.api("POST", f"{api}scores/", {"text": text}).json() for text in texts]
    assert [(each["held_out"], each["score"] > 0.5) for each in scored] == [(True, True), (False, True)]


def test_scoring_and_correcting_a_text_an_article_and_a_column(desk, teach, done, monkeypatch):
    api, number = teach(**TEXT, label="class", target="urgent")
    page, reporter = f"measures/text/{number}/score/", desk.reporter
    shown = reporter.post(page, {"text": "<script>lockbox</script> tourists"}).text
    assert ("<script>l" not in shown, "style, not truth" in shown, "much shorter" in shown) == (True, True, True)
    assert "no words to score" in reporter.post(page, {"text": " … "}).text
    assert "the limit is 200,000" in reporter.api("POST", f"{api}scores/", {"text": "a " * 100_001}).text
    monkeypatch.setattr(articles, "fetch_article", {"https://news.test/a": tip("routine", 77)}.get)
    assert reporter.api("POST", f"{api}scores/", {"url": "https://news.test/a"}).json()["score"] < 0.5

    reporter.post(page, {"text": f"About next door\r\n{tip('urgent', 0)}", "label": "routine"})
    reporter.api("POST", f"{api}corrections/", {"text": tip("routine", 77), "label": "routine"})
    assert "no class “odd”" in reporter.api("POST", f"{api}corrections/", {"text": "a", "label": "odd"}).text
    assert reporter.api("GET", api).json()["changes"] == ["There are new corrections."]
    reporter.api("POST", f"{api}trainings/")
    job = reporter.api("POST", f"{api}column-scores/", COLUMNS).json()["job"]
    done()
    state = reporter.api("GET", api).json()
    assert [sum(row) for row in state["training"]["report"]["accuracies"][0]["confusion"]] == [17, 14]
    assert (state["changes"], Training.objects.count()) == ([], 1)
    scores = rows(reporter.api("GET", f"{api}column-scores/{job}/").getvalue())
    assert (len(scores), scores[38]["tip_id"], float(scores[38]["chance of urgent"]) > 0.5) == (40, "T038", True)
    newest = reporter.api("GET", f"{api}corrections/").json()["results"][0]
    reporter.api("DELETE", f"{api}corrections/{newest['id']}/")
    assert len(reporter.api("GET", f"{api}corrections/").json()["results"]) == 1


def test_a_matched_file_that_taught_the_model_is_the_one_offered_for_scoring(desk, teach, done):
    datasets.add(desk.reporter.member, io.BytesIO(CONTENT + b"\n"), "letters.csv")
    done()
    _, number = teach(**TEXT | {"dataset": "letters"}, label="class")
    page = f"measures/text/{number}/"
    assert "<option selected>tips<" in desk.reporter.get(page).text
    link = {"dataset": "letters", "fields": [{"kind": "text", "left": ["subject"], "right": ["subject"]}]}
    both = {"tips": {}, "letters": {}}
    recipes.change(desk.reporter.member, lambda recipe: recipe.changed(datasets=both, links=[link]), "matched them")
    assert "<option selected>letters<" in desk.reporter.get(page).text


def test_settings_that_cannot_work_say_why(desk, work):
    for changes, message in [
        ({"body": "mesage"}, "Did you mean “message”"),
        ({"dataset": "other"}, "no file called “other”"),
        ({"label": "message"}, "both the text and its class"),
        ({"kinds": MARKS * 2}, "the same name"),
    ]:
        reply = desk.reporter.api("POST", "classifiers/", TEXT | changes)
        assert reply.status_code == 400
        assert message in reply.text
    for changes, message in [
        ({}, "Rank first"),
        ({"label": "tip_id"}, "40 different classes"),
        ({"label": "class", "target": "Odd"}, "no class “Odd”"),
        ({"label": "class", "language": "xx"}, "no language “xx”"),
    ]:
        desk.reporter.api("POST", "classifiers/", TEXT | changes | {"name": message})
        assert message in work()[0].message


def test_without_the_extra_the_page_and_the_api_say_how_to_add_it(desk, monkeypatch):
    monkeypatch.setattr(scoring.photos, "LIBRARIES", ["no_such_library"])
    assert "EXTRAS=photos bin/setup" in desk.viewer.get("measures/photos/").text
    assert "EXTRAS=photos bin/setup" in upload(desk.reporter, b"zip").text


def upload(person, content, column="photo"):
    body = {"file": SimpleUploadedFile("street.zip", content), "dataset": "tips", "column": column}
    return person.api("POST", "albums/", body, format="multipart")


@pytest.fixture
def streets():
    require(scoring.photos.is_installed(), "the photos extra")
    from tests.harness import streets

    return streets


def test_photos_show_on_their_lead_and_only_to_members(desk, done, work, streets, client):
    assert "is not a zip" in upload(desk.reporter, b"PK").text
    upload(desk.reporter, streets.zipped({"0.png": b"junk"}))
    assert "0.png is not a photo" in work()[0].message
    content = streets.zipped({"all/0.png": streets.street(0)[0], "all/1.png": b"junk"})
    upload(desk.reporter, content, "tip_id")
    assert "“tip_id” has values like “T000”" in work()[0].message
    upload(desk.reporter, content)
    leads, album = ranked(desk, done), Album.objects.get()
    shown = desk.viewer.get("measures/photos/").text
    assert ("all/1.png is not a photo" in shown, "No photo was found for 39 rows" in shown) == (True, True)
    address = f"measures/photos/albums/{album.pk}/0.jpg"
    panes = [desk.viewer.post("review/open/", {"lead": leads[key]["id"]}).text for key in ("T000", "T001")]
    assert [address in pane for pane in panes] == [True, False]
    reply = desk.viewer.get(address)
    assert (reply.content[:2], "private" in reply["Cache-Control"]) == (b"\xff\xd8", True)
    assert (desk.outsider.get(address).status_code, client.get(f"/i/{desk.id}/{address}").status_code) == (404, 302)
    own = investigations.create(desk.outsider.user, "Hers").investigation_id
    assert desk.outsider.browser.get(f"/i/{own}/{address}").status_code == 404
    Membership.objects.filter(user=desk.viewer.user).delete()
    assert desk.viewer.get(address).status_code == 404


def test_a_photo_model_is_audited_and_becomes_a_measure(
    desk, teach, done, work, streets, settings, monkeypatch, tmp_path, django_capture_on_commit_callbacks
):
    settings.PHOTO_SIZE = 64
    monkeypatch.setattr("scoring.photos.audit.SAMPLES", 48)
    scenes = {f"{row:02}/{row}.png": streets.street(row, shop=row % 2 == 0) for row in range(36)}
    upload(desk.reporter, streets.zipped({name: image for name, (image, _) in scenes.items()}))
    done()
    album, reporter = Album.objects.get(), desk.reporter
    kinds = {"house": "relevant", "car": "irrelevant"}
    photo = {"medium": "photo", "name": "Shop", "dataset": "tips", "audited": 10, "target": "shop", "kinds": kinds}
    api, number = teach(**photo, classes=["shop", "home"], detect=False)
    for row in range(20):
        reporter.post(f"measures/photos/{number}/classes/{row}/", {"label": "home" if row % 2 else "shop"})
    reporter.api("POST", f"{api}trainings/")
    assert "needs boxes on 10 photos" in work()[0].message
    boxes = [asdict(box) for box in scenes["35/35.png"][1]]
    assert reporter.api("PUT", f"albums/{album.pk}/35/boxes/", {"boxes": boxes}).json() == {"boxes": boxes}
    assert reporter.api("PUT", f"albums/{album.pk}/35/boxes/", {"boxes": [boxes[0] | {"top": 1}]}).status_code == 400
    detector = SimpleNamespace(find=lambda photo, kinds: scenes[photo.name][1])
    monkeypatch.setitem(sys.modules, "scoring.photos.detector", SimpleNamespace(Detector=lambda name: detector))
    reporter.api("PUT", api, photo | {"classes": ["shop", "home"]})
    done()
    report = reporter.api("GET", api).json()["training"]["report"]
    assert [each["drawn"] for each in report["photos"]] == [True] + [False] * 9
    assert sorted(Counter(each["label"] for each in report["photos"]).values()) == [1, 4, 5]
    assert next(each["ratio"] for each in report["audit"]["findings"] if each["kind"] == "house") > 1
    assert desk.viewer.get(f"measures/photos/{number}/").text.count('class="areas"') == 10
    assert desk.viewer.api("GET", f"{api}audited/4.png").getvalue()[1:4] == b"PNG"
    assert "Looks like shop" in reporter.get(f"measures/photos/albums/{album.pk}/", {"model": number}).text

    assert report["audit"]["reasons"] == []
    assert reporter.api("POST", f"{api}measures/", {}).status_code == 200
    leads = ranked(desk, done)
    scores = [leads[f"T{row:03}"]["Shop score"] for row in range(20, 40)]
    assert [float(score) > 0.5 for score in scores[:16]] + scores[16:] == [True, False] * 8 + [""] * 4
    assert_the_packet_gives_the_ranking(desk, leads, tmp_path, "Shop score")
    with django_capture_on_commit_callbacks(execute=True):
        upload(reporter, streets.zipped({"1.png": scenes["00/0.png"][0]}))
        done()
    reporter.api("POST", "measures/", {"kind": "rarity", "name": "Rare", "of": "calls"})
    reporter.api("POST", "rankings/")
    assert "has not seen today’s photos" in work()[0].message
    assert "Delete that first" in desk.editor.api("DELETE", f"albums/{album.pk}/").text
    reporter.api("DELETE", f"measures/{reporter.api('GET', 'measures/').json()['measures'][-2]['id']}/")
    with django_capture_on_commit_callbacks(execute=True):
        desk.editor.api("DELETE", api)
        desk.editor.api("DELETE", f"albums/{album.pk}/")
    assert not [folder for folder in files.stored_folders() if "/album-" in folder or "/classifier-" in folder]
