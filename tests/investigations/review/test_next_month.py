"""What people decided follows the rows through new files, merges and splits."""

import io

import pytest

from investigations.models import Dataset, LinkSet
from investigations.services import datasets


def work_on(lead):
    return lead["my_label"], lead["status"], lead["changed"]


def test_leads_keep_their_ids_and_work_when_rows_move_and_a_column_is_added(story):
    story.begin().decide("P4", label=8, status="checking", note="Called the clerk.")
    before = story.holding("P4")
    header, *rows = story.permits.splitlines()
    story.replace(
        "permits",
        "\n".join([f"{header.upper()},WARD", *(f"{row},N" for row in reversed(rows)), "P8,Ada Thorne,6 Elder Row,1,S"]),
    )
    after = story.holding("P4")
    assert (after["id"], after["my_label"], after["status"]) == (before["id"], 8, "checking")
    assert "Called the clerk." in [event["detail"] for event in after["history"]]
    new = story.team.reporter.api("GET", "leads/", {"marked": "new"}).json()["results"]
    assert [lead["name"] for lead in new] == ["Ada Thorne"]


def test_a_changed_lead_is_marked_until_it_is_looked_at_again(story):
    story.begin().decide("P4", label=10, status="confirmed")
    story.decide("P5", label=2)
    story.replace("parcels", story.parcels + "A6,QUILL BARNABY,820 MARRAM RD,99000\n")
    assert work_on(story.holding("P4")) == (10, "confirmed", True)
    assert work_on(story.holding("P5")) == (2, "new", False)
    queue = [lead["name"] for lead in story.team.reporter.api("GET", "queue/").json()["results"]]
    assert "Barnaby Quill" in queue
    assert "Ingrid Solheim" not in queue
    exported = story.team.reporter.api("GET", "leads.csv", {"marked": "changed"}).getvalue().decode()
    assert ",unverified,Confirmed," in exported

    story.decide("P4", label=9, status="confirmed")
    assert work_on(story.holding("P4")) == (9, "confirmed", False)


def test_a_changed_lead_stays_marked_for_whoever_has_not_looked_again(story):
    story.begin().decide("P4", label=10)
    story.replace("parcels", story.parcels + "A6,QUILL BARNABY,820 MARRAM RD,99000\n")
    assert not story.team.colleague.api("PUT", f"leads/{story.holding('P4')['id']}/label/", {"value": 3}).json()[
        "changed"
    ]
    assert work_on(story.holding("P4")) == (10, "new", True)
    for person, count in [(story.team.reporter, 1), (story.team.colleague, 0)]:
        listed = person.api("GET", "leads/", {"marked": "changed"}).json()["results"]
        assert person.api("GET", "overview/").json()["changed"] == len(listed) == count


def test_work_on_a_lead_that_has_gone_stays_readable_and_returns_with_it(story):
    story.begin().decide("P6", label=7, note="Owns the whole street.")
    before = story.holding("P6")["id"]
    story.replace("permits", story.permits.replace("P6,Desmond Achebe,5 Larkspur Court,5\n", ""))
    [gone] = story.team.reporter.api("GET", "earlier-work/").json()["leads"]
    assert (gone["name"], gone["keys"]) == ("Desmond Achebe", ["P6"])
    assert "Owns the whole street." in story.team.reporter.get(f"review/?lead={before}", follow=True).text

    story.replace("permits", story.permits)
    assert (story.holding("P6")["id"], story.holding("P6")["my_label"]) == (before, 7)


def test_a_lead_keeps_its_work_while_its_rows_are_renewed_one_by_one(story):
    story.begin().decide("P4", label=9)
    renewed = story.permits + "P8,Barnaby Quill,820 Marram Road,3\n"
    story.replace("permits", renewed)
    story.replace("permits", renewed.replace("P4,Barnaby Quill,820 Marram Road,3\n", ""))
    assert work_on(story.holding("P8")) == (9, "new", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Desmond Achebe", "Philippa Ndiaye"),
        ("Oak Holdings LLC", "Elm Holdings LLC"),
        ("5 Larkspur Court LLC", "Philippa Ndiaye"),
    ],
)
def test_a_label_does_not_land_on_a_stranger_who_is_given_the_same_id(story, old, new):
    story.permits = story.permits.replace("Desmond Achebe", old)
    story.begin().decide("P6", label=10, status="confirmed")
    story.replace("permits", story.permits.replace(old, new))
    assert work_on(story.holding("P6")) == (None, "new", False)
    assert [gone["name"] for gone in story.team.reporter.api("GET", "earlier-work/").json()["leads"]] == [old]


def test_a_part_that_splits_off_starts_as_new(story):
    story.begin().decide("P1", label=10, status="confirmed")
    whole = story.holding("P1")["id"]
    story.verdict("permits", "P3", "P1", False)
    story.verdict("permits", "P3", "P2", False)
    story.retrain()
    assert (story.holding("P1")["id"], *work_on(story.holding("P1"))) == (whole, 10, "confirmed", True)
    assert story.holding("P3")["id"] != whole
    assert work_on(story.holding("P3")) == (None, "new", False)


