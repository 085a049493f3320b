"""Writing a table in any of the formats, all of it or nothing."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TextIO

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import delimited, excel, jsonl, parquet
from sentiquant.files.atomic import atomic

WRITERS: dict[str, Callable[[Iterable[pd.DataFrame], Path], None]] = {
    ".csv": partial(delimited.write, separator=","),
    ".tsv": partial(delimited.write, separator="\t"),
    ".txt": partial(delimited.write, separator="\t"),
    ".xlsx": excel.write,
    ".jsonl": jsonl.write,
    ".ndjson": jsonl.write,
    ".parquet": parquet.write,
}


def write_table(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    """Write chunks that share their columns, without the index, in the suffix's format."""
    if (write := WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: this type of file can't be written. Use {', '.join(WRITERS)}.")
    with atomic(path) as temporary:
        write(chunks, temporary)


def write_csv(chunks: Iterable[pd.DataFrame], stream: TextIO) -> None:
    """Write CSV to an open stream, such as standard output."""
    delimited.write_stream(chunks, stream, ",")
