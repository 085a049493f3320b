"""Parquet."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sentiquant.errors import InputError
from sentiquant.files.cells import cell_text, plain_values
from sentiquant.files.chunks import CHUNK_CHARACTERS
from sentiquant.files.header import column_names
from sentiquant.files.places import Place

TEXT = pa.large_string()


def read(path: Place, needed: Sequence[str], chunk_rows: int) -> Iterator[pd.DataFrame]:
    try:
        with (
            path.open() as stored,
            pq.ParquetFile(stored, pre_buffer=False, buffer_size=2**20) as file,
        ):
            names = column_names(file.schema_arrow.names, needed)
            has_rows = file.metadata.num_rows > 0
            rows = min(chunk_rows, _rows_that_fit(file.metadata))
            batches = file.iter_batches(rows, use_threads=False) if has_rows else [file.read()]
            start = 1
            for batch in batches:
                # Arrow types keep integers with gaps, decimals and lists exactly as they are.
                frame = batch.rename_columns(names).to_pandas(
                    types_mapper=pd.ArrowDtype, ignore_metadata=True
                )
                yield frame.set_axis(pd.RangeIndex(start, start + len(frame)))
                start += len(frame)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"the file is damaged or not Parquet ({error}). Export it again."
        ) from None


def _rows_that_fit(metadata: pq.FileMetaData) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    return CHUNK_CHARACTERS // (widest + 1) + 1


def write(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    # The schema comes first in writing, yet the last chunk can change it: chunks wait on disk.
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
