"""Reading and writing Parquet."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sentiquant.errors import InputError
from sentiquant.files.cells import cell_text, plain_values
from sentiquant.files.chunks import CHUNK_CHARACTERS, CHUNK_ROWS
from sentiquant.files.decoding import MAX_ROW_SIZE, ROW_TOO_LONG
from sentiquant.files.header import column_names, find_column
from sentiquant.files.places import Place, explained

TEXT = pa.large_string()
_RUNS, _ROWS_A_RUN = 100, 200_000  # `split` aims at 100 runs, of at most 200,000 rows each


class Portion(NamedTuple):
    """The part of a file to read. A format ignores whatever it can't skip."""

    row_groups: range | None = None
    other_columns: bool = True


WHOLE = Portion()


def read(
    path: Place, needed: Sequence[str], chunk_rows: int, portion: Portion
) -> Iterator[pd.DataFrame]:
    with _opened(path) as file:
        stored = file.schema_arrow.names
        groups = portion.row_groups or range(file.num_row_groups)
        start = 1 + sum(_group_rows(file)[: groups.start])
        fields = _nested_fields(file.schema_arrow.empty_table()).column_names
        asked = dict.fromkeys(find_column([*stored, *fields], name) for name in needed)
        nested = [name for name in asked if name not in stored]
        columns = None if portion.other_columns or not asked else list(asked)
        rows = min(chunk_rows, _rows_that_fit(file.metadata, groups))
        batches = file.iter_batches(rows, groups, columns, use_threads=False)
        for batch in batches if file.metadata.num_rows else [file.read(columns)]:
            table = pa.table(batch)
            for name in nested:
                table = table.append_column(name, _nested_fields(table)[name])
            table = table.rename_columns(column_names(table.column_names, []))
            table = table.cast(pa.schema(map(_without_views, table.schema)))
            # Arrow types keep integers with gaps, decimals and lists exactly as they are.
            frame = table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
            yield frame.set_axis(pd.RangeIndex(start, start + len(frame)))
            start += len(frame)


def split(path: Place) -> dict[range, float]:
    """Split a file into runs of row groups for workers, each with its fraction of the rows."""
    with _opened(path) as file:
        sizes = _group_rows(file)
    total = sum(sizes)
    fewest = min(max(total // _RUNS, CHUNK_ROWS), _ROWS_A_RUN)
    runs, first, rows = {}, 0, 0
    for group, size in enumerate(sizes):
        rows += size
        if rows >= fewest or (rows and group == len(sizes) - 1):
            runs[range(first, group + 1)] = rows / total
            first, rows = group + 1, 0
    return runs


@contextmanager
def _opened(path: Place) -> Iterator[pq.ParquetFile]:
    # In nanoseconds, Spark's and Hive's INT96 times would wrap before 1677 and after 2262.
    options = {"pre_buffer": False, "buffer_size": 2**20, "coerce_int96_timestamp_unit": "us"}
    with path.open() as stored:
        try:
            with pq.ParquetFile(stored, **options) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"the file is damaged or not Parquet ({explained(error)}). Export it again."
            ) from None


def _nested_fields(table: pa.Table) -> pa.Table:
    """The fields of the table's struct columns, under dotted names such as `author.name`."""
    own = set(table.column_names)
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table.select([n for n, name in enumerate(table.column_names) if name not in own])


def _without_views(field: pa.Field) -> pa.Field:
    """Arrow can't filter a column with a type such as string_view, at any depth of nesting."""
    kind = field.type
    inner = [kind.field(number) for number in range(kind.num_fields)]
    if (plain := list(map(_without_views, inner))) != inner:
        is_struct = pa.types.is_struct(kind)
        return field.with_type(pa.struct(plain) if is_struct else pa.large_list(plain[0]))
    views = {pa.string_view(): TEXT, pa.binary_view(): pa.large_binary()}
    return field.with_type(views.get(kind, kind))


def _group_rows(file: pq.ParquetFile) -> list[int]:
    return [file.metadata.row_group(number).num_rows for number in range(file.num_row_groups)]


def _rows_that_fit(metadata: pq.FileMetaData, numbers: range) -> int:
    groups = map(metadata.row_group, numbers)
    widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    if widest > MAX_ROW_SIZE:
        raise InputError(f"a row {ROW_TOO_LONG}")
    return CHUNK_CHARACTERS // (widest + 1) + 1


def write(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    # The schema is written first, but any chunk can change it, so the chunks wait on disk.
    with TemporaryFile(dir=path.parent) as spool:
        seen: dict[str, set[pa.DataType]] = defaultdict(set)
        for chunk in chunks:
            pickle.dump(chunk, spool)
            for name, cells in chunk.items():
                seen[name].add(_own_type(cells))
        end = spool.tell()

        def replay() -> Iterator[pd.DataFrame]:
            spool.seek(0)
            while spool.tell() < end:
                yield pickle.load(spool)

        types = {name: _common_type(name, seen[name], replay()) for name in seen}
        schema = pa.schema({str(name): kind for name, kind in types.items()})
        with pq.ParquetWriter(path, schema) as writer:
            for chunk in replay():
                arrays = [_array(chunk[name], kind) for name, kind in types.items()]
                writer.write_table(pa.table(arrays, schema=schema))


def _own_type(cells: pd.Series) -> pa.DataType:
    if cells.dtype == object:
        # Left alone, Arrow would turn a number among dates into a date, and pad JSON objects.
        kinds = set(map(type, cells.dropna()))
        if kinds & {list, dict} or (len(kinds) > 1 and kinds != {int, float}):
            return TEXT
    try:
        return pa.array(cells, from_pandas=True).type
    except (pa.ArrowException, OverflowError):
        return TEXT


def _common_type(name: str, types: set[pa.DataType], chunks: Iterable[pd.DataFrame]) -> pa.DataType:
    """The type that holds the column in every chunk without loss, which is text if none does."""
    if len(types) == 1:
        return types.pop()
    try:
        schemas = [pa.schema({"cells": kind}) for kind in types]
        common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
        for chunk in chunks:
            _array(chunk[name], common)
    except pa.ArrowException:
        return TEXT
    return common


def _array(cells: pd.Series, kind: pa.DataType) -> pa.Array:
    if kind == TEXT:
        return pa.array([c if c is None else cell_text(c) for c in plain_values(cells)], TEXT)
    return pa.array(cells, from_pandas=True).cast(kind)
