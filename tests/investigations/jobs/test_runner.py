"""The job contract, on kinds of job made up for each test."""

import sys
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from django.utils import timezone

from investigations import files
from investigations.errors import Forbidden, Invalid, NotFound
from investigations.jobs import runner, sweeper
from investigations.models import Investigation, Job, Membership, Role, Run, User
from investigations.services import jobs
from tests.harness.processes import wait_for


def join(email, role=Role.EDITOR):
    investigation = Investigation.objects.create(name="Permits")
    return Membership.objects.create(investigation=investigation, user=User.objects.create_user(email), role=role)


@pytest.fixture
def member(db):
    return join("ada@example.org")


@pytest.fixture
def kind(monkeypatch):
    def define(work, name="trial", exclusive=False):
        module = SimpleNamespace(TITLE="A trial", EXCLUSIVE=exclusive, work=work)
        monkeypatch.setitem(sys.modules, f"investigations.jobs.{name}", module)
        return name

    return define


def write_folder(attempt):
    with attempt.folder("trial") as (path, name):
        (path / "answer.txt").write_text(f"attempt {attempt.job.attempt}")
    return name


def writing(attempt):
    name = write_folder(attempt)
    return lambda: {"folder": name}


def folders_of(member):
    return [folder for folder in files.stored_folders() if folder.startswith(str(member.investigation_id))]


def run_now(job):
    while any(runner.execute(ready.pk) for ready in sweeper.ready_jobs().order_by("created_at")):
        pass
    job.refresh_from_db()
    return job


def fall_silent():
    Job.objects.update(seen_at=timezone.now() - timedelta(days=1))


def test_a_job_publishes_once_however_often_it_is_delivered(member, kind):
    job = jobs.start(member, kind(writing))
    assert [runner.execute(job.pk), runner.execute(job.pk)] == [True, False]
    job.refresh_from_db()
    assert (job.state, job.progress) == ("done", 1)
    assert folders_of(member) == [job.result["folder"]]
    assert (files.local(job.result["folder"]) / "answer.txt").read_text() == "attempt 1"


def test_only_an_identical_job_that_has_not_begun_is_reused(member, kind, work):
    first = jobs.start(member, kind(writing), {"size": 1})
    assert jobs.start(member, "trial", {"size": 1}) == first
    assert jobs.start(member, "trial", {"size": 2}) != first
    work()
    assert jobs.start(member, "trial", {"size": 1}) != first


def test_viewers_and_outsiders_neither_start_nor_cancel(member, kind):
    job = jobs.start(member, kind(writing))
    with pytest.raises(Forbidden):
        jobs.start(join("vic@example.org", Role.VIEWER), "trial")
    with pytest.raises(NotFound):
        jobs.cancel(join("olga@example.org"), job.pk)


def test_a_job_cancelled_at_the_last_moment_publishes_nothing(member, kind):
    def work(attempt):
        write_folder(attempt)
        jobs.cancel(member, attempt.job.pk)
        return lambda: pytest.fail("Published.")

    assert run_now(jobs.start(member, kind(work))).state == "cancelled"
    assert folders_of(member) == []


def test_a_worker_taken_for_lost_cannot_publish_over_its_successor(member, kind):
    def work(attempt):
        publish = writing(attempt)
        if attempt.job.attempt == 1:
            fall_silent()
            sweeper.sweep()
            runner.execute(attempt.job.pk)
        return publish

    job = run_now(jobs.start(member, kind(work)))
    assert folders_of(member) == [job.result["folder"]]
    assert (files.local(job.result["folder"]) / "answer.txt").read_text() == "attempt 2"


def test_a_job_that_keeps_losing_its_worker_fails_with_a_reason(member, kind):
    def work(attempt):
        raise OperationalError("server closed the connection")

    job = jobs.start(member, kind(work))
    for _ in range(sweeper.MOST_LOSSES):
        assert runner.execute(job.pk)
        fall_silent()
        sweeper.sweep()
    job.refresh_from_db()
    assert (job.state, job.message) == ("failed", sweeper.GAVE_UP)


def test_waiting_in_the_queue_is_no_loss(member, kind):
    job = jobs.start(member, kind(writing))
    for _ in range(sweeper.MOST_LOSSES + 1):
        fall_silent()
        sweeper.sweep()
    assert run_now(job).state == "done"


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (Invalid("Row 4 has no name."), "Row 4 has no name."),
        (ValueError("could not convert 'Marisol Quill'"), "unexpected error"),
        (MemoryError(), "out of memory"),
        (OSError(28, "No space left on device"), "disk is full"),
        (OperationalError("database or disk is full"), "disk is full"),
    ],
)
def test_a_failure_while_publishing_undoes_all_and_says_why(member, kind, error, reason):
    def work(attempt):
        write_folder(attempt)

        def publish():
            Investigation.objects.update(name="Half done")
            raise error

        return publish

    job = run_now(jobs.start(member, kind(work)))
    assert job.state == "failed"
    assert reason in job.message
    assert "Marisol" not in job.message
    assert Investigation.objects.get().name == "Permits"
    assert folders_of(member) == []


