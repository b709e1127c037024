"""Setting up matching through its form and the API, and reading how it came out."""

import csv
import io
import re
from html.parser import HTMLParser

import pytest

from investigations.models import Investigation, Job, Verdict
from investigations.selectors import recipes
from investigations.services import datasets

DONORS = """Donor ID,Donor,Address,Amount
D1,Wilhelmina Okonkwo,14 Larch Street,500
D2,Thaddeus Brzezinski,902 Quarry Road,250
D3,Ingrid Valdivia,77 Heron Avenue,1200
D4,Casimir Featherstone,5 Orchard Lane,75
D5,Perpetua Lindgren,310 Canal Street,40
D6,=SUM(A1) <b>Nobody</b>,8 Mill Court,900
D7,CURRENT OWNER,61 Alder Drive,10
D8,Wilhelmina Okonkwo,14 Larch St,300
"""
VENDORS = """Vendor No,Vendor Name,Street Address,Paid
V1,"OKONKWO, WILHELMINA",14 LARCH ST,9000
V2,BRZEZINSKI THADDEUS,902 QUARRY RD,120
V3,VALDIVIA INGRID,77 HERON AVE,4400
V4,ZELDA MARCHETTI,19 FERRY WAY,80
V5,CURRENT OWNER,4400 BASIN BLVD,15
V6,OSWALD TREMBLAY,23 KILN ST,700
V7,ROSALIND ACHTERBERG,6 SPINDLE CT,60
V8,EVANDER QUISPE,480 TANNERY RD,35
V9,MARISOL DUNLEAVY,91 CISTERN AVE,20
"""
HTMX = {"headers": {"HX-Request": "true"}}


class Form(HTMLParser):
    """What a browser would send from this markup."""

    def __init__(self, html):
        super().__init__()
        self.values, self.menu = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "input" and (given.get("type") not in ("checkbox", "radio") or "checked" in given):
            self.values.setdefault(given["name"], []).append(given.get("value", ""))
        elif tag == "select":
            self.menu = self.values.setdefault(given["name"], [])
            self.menu.append(None)
        elif tag == "option" and (self.menu[-1] is None or "selected" in given):
            self.menu[-1] = given["value"]


@pytest.fixture
def files(team, work):
    for name, text in [("vendors", VENDORS), ("donors", DONORS)]:
        datasets.add(team.reporter.member, io.BytesIO(text.encode()), f"{name}.csv")
    work()
    return team


@pytest.fixture
def form(files):
    """The form once its guesses have loaded."""
    first = Form(files.reporter.get("matches/").text).values
    return first | Form(files.reporter.post("matches/setup/file/", first | {"file": "vendors"}, **HTMX).text).values


@pytest.fixture
def matched(files, form, work):
    files.reporter.post("matches/setup/", form)
    assert [job.message for job in work() if job.state != "done"] == []
    return files


def saved(team):
    return recipes.current(team.editor.member)


def unmatched_ids(team):
    rows = team.reporter.api("GET", "matches/vendors/unmatched/").json()["results"]
    return [row["cells"]["Donor ID"] for row in rows]


def test_the_page_says_what_is_missing(team):
    assert "Upload files" in team.reporter.get("matches/").text
    assert "Nothing has been matched" in team.viewer.get("matches/").text
    assert "Upload a file first" in team.reporter.api("GET", "matches/suggestion/").text
    datasets.add(team.reporter.member, io.BytesIO(DONORS.encode()), "donors.csv")
    assert "still being read" in team.reporter.get("matches/").text


def test_confirming_the_form_before_the_guesses_load_gives_a_queue(files, work):
    files.reporter.post("matches/setup/", Form(files.reporter.get("matches/").text).values)
    assert "Cancel" in files.reporter.get("matches/").text
    work()
    recipe = saved(files)
    assert (recipe.primary, recipe.datasets["donors"].key) == ("donors", ("Donor ID",))
    assert [(field.kind, field.left, field.right) for field in recipe.links[0].fields] == [
        ("name", ("Donor",), ("Vendor Name",)),
        ("address", ("Address",), ("Street Address",)),
    ]
    page = files.viewer.get("matches/").text
    assert ("4 of 8 matched" in page, "3 of 7 parties" in page, "Review 7 leads" in page) == (True, True, True)


