"""Caches that hold stored files open. A deleted file keeps its place on the disk until all of them let go of it."""

from collections.abc import Callable
from functools import lru_cache
from typing import cast

_clearers: list[Callable[[], None]] = []


def kept[**Arguments, Result](most: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """As `lru_cache`."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cached = lru_cache(most)(function)
        _clearers.append(cached.cache_clear)
        return cast(Callable[Arguments, Result], cached)

    return decorate


def let_go() -> None:
    for clear in _clearers:
        clear()
