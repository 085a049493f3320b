"""Messages and progress. They go to standard error, which leaves standard output to results."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")

# No markup: a message may quote a user's text.
_console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    _console.print(message)


def progress(items: Iterable[T], description: str) -> Iterator[T]:
    """Show a bar on a terminal, and nothing in a log."""
    yield from track(
        items, description, console=_console, transient=True, disable=not _console.is_terminal
    )
