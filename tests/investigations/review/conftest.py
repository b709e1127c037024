"""Small hand-made files whose leads are known, run through the real jobs."""

import io

import pytest

from investigations.models import Dataset
from investigations.pipeline import parse_recipe
from investigations.services import datasets, recipes

PERMITS = """permit,owner,address,units
P1,Ottoline Varga,14 Kestrel Way,9
P2,Ottoline Varga,14 Kestrel Way,2
P3,Ottoline Varga,14 Kestrel Way,1
P4,Barnaby Quill,820 Marram Road,3
P5,Ingrid Solheim,77 Tamarisk Lane,4
P6,Desmond Achebe,5 Larkspur Court,5
P7,Wilhelmina Roux,301 Fenwick Street,6
"""
PARCELS = """parcel,holder,mail,value
A1,VARGA OTTOLINE,14 KESTREL WAY,310000
A2,VARGA OTTOLINE,14 KESTREL WAY,120000
A3,QUILL BARNABY,820 MARRAM RD,250000
A4,SOLHEIM INGRID,77 TAMARISK LN,199000
A5,PEMBERTON HOLDINGS LLC,9 QUARRY HILL,875000
"""
FIELDS = [
    {"kind": "name", "left": ["owner"], "right": ["holder"]},
    {"kind": "address", "left": ["address"], "right": ["mail"]},
]


class Story:
    def __init__(self, team, work):
        self.team, self.work = team, work
        self.permits, self.parcels = PERMITS, PARCELS

    def begin(self):
        for name, text in [("permits", self.permits), ("parcels", self.parcels)]:
            datasets.add(self.team.editor.member, io.BytesIO(text.encode()), f"{name}.csv")
        self.work()
        keys = {"permits": {"key": ["permit"]}, "parcels": {"key": ["parcel"]}}
        recipe = parse_recipe(
            {"primary": "permits", "datasets": keys, "links": [{"dataset": "parcels", "fields": FIELDS}]}
        )
        recipes.change(self.team.editor.member, lambda _: recipe, "set it up")
        self.retrain()
        return self

    def retrain(self, **options):
        recipes.retrain(self.team.editor.member, **options)
        assert [(job.state, job.message) for job in self.work() if job.state != "done"] == []

    def replace(self, name, text):
        dataset = Dataset.objects.get(name=name, replaced_at=None)
        datasets.replace_file(self.team.editor.member, dataset.pk, io.BytesIO(text.encode()), f"{name}-next.csv")
        self.work()
        self.retrain()

    def holding(self, key):
        """The lead with this primary row, as the reporter sees it."""
        [lead] = self.team.reporter.api("GET", "leads/", {"search": key}).json()["results"]
        return self.team.reporter.api("GET", f"leads/{lead['id']}/").json()

    def decide(self, key, **changes):
        reply = self.team.reporter.api("POST", "decisions/", {"leads": [self.holding(key)["id"]], **changes})
        assert reply.status_code == 200, reply.json()

    def verdict(self, dataset, left, right, same):
        body = {"dataset": dataset, "left_key": left, "right_key": right, "same": same}
        assert self.team.reporter.api("POST", "verdicts/", body).status_code == 201

    def rows(self, key):
        sources = self.holding(key)["sources"]
        return sorted(record["key"] for source in sources for record in source["records"] if record["belongs"])


@pytest.fixture
def story(team, work):
    """Change `.permits` or `.parcels`, then call `.begin()`."""
    return Story(team, work)