def test_a_failed_job_leaves_no_row_without_its_folder(member, kind):
    def work(attempt):
        row = {"investigation": member.investigation, "author": member.user, "recipe": {}, "lead_count": 0}
        with attempt.writing():
            Run.objects.create(folder=write_folder(attempt), **row)
        jobs.cancel(member, attempt.job.pk)
        with attempt.writing():
            pytest.fail("Wrote after it was cancelled.")

    run_now(jobs.start(member, kind(work)))
    assert folders_of(member) == [Run.objects.get().folder]


def test_a_removed_member_s_job_does_not_run(member, kind):
    job = jobs.start(member, kind(lambda attempt: attempt.member))
    member.delete()
    assert "no longer a member" in run_now(job).message


def test_exclusive_jobs_take_turns_within_an_investigation(member, kind, work):
    began = []

    def first(attempt):
        for starter in (member, join("olga@example.org")):
            began.append(runner.execute(jobs.start(starter, "second").pk))
        began.append(runner.execute(jobs.start(member, "free").pk))
        return dict

    kind(writing, "second", exclusive=True)
    kind(writing, "free")
    jobs.start(member, kind(first, exclusive=True))
    work()
    assert began == [False, True, True]
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}


def test_a_split_job_gathers_its_slices_and_repeats_no_step(member, kind):
    def whole(attempt):
        prepared = attempt.once("prepare", lambda: write_folder(attempt))
        squares = attempt.share_out("square", [{"number": number} for number in range(3)])
        return lambda: {"prepared": prepared, "squares": [result["square"] for result in squares]}

    kind(lambda attempt: lambda: {"square": attempt.arguments["number"] ** 2}, "square")
    job = run_now(jobs.start(member, kind(whole)))
    assert job.result["squares"] == [0, 1, 4]
    assert folders_of(member) == [job.result["prepared"]]


def test_a_failed_slice_fails_the_whole_with_its_reason(member, kind):
    def failing(attempt):
        raise Invalid("This slice cannot be done.")

    kind(failing, "failing")
    job = run_now(jobs.start(member, kind(lambda attempt: attempt.share_out("failing", [{"a": 1}, {"a": 2}]))))
    assert (job.state, job.message) == ("failed", "This slice cannot be done.")
    assert not Job.objects.filter(state__in=Job.UNFINISHED).exists()


def test_a_cancelled_job_s_slices_are_deleted(member, kind, django_capture_on_commit_callbacks):
    def half(attempt):
        attempt.once("prepare", lambda: write_folder(attempt))
        attempt.share_out("quarter", [{"a": 1}, {"a": 2}])

    kind(half, "half"), kind(writing, "quarter")
    job = jobs.start(member, kind(lambda attempt: attempt.share_out("half", [{}])))
    for name in ("trial", "half", "quarter"):
        assert runner.execute(Job.objects.filter(kind=name).first().pk)
    assert len(folders_of(member)) == 2
    with django_capture_on_commit_callbacks(execute=True):
        jobs.cancel(member, job.pk)
    wait_for(lambda: not folders_of(member), "the slices to be deleted", 10)


def test_a_split_job_has_the_words_of_its_largest_slice_or_says_that_it_waits(member, kind):
    def part(attempt):
        attempt.progress(0.5, f"At {attempt.arguments['weight']}")
        runner._report(attempt)
        sweeper.sweep()
        heard.append(Job.objects.get(parent=None).message)
        return dict

    heard = []
    kind(part, "part")
    job = jobs.start(member, kind(lambda attempt: attempt.share_out("part", [{"weight": n} for n in (1, 3, 2)])))
    runner.execute(job.pk)
    for weight in (1, 3, 2):
        runner.execute(job.slices.get(arguments__weight=weight).pk)
    assert heard == ["A trial", "At 3", "At 2"]
    sweeper.sweep()
    assert Job.objects.get(parent=None).message == sweeper.NO_WORKER


def test_the_heartbeat_shows_progress_and_passes_a_cancel_on(transactional_db, member, kind, monkeypatch):
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 0.01)

    def work(attempt):
        for _ in range(3000):
            attempt.part(0.5, 1)(0.5, "Comparing")
            if attempt.row.filter(progress=0.75, message="Comparing").exists():
                jobs.cancel(member, attempt.job.pk)
            time.sleep(0.01)
        pytest.fail("The work went on.")

    assert run_now(jobs.start(member, kind(work))).state == "cancelled"
