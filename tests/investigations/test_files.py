import errno
import os
import subprocess
import sys
import threading
import uuid
from pathlib import Path

import pytest

from investigations import files
from tests.harness.servers import S3


@pytest.fixture(scope="module")
def s3():
    with S3() as server:
        yield server


@pytest.fixture(params=["folder", "bucket"])
def store(request, settings, monkeypatch, tmp_path):
    settings.DATA_FOLDER = tmp_path
    backend = {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": tmp_path / "files"}}
    if request.param == "bucket":
        server = request.getfixturevalue("s3")
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        options = {"bucket_name": "leadline", "endpoint_url": server.url}
        backend = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    settings.STORAGES = {**settings.STORAGES, "default": backend}
    return files.default_storage


def put(owner):
    folder = files.new_folder(owner, "table")
    with files.scratch() as path:
        (path / "parts").mkdir()
        (path / "parts" / "año 1.csv").write_text("name\nIda Brandt\n")
        (path / "empty").touch()
        files.store(path, folder)
    return folder


def test_a_stored_folder_comes_back_whole_on_a_machine_that_never_saw_it(store, settings, tmp_path):
    folder = put(uuid.uuid4())
    settings.DATA_FOLDER = tmp_path / "elsewhere"
    assert (files.local(folder) / "parts" / "año 1.csv").read_text() == "name\nIda Brandt\n"
    assert (files.local(folder) / "empty").read_bytes() == b""
    assert not any(path.stat().st_mode & 0o077 for path in files.local(folder).rglob("*"))


def test_a_changed_or_missing_file_is_noticed(store):
    folder = put(uuid.uuid4())
    files.check(folder)
    with store.open(f"{folder}/empty", "wb") as file:
        file.write(b"?")
    with pytest.raises(files.DamagedFolder, match="empty has changed"):
        files.check(folder)
    store.delete(f"{folder}/empty")
    with pytest.raises(files.DamagedFolder, match="is missing"):
        files.check(folder)


def test_deleting_takes_only_what_was_named(store):
    doomed, other = uuid.uuid4(), uuid.uuid4()
    gone, kept = [put(doomed), put(doomed), put(other)], put(other)
    files.delete_investigation(doomed)
    files.delete(gone[-1])
    files.delete("")
    assert {*gone, kept} & {*files.stored_folders(), *files.cached_folders()} == {kept}


def test_scratch_left_by_a_dead_process_is_cleared_and_a_live_one_s_is_not(monkeypatch):
    monkeypatch.setattr(files, "SCRATCH_GRACE_SECONDS", -1)
    code = (
        "import os; from investigations import files; s = files.scratch(); print(s.__enter__(), flush=1); os._exit(0)"
    )
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "leadline.settings"}
    left = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True).stdout.strip()
    assert Path(left).exists()
    with files.scratch() as live:
        files.clear_scratch()
        assert live.exists()
    assert not Path(left).exists()


def test_a_write_that_fails_while_a_folder_is_being_filled_is_not_forgotten(tmp_path, monkeypatch):
    failed = threading.Event()

    def fail(descriptor):
        failed.set()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    (tmp_path / "part").write_text("rows")
    with pytest.raises(OSError, match="No space"), files.flushed_meanwhile(tmp_path):
        failed.wait(30)
