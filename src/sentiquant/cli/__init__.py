"""The command line. Each command imports what it needs when it runs, so `--help` is instant."""

import atexit
import gc
import io
import signal
import sys
import threading

import typer

from sentiquant.cli import analyse, audit, create, pipeline, registry
from sentiquant.cli.repeats import RefusingRepeats
from sentiquant.console import say
from sentiquant.errors import InputError

app = typer.Typer(
    help="Sentiment toward a topic, and shares of opinion by group.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_PANELS = {
    analyse: "Answer questions about a file",
    audit: "Correct the answers with a few labels",
    create: "Train a model of your own",
    pipeline: "Inspect experiments",
    registry: "Promote and ship a model",
}
for commands, panel in _PANELS.items():
    for command in commands.app.registered_commands:
        command.cls, command.rich_help_panel = RefusingRepeats, panel
    app.add_typer(commands.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, a pipe gets every text
    _spare_the_collector()
    sys.unraisablehook = _repeat_lost_interrupt
    _tidy_up_when_terminated()
    try:
        app()
    except (InputError, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)


def _tidy_up_when_terminated() -> None:
    """By default, `kill` or a closed terminal would end Python with its drafts still on disk."""

    def leave(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # so that a second signal ends it at once
        sys.exit(128 + number)

    for each in signal.Signals:
        if each.name in ("SIGTERM", "SIGHUP") and signal.getsignal(each) == signal.SIG_DFL:
            signal.signal(each, leave)


def _spare_the_collector() -> None:
    """Searching the libraries' objects for garbage would take a third of a short command."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that arrives while it is freeing an object."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(unraisable)
