"""PostgreSQL, Redis and an S3 server, started on loopback for tests and benchmarks."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import suppress
from pathlib import Path

import psycopg2

from tests.harness.processes import free_port, kill, require, spawn, wait_for
from tests.harness.site import OPENER


class Server:
    """Runs for the length of a `with` block. A subclass gives `prepare`, `command` and `variables`."""

    account = {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="leadline-server-"))
        self.port = free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        log = self.folder / "log"
        self.process = spawn(self.command(), log, cwd=self.folder, **self.account)
        wait_for(lambda: self.process.poll() is not None or self.answers(), type(self).__name__)
        assert self.process.poll() is None, log.read_text()

    def answers(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True

    def crash(self):
        kill(self.process)


class PostgreSQL(Server):
    def prepare(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = require(shutil.which("initdb") or (debian and debian[-1]), "PostgreSQL")
        self.program = Path(initdb).resolve().with_name("postgres")
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        options = ["--pgdata=data", "--username=leadline", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N"]
        subprocess.run([initdb, *options], cwd=self.folder, check=True, capture_output=True, **self.account)
        self.url = f"postgres://leadline@127.0.0.1:{self.port}/postgres"
        self.variables = {"DATABASE_URL": self.url}

    def command(self):
        return [self.program, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self):
        with suppress(psycopg2.OperationalError):
            psycopg2.connect(self.url).close()
            return True

    def crash(self):
        """Its children leave the process group. SIGQUIT ends them all with no checkpoint, as a crash would."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class Redis(Server):
    def prepare(self):
        self.program = require(shutil.which("redis-server"), "Redis")
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.variables = {"REDIS_URL": self.url}

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class S3(Server):
    """moto's server, which speaks S3 over HTTP."""

    def prepare(self):
        self.url = f"http://127.0.0.1:{self.port}"
        # With keys given, boto3 looks for none anywhere else.
        self.variables = {
            "LEADLINE_S3_BUCKET": "leadline",
            "LEADLINE_S3_ENDPOINT": self.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "1",
            "NO_PROXY": "127.0.0.1",
        }

    def command(self):
        return [sys.executable, "-m", "moto.server", "--host=127.0.0.1", f"--port={self.port}"]

    def answers(self):
        with OPENER.open(urllib.request.Request(f"{self.url}/leadline", method="PUT")):  # Makes the bucket.
            return True
