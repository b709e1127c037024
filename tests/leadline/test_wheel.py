"""The wheel, unpacked as an installer would and run away from the checkout."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.harness.site import Site

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_file_and_serves_its_own_styles(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    homes = dict.fromkeys(["investigations", "leadline", "linkage", "scoring"], installed)
    homes |= dict.fromkeys(["static", "templates"], installed / "leadline")
    for folder, home in homes.items():
        for path in (ROOT / folder).rglob("*.*"):
            assert "__pycache__" in path.parts or (home / path.relative_to(ROOT)).exists()

    (installed / "leadline" / "static" / "only-in-the-wheel.css").touch()
    with Site(tmp_path / "site", PYTHONPATH=str(installed)) as site:
        page = site.start("--no-workers", cwd=tmp_path).request("/").body.decode()
        styles = re.findall(r'href="(/static/[^"]+\.css)"', page)
        assert styles
        assert {site.request(path).status for path in [*styles, "/static/only-in-the-wheel.css"]} == {200}
