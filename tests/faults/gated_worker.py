"""`leadline worker`, able to stand still at a chosen point so that a test can strike there.

The first worker to reach the point named in GATE/closed renames that file to GATE/held-PID, and waits while it exists.
"""

import os
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from leadline.cli import main
from leadline.startup import load_django

load_django()

from investigations.jobs import attempt, runner  # noqa: E402

GATE = Path(sys.argv.pop(1))
folder, publish = attempt.Attempt.folder, runner._publish


def pass_gate(point):
    held = GATE / f"held-{os.getpid()}"
    with suppress(FileNotFoundError):
        if (GATE / "closed").read_text() == point:
            (GATE / "closed").rename(held)
    while held.exists():
        time.sleep(0.02)


@contextmanager
def gated_folder(self, what, **options):
    with folder(self, what, **options) as written:
        yield written
        pass_gate(f"{self.job.kind} writing {what}")
    pass_gate(f"{self.job.kind} stored {what}")


def gated_publish(current, change):
    def change_and_wait():
        result = change()
        pass_gate(f"{current.job.kind} publishing")
        return result

    publish(current, change_and_wait)


attempt.Attempt.folder, runner._publish = gated_folder, gated_publish
main()
