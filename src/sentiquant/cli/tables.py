"""What the commands that apply a model to a file have in common."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from sentiquant.cli.next_steps import with_a_model
from sentiquant.cli.options import listed_non_answers
from sentiquant.console import say
from sentiquant.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from sentiquant.analysis.scan.reader import Reader
    from sentiquant.analysis.scan.workers import Workers
    from sentiquant.analysis.scorers.base import Scorer
    from sentiquant.files.source import Table
    from sentiquant.loading import Choice, Opened


def open_scorer(choice: "Choice", table: "Table", text: str | None, workers: "Workers") -> "Opened":
    from sentiquant.loading import NoModelError

    try:
        opened = choice.open(table, workers)
    except NoModelError as error:
        raise InputError(f"{error} Run:\n  {with_a_model(table, text)}") from None
    say("\n".join([f"Using {opened.description}", *opened.notes]))
    return opened


def open_reader(
    scorer: "Scorer | None",
    text: str | None,
    aspect: str | None,
    aspects: Path | None,
    non_answers: str | None,
    where: Sequence[str] | None,
) -> "Reader":
    from sentiquant.analysis.scan.reader import Reader
    from sentiquant.files.reading import read_lines

    names = read_lines(aspects) if aspects else None
    return Reader.of(scorer, text, aspect, names, listed_non_answers(non_answers), where)


def emit(frames: Iterable["pd.DataFrame"], output: str | None) -> None:
    from sentiquant.cli.terminal import print_frames
    from sentiquant.files.places import Place
    from sentiquant.files.writing import write_csv, write_table

    if output:
        place = Place.of(output)
        write_table(frames, place)
        say(f"Wrote {place}")
    elif sys.stdout.isatty():
        print_frames(frames)
    else:
        write_csv(frames, sys.stdout)


def keep_apart(inputs: Sequence[str | Path | None], outputs: Sequence[str | Path | None]) -> None:
    """Refuse an output that would overwrite an input, or be read as one."""
    from sentiquant.files.places import Place

    def whole(place: Place) -> PurePath:
        return place.local.resolve() if place.local else PurePath(place.name)

    taken = {whole(place): place for place in map(Place.of, filter(None, inputs))}
    for where in map(Place.of, filter(None, outputs)):
        if (path := whole(where)) in taken:
            raise InputError(
                f"{where} is given twice, and would be overwritten. Choose another name."
            )
        if around := [taken[folder] for folder in path.parents if folder in taken]:
            raise InputError(
                f"{where} is in {around[0]}, and would be read as data. Choose another folder."
            )
        taken[path] = where