def test_a_merged_lead_redirects_and_its_label_goes_home_when_the_merge_is_undone(story):
    story.begin().decide("P7", label=10)
    small, large = story.holding("P7")["id"], story.holding("P1")["id"]
    story.verdict("permits", "P1", "P7", True)
    story.retrain()
    merged = story.team.reporter.api("GET", f"leads/{small}/").json()
    assert (merged["id"], *work_on(merged)) == (large, 10, "new", True)

    story.verdict("permits", "P1", "P7", None)
    story.retrain()
    assert (story.holding("P1")["my_label"], story.holding("P7")["my_label"]) == (None, 10)


def test_a_verdict_shows_at_once_and_is_measured_at_the_next_retrain_without_linking_again(story):
    story.begin()
    assert story.rows("P1") == ["A1", "A2", "P1", "P2", "P3"]
    linked = LinkSet.objects.count()
    story.verdict("parcels", "P2", "A2", False)
    story.verdict("parcels", "P6", "A5", True)
    assert (story.rows("P1"), story.rows("P6")) == (["A1", "P1", "P2", "P3"], ["A5", "P6"])
    assert [story.holding(key)["score_is_stale"] for key in ("P1", "P4", "P6")] == [True, False, True]
    assert "A2: A person said: different" in story.team.reporter.api("GET", "leads.csv").getvalue().decode()

    story.retrain()
    assert (story.rows("P1"), story.rows("P6")) == (["A1", "P1", "P2", "P3"], ["A5", "P6"])
    assert not story.holding("P1")["score_is_stale"]
    assert 875000 in [measure["value"] for measure in story.holding("P6")["measures"]]
    assert LinkSet.objects.count() == linked


def test_verdicts_survive_a_new_file_and_are_listed_when_their_row_goes(story):
    story.begin().verdict("parcels", "P4", "A3", False)
    story.verdict("parcels", "P6", "A5", True)
    story.replace("parcels", story.parcels.replace("A5,PEMBERTON HOLDINGS LLC,9 QUARRY HILL,875000\n", ""))
    assert story.rows("P4") == ["P4"]
    lost = story.team.reporter.api("GET", "earlier-work/").json()["verdicts"]
    assert [(verdict["left_key"], verdict["right_key"]) for verdict in lost] == [("P6", "A5")]


@pytest.mark.parametrize(("name", "old"), [("parcels", "PEMBERTON HOLDINGS LLC"), ("permits", "Desmond Achebe")])
def test_a_same_verdict_does_not_pass_to_whoever_has_the_row_next(story, name, old):
    reporter, text = story.team.reporter, getattr(story, name)
    story.begin().verdict("parcels", "P6", "A5", True)
    story.replace(name, text.replace(old, old.swapcase() + " TRUST"))
    assert story.rows("P6") == ["A5", "P6"]

    story.replace(name, text.replace(old, "Philippa Ndiaye"))
    assert story.rows("P6") == ["P6"]
    assert "A person said" not in reporter.api("GET", "leads.csv").getvalue().decode()
    assert f"({old})" in reporter.get("earlier-work/").text

    story.verdict("parcels", "P6", "A5", True)
    assert story.rows("P6") == ["A5", "P6"]
    assert reporter.api("GET", "earlier-work/").json()["verdicts"] == []


def test_a_different_verdict_stands_when_a_name_changes(story):
    story.begin().verdict("parcels", "P4", "A3", False)
    story.replace("parcels", story.parcels.replace("QUILL BARNABY", "QUILL B"))
    assert story.rows("P4") == ["P4"]
    assert story.team.reporter.api("GET", "earlier-work/").json()["verdicts"] == []


def test_a_withdrawn_verdict_leaves_no_trace_in_links_that_had_learned_from_it(story):
    story.begin().verdict("parcels", "P6", "A5", True)
    story.verdict("parcels", "P4", "A3", False)
    story.retrain(link_again=True)
    story.verdict("parcels", "P6", "A5", None)
    story.verdict("parcels", "P4", "A3", None)
    story.retrain()
    assert (story.rows("P6"), story.rows("P4")) == (["P6"], ["A3", "P4"])


def test_a_verdict_needs_rows_that_exist(story):
    body = {"dataset": "parcels", "left_key": "P1", "right_key": "Z9", "same": True}
    reply = story.begin().team.reporter.api("POST", "verdicts/", body)
    assert (reply.status_code, reply.json()["error"]["message"]) == (400, "parcels.csv has no row with the key “Z9”.")


def test_headers_in_another_case_are_not_called_gone_before_the_retrain(story):
    editor, (header, rows) = story.begin().team.editor, story.permits.split("\n", 1)
    newer = io.BytesIO(f"{header.title()}\n{rows}".encode())
    datasets.replace_file(editor.member, Dataset.objects.get(name="permits").pk, newer, "next.csv")
    story.work()
    dataset = Dataset.objects.get(file_name="next.csv")
    assert editor.api("GET", f"datasets/{dataset.pk}/").json()["column_changes"] == []
    assert "gone from the file" not in editor.get("matches/setup/").text
    assert editor.post("measures/new/", {"kind": "summary", "dataset": "parcels", "how": "count"}).status_code == 302
