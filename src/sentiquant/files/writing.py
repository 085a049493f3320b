"""Writing a table in any of the formats, all of it or nothing."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import TextIO

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import delimited, excel, jsonl, parquet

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


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary file that replaces `path` if the block succeeds, and is removed if it fails."""
    target = path.resolve()  # Write through a symbolic link, not over it.
    if target.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file in it.")
    if not target.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} doesn't exist. Create it first.")
    # Not `tempfile`, whose files only their owner can read.
    temporary = target.with_name(f".{token_hex(8)}.tmp{target.suffix}")
    with _explaining_refusal(path):
        temporary.touch(exist_ok=False)
    try:
        yield temporary
        with _explaining_refusal(path):
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _explaining_refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: can't be written ({error.strerror}). Close it, or choose another place."
        ) from None
