"""Sending a file only once it is finished, and with its length, so that a cut-off download never looks whole."""

import tempfile
from collections.abc import Callable
from typing import BinaryIO, cast

from django.conf import settings
from django.http import FileResponse

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "toml": "application/toml",
    "zip": "application/zip",
}


def download(name: str, write: Callable[[BinaryIO], object]) -> FileResponse:
    file = cast(BinaryIO, tempfile.TemporaryFile(dir=settings.SCRATCH_FOLDER))  # noqa: SIM115 The response closes it.
    try:
        write(file)
        file.seek(0)
    except BaseException:
        file.close()
        raise
    return attachment(name, file)


def attachment(name: str, file: BinaryIO) -> FileResponse:
    return FileResponse(file, as_attachment=True, filename=name, content_type=CONTENT_TYPES[name.rpartition(".")[2]])
