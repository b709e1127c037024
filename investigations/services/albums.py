"""Uploading and deleting photos, and drawing boxes on them."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from investigations import access, files
from investigations.errors import Invalid
from investigations.models import Album, Drawing, Job, Membership, Role
from investigations.selectors import albums
from investigations.selectors.classifiers import list_classifiers
from investigations.services import activity, jobs
from investigations.tables.limits import size_in_words
from scoring.photos import require_installed
from scoring.photos.boxes import Box
from scoring.photos.unpacking import list_photos

ZIP = "photos.zip"
MOST_BOXES = 200


def upload(member: Membership, file: UploadedFile[Any], dataset: str, column: str) -> Job:
    """The dataset's earlier photos stay until these have been read."""
    access.require(member, Role.REPORTER)
    require_installed()
    if not column:
        raise Invalid("Choose the column that holds the photos’ file names.")
    albums.reading_with(member, dataset, [column])
    name, folder = file.name or ZIP, files.new_folder(member.investigation_id, "zip")
    if (file.size or 0) > settings.MAX_UPLOAD_BYTES:
        raise Invalid(f"{name} is larger than the limit of {size_in_words(settings.MAX_UPLOAD_BYTES)}.")
    with files.scratch() as path:
        with (path / ZIP).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        list_photos(path / ZIP, name)
        files.store(path, folder)
    with transaction.atomic():
        activity.record(member, "dataset", f"uploaded {name} as the photos of {dataset}")
        return jobs.start(member, "album", {"folder": folder, "file_name": name, "dataset": dataset, "column": column})


@transaction.atomic
def delete(member: Membership, album_id: int) -> None:
    access.require(member, Role.EDITOR)
    activity.lock(member)
    album = albums.get_album(member, album_id)
    for taught in list_classifiers(member, "photo"):
        if taught.settings.dataset == album.dataset:
            raise Invalid(f"The model “{taught.classifier}” learns from these photos. Delete that first.")
    transaction.on_commit(partial(files.delete, album.folder))
    activity.record(member, "dataset", f"deleted the photos of {album.dataset}")
    album.delete()


@transaction.atomic
def draw(member: Membership, album: Album, number: int, boxes: Sequence[Box]) -> None:
    """Replaces a photo's boxes. With none, the photo is left to the detector again."""
    access.require(member, Role.REPORTER)
    activity.lock(member)
    photo = albums.photo(album, number)
    if len(boxes) > MOST_BOXES:
        raise Invalid(f"A photo may have up to {MOST_BOXES} boxes.")
    access.owned(member, Drawing).filter(digest=photo.digest).delete()
    if boxes:
        Drawing.objects.create(
            investigation=member.investigation,
            author=member.user,
            digest=photo.digest,
            boxes=[asdict(box) for box in boxes],
        )
    activity.record(member, "model", f"changed the boxes on {photo.name}")
