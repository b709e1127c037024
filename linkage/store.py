"""Where the stages of a link leave their arrays for each other: in memory, or in a folder that workers share."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from linkage.arrays import Array

FORMAT = 1
ALIGNMENT = 64


class Store:
    """Named sets of arrays. On disk a set is one file of NumPy arrays end to end, which is mapped and not read."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._kept: dict[str, Mapping[str, Array]] = {}

    def __setitem__(self, name: str, arrays: Mapping[str, Array]) -> None:
        if self._folder is None:
            self._kept[name] = arrays
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._path(name).open("wb") as file:
            for values in (np.array(list(arrays)), *arrays.values()):
                np.lib.format.write_array(file, np.ascontiguousarray(values), (1, 0), allow_pickle=False)
                file.write(bytes(-file.tell() % ALIGNMENT))

    def __getitem__(self, name: str) -> Mapping[str, Array]:
        if self._folder is None:
            return self._kept[name]
        # Copy-on-write, because a read-only array would make numba compile every kernel again.
        content, arrays = np.memmap(self._path(name), mode="c"), []
        with self._path(name).open("rb") as file:
            while file.tell() < len(content):
                np.lib.format.read_magic(file)
                shape, _, kind = np.lib.format.read_array_header_1_0(file)
                arrays.append(np.ndarray(shape, kind, content, file.tell()))
                file.seek(arrays[-1].nbytes + -arrays[-1].nbytes % ALIGNMENT, 1)
        return dict(zip(arrays[0].tolist(), arrays[1:], strict=True))

    def _path(self, name: str) -> Path:
        assert self._folder is not None
        return self._folder / f"{name}.v{FORMAT}.arrays"
