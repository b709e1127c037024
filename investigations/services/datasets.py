"""Adding, correcting, replacing and deleting uploaded files."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import PureWindowsPath
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.http import FileResponse
from django.utils.text import slugify

from investigations import access, files
from investigations.errors import Invalid
from investigations.models import Dataset, Job, LinkSet, Membership, Ranking, Reading, Role, Run, Verdict
from investigations.selectors import datasets, recipes
from investigations.selectors.jobs import unfinished_jobs
from investigations.selectors.stored import close_deleted
from investigations.services import activity, jobs
from investigations.tables import ReadOptions
from investigations.tables.limits import size_in_words

# A file up to this size is read in about a second, so it need not wait behind a long run.
QUICK_BYTES = 5 * 2**20
LONGEST_NAME, LONGEST_FILE_NAME = 50, 255
PIECE_BYTES = 2**20
# Changing one of these moves rows to other lines, or cells to other columns.
LAYOUT = ("sheet", "separator", "quotes")


def add(member: Membership, file: IO[bytes], file_name: str, *, name: str = "", is_list: bool = False) -> Job:
    """Store a file and start reading it. The job's `arguments["dataset"]` is the new dataset's id."""
    with _stored(member, file, file_name) as dataset:
        dataset.name, dataset.is_list = _free_name(member, name, dataset.file_name), is_list
        if is_list:
            access.owned(member, Dataset).update(is_list=False)
        dataset.save()
        activity.record(member, "dataset", f"uploaded {dataset.file_name}")
        return _start_reading(member, dataset, ReadOptions())


def replace_file(member: Membership, dataset_id: int, file: IO[bytes], file_name: str) -> Job:
    """Next month's file. The old one stays in use until the new one has been read."""
    with _stored(member, file, file_name) as dataset:
        upload = datasets.get_upload(member, dataset_id)
        old = upload.dataset
        if old.checksum == dataset.checksum:
            raise Invalid(f"{dataset.file_name} is the same file as {old.file_name}, so nothing was replaced.")
        dataset.name, dataset.is_list = old.name, old.is_list
        dataset.save()
        activity.record(member, "dataset", f"uploaded {dataset.file_name} to replace {old.file_name}")
        options = replace(upload.options, keep_lines=(), skip_lines=())
        if old.reading is None:
            _remove(member, [old])
        return _start_reading(member, dataset, options, inherited=True)


@transaction.atomic
def correct(member: Membership, dataset_id: int, changes: Mapping[str, Any]) -> Job:
    """Read the file again with some options changed. In `types`, None takes a column's choice back.

    Reading a replaced file again puts it back in use.
    """
    access.require(member, Role.REPORTER)
    activity.lock(member)
    upload = datasets.get_upload(member, dataset_id)
    before = upload.options
    chosen = {**before.types, **changes.get("types", {})}
    options = replace(before, **{**changes, "types": {name: kind for name, kind in chosen.items() if kind}})
    if any(getattr(options, option) != getattr(before, option) for option in LAYOUT):
        options = replace(options, keep_lines=changes.get("keep_lines", ()), skip_lines=changes.get("skip_lines", ()))
    elif upload.table is not None and options.header_row == before.header_row:
        for name in changes.get("types", {}):
            upload.table.column(name)
    doing = "went back to" if upload.dataset.replaced_at else "corrected the reading of"
    activity.record(member, "dataset", f"{doing} {upload.dataset.file_name}")
    return _start_reading(member, upload.dataset, options)


@transaction.atomic
def delete(member: Membership, dataset_id: int) -> None:
    """With the file go its earlier versions, and the old results that hold its rows. What people decided stays."""
    access.require(member, Role.REPORTER)
    member.investigation = activity.lock(member)
    upload = datasets.get_upload(member, dataset_id)
    dataset = upload.dataset
    if not may_delete(member, dataset):
        access.require(member, Role.EDITOR)
    in_use = dataset.reading is not None and dataset.replaced_at is None
    doomed = [dataset, *upload.versions] if in_use else [dataset]
    recipe, ranking = recipes.current(member), member.investigation.ranking
    if in_use and recipe and dataset.name in recipe.used_datasets:
        step = "Choose another list" if dataset.name == recipe.primary else "Stop checking against it"
        raise Invalid(f"{dataset.file_name} is in use. {step} under Matches and retrain, then delete it.")
    if ranking and ranking.run.readings.filter(dataset__in=doomed).exists():
        raise Invalid(f"The current ranking was made from {dataset.file_name}. Retrain, then delete it.")
    if dataset.reading and unfinished_jobs(member).exclude(kind="read").exists():
        raise Invalid("Other work is running, and may be using this file. Delete it when that is done.")
    _remove(member, doomed)
    activity.record(member, "dataset", f"deleted {dataset.file_name}")


