"""Where things are kept: the database, the file store and the secret."""

import secrets
from contextlib import suppress
from typing import Any

from filelock import FileLock

from leadline.settings.environment import DATA_FOLDER, SCRATCH_FOLDER, env


def _kept_secret() -> str:
    """Made at first start. The lock keeps processes that start together from making one each."""
    path = DATA_FOLDER / "secret"
    with FileLock(DATA_FOLDER / "secret.lock"):
        if not path.exists() or not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def _postgresql() -> dict[str, Any]:
    with suppress(ValueError):  # Its text would quote a part of the password.
        if (database := env.db_url("DATABASE_URL")).get("ENGINE", "").endswith("postgresql"):
            return dict(database)
    raise ValueError("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME, with any / # ? @ percent-encoded")


SECRET_KEY: str = env.str("LEADLINE_SECRET_KEY", "") or _kept_secret()

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_FOLDER / "leadline.sqlite3",
    "OPTIONS": {
        # A transaction that reads and then writes would fail at once, not wait, if it took the lock late.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL: a saved label outlives a power cut. secure_delete: deleted work does not linger in free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    },
}
if env.str("DATABASE_URL", ""):
    _database = _postgresql()
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)

DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA_FOLDER / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if env.str("LEADLINE_S3_BUCKET", ""):
    # boto3 reads the keys and the region from its usual variables.
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": env.str("LEADLINE_S3_BUCKET"),
            "endpoint_url": env.str("LEADLINE_S3_ENDPOINT", "") or None,
            "max_memory_size": 2**24,
        },
    }

FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_TEMP_DIR = str(SCRATCH_FOLDER)
MAX_UPLOAD_BYTES: int = env.int("LEADLINE_MAX_UPLOAD_MB", 4096) * 2**20
