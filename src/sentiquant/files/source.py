"""One table in chunks: from a DataFrame, a file, or all the files in a folder or a .zip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote

import pandas as pd

from sentiquant.console import first_few, meter, say
from sentiquant.errors import InputError
from sentiquant.files import reading
from sentiquant.files.places import Place
from sentiquant.spelling import one_spelling

_NOT_DATA = (".", "_", "~$")  # hidden files, Spark's and macOS's records, and Excel's locks
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Table(Protocol):
    @property
    def name(self) -> str:
        """What an error calls it."""

    def chunks(self, columns: Sequence[str], *, others: bool = True) -> Iterator[pd.DataFrame]:
        """The rows in order, with these columns, and with the others unless they aren't needed."""


@dataclass(frozen=True)
class InMemory:
    frame: pd.DataFrame
    name: str = "the frame"

    def chunks(self, columns: Sequence[str], *, others: bool = True) -> Iterator[pd.DataFrame]:
        yield self.frame


class Source:
    def __init__(self, where: str | Path, encoding: str = "utf-8") -> None:
        self.place, self.encoding = Place.of(where), encoding
        info = self.place.info
        if info and info["type"] == "directory":
            self.files = _tables_in(self.place)
        elif info and self.place.suffix == ".zip":
            self.files = _tables_in(self.place.unzipped())
        else:
            self.files = {"": self.place}

    @property
    def name(self) -> str:
        return str(self.place)

    @property
    def suffix(self) -> str:
        return next(iter(self.files.values())).suffix

    def chunks(self, columns: Sequence[str], *, others: bool = True) -> Iterator[pd.DataFrame]:
        first: list[str] = []
        done = rows = 0
        with meter(sum(file.size or 0 for file in self.files.values())) as show:
            for name, file in self.files.items():
                for chunk in self._read(name, file, columns):
                    if not others:
                        wanted = (reading.find_column(chunk.columns, each) for each in columns)
                        chunk = chunk[list(dict.fromkeys(wanted))]
                    first, rows = first or list(chunk.columns), rows + len(chunk)
                    show(done + file.position, f"{rows:,} rows")
                    yield _aligned(chunk, first, file)
                done += file.size or 0

    def _read(self, name: str, file: Place, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        """A folder called `Product=kettle`, as Spark and Arrow write them, is a column."""
        pairs = (unquote(folder).partition("=") for folder in name.split("/")[:-1])
        named = {key: value.replace(_NO_PARTITION, "") for key, sign, value in pairs if sign}
        inside = [each for each in columns if one_spelling(each) not in map(one_spelling, named)]
        for chunk in reading.read_chunks(file, inside, encoding=self.encoding):
            own = {one_spelling(str(column)) for column in chunk.columns}
            chunk = chunk.assign(**{k: v for k, v in named.items() if one_spelling(k) not in own})
            # Errors cite a row by its index.
            yield chunk.set_axis(chunk.index.astype("str") + f" of {name}") if name else chunk


def _tables_in(folder: Place) -> dict[str, Place]:
    names = [n for n in folder.files() if not any(p.startswith(_NOT_DATA) for p in n.split("/"))]
    tables, skipped = {}, []
    for name in names:
        file = folder / name
        if file.suffix not in reading.SUFFIXES:
            skipped.append(name)
        elif file.size != 0:
            tables[name] = file
    if skipped:
        shown = first_few(skipped, 5)
        say(f"Skipped {len(skipped):,} file(s) in {folder} of a type that can't be read: {shown}")
    if not tables:
        raise InputError(f"{folder}: there is no table in it. {reading.SAVE_AS}")
    return tables


def _aligned(chunk: pd.DataFrame, first: list[str], file: Place) -> pd.DataFrame:
    """In the first file's order and spelling."""
    if set(chunk.columns) == set(first):
        return chunk[first]
    own, wanted = ({one_spelling(name): name for name in names} for names in (chunk.columns, first))
    if own.keys() != wanted.keys() or not len(own) == len(first) == len(chunk.columns):
        odd = ", ".join(map(repr, sorted(set(chunk.columns) ^ set(first))))
        raise InputError(
            f"{file}: its columns differ from the first file's, in {odd}. Give all the files the "
            "same columns, or run them one at a time."
        )
    return chunk[[own[key] for key in wanted]].set_axis(first, axis="columns")
