"""A part of a table that any process can read by itself: a file, or some row groups of one."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files import reading
from sentiquant.files.header import find_column
from sentiquant.files.parquet import Portion
from sentiquant.files.places import Place
from sentiquant.spelling import one_spelling

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Piece:
    file: Place
    name: str  # the file's path in its folder; empty if the input is this one file
    size: int  # in stored bytes
    columns: Sequence[str]
    others: bool  # whether the other columns are needed too
    encoding: str
    plain_text: bool
    row_groups: range | None = None
    first_columns: list[str] | None = None  # those of the folder's first file

    def chunks(self, note: reading.Note) -> Generator[pd.DataFrame, None, None]:
        partition = self._partition()
        partitioned = set(map(one_spelling, partition))
        asked = {one_spelling(name): name for name in self.columns}
        for chunk in reading.read_chunks(
            self.file,
            [name for spelling, name in asked.items() if spelling not in partitioned],
            encoding=self.encoding,
            portion=Portion(self.row_groups, self.others or bool(partition)),
            plain_text=self.plain_text,
            note=note,
        ):
            if partition:
                own = set(map(one_spelling, chunk.columns))
                chunk = chunk.assign(
                    **{k: v for k, v in partition.items() if one_spelling(k) not in own}
                )
            if not self.others:
                chunk = chunk[[find_column(chunk.columns, name) for name in asked.values()]]
            if self.name:  # errors cite a row by its index
                chunk = chunk.set_axis(chunk.index.astype("str") + f" of {self.name}")
            yield self._aligned(chunk, self.first_columns) if self.first_columns else chunk

    def _partition(self) -> dict[str, str]:
        """The columns that folder names such as `Product=kettle` stand for, as in Spark."""
        pairs = (unquote(folder).partition("=") for folder in self.name.split("/")[:-1])
        return {key: value.replace(_NO_PARTITION, "") for key, sign, value in pairs if sign}

    def _aligned(self, chunk: pd.DataFrame, first: list[str]) -> pd.DataFrame:
        """The chunk with its columns ordered and spelt as in the folder's first file."""
        if set(chunk.columns) == set(first):
            return chunk[first]
        own, wanted = ({one_spelling(n): n for n in names} for names in (chunk.columns, first))
        if own.keys() != wanted.keys() or not len(own) == len(first) == len(chunk.columns):
            odd = ", ".join(map(repr, sorted(set(chunk.columns) ^ set(first))))
            raise InputError(
                f"{self.file}: its columns differ from the first file's, in {odd}. Give all the "
                "files the same columns, or run them one at a time."
            )
        return chunk[[own[key] for key in wanted]].set_axis(first, axis="columns")
