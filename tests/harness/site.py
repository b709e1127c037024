"""A real installation: `leadline serve` and its workers, on a data folder of its own."""

import json
import os
import subprocess
import sys
import textwrap
import urllib.error
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2

from tests.harness.processes import free_port, kill, spawn, wait_for

ROOT = Path(__file__).parents[2]
LEADLINE = [sys.executable, "-m", "leadline"]
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
PASSWORD = "a long phrase for tests"


def is_setting(name):
    """A test must never reach the installation that the developer's shell points to."""
    return name.startswith(("LEADLINE_", "AWS_", "DJANGO_ALLOW_")) or name in ("DATABASE_URL", "REDIS_URL")


@dataclass
class Reply:
    status: int
    body: bytes

    def json(self):
        return json.loads(self.body)


class Site:
    def __init__(self, folder, **variables):
        folder.mkdir(parents=True, exist_ok=True)
        self.data = folder / "data"
        self.log = folder / "site.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not is_setting(name)},
            "LEADLINE_DATA": str(self.data),
            "LEADLINE_WARM_UP": "0",
            "LEADLINE_LOG_DETAILS": "1",
            **variables,
        }
        self.processes = []
        self.server = self.console = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.processes:
            kill(process)
        if self.console:
            self.console.kill()
            self.console.communicate()

    def spawn(self, *arguments, program=LEADLINE, **options):
        """Leave a `leadline` command running."""
        self.processes.append(spawn([*program, *arguments], self.log, env=self.environment, **options))
        return self.processes[-1]

    def start(self, *arguments, **options):
        self.server = self.spawn("serve", f"--port={self.port}", *arguments, **options)
        wait_for(lambda: self.server.poll() is not None or self.request("/healthz").status == 200, "the server")
        assert self.server.poll() is None, self.log.read_text()
        return self

    def call(self, *arguments):
        return subprocess.run([*LEADLINE, *map(str, arguments)], env=self.environment, capture_output=True, text=True)

    def run(self, *arguments):
        """The last word that a successful `leadline` command prints."""
        done = self.call(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return (done.stdout.split() or [""])[-1]

    def python(self, code):
        """What some code prints, run with Django started on this site's database. One process serves every call."""
        if self.console is None:
            command = [sys.executable, "-m", "tests.harness.console"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.console = subprocess.Popen(command, cwd=ROOT, env=self.environment, text=True, **pipes)
        print(json.dumps(textwrap.dedent(code)), file=self.console.stdin, flush=True)
        printed, failure = json.loads(self.console.stdout.readline())
        assert not failure, failure
        return printed.strip()

    def token(self, email):
        """A token that can write. The account is made if need be."""
        return self.python(f"""
            from investigations.services import accounts, tokens
            print(tokens.create(accounts.ensure_account({email!r}), "test", can_write=True))
        """)

    def session(self, email):
        """A signed-in session's key. The account is made if need be, and its password becomes PASSWORD."""
        return self.python(f"""
            from django.test import Client
            from investigations.models import User
            user = User.objects.filter(email={email!r}).first() or User.objects.create_user({email!r})
            if not user.has_usable_password():
                user.set_password({PASSWORD!r})
                user.save()
            client = Client()
            client.force_login(user)
            print(client.cookies["sessionid"].value)
        """)

    def sign_in(self, page, email):
        page.context.add_cookies([{"name": "sessionid", "value": self.session(email), "url": self.url}])

    def request(self, path, token="", method="GET", body=None, headers=None, keep=None):
        """With `keep`, the rest of the reply is fetched and dropped, as by a client that saves it."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        data = body if body is None or isinstance(body, bytes | Iterator) else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            with OPENER.open(request, timeout=120) as reply:
                kept = reply.read(keep)
                while reply.read(2**20):
                    pass
                return Reply(reply.status, kept)
        except urllib.error.HTTPError as error:
            with error:
                return Reply(error.code, error.read())


@contextmanager
def new_database(server_url):
    """The address of an empty database on that PostgreSQL server."""
    name = f"leadline_{uuid.uuid4().hex}"

    def execute(statement):
        with closing(psycopg2.connect(server_url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)

    execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")
