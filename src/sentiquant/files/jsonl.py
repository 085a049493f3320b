"""Reading and writing JSON: an array of objects, one object a line, or one object of columns."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files.cells import cell_text, plain_values, whole_characters
from sentiquant.files.chunks import frames
from sentiquant.files.decoding import MAX_ROW_SIZE, ROW_TOO_LONG, open_text
from sentiquant.files.header import EMPTY_FILE, column_names, find_column, find_header
from sentiquant.files.places import Place, open_to_write

Record = dict[str, Any]
Fields = dict[tuple[str, ...], None]  # an ordered set of paths, such as ("author", "name")

_BLOCK_CHARACTERS = 1_000_000
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]+")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_MAX_DEPTH = 8  # of nesting, for a field with a dotted name


def read(path: Place, needed: Sequence[str], encoding: str) -> Iterator[pd.DataFrame]:
    # A key may first appear in the last record, so finding the columns takes a pass of its own.
    # Under None are the fields of the top-level objects; under a key, those of its list's objects.
    fields: dict[str | None, Fields] = defaultdict(dict)
    previous_line, share_a_line, only_record = 0, False, None
    for line, record in _objects(path, encoding):
        only_record = None if previous_line else record
        # The first object's nested fields are enough for an error to list.
        depth = _MAX_DEPTH if not previous_line or "." in "".join(needed) else 1
        previous_line, share_a_line = line, share_a_line or line == previous_line
        for key in [None, *(key for key, value in record.items() if isinstance(value, list))]:
            for each in _records(record, key):
                fields[key].update(dict.fromkeys(_fields(each, depth)))
    if not fields[None]:
        raise InputError(EMPTY_FILE)
    if only_record and (rows_of_columns := _rows_of_columns(only_record, needed)):
        yield from frames(
            enumerate(rows_of_columns, 1), column_names([*only_record], needed), "object"
        )
        return

    page_key = _page_key(fields, needed)
    dotted = {".".join(field): field for field in fields[page_key]}
    asked = {find_column(dotted, name) for name in needed}
    columns = [field for name, field in dotted.items() if len(field) == 1 or name in asked]
    by_line = page_key is None and not share_a_line and path.format != "json"
    positions = count(1)
    rows = (
        (line if by_line else next(positions), [_value(each, field) for field in columns])
        for line, record in _objects(path, encoding)
        for each in _records(record, page_key)
    )
    yield from frames(rows, column_names([".".join(field) for field in columns], []), "object")


def _rows_of_columns(record: Record, needed: Sequence[str]) -> list[list[Any]] | None:
    """The rows of an object whose values are columns (lists, or dicts by row), or else None."""
    columns = [
        dict(enumerate(each)) if isinstance(each, list) else each for each in record.values()
    ]
    if not all(isinstance(each, dict) and each.keys() == columns[0].keys() for each in columns):
        return None
    holds_records = all(isinstance(cell, dict) for cell in columns[0].values())
    if holds_records or not find_header([(0, [*record])], needed):
        return None
    return [[each[row] for each in columns] for row in columns[0]]


def _page_key(fields: dict[str | None, Fields], needed: Sequence[str]) -> str | None:
    """The key that holds the rows, as in {"data": [...]}, or None if the objects are the rows."""
    names = {key: [".".join(field) for field in own] for key, own in fields.items()}
    found = [key for key, own in names.items() if find_header([(0, own)], needed)]
    if None in found:
        return None
    if len(found) > 1:
        raise InputError(f"several lists have these columns: {found}. Keep one of them.")
    if not found:
        listed = [name for own in names.values() for name in own]
        for name in needed:
            find_column(dict.fromkeys(listed), name)
    return found[0] if found else None


def _records(record: Record, page_key: str | None) -> list[Record]:
    if page_key is None:
        return [record]
    listed = record.get(page_key)
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _fields(record: Record, depth: int) -> Iterator[tuple[str, ...]]:
    for key, value in record.items():
        yield (key,)
        if isinstance(value, dict) and depth > 1:
            yield from ((key, *inner) for inner in _fields(value, depth - 1))


def _value(value: Any, field: tuple[str, ...]) -> Any:
    for key in field:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _objects(path: Place, encoding: str) -> Iterator[tuple[int, Record]]:
    """Stream the top-level objects, each with the line where it starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    text, start, line, open_brackets = "", 0, 1, 0
    with open_text(path, encoding) as file:
        while True:
            gap = found[0] if (found := _BETWEEN_OBJECTS.match(text, start)) else ""
            start, line = start + len(gap), line + gap.count("\n")
            open_brackets += gap.count("[") - gap.count("]")
            try:
                record, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                text, start = text[start:], 0
                if len(text) > MAX_ROW_SIZE:
                    raise InputError(
                        f"line {line} is not valid JSON, or {ROW_TOO_LONG} From pandas, write it "
                        'with to_json(orient="records").'
                    ) from None
                if more := file.read(max(_BLOCK_CHARACTERS, len(text) // 2)):
                    text += more
                    continue
                if text or open_brackets:
                    raise _invalid(line, error.msg if text else "the file is cut short") from None
                return
            except (ValueError, RecursionError) as error:
                raise _invalid(line, error) from None
            if not isinstance(record, dict):
                raise _invalid(line, "it doesn't start with {")
            if _SURROGATE.search(text, start, end):
                record = json.loads(whole_characters(cell_text(record)))
            yield line, record
            start, line = end, line + text.count("\n", start, end)


def _invalid(line: int, cause: object) -> InputError:
    return InputError(
        f"line {line} is not a valid JSON object ({cause}). Write one object a line, or an array "
        "of objects."
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return record


def write(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    with open_to_write(path) as file:
        file.writelines(f"{record}\n" for record in _written(chunks))


def write_array(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    with open_to_write(path) as file:
        file.write("[")
        for position, record in enumerate(_written(chunks)):
            file.write(f",\n{record}" if position else record)
        file.write("]\n")


def _written(chunks: Iterable[pd.DataFrame]) -> Iterator[str]:
    for chunk in chunks:
        for row in zip(*(plain_values(cells) for _, cells in chunk.items()), strict=True):
            cells = (str(cell) if cell in (inf, -inf) else cell for cell in row)
            record = dict(zip(chunk.columns, cells, strict=True))
            yield json.dumps(record, ensure_ascii=False, default=cell_text)
