"""Makes the SQLite broker, which can only be polled, quick to answer and cheap to wait on."""

import sqlite3
from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy

# kombu's default, a second, would be most of a retrain.
POLL_SECONDS = 0.05


class Channel(sqlalchemy.Channel):  # type: ignore[misc]
    """Looks in a queue only when the file has changed: each look takes the write lock, and a millisecond or two."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._watcher: sqlite3.Connection | None = None
        self._empty_at: dict[str, int] = {}

    def _get(self, queue: str) -> Any:
        version = self._version()
        if version is not None and self._empty_at.get(queue) == version:
            raise Empty
        try:
            return super()._get(queue)
        except Empty:
            if version is not None:
                self._empty_at[queue] = version
            raise

    def _version(self) -> int | None:
        """A number that changes whenever another connection commits. If it cannot be had, kombu meets the cause."""
        with suppress(sqlite3.Error):
            self._watcher = self._watcher or sqlite3.connect(self.session.bind.url.database, check_same_thread=False)
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])
        return None

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        super().close()


def install() -> None:
    sqlalchemy.Transport.Channel, sqlalchemy.Transport.polling_interval = Channel, POLL_SECONDS
