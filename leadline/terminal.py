"""A command's progress bar, and the messages that go above it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


@contextmanager
def progress_bar(title: str, *, hidden: bool = False) -> Iterator[Callable[[float, str], None]]:
    """Yields a callback for the share done and what is under way. Only a terminal gets the bar: logs stay clean."""
    if hidden or not sys.stderr.isatty():
        yield lambda share, phrase: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True, soft_wrap=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share, phrase: bar.update(task, completed=share, description=phrase)


def say(message: str) -> None:
    """The bar stands in for `sys.stderr` while it is shown, and `err=True` would write past it."""
    click.echo(message, file=sys.stderr)
