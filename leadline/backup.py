"""One archive of the database and the stored files, which either kind of database can be restored from.

It is a tar file: backup.json, a file of JSON rows for each table, and files/.
"""

import json
import os
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID

from click import ClickException
from django.apps import apps
from django.apps.registry import Apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateField, Model

from investigations import files
from investigations.jobs.clearing import folders_in_use
from investigations.models import Job, User
from investigations.pipeline.progress import Progress, part_of, tracked

FORMAT = 1
# Django makes the first two again, and a stolen backup should hold no open session.
LEFT_OUT = ("auth", "contenttypes", "sessions")
BATCH = 2000


def back_up(target: Path, progress: Progress) -> list[str]:
    """Returns what was wrong with any folder that could not be copied; all the rest is saved regardless."""
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        while (faults := _write(partial, progress)) is None:
            pass
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
    return faults


def _write(path: Path, progress: Progress) -> list[str] | None:
    """None if a folder was deleted between the snapshot and its turn: the snapshot is then out of date."""
    faults: dict[str, str] = {}
    with path.open("wb") as file:
        with tarfile.open(fileobj=file, mode="w") as archive, files.scratch() as rows:
            with _snapshot():
                folders = sorted(folders_in_use())
                tables = {model._meta.label: _dump(model, rows / model._meta.label) for model in _models(apps)}
            archive.add(rows, "rows")
            for folder in tracked(folders, progress, "Saving the files"):
                with files.scratch() as copy:
                    try:
                        files.copy_out(folder, copy)
                        archive.add(copy, f"files/{folder}")
                    except files.DamagedFolder as fault:
                        if folder not in folders_in_use():
                            return None
                        faults[folder] = str(fault)
            contents = {
                "format": FORMAT,
                "migrations": MigrationExecutor(connection).loader.graph.leaf_nodes(),
                "tables": tables,
                "folders": [folder for folder in folders if folder not in faults],
            }
            # Last, so that an archive that was cut short has none.
            (rows / "backup.json").write_text(json.dumps(contents))
            archive.add(rows / "backup.json", "backup.json")
        file.flush()
        os.fsync(file.fileno())
    return list(faults.values())


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view of every table. Django's own transactions would keep SQLite's writers waiting."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _models(registry: Apps) -> list[type[Model]]:
    return [model for model in registry.get_models(include_auto_created=True) if model._meta.app_label not in LEFT_OUT]


def _dump(model: type[Model], path: Path) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    with path.open("w") as lines:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
            print(json.dumps(row, default=_as_text), file=lines)
    return {"columns": columns, "sha256": files.checksum(path)}


def _as_text(value: object) -> str:
    """Django's encoder would round times to the millisecond, and so reorder decisions."""
    if isinstance(value, date | UUID):
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def restore(source: Path, progress: Progress) -> list[str]:
    """Returns the folders that the backup had to leave out."""
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise ClickException("This database is in use. Restore into a new LEADLINE_DATA folder or an empty database.")
    with files.scratch() as unpacked:
        contents = _unpack(source, unpacked, part_of(progress, 0, 0.5))
        # Two databases on one store would each clear away the other's new folders.
        if set(contents["folders"]) & set(files.stored_folders()):
            raise ClickException(
                "The file store already holds these files, for another installation or from a restore that was killed."
                " Use a new LEADLINE_DATA folder or bucket."
            )
        executor = MigrationExecutor(connection)
        version = [tuple(step) for step in contents["migrations"]]
        if any(step not in executor.loader.graph.nodes for step in version):
            raise ClickException("This backup was made by a newer Leadline. Upgrade before you restore it.")
        # The rows go into the tables as they were then, and the usual migrations bring them up to date.
        executor.migrate(version)
        models = _models(executor.loader.project_state(version).apps)
        try:
            with transaction.atomic():
                for folder in tracked(contents["folders"], part_of(progress, 0.5, 0.8), "Storing the files"):
                    files.store(unpacked / "files" / folder, folder)
                for model in tracked(models, part_of(progress, 0.8, 1), "Filling the database"):
                    _load(model, contents["tables"][model._meta.label]["columns"], unpacked / "rows")
                with connection.cursor() as cursor:
                    for statement in connection.ops.sequence_reset_sql(no_style(), models):
                        cursor.execute(statement)
        except BaseException:
            for folder in contents["folders"]:
                files.delete(folder)
            raise
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    # Work in progress is not in a backup, so those jobs begin again.
    Job.objects.exclude(parent=None).delete()
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED, waiting=False, progress=0, message="")
    Job.objects.update(steps={})
    return sorted(folders_in_use() - set(contents["folders"]))


def _unpack(source: Path, target: Path, progress: Progress) -> dict[str, Any]:
    try:
        with tarfile.open(source) as archive:
            members = tracked(archive.getmembers(), part_of(progress, 0, 0.5), "Unpacking")
            archive.extractall(target, members, filter=_plain_and_private)
        contents: dict[str, Any] = json.loads((target / "backup.json").read_text())
        if contents["format"] > FORMAT:
            raise ClickException("This backup was made by a newer Leadline. Upgrade before you restore it.")
        for label, table in contents["tables"].items():
            if files.checksum(target / "rows" / label) != table["sha256"]:
                raise files.DamagedFolder(label)
        for folder in tracked(contents["folders"], part_of(progress, 0.5, 1), "Checking the files"):
            if not files.FOLDER_NAME.fullmatch(folder):
                raise files.DamagedFolder(folder)
            files.check_copy(target / "files" / folder, folder)
    except (tarfile.TarError, FileNotFoundError, ValueError, KeyError, files.DamagedFolder) as error:
        raise ClickException(f"{source} is not a whole Leadline backup. Nothing was restored.") from error
    return contents


def _plain_and_private(member: tarfile.TarInfo, path: str) -> tarfile.TarInfo:
    return tarfile.data_filter(member, path).replace(mode=0o700 if member.isdir() else 0o600)


def _load(model: type[Model], columns: list[str], rows: Path) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, DateField):  # The model is a migration's copy, so nothing else sees this.
            field.auto_now = field.auto_now_add = False
    with (rows / model._meta.label).open() as lines:
        while batch := [zip(columns, json.loads(line), strict=True) for line in islice(lines, BATCH)]:
            model._base_manager.bulk_create(
                model(**{name: fields[name].to_python(value) for name, value in row}) for row in batch
            )
