"""Data folders that earlier versions made. Never make one again to get this to pass: write a migration."""

import json
import math
import tarfile
from pathlib import Path

from tests.harness.client import Client
from tests.harness.site import Site

KEPT = sorted(Path(__file__).parent.glob("*.tar.xz"))
# Sentences are put together on reading, so a later version may word them better.
WORDED = {"sentence", "headline", "data_errors"}


def as_then(now, then):
    """Today's reply without the fields that have been added since. A sentence may have been reworded."""
    if isinstance(now, dict) and isinstance(then, dict):
        kept = {name: as_then(value, then[name]) for name, value in now.items() if name in then}
        return kept | {name: then[name] for name in WORDED & kept.keys()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then, strict=True))
    if isinstance(now, float) and isinstance(then, float) and math.isclose(now, then, rel_tol=1e-4, abs_tol=1e-4):
        return then  # Another processor may round otherwise.
    return now


def test_every_kept_data_folder_opens_whole_and_can_be_worked_on(tmp_path):
    assert KEPT
    for path in KEPT:
        with Site(tmp_path / path.name) as site, tarfile.open(path) as archive:
            archive.extractall(site.data.parent, filter="data")
            site.data.chmod(0o700)
            expected = json.loads((site.data.parent / "expected.json").read_text().replace("{site}", site.url))
            client = Client(site.start(), site.token(expected["editor"]), expected["investigation"])
            for address, then in expected["replies"].items():
                assert as_then(client.json("GET", address), then) == then
            assert site.call("doctor").returncode == 0
            assert client.request("GET", "leads.csv").status == 200

            labels = client.labels()
            # Its links may hold wrong matches that have been mended since, so Retrain finds them again.
            links = set(site.data.glob("files/*/links-*"))
            client.finish(client.retrain())
            assert set(site.data.glob("files/*/links-*")) - links
            assert client.labels() == labels
