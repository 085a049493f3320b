"""Writing a table in any of the formats, all of it or nothing."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TextIO

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import delimited_writing, jsonl, parquet
from sentiquant.files.places import CODECS, Place


def _write_excel(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    from sentiquant.files import excel  # openpyxl is slow to import

    excel.write(chunks, path)


WRITERS: dict[str, Callable[[Iterable[pd.DataFrame], Path], None]] = {
    ".csv": partial(delimited_writing.write, separator=","),
    ".tsv": partial(delimited_writing.write, separator="\t"),
    ".txt": partial(delimited_writing.write, separator="\t"),
    ".json": jsonl.write_array,
    ".jsonl": jsonl.write,
    ".ndjson": jsonl.write,
}
WRITERS |= {text + codec: write for text, write in WRITERS.items() for codec in CODECS}
WRITERS |= {".xlsx": _write_excel, ".parquet": parquet.write}


def write_table(chunks: Iterable[pd.DataFrame], where: Path | Place) -> None:
    """Write chunks that share their columns, without the index, in the suffix's format."""
    place = Place.of(where)
    if (write := WRITERS.get(place.suffix)) is None:
        raise InputError(
            f"{place}: this type of file can't be written. "
            "Use .csv, .tsv, .xlsx, .json, .jsonl or .parquet."
        )
    with place.replaced() as draft:
        write(chunks, draft)


def write_csv(chunks: Iterable[pd.DataFrame], stream: TextIO) -> None:
    """Write CSV to an open stream, such as standard output."""
    delimited_writing.write_stream(chunks, stream, ",")
