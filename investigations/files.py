"""Folders that never change, kept in Django's storage (a folder or a bucket), each with a manifest of checksums."""

import hashlib
import json
import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from filelock import FileLock, Timeout

MANIFEST = ".manifest.json"
FORMAT = 1
FOLDER_NAME = re.compile(r"[0-9a-f-]{36}/[\w-]+-\d+-[0-9a-f]{12}")
STORING_THREADS = 4
FLUSH_SECONDS = 0.2
# A scratch folder is made a moment before it is locked.
SCRATCH_GRACE_SECONDS = 5


class DamagedFolder(OSError):
    """A stored folder is missing or differs from its manifest."""


def is_bucket_error(error: BaseException) -> bool:
    """By its module, because boto3 is installed only with the s3 extra."""
    return type(error).__module__.partition(".")[0] in ("boto3", "botocore", "s3transfer")


def new_folder(investigation_id: UUID | str, what: str) -> str:
    """The name holds the time, so that a folder that is still on its way into the database is not taken for lost."""
    return f"{investigation_id}/{what}-{int(time.time())}-{secrets.token_hex(6)}"


def age_in_seconds(folder: str) -> float:
    return time.time() - int(folder.rsplit("-", 2)[1])


def store(local: Path, folder: str, *, lasting: bool = True) -> None:
    """Move a finished tree in. When this returns it would outlive a power cut, so the database may point to it.

    Work in progress is not `lasting`. No backup holds it, so it needs checksums only to be copied out of a bucket.
    """
    paths = [path for path in sorted(local.rglob("*")) if path.is_file() and path != local / MANIFEST]
    # Flushing waits for the disk while hashing uses the cores, so they overlap.
    with ThreadPoolExecutor(STORING_THREADS) as flushing, ThreadPoolExecutor(STORING_THREADS) as hashing:
        flushed, hashed = flushing.map(_flush, paths), paths if lasting or not _is_on_disk() else []
        names = [path.relative_to(local).as_posix() for path in hashed]
        checksums = dict(zip(names, hashing.map(checksum, hashed), strict=True))
        list(flushed)
    (local / MANIFEST).write_text(json.dumps({"format": FORMAT, "sha256": checksums}))
    if _is_on_disk():
        target = _on_disk(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(local, target)
        for path in [*target.rglob("*"), target, target.parent, target.parent.parent]:
            _flush(path)
        return
    for name in [*checksums, MANIFEST]:
        with (local / name).open("rb") as content:
            default_storage.save(f"{folder}/{name}", File(content))
    _cache(local, folder)


def local(folder: str) -> Path:
    """The folder on this machine's disk, to read only."""
    path = _on_disk(folder)
    if not _is_on_disk() and not path.exists():
        with scratch() as download:
            copy_out(folder, download)
            _cache(download, folder)
    return path


def copy_out(folder: str, target: Path) -> None:
    """Copy a folder from the store itself, past any cache, and check the copy."""
    try:
        with default_storage.open(f"{folder}/{MANIFEST}") as stored:
            names = [*json.load(stored)["sha256"], MANIFEST]
        for name in names:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            with default_storage.open(f"{folder}/{name}") as stored, (target / name).open("wb") as copy:
                shutil.copyfileobj(stored, copy)
    except (FileNotFoundError, json.JSONDecodeError) as error:
        raise DamagedFolder(f"{folder} is missing from the file store, in whole or in part.") from error
    check_copy(target, folder)


def is_whole(folder: str) -> bool:
    try:
        check_copy(local(folder), folder)
    except DamagedFolder:
        return False
    return True


def check(folder: str) -> None:
    if _is_on_disk():
        check_copy(_on_disk(folder), folder)
    else:
        with scratch() as download:
            copy_out(folder, download)


def check_copy(path: Path, folder: str) -> None:
    try:
        for name, expected in json.loads((path / MANIFEST).read_text())["sha256"].items():
            if checksum(path / name) != expected:
                raise DamagedFolder(f"{folder}/{name} has changed since it was stored.")
    except (FileNotFoundError, json.JSONDecodeError) as error:
        raise DamagedFolder(f"{folder} is missing from the file store, in whole or in part.") from error


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty private folder. Its lock ends with its process, which tells `clear_scratch` what a crash left."""
    holder = Path(tempfile.mkdtemp(dir=settings.SCRATCH_FOLDER))
    try:
        with FileLock(holder / "lock"):
            (holder / "work").mkdir()
            yield holder / "work"
    finally:
        shutil.rmtree(holder, ignore_errors=True)


@contextmanager
def flushed_meanwhile(folder: Path) -> Iterator[None]:
    """Flush a folder's files while more are being made, so that `store` has little to wait for."""
    over = threading.Event()

    def flush_all() -> None:
        while not over.wait(FLUSH_SECONDS):
            for path in folder.iterdir():
                with suppress(FileNotFoundError):
                    if not path.is_symlink():
                        _flush(path)

    with ThreadPoolExecutor(1) as pool:
        flushing = pool.submit(flush_all)
        try:
            yield
        finally:
            over.set()
        flushing.result()  # A disk reports a failed write only once.


def clear_scratch() -> None:
    for lock in settings.SCRATCH_FOLDER.glob("*/lock"):
        with suppress(Timeout, FileNotFoundError):
            if time.time() - lock.parent.stat().st_mtime > SCRATCH_GRACE_SECONDS:
                with FileLock(lock, blocking=False):
                    shutil.rmtree(lock.parent, ignore_errors=True)


def delete(folder: str) -> None:
    if not folder:  # A row whose folder was never set must not name the whole store.
        return
    if not _is_on_disk():
        _bucket().objects.filter(Prefix=f"{folder}/").delete()
    forget(folder)


def delete_meanwhile(folders: list[str]) -> None:
    """Deleting gigabytes takes seconds, which nobody need wait for. What a crash leaves is cleared away later."""

    def delete_all() -> None:
        for folder in folders:
            delete(folder)

    if folders:
        threading.Thread(target=delete_all).start()


def delete_investigation(investigation_id: UUID | str) -> None:
    delete(str(UUID(str(investigation_id))))


def forget(folder: str) -> None:
    """Remove this machine's copy, which without a bucket is the only one."""
    shutil.rmtree(_on_disk(folder), ignore_errors=True)


def stored_folders() -> list[str]:
    """Only those that we named: whatever else somebody keeps in the store is none of our business."""
    if _is_on_disk():
        return _folders_on_disk()
    # By object, since some servers go on listing a prefix after its last object is gone.
    names = {"/".join(each.key.split("/")[:2]) for each in _bucket().objects.all()}
    return sorted(filter(FOLDER_NAME.fullmatch, names))


def cached_folders() -> list[str]:
    return [] if _is_on_disk() else _folders_on_disk()


def _folders_on_disk() -> list[str]:
    names = (f"{path.parent.name}/{path.name}" for path in _on_disk("").glob("*/*"))
    return list(filter(FOLDER_NAME.fullmatch, names))


def _is_on_disk() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def _bucket() -> Any:
    return cast(Any, default_storage).bucket


def _on_disk(folder: str) -> Path:
    return Path(default_storage.path(folder)) if _is_on_disk() else Path(settings.DATA_FOLDER, "cache", folder)


def _cache(path: Path, folder: str) -> None:
    target = _on_disk(folder)
    target.parent.mkdir(parents=True, exist_ok=True)
    for written in path.rglob("*"):
        _flush(written)
    try:
        path.rename(target)
    except OSError:
        if not target.exists():  # Otherwise another process fetched the same folder first.
            raise


def checksum(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
