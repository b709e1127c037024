"""What a job's code is handed: its arguments, its author, a way to report, and folders to write in."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from investigations import access, files
from investigations.errors import Invalid, NotFound
from investigations.models import Job, Membership, Role

Progress = Callable[[float, str], None]


class Superseded(BaseException):
    """The job was cancelled, deleted or given to another worker. Not an Exception, so that no library swallows it."""


class Split(BaseException):
    """The job goes on when other workers have done these slices."""

    def __init__(self, kind: str, slices: Sequence[dict[str, Any]]) -> None:
        self.kind, self.slices = kind, slices


class Attempt:
    """One worker's try at a job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.arguments: dict[str, Any] = job.arguments
        self.report = (job.progress, job.message)
        self.passed_up: tuple[float, str] | None = None  # The last report that the job's parent heard.
        self.superseded = threading.Event()
        self.folders: list[str] = []

    @cached_property
    def member(self) -> Membership:
        try:
            return access.membership(self.job.author, self.job.investigation_id, Role.REPORTER)
        except NotFound:
            raise Invalid("The person who started this is no longer a member. Start it again.") from None

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row for as long as this attempt is the current one; after that, nothing."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING, waiting=False)

    def progress(self, share: float, phrase: str) -> None:
        """Cheap, and safe on any thread: the heartbeat does the writing. The bar never goes back."""
        if self.superseded.is_set():
            raise Superseded
        self.report = (max(self.report[0], min(float(share), 1.0)), phrase)

    def part(self, start: float, end: float) -> Progress:
        return lambda share, phrase: self.progress(start + share * (end - start), phrase)

    @contextmanager
    def folder(self, what: str, *, lasting: bool = True) -> Iterator[tuple[Path, str]]:
        """A folder to fill and its name in the store, where it goes when the block ends."""
        name = files.new_folder(self.job.investigation_id, what)
        with files.scratch() as path:
            with files.flushed_meanwhile(path):
                yield path, name
            self.progress(*self.report)
            self.folders.append(name)
            files.store(path, name, lasting=lasting)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction for rows that go in ahead of publishing, which a deletion cannot overtake."""
        with transaction.atomic():
            if not self.row.update(seen_at=timezone.now()):  # Locks the job's row, which a deletion takes first.
                raise Superseded
            yield

    def once(self, step: str, compute: Callable[[], Any]) -> Any:
        """A step's JSON result, kept with its folders for later attempts. The name must change with its inputs."""
        if step not in self.job.steps:
            earlier = len(self.folders)
            self.job.steps[step] = compute()
            del self.folders[earlier:]
            if not self.row.update(steps=self.job.steps):
                raise Superseded
        return self.job.steps[step]

    def share_out(
        self, kind: str, slices: Sequence[dict[str, Any]], start: float = 0, end: float = 1
    ) -> list[dict[str, Any]]:
        """The results of one job for each set of arguments. They move the bar from `start` to `end`, by weight.

        No worker waits for them. This attempt ends here, and the last slice sends the job again; it then runs from
        the top, past its steps done `once`, and this call returns.
        """
        slices = [{"weight": 1, **arguments, "stretch": [start, end]} for arguments in slices]
        done = list(self.job.slices.filter(kind=kind, state=Job.State.DONE))
        results = [next((job.result for job in done if job.arguments == wanted), None) for wanted in slices]
        if missing := [wanted for wanted, result in zip(slices, results, strict=True) if result is None]:
            raise Split(kind, missing)
        return [result for result in results if result is not None]