def test_every_setting_reaches_the_recipe_and_comes_back_to_the_form(files, form):
    edits = {"same": "household", "cut_off": "57.5", "family": "hyperplanes", "hash_size": "12", "indexes": "9"}
    edits |= {"1.left": ["Address", "Donor", ""], "key": ["Vendor Name", "Street Address"], "ignored": ["RETIRED", ""]}
    edits |= {"usually_ignored": ["CURRENT OWNER"]}
    files.reporter.post("matches/setup/", form | {f"vendors.{name}": value for name, value in edits.items()})
    recipe = saved(files)
    [link] = recipe.links
    assert (link.same, link.min_probability, link.family) == ("household", 0.575, "hyperplanes")
    assert (link.hash_size, link.indexes, link.ignore, link.keep) == (12, 9, ("RETIRED",), ("CURRENT OWNER",))
    assert link.fields[1].left == ("Address", "Donor")
    assert recipe.datasets["vendors"].key == ("Vendor Name", "Street Address")
    assert (
        files.reporter.post("matches/setup/", Form(files.reporter.get("matches/setup/").text).values).status_code == 302
    )
    assert saved(files) == recipe


def test_fields_are_added_and_removed(files, form):
    def redrawn(**change):
        return Form(files.reporter.post("matches/setup/file/", form | {"file": "vendors"} | change, **HTMX).text).values

    assert redrawn(add=1)["vendors.2.left"] == [""]
    shorter = redrawn(remove="vendors.0")
    assert (shorter["vendors.0.kind"], "vendors.1.kind" in shorter) == (["address"], False)


def test_placeholders_are_listed_ticked_and_surveyed_once(files, form, work):
    def listed():
        return files.reporter.post("matches/setup/common-values/", form | {"file": "vendors"}, **HTMX).text

    assert "Looking for values" in listed()
    work()
    assert Form(listed()).values["vendors.ignored"] == ["CURRENT OWNER", ""]
    assert Job.objects.filter(kind="common_values").count() == 1


@pytest.mark.parametrize(("against", "leads"), [([], 8), (["donors"], 7)])
def test_a_list_alone_is_ranked_row_by_row_or_by_party(files, form, work, against, leads):
    files.reporter.post("matches/setup/", form | {"against": against})
    work()
    assert f"Review {leads} leads" in files.reporter.get("matches/").text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vendors.0.right": ""}, "columns on one side only"),
        ({"vendors.0.left": "Donr"}, "Donr"),
        ({"vendors.cut_off": "nan"}, "from 1% to 100%"),
        ({"vendors.hash_size": "40"}, "must be 1 to 8"),
        ({"vendors.indexes": "many"}, "indexes"),
        ({"donors.key": "Gone"}, "Gone"),
    ],
)
def test_a_bad_setting_names_the_cause_and_keeps_the_form(files, form, change, cause):
    reply = files.reporter.post("matches/setup/", form | {"vendors.same": "household"} | change)
    assert (reply.status_code, cause in reply.context["error"]) == (400, True)
    assert Form(reply.text).values["vendors.same"] == ["household"]
    assert (saved(files), Job.objects.filter(kind="run").exists()) == (None, False)


def test_the_examples_of_a_files_columns_come_from_one_row(team, work):
    gaps = [("vendors", VENDORS.replace("14 LARCH ST", "")), ("donors", DONORS.replace("Wilhelmina Okonkwo", "", 1))]
    for name, text in gaps:
        datasets.add(team.reporter.member, io.BytesIO(text.encode()), f"{name}.csv")
    work()
    form = Form(team.reporter.get("matches/").text).values | {"file": "vendors", "vendors.key": "Vendor No"}
    card = team.reporter.post("matches/setup/file/", form, **HTMX).text
    examples = re.findall(r'class="example">(.*?)<', card)
    assert examples == ["Thaddeus Brzezinski", "BRZEZINSKI THADDEUS", "902 Quarry Road", "902 QUARRY RD", "V2"]


def test_measures_stay_unless_the_list_changes(example):
    before = saved(example)
    assert before.measures
    example.reporter.post("matches/setup/", Form(example.reporter.get("matches/setup/").text).values)
    assert saved(example) == before
    unticked = Form(example.reporter.get("matches/setup/").text).values | {"against": "utilities"}
    assert "The measure" in example.reporter.post("matches/setup/", unticked).context["error"]
    other = example.reporter.get("matches/setup/", {"primary": "parcels"}).text
    assert "Another list starts afresh" in other
    example.reporter.post("matches/setup/", Form(other).values)
    assert saved(example).audit == before.audit
    assert (saved(example).primary, saved(example).measures) == ("parcels", ())


