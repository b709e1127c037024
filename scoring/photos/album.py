"""A set of photos in one file, from which a web process reads one without the `photos` extra."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from scoring.errors import ScoringError
from scoring.photos.names import Names

FORMAT = 1
SCHEMA = pa.schema(
    {"name": pa.string(), "digest": pa.string(), "width": pa.int32(), "height": pa.int32(), "jpeg": pa.binary()},
    metadata={"format": str(FORMAT)},
)


@dataclass(frozen=True)
class Photo:
    name: str
    digest: str
    width: int
    height: int
    jpeg: bytes


def write_album(path: Path, photos: Iterable[Photo]) -> int:
    """One photo is in memory at a time. Returns how many there were."""
    with pa.ipc.new_file(str(path), SCHEMA) as writer:
        for photo in photos:
            writer.write_batch(pa.RecordBatch.from_pylist([asdict(photo)], SCHEMA))
        return int(writer.stats.num_record_batches)


class Album:
    def __init__(self, path: Path) -> None:
        self._table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
        if int(self._table.schema.metadata[b"format"]) > FORMAT:
            raise ScoringError("These photos were stored by a newer Leadline. Upgrade Leadline.")
        self.names: list[str] = self._table["name"].to_pylist()
        self.digests: list[str] = self._table["digest"].to_pylist()

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, number: int) -> Photo:
        return Photo(**{name: self._table[name][number].as_py() for name in SCHEMA.names})

    @cached_property
    def index(self) -> Names:
        return Names(self.names)
