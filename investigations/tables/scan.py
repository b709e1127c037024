"""Work on a whole table that can stop at a deadline and go on later, so that a page can show how far it has come."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence

from investigations.tables.arrays import in_threads


class Unfinished(Exception):
    """The time ran out. Asking again goes on from here."""

    def __init__(self, doing: str, share: float) -> None:
        self.doing, self.share = doing, share


class Scan[Piece, Result]:
    """Nothing runs between calls, so a search that its reader has left costs no more."""

    def __init__(
        self, doing: str, parts: Sequence[slice], work: Callable[[slice], Piece], join: Callable[[list[Piece]], Result]
    ) -> None:
        self._doing, self._parts, self._work, self._join = doing, parts, work, join
        self._pieces: list[Piece] = []
        self._result: Result | None = None
        self._lock = threading.Lock()

    def result(self, deadline: float) -> Result:
        """`deadline` is on `time.monotonic`'s clock. However late, a call does at least one part."""
        with self._lock:
            if self._result is None:
                self._pieces.extend(in_threads(self._work, self._next_parts(deadline)))
                if len(self._pieces) < len(self._parts):
                    raise Unfinished(self._doing, len(self._pieces) / len(self._parts))
                self._result, self._pieces = self._join(self._pieces), []
            return self._result

    def _next_parts(self, deadline: float) -> Iterator[slice]:
        for part in self._parts[len(self._pieces) :]:
            yield part
            if time.monotonic() >= deadline:
                return
