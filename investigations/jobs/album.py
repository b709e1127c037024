"""Reading a zip of photos. The zip is not kept, so neither are the places and cameras that its photos name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from investigations import access, files
from investigations.errors import Invalid
from investigations.jobs.attempt import Attempt
from investigations.models import Album
from investigations.selectors import albums
from investigations.services.albums import ZIP
from scoring.photos import require_installed
from scoring.photos.album import write_album
from scoring.photos.unpacking import unpack

TITLE = "Reading the photos"


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    require_installed()
    member, skipped = attempt.member, list[str]()
    zip_folder, name, dataset, column = (attempt.arguments[key] for key in ("folder", "file_name", "dataset", "column"))
    reading = albums.reading_with(member, dataset, [column])
    with attempt.folder("album") as (path, folder):
        count = write_album(
            path / albums.PHOTOS, unpack(files.local(zip_folder) / ZIP, name, skipped, attempt.progress)
        )
        if not count:
            raise Invalid(f"No photo in {name} could be read. {skipped[0]}")
    ties = albums.tie(folder, reading.folder, column)
    if not ties.rows_with_photo:
        cell = f"has values like “{ties.missing[0]}”" if ties.missing else "is empty"
        raise Invalid(
            f"No row names one photo of {name}. “{column}” {cell}, and the photos have names like "
            f"“{albums.stored_album(folder).names[0]}”. Choose another column, or rename them."
        )

    def publish() -> dict[str, Any]:
        for old in (zip_folder, *access.owned(member, Album).filter(dataset=dataset).values_list("folder", flat=True)):
            transaction.on_commit(partial(files.delete, old))
        found = {"column": column, "file_name": name, "count": count, "skipped": skipped, "folder": folder}
        album, _ = Album.objects.update_or_create(
            {**found, "author": member.user, "created_at": timezone.now()},
            investigation=member.investigation,
            dataset=dataset,
        )
        return {"album": album.pk}

    return publish