def test_the_unmatched_rows_are_the_same_on_the_page_in_the_api_and_in_the_file(matched):
    assert unmatched_ids(matched) == ["D4", "D5", "D6", "D7"]
    page = matched.reporter.get("matches/with/vendors/unmatched/").text
    assert ("Featherstone" in page, "Okonkwo" in page, "<b>Nobody" in page) == (True, False, False)
    assert "Featherstone" not in matched.reporter.get("matches/with/vendors/unmatched/", {"search": "canal"}).text
    file = matched.reporter.get("matches/with/vendors/unmatched/export/").getvalue()
    assert file == matched.reporter.api("GET", "matches/vendors/unmatched.csv").getvalue()
    rows = list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"))))
    assert [(row["Donor ID"], row["line"]) for row in rows] == [("D4", "5"), ("D5", "6"), ("D6", "7"), ("D7", "8")]
    assert not rows[2]["Donor"].startswith("=")
    first = matched.reporter.api("GET", "matches/vendors/unmatched/?limit=3").json()
    last = matched.reporter.api("GET", first["next"]).json()
    assert ([row["line"] for row in last["results"]], last["next"]) == ([8], None)


def test_a_verdict_counts_at_once_as_it_will_after_a_retrain(matched, work):
    undone = [("D1", "V1", "different"), ("D1", "V1", "withdraw")]
    for left, right, answer in [("D4", "V4", "same"), *undone, ("D2", "V2", "different")]:
        page = matched.reporter.post(
            "matches/with/vendors/pairs/", {"left": left, "right": right, "answer": answer}, **HTMX
        )
    assert "2 verdicts are not in the scores yet" in page.text
    assert unmatched_ids(matched) == ["D2", "D5", "D6", "D7"]
    matched.reporter.post("retrain/")
    work()
    assert unmatched_ids(matched) == ["D2", "D5", "D6", "D7"]
    assert Verdict.objects.count() == 4


def test_samples_lie_on_both_sides_of_the_cut_off_and_take_verdicts(example):
    def samples():
        return example.reporter.api("GET", "matches/utilities/pairs/?count=3").json()

    above, below = ([pair["probability"] for pair in side] for side in samples().values())
    assert above
    assert below
    assert [*below[::-1], 0.5, *above] == sorted([*below, 0.5, *above])
    pair = samples()["below"][0]
    assert pair["same"] is None
    assert pair["right"]["key"] in pair["right"]["cells"].values()
    verdict = {"left": pair["left"]["key"], "right": pair["right"]["key"], "answer": "same"}
    assert "says Rafael Lindqvist" in example.reporter.post("matches/with/utilities/pairs/", verdict, **HTMX).text
    assert samples()["below"][0]["same"] is True


def test_the_api_goes_from_a_suggestion_to_counts(files, work):
    suggestion = files.reporter.api("GET", "matches/suggestion/").json()
    survey = {"primary": "donors", "dataset": "vendors", "fields": suggestion["links"][0]["fields"]}
    job = files.reporter.api("POST", "matches/common-values/", survey).json()["job"]
    assert files.reporter.api("POST", "matches/", suggestion).status_code == 202
    work()
    values = files.reporter.api("GET", f"jobs/{job}/").json()["result"]["values"]
    assert values == [{"field": 0, "value": "CURRENT OWNER", "count": 2, "ignored": True}]
    vendors, repeats = files.viewer.api("GET", "matches/").json()["results"]
    assert (vendors["matched"], vendors["unmatched"], repeats["matched"]) == (4, 4, 2)
    assert sum(vendors["histogram"][10:]) == 4


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"primary": "donors"},
        {"primary": "elsewhere", "links": []},
        {"primary": "donors", "links": [], "keys": {"vendors": ["Paid"]}},
        {"primary": "donors", "links": [{"dataset": "vendors", "fields": []}]},
    ],
)
def test_the_api_refuses_a_bad_matching(files, body):
    assert files.reporter.api("POST", "matches/", body).status_code == 400
    assert Investigation.objects.get().recipe is None


def test_viewers_get_counts_but_no_rows(matched):
    for address in ["matches/setup/", "matches/with/vendors/pairs/", "matches/with/vendors/unmatched/export/"]:
        assert matched.viewer.get(address).status_code == 403
    assert matched.reporter.get("matches/with/elsewhere/unmatched/").status_code == 404
