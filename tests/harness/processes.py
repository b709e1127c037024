"""Starting, awaiting and ending the processes that tests use."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(ready, what, seconds=180, pause=0.05):
    """What `ready` returns, once that is true. The limit allows for compiling kernels on a busy machine."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := ready():
                return found
        time.sleep(pause)
    pytest.fail(f"Waited {seconds} s for {what}.")


def spawn(command, log, **options):
    """In a process group of its own, so that `kill` takes its children too."""
    with log.open("ab") as output:
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True, **options
        )


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def require(found, what):
    """A developer's machine may lack a program; CI may not."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This needs {what}.")
    return found


def chromium():
    """The headless shell has the same engine without the windows and menus, which take a third of a test's time."""
    found = filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"]))
    return require(next(found, None), "Chromium")


def group_of(process):
    """The command line of each living process in its group, by process id."""
    listing = subprocess.run(["ps", "-Aww", "-o", "pid=,pgid=,stat=,args="], capture_output=True, text=True).stdout
    rows = [line.split(None, 3) for line in listing.splitlines()]
    return {int(pid): command for pid, group, state, command in rows if int(group) == process.pid and "Z" not in state}
