"""docker-compose.yml, with no Docker engine: Compose reads the file, and its commands run as processes."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.harness.client import Client
from tests.harness.processes import require, wait_for
from tests.harness.servers import PostgreSQL, Redis
from tests.harness.site import Site

ROOT = Path(__file__).parents[2]


@pytest.fixture
def resolve(tmp_path):
    """What Compose makes of the file, given the contents of .env."""
    plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    )
    require(plugin or shutil.which("docker-compose"), "Compose")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def run(settings):
        (tmp_path / ".env").write_text(settings)
        command = [*(["docker", "compose"] if plugin else ["docker-compose"]), "config"]
        return subprocess.run(command, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)

    return run


def test_it_has_no_default_secret_no_root_and_no_open_database(resolve):
    assert "POSTGRES_PASSWORD of your own" in resolve("").stderr
    resolved = resolve("POSTGRES_PASSWORD=chosen")
    assert resolved.returncode == 0, resolved.stderr
    services = yaml.safe_load(resolved.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert "127.0.0.1" in str(services["web"]["ports"])
    assert all("healthcheck" in service for service in services.values())
    assert all("build" in service or service["user"] != "root" for service in services.values())
    assert "\nUSER leadline\n" in (ROOT / "Dockerfile").read_text()


def test_its_commands_and_health_checks_carry_a_job_through(resolve, tmp_path, county):
    services = yaml.safe_load(resolve("POSTGRES_PASSWORD=chosen").stdout)["services"]
    ours = [service for service in services.values() if "build" in service]
    with ExitStack() as stack:
        database, broker = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        site = stack.enter_context(Site(tmp_path / "site", PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}"))
        # All that containers would give and processes cannot: each service's own address.
        addresses = {
            "postgres:5432/leadline": f"127.0.0.1:{database.port}/postgres",
            "redis:6379": f"127.0.0.1:{broker.port}",
            "8000": str(site.port),
            "0.0.0.0": "127.0.0.1",
        }

        def here(text):
            return re.sub("|".join(map(re.escape, addresses)), lambda found: addresses[found[0]], text)

        for service in ours:
            site.environment |= {name: here(value) for name, value in service["environment"].items()}
            site.spawn(*map(here, service["command"]), program=[])
        wait_for(lambda: site.request("/healthz").status == 200, "the site")
        for check in {tuple(map(here, service["healthcheck"]["test"][1:])) for service in ours}:
            subprocess.run(check, env=site.environment, check=True)
        client = Client.create(site, site.token("edith@example.org")).load(county / "recipe.toml")
        client.finish(client.retrain())
        assert len(client.leads()) == 100
        assert not (site.data / "leadline.sqlite3").exists()
