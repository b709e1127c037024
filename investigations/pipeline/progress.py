"""Shares one progress callback among the stages of a job."""

from collections.abc import Callable, Iterator, Sequence

Progress = Callable[[float, str], None]


def part_of(progress: Progress | None, start: float, end: float) -> Progress:
    """A callback whose 0 to 1 is `start` to `end` of the whole."""

    def report(share: float, phrase: str) -> None:
        if progress:
            progress(start + share * (end - start), phrase)

    return report


def tracked[Item](items: Sequence[Item], progress: Progress, phrase: str) -> Iterator[Item]:
    """The items, with the share that came before reported at each."""
    for number, item in enumerate(items):
        progress(number / len(items), phrase)
        yield item
