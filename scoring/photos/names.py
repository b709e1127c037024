"""Finds the photos that a cell names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

SEPARATORS = re.compile(r"[;|,\n]")


class Names:
    """A photo answers to its path in the zip, with or without its folders and its ending, in any case.

    A name that fits two photos finds neither, because the wrong house on a lead is worse than none.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self._whole = {_plain(path): number for number, path in enumerate(paths)}
        self._fitting = defaultdict(set)
        for number, path in enumerate(paths):
            *folders, file = _plain(path).split("/")
            for start in range(len(folders) + 1):
                for name in (file, PurePosixPath(file).stem):
                    self._fitting["/".join([*folders[start:], name])].add(number)

    def find(self, cell: str | None) -> list[int]:
        """A cell may list several names."""
        found = self._one(cell or "") or [n for name in SEPARATORS.split(cell or "") for n in self._one(name)]
        return list(dict.fromkeys(found))

    def is_ambiguous(self, cell: str) -> bool:
        return len(self._fitting.get(_plain(cell), ())) > 1 and not self.find(cell)

    def _one(self, name: str) -> list[int]:
        if (name := _plain(name)) in self._whole:
            return [self._whole[name]]
        fitting = self._fitting.get(name, ())
        return list(fitting) if len(fitting) == 1 else []


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().replace("\\", "/").removeprefix("./").casefold()
