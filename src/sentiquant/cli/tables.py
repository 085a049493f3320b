"""What the commands that apply a model to a file have in common."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

from sentiquant.cli.options import listed_non_answers
from sentiquant.console import say
from sentiquant.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from sentiquant.analysis.reader import Reader
    from sentiquant.analysis.scorer import Scorer


class Opened(NamedTuple):
    scorer: "Scorer"
    description: str
    reader: "Reader"


def open_scorer(
    model: str | None,
    text: str | None,
    aspect: str | None,
    aspects: Path | None,
    non_answers: str | None,
) -> Opened:
    from sentiquant.analysis.reader import Reader
    from sentiquant.files.reading import read_lines
    from sentiquant.loading import find_predictor

    names = read_lines(aspects) if aspects else None
    scorer, description = find_predictor(model)
    say(f"Using {description}")
    reader = Reader.of(scorer, text, aspect, names, listed_non_answers(non_answers))
    return Opened(scorer, description, reader)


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


def protect(inputs: Sequence[str | Path | None], outputs: Sequence[str | Path | None]) -> None:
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
