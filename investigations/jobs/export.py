"""Making a file that is too large to wait for without a progress bar."""

from collections.abc import Callable
from typing import Any

from investigations.jobs.attempt import Attempt
from investigations.services import activity, outputs

TITLE = "Making the file"


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    member, order = attempt.member, outputs.Order(**attempt.arguments)
    output, done = outputs.prepare(member, order), 0.0

    def advance(rows: float) -> None:
        nonlocal done
        done += rows
        attempt.progress(done / max(output.rows, 1), "Writing the file")

    with attempt.folder("export", lasting=False) as (path, folder), (path / outputs.FILE).open("wb") as file:
        output.write(file, advance)
        size = file.tell()

    def publish() -> dict[str, Any]:
        activity.record(member, "export", output.entry)
        return {"folder": folder, "bytes": size}

    return publish