def may_delete(member: Membership, dataset: Dataset) -> bool:
    """A reporter may take back her own upload when it could not be read."""
    return member.is_editor or (member.is_reporter and dataset.reading is None and dataset.author_id == member.user_id)


def download(member: Membership, dataset_id: int) -> FileResponse:
    """The original bytes, as an attachment that no browser will show or run."""
    access.require(member, Role.EDITOR)
    dataset = datasets.get_dataset(member, dataset_id)
    content = (files.local(dataset.folder) / datasets.ORIGINAL).open("rb")
    activity.record(member, "dataset", f"downloaded the original of {dataset.file_name}")
    return FileResponse(
        content, as_attachment=True, filename=dataset.file_name, content_type="application/octet-stream"
    )


@contextmanager
def _stored(member: Membership, file: IO[bytes], file_name: str) -> Iterator[Dataset]:
    """Copies the file outside any transaction, then gives its unsaved row inside one."""
    access.require(member, Role.REPORTER)
    printable = "".join(filter(str.isprintable, unicodedata.normalize("NFC", PureWindowsPath(file_name).name)))
    file_name = printable.strip()[-LONGEST_FILE_NAME:] or "file"
    folder, digest, size = files.new_folder(member.investigation_id, "original"), hashlib.sha256(), 0
    with files.scratch() as path:
        with (path / datasets.ORIGINAL).open("wb") as copy:
            while piece := file.read(PIECE_BYTES):
                digest.update(piece)
                if (size := size + copy.write(piece)) > settings.MAX_UPLOAD_BYTES:
                    raise Invalid(
                        f"{file_name} is larger than the limit of {size_in_words(settings.MAX_UPLOAD_BYTES)}."
                    )
        if not size:
            raise Invalid(f"{file_name} is empty.")
        files.store(path, folder)
    try:
        with transaction.atomic():
            activity.lock(member)
            yield Dataset(
                investigation=member.investigation,
                author=member.user,
                file_name=file_name,
                size=size,
                checksum=digest.hexdigest(),
                folder=folder,
            )
    except Invalid:
        files.delete(folder)
        raise


def _free_name(member: Membership, wanted: str, file_name: str) -> str:
    taken = set(access.owned(member, Dataset).values_list("name", flat=True))
    if wanted:
        if not re.fullmatch(rf"[a-z0-9][a-z0-9_-]{{0,{LONGEST_NAME - 1}}}", wanted):
            raise Invalid(f"A dataset's name has at most {LONGEST_NAME} small letters, digits, _ and -.")
        if wanted in taken:
            raise Invalid(f"There is already a dataset named “{wanted}”. Replace it, or choose another name.")
        return wanted
    # Verdicts go by name, so those on a deleted file must not fall to a new one by chance.
    taken |= set(access.owned(member, Verdict).values_list("dataset", flat=True).distinct())
    stem = slugify(re.sub(r"(\.\w{2,7}){1,2}$", "", file_name))[:LONGEST_NAME].strip("-_") or "file"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _start_reading(member: Membership, dataset: Dataset, options: ReadOptions, inherited: bool = False) -> Job:
    _stop_reading(member, list(access.owned(member, Dataset).filter(name=dataset.name)))
    arguments = {"dataset": dataset.pk, "options": options.to_json(), "inherited": inherited}
    return jobs.start(member, "read", arguments, queue="fast" if dataset.size <= QUICK_BYTES else "heavy")


def _stop_reading(member: Membership, stopped: list[Dataset]) -> None:
    """So that the latest request wins, whichever job would have ended first."""
    for job in unfinished_jobs(member).filter(kind="read"):
        if job.arguments["dataset"] in [dataset.pk for dataset in stopped]:
            jobs.end(job, Job.State.CANCELLED, "A later change to this file took its place.")


def _remove(member: Membership, doomed: list[Dataset]) -> None:
    _stop_reading(member, doomed)
    runs = list(access.owned(member, Run).filter(readings__dataset__in=doomed).distinct())
    others = access.owned(member, Run).exclude(pk__in=[run.pk for run in runs])
    link_sets = list(LinkSet.objects.filter(runs__in=runs).exclude(runs__in=others).distinct())
    rankings, readings = Ranking.objects.filter(run__in=runs), Reading.objects.filter(dataset__in=doomed)
    gone: list[Ranking | Run | LinkSet | Reading | Dataset] = [*rankings, *runs, *link_sets, *readings, *doomed]
    for row in gone:
        transaction.on_commit(partial(files.delete, row.folder))
        row.delete()
    transaction.on_commit(close_deleted)
