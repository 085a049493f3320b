"""Messages and progress. They go to standard error, which leaves standard output to results."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")

_WITH_A_SECRET = re.compile(r"\w+://.*[@?].*")


@cache
def _console() -> "Console":
    from rich.console import Console  # imported late, as many stages print nothing

    # No markup: a message may quote a user's text.
    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    _console().print(message)


def progress(items: Iterable[T], description: str) -> Iterator[T]:
    """Show a bar on a terminal, and nothing in a log."""
    if _console().is_terminal:
        from rich.progress import track

        items = track(items, description, console=_console(), transient=True)
    yield from items


@contextmanager
def meter(total: int) -> Iterator[Callable[[int, str], None]]:
    """Show a progress bar, and yield a function that sets its position and its caption."""
    from rich.progress import Progress

    # Standard output is left alone, as results may be streaming to it.
    hidden = not _console().is_terminal
    with Progress(console=_console(), transient=True, disable=hidden, redirect_stdout=False) as bar:
        task = bar.add_task("Reading", total=total or None)
        yield lambda done, words: bar.update(task, completed=done, description=words)


def without_secrets(word: str) -> str:
    """Replace a URL that has a login or a query with "URL", for logs and reports."""
    return _WITH_A_SECRET.sub("URL", word)


def listed(items: Sequence[str], last_word: str = "and") -> str:
    """Join items as in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} {last_word} {last}" if others else last


def first_few(items: Sequence[object], most: int) -> str:
    """Join the first `most` items with commas, adding an ellipsis if there are more."""
    shown = [str(item) for item in items[:most]]
    if len(items) > most:
        shown.append("…")
    return ", ".join(shown)


def two_digits(number: float) -> float:
    """An estimate, rounded so that it doesn't look exact."""
    return float(f"{number:.2g}")


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
