"""Writing CSV and TSV that a spreadsheet won't run."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

import pandas as pd

from sentiquant.files.cells import cell_text, plain_values
from sentiquant.files.places import open_to_write

NUMBER = re.compile(r"\s*[-+][\d.,]+(e[-+]?\d+)?%?\s*", re.IGNORECASE)
FORMULA = re.compile(
    r"""\s*( =.
           | [-+@] ( .*\w\(  |  [-+@\s]*[\w.]+\s+\(              # a function call
                   | [^|]*\|.*!  |  .*\S!\$?[a-z]{1,3}\$?\d      # another program or sheet
                   | [-+(\s]* (\$?[a-z]{1,3}\$?)?\d              # arithmetic on numbers and cells
                     ([-+*/^&%:().\s\d] | \$?[a-z]{1,3}\$?\d)*$
           )       )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def write(chunks: Iterable[pd.DataFrame], path: Path, separator: str) -> None:
    with open_to_write(path) as file:
        write_stream(chunks, file, separator)


def write_stream(chunks: Iterable[pd.DataFrame], stream: TextIO, separator: str) -> None:
    # Told to end lines with \n, older versions of `csv` leave a cell that holds \r unquoted.
    unix_lines = SimpleNamespace(write=lambda line: stream.write(line[:-2] + "\n"))
    writer = csv.writer(unix_lines, delimiter=separator, lineterminator="\r\n")
    for position, chunk in enumerate(chunks):
        if position == 0:
            writer.writerow(map(inert, chunk.columns))
        writer.writerows(zip(*(_written(cells) for _, cells in chunk.items()), strict=True))


def _written(cells: pd.Series) -> Iterable[object]:
    values = plain_values(cells)
    return values if cells.dtype.kind in "iuf" else map(inert, values)


def inert(cell: object) -> str:
    text = cell_text(cell)
    return "'" + text if FORMULA.match(text) and not NUMBER.fullmatch(text) else text
