"""Keeps a small data folder of this version, which every later one must open whole. Run it once for each release:

python -m tests.leadline.kept.make
"""

import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from investigations.pipeline.example import write_county
from tests.harness.client import Client
from tests.harness.site import Site

EDITOR = "edith@example.org"
PERMITS = 40
# Replies that hold what people decided or were shown. A later version may add to them, but not change them.
READ = ["", "leads/?limit=100", "verdicts/", "requests/", "members/", "activity/?limit=100", "groups/?limit=100"]


def fill(client):
    leads = [lead for lead, _ in client.leads()]
    for lead, value in zip(leads, [9, 0, 10, 2, 7, 0], strict=False):
        client.json("PUT", f"leads/{lead}/label/", {"value": value})
    request = client.json("POST", "requests/", {"agency": "County appraisal district", "sent_on": "2026-01-05"})
    checking = {"status": "checking", "note": "Call the número on the permit.", "assignee": 1}
    client.json("POST", "decisions/", {"leads": leads[:1], **checking})
    client.json("POST", "decisions/", {"leads": leads[2:4], "request": request["id"]})
    rows = next(group["rows"] for group in client.json("GET", "groups/")["results"] if group["rows"].get("parcels"))
    pair = {"dataset": "parcels", "left_key": rows["permits"][0], "right_key": rows["parcels"][0]}
    client.json("POST", "verdicts/", {**pair, "same": False})
    client.finish(client.retrain())
    return leads[:6]


def main():
    with tempfile.TemporaryDirectory() as name, Site(Path(name)) as site:
        write_county(Path(name), PERMITS)
        client = Client.create(site.start(), site.token(EDITOR)).load(Path(name, "recipe.toml"))
        client.finish(client.retrain())
        paths = [*READ, *(f"leads/{lead}/" for lead in fill(client))]
        replies = {path: client.json("GET", path) for path in paths}
        site.server.terminate()
        site.server.wait()
        with closing(sqlite3.connect(site.data / "leadline.sqlite3", isolation_level=None)) as database:
            database.executescript("DELETE FROM investigations_token; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        expected = json.dumps({"editor": EDITOR, "investigation": client.id, "replies": replies})
        Path(name, "expected.json").write_text(expected.replace(site.url, "{site}"))
        with tarfile.open(Path(__file__).with_name(f"{version('leadline')}.tar.xz"), "w:xz") as archive:
            for path in ("data/leadline.sqlite3", "data/files", "expected.json"):
                archive.add(Path(name, path), path, filter=lambda entry: entry.replace(uname="", gname="", deep=False))


if __name__ == "__main__":
    main()
