import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Mailbox
from aiosmtpd.smtp import AuthResult

from tests.harness.processes import free_port
from tests.harness.site import Site

ROOT = Path(__file__).parents[2]


def test_every_setting_is_documented_and_every_documented_one_is_read():
    source = "".join(path.read_text() for path in (ROOT / "leadline").rglob("*.py"))
    read = set(re.findall(r"""\benv\.\w+\(\s*["'](\w+)""", source))
    documented = set(re.findall(r"^\| `([A-Z_0-9]+)` \|", (ROOT / "docs" / "running.md").read_text(), re.MULTILINE))
    assert "LEADLINE_DATA" in read
    assert read == documented


def test_a_first_start_behind_a_proxy_passes_the_deployment_check_and_keeps_a_private_secret(tmp_path):
    secrets = []
    for folder in ("one", "one", "two"):
        site = Site(tmp_path / folder, LEADLINE_URL="https://leads.example.org")
        environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "leadline.settings"}
        arguments = ["diffsettings"] if secrets else ["check", "--deploy", "--fail-level=WARNING"]
        done = subprocess.run([sys.executable, ROOT / "manage.py", *arguments], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        secrets.append((site.data / "secret").read_text())
        assert (site.data / "secret").stat().st_mode & 0o777 == 0o600
    assert secrets[0] == secrets[1] != secrets[2]


def test_mail_goes_through_the_server_that_is_set(tmp_path):
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"desk", b"p@ss"), handled=False)

    inbox, port = Mailbox(tmp_path / "inbox"), free_port()
    server = Controller(inbox, "127.0.0.1", port, authenticator=check, auth_require_tls=False)
    site = Site(tmp_path / "site", LEADLINE_MAIL_URL=f"smtp://desk:p%40ss@127.0.0.1:{port}")
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "leadline.settings"}
    server.start()
    try:
        command = [sys.executable, ROOT / "manage.py", "sendtestemail", "nadia@example.org"]
        subprocess.run(command, env=environment, check=True)
    finally:
        server.stop()
    assert [(mail["From"], mail["To"]) for mail in inbox.mailbox] == [("leadline@localhost", "nadia@example.org")]


def test_help_starts_no_framework_and_touches_no_data(tmp_path):
    code = "import sys; from leadline.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    environment = {**os.environ, "LEADLINE_DATA": str(tmp_path / "data")}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True).stdout
    assert "serve" in printed.split()
    assert not {"django", "celery", "numpy", "pyarrow", "pydantic"} & set(printed.split())
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"LEADLINE_URL": "leads.example.org"}, "LEADLINE_URL must look like"),
        ({"LEADLINE_TIME_ZONE": "Mars/Olympus"}, "Mars/Olympus"),
        ({"DATABASE_URL": "postgres://leadline:s3c/ret@127.0.0.1/leadline"}, "percent-encoded"),
        ({"DATABASE_URL": "mysql://leadline@127.0.0.1/leadline"}, "DATABASE_URL must look like"),
        ({"LEADLINE_DATA": __file__}, "The data folder cannot be used"),
        ({"DATABASE_URL": f"postgres://leadline@127.0.0.1:{free_port()}/leadline"}, "The database cannot be used"),
    ],
)
def test_a_bad_setting_is_named_without_a_traceback(tmp_path, variables, cause):
    refusal = Site(tmp_path, **variables).call("serve").stderr
    assert cause in refusal
    assert "Traceback" not in refusal
    assert "s3c" not in refusal
