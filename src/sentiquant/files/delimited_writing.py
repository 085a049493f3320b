"""Writing CSV and TSV, with cells escaped so that a spreadsheet won't run them as formulas."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

import pandas as pd

from sentiquant.files.cells import cell_text, plain_values
from sentiquant.files.places import open_to_write

NUMBER = re.compile(r"\s*[-+][\d.,]+(e[-+]?\d+)?%?\s*", re.IGNORECASE)
_CELL = r"\$?[a-z]{1,3}\$?\d++"
_OPERAND = rf"""{_CELL} | [\d.]++(?:e[-+]?\d++)? | "[^"]*+" | true | false | \#[\w/]++[!?]?
    | \$?[a-z]{{1,3}}:\$?[a-z]{{1,3}} | r[\d\[\]-]*+c[\d\[\]-]*+"""
FORMULA = re.compile(
    rf"""\s*( =.
            | [-+@] ( .*\w\(  |  [-+@\s]*[\w.]+\s+\(       # a function call
                    | [^|]*\|.*!  |  .*\S!{_CELL}           # another program or sheet
                    | (?=.*[\w"]) (?> {_OPERAND} | [-+*/^&%:;,=<>(){{}}@~!$\#\s] )++ $  # no prose
            )       )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_MAY_CALCULATE = re.compile(r"\s*[-+=@－＋＝＠]")  # some versions of Excel accept full-width signs


def write(chunks: Iterable[pd.DataFrame], path: Path, separator: str) -> None:
    with open_to_write(path) as file:
        write_stream(chunks, file, separator)


def write_stream(chunks: Iterable[pd.DataFrame], stream: TextIO, separator: str = ",") -> None:
    # Told to end lines with \n, older versions of `csv` leave a cell that holds \r unquoted.
    unix_lines = SimpleNamespace(write=lambda line: stream.write(line[:-2] + "\n"))
    writer = csv.writer(unix_lines, delimiter=separator, lineterminator="\r\n")
    for position, chunk in enumerate(chunks):
        if position == 0:
            writer.writerow(map(escape_formula, chunk.columns))
        writer.writerows(zip(*(_written(cells) for _, cells in chunk.items()), strict=True))


def _written(cells: pd.Series) -> Iterable[object]:
    values = plain_values(cells)
    return values if cells.dtype.kind in "iuf" else map(escape_formula, values)


def escape_formula(cell: object) -> str:
    """The cell as text, with an apostrophe in front if a spreadsheet could run it."""
    text = cell_text(cell)
    if not _MAY_CALCULATE.match(text) or NUMBER.fullmatch(text):
        return text
    return "'" + text if FORMULA.match(unicodedata.normalize("NFKC", text)) else text
