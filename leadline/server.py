"""The web process: waitress, a watch on the workers, and the sweeper."""

import gc
import hashlib
import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click
import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver, reverse

from investigations.jobs import clearing, sweeper
from investigations.services import broker
from investigations.services.accounts import first_account_path
from leadline.doctor import broker_faults
from leadline.startup import repeat, stop_tidily

WEB_THREADS = 16
# A label waits this long for the interpreter after each of its queries while another request is busy. Python's is 5 ms.
SWITCH_SECONDS = 0.0005
# Room for the form's other fields around the largest upload.
FORM_BYTES = 2**20
# Keeps a worker that cannot start from taking a whole core.
RESTART_PAUSE_SECONDS = 1
STOP_SECONDS = 3

logger = logging.getLogger(__name__)


def serve(host: str, port: int, *, with_workers: bool) -> None:
    stop_tidily()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        server = _listen(host, port)
        if not settings.REDIS_URL:
            _empty_embedded_broker()
        elif faults := broker_faults():
            click.echo("\n".join(["Redis is not answering, so jobs will wait until it does.", *faults]), err=True)
        for queue in broker.QUEUES if with_workers else ():
            stack.enter_context(_supervised_worker(queue))
        repeat(sweeper.sweep, settings.JOB_TIMEOUT_SECONDS / 4)
        repeat(clearing.clear_away, clearing.EVERY_SECONDS)
        get_resolver().check()  # Imports every view now, and not in somebody's first request.
        reverse("home")  # The first use works out every address.
        gc.freeze()  # Otherwise each full collection would stop every request while it went through those imports.
        sys.setswitchinterval(SWITCH_SECONDS)
        address = settings.SITE_URL or f"http://127.0.0.1:{port}"
        click.echo(f"Leadline is running at {address}/ with its data in {settings.DATA_FOLDER}. Ctrl-C stops it.")
        if host not in ("127.0.0.1", "localhost", "::1") and not settings.SITE_URL:
            click.echo("To reach it by any other name or address, set LEADLINE_URL to that.")
        if path := first_account_path():
            click.echo(f"Make the first account here: {address}{path}")
        server.run()


def _listen(host: str, port: int) -> Any:
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    try:
        return waitress.create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=WEB_THREADS,
            max_request_body_size=settings.MAX_UPLOAD_BYTES + FORM_BYTES,
            recv_bytes=2**20,
            connection_limit=500,
            asyncore_use_poll=True,
            ident="Leadline",
            **(proxy if settings.SECURE_PROXY_SSL_HEADER else {}),
        )
    except (OSError, ValueError) as error:
        raise click.ClickException(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from error


def _empty_embedded_broker() -> None:
    """It never drops a delivered message. The queues are made here because two workers would race to make them."""
    with broker.celery_app().connection_for_write() as connection:
        for queue in broker.QUEUES:
            connection.default_channel.queue_declare(queue)
            connection.default_channel.queue_purge(queue)


@contextmanager
def _supervised_worker(queue: str) -> Iterator[None]:
    """Keep one worker alive. It shares our process group, and leaves when its standard input closes."""
    slot = f"{queue}-{hashlib.sha256(bytes(settings.DATA_FOLDER)).hexdigest()[:8]}"
    # -P: a folder named like one of our modules, in the directory where we were started, must not be imported.
    command = [sys.executable, "-P", "-m", "leadline", "worker", f"--queue={queue}", f"--slot={slot}"]
    stopping = threading.Event()

    def keep_alive() -> None:
        while not stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
                while worker.poll() is None and not stopping.wait(0.2):
                    pass
                worker.terminate()
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(STOP_SECONDS)
                worker.kill()
            if not stopping.wait(RESTART_PAUSE_SECONDS):
                logger.warning("The %s worker stopped (exit code %s). Starting another.", queue, worker.returncode)

    watcher = threading.Thread(target=keep_alive, name=f"{queue} worker")
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
