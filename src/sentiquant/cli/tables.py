"""What the commands that apply a model to a file have in common."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sentiquant.console import progress, say
from sentiquant.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from sentiquant.analysis.reader import Reader


def open_reader(
    model: str | None, text: str | None, aspect: str | None, aspects: Path | None
) -> tuple["Reader", str]:
    from sentiquant.analysis.reader import Reader
    from sentiquant.files.reading import read_lines
    from sentiquant.loading import find_predictor

    names = read_lines(aspects) if aspects else None
    predictor, description = find_predictor(model)
    say(f"Using {description}")
    return Reader(predictor, text, aspect, names), description


def read_tables(file: Path, columns: Sequence[str], encoding: str) -> Iterator["pd.DataFrame"]:
    from sentiquant.files.reading import read_chunks

    return progress(read_chunks(file, columns, encoding=encoding), "Reading")


def emit(frames: Iterable["pd.DataFrame"], output: Path | None) -> None:
    from sentiquant.cli.terminal import print_frames
    from sentiquant.files.writing import write_csv, write_table

    if output:
        write_table(frames, output)
        say(f"Wrote {output}")
    elif sys.stdout.isatty():
        print_frames(frames)
    else:
        write_csv(frames, sys.stdout)


def protect(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(
                f"{path} is given twice, and would be overwritten. Choose another name."
            )
        taken.add(path.resolve())
