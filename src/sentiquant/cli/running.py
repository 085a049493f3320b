"""What the commands that analyse a file share: starting a run, and writing what it gives."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from sentiquant.analysis.notes import Note, in_order
from sentiquant.analysis.outputs import check_outputs
from sentiquant.analysis.request import Request, is_an_llm
from sentiquant.analysis.run import Run
from sentiquant.analysis.scan.workers import start_workers
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.column import column_name
from sentiquant.cli.next_steps import with_a_model
from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.files.atomic import explaining_failed_write
from sentiquant.files.cells import NUMBER_FORMATS, Worksheet
from sentiquant.files.delimited_writing import write_stream
from sentiquant.files.places import Place
from sentiquant.files.source import Source
from sentiquant.files.writing import write_table
from sentiquant.loading import NoModelError, open_model


def open_source(request: Request, file: str) -> Source:
    check_outputs(request, file)
    return Source(file, request.encoding, plain_text=not request.text)


def announced_model(request: Request, source: Source) -> Scorer | None:
    try:
        model = open_model(request)
    except NoModelError as error:
        raise InputError(f"{error} Run:\n  {with_a_model(source, request.text)}") from None
    say(f"Using {model.description.name if model else column_name(request.column)}")
    return model


@contextmanager
def running(request: Request, source: Source) -> Iterator[Run]:
    count, scheduler = request.workers, request.scheduler
    if is_an_llm(request.model) and (count or scheduler):  # and the key stays on this machine
        say("An LLM needs no workers. --concurrency sets how many requests run at once.")
        count = scheduler = None
    with start_workers(count, scheduler) as workers:
        yield Run(request, source, announced_model(request, source), workers)


def emit(
    frames: Iterable[pd.DataFrame],
    output: str | None,
    number_formats: dict[str, str] | None = None,
    further: Sequence[Worksheet] = (),
) -> None:
    """Write a table to a file, or else to standard output."""
    if output:
        place = Place.of(output)
        write_table((_with_formats(each, number_formats or {}) for each in frames), place, further)
        say(f"Wrote {place}")
    elif sys.stdout.isatty():
        from sentiquant.cli.terminal import print_frames

        print_frames(frames)
    else:
        with explaining_failed_write("standard output"):
            write_stream(frames, sys.stdout)
            sys.stdout.flush()


def _with_formats(table: pd.DataFrame, formats: dict[str, str]) -> pd.DataFrame:
    table = table.copy(deep=False)
    table.attrs = table.attrs | {NUMBER_FORMATS: formats}
    return table


def say_notes(summary: str | None, notes: Iterable[Note]) -> None:
    say("\n".join(filter(None, [summary, *in_order(notes)])))
