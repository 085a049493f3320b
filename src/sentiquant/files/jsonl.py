"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files.cells import cell_text, plain_values
from sentiquant.files.chunks import frames, text_lines
from sentiquant.files.header import EMPTY_FILE, column_names
from sentiquant.files.places import Place, open_to_write


def read(
    path: Place, needed: Sequence[str], encoding: str, chunk_rows: int
) -> Iterator[pd.DataFrame]:
    # A key may first appear on the last line, so collecting the columns takes a pass of its own.
    keys = list({key: None for _, record in _records(path, encoding) for key in record})
    if not keys:
        raise InputError(EMPTY_FILE)
    rows = ((n, [record.get(key) for key in keys]) for n, record in _records(path, encoding))
    yield from frames(rows, column_names(keys, needed), chunk_rows, "object")


def _records(path: Place, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    for number, line in enumerate(text_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
            if not isinstance(record, dict):
                raise ValueError("it doesn't start with {")
            if "\\ud" in line.lower():  # Half an emoji is valid JSON, but can't be stored as text.
                cell_text(record).encode()
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise InputError(
                f"line {number} is not a valid JSON object ({cause}). Write one object a line."
            ) from None
        yield number, record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return record


def write(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    with open_to_write(path) as file:
        for chunk in chunks:
            for row in zip(*(plain_values(cells) for _, cells in chunk.items()), strict=True):
                cells = (str(cell) if cell in (inf, -inf) else cell for cell in row)
                record = dict(zip(chunk.columns, cells, strict=True))
                file.write(json.dumps(record, ensure_ascii=False, default=cell_text) + "\n")
