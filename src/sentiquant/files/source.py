"""One table in chunks: from a DataFrame, a file, or all the files in a folder or a .zip."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol

import pandas as pd

from sentiquant.console import first_few, meter, say
from sentiquant.errors import InputError
from sentiquant.files import parquet, reading
from sentiquant.files.pieces import Piece
from sentiquant.files.places import Place
from sentiquant.files.writing import WRITERS

_NOT_DATA = (".", "_", "~$")  # hidden files, Spark's and macOS's records, and Excel's locks
# These table formats keep the files of deleted and rewritten rows beside the current ones.
_VERSIONED = {
    "Delta Lake": re.compile("(^|/)_delta_log/"),
    "Hudi": re.compile(r"(^|/)\.hoodie/"),
    "Iceberg": re.compile(r"(^|/)metadata/.*\.metadata\.json$"),
}
_WORTH_SPLITTING = 2**25  # bytes; smaller files in a folder aren't opened to find their row groups
_FRAME_ROWS = 50_000  # in a chunk of a DataFrame
_UNEVEN = 1.5  # times a worker's fair share; a larger piece is read here and sent in chunks

Readers = Callable[[Place], int]  # how many workers can read this file for themselves


class Batch(NamedTuple):
    piece_number: int
    rows: Piece | pd.DataFrame  # a whole piece that is still to be read, or one of its chunks


class Table(Protocol):
    """Rows that can be read in chunks, any number of times."""

    @property
    def name(self) -> str:
        """The table's name in messages."""

    def batches(
        self, columns: Sequence[str], *, others: bool, readers: Readers | None
    ) -> Iterator[Batch]:
        """The rows in order. Unless `others` is set, columns other than these may be left out."""

    def chunks(
        self, columns: Sequence[str], *, others: bool = True
    ) -> Generator[pd.DataFrame, None, None]:
        """The rows of `batches`, all read in this process."""
        for batch in self.batches(columns, others=others, readers=None):
            assert isinstance(batch.rows, pd.DataFrame)
            yield batch.rows

    def header(self, columns: Sequence[str]) -> list[str]:
        """The names of all the columns. `columns` are those that identify the header row."""
        with closing(self.chunks(columns)) as chunks:
            return list(next(chunks).columns)

    def note(self, message: str) -> None:
        say(message)


@dataclass(frozen=True)
class InMemory(Table):
    frame: pd.DataFrame
    name: str = "the frame"

    def batches(
        self, columns: Sequence[str], *, others: bool, readers: Readers | None
    ) -> Iterator[Batch]:
        # A chunk is known by its first row's name, so a frame that repeats names stays whole.
        step = _FRAME_ROWS if self.frame.index.is_unique else len(self.frame)
        for start in range(0, max(len(self.frame), 1), step):
            yield Batch(0, self.frame.iloc[start : start + step])


class Source(Table):
    """A file, a folder, a .zip, a URL or standard input."""

    def __init__(
        self, where: str | Path, encoding: str = "utf-8", *, plain_text: bool = True
    ) -> None:
        """With `plain_text`, as when no column is named, a .txt or a pipe needs no header."""
        self.place, self.encoding = Place.of(where).rereadable(), encoding
        self._plain_text = plain_text
        self._notes: set[str] = set()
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
        """The suffix for output in the table's own format, or Parquet's if that is only read."""
        own = next(iter(self.files.values())).suffix
        return own if own in WRITERS else ".parquet"

    def note(self, message: str) -> None:
        """Show a message only once, however often the table is read."""
        if message not in self._notes:
            self._notes.add(message)
            say(message)

    def batches(
        self, columns: Sequence[str], *, others: bool, readers: Readers | None
    ) -> Iterator[Batch]:
        pieces = self._pieces(columns, others)
        total = sum(piece.size for piece in pieces)
        workers = readers(pieces[0].file) if readers and self.place.suffix != ".zip" else 0
        done = rows = 0
        with meter(total) as show:
            for number, piece in enumerate(pieces):
                if workers and piece.size <= _UNEVEN * total / workers:
                    show(done, f"{number:,} of {len(pieces):,} pieces")
                    yield Batch(number, piece)
                else:
                    for chunk in piece.chunks(self.note):
                        rows += len(chunk)
                        passed = piece.file.position  # row groups are all in one file
                        show(passed if len(self.files) == 1 else done + passed, f"{rows:,} rows")
                        yield Batch(number, chunk)
                done += piece.size

    def _pieces(self, columns: Sequence[str], others: bool) -> list[Piece]:
        # A README.txt beside tables must not be read as a list of texts.
        plain_text = self._plain_text and all(file.format == "txt" for file in self.files.values())
        pieces = []
        for name, file in self.files.items():
            whole = Piece(file, name, file.size or 0, columns, others, self.encoding, plain_text)
            runs = {}
            if file.format == "parquet" and (len(self.files) == 1 or whole.size > _WORTH_SPLITTING):
                with suppress(InputError, OSError):  # reading it will say what is wrong
                    runs = parquet.split(file)
            split = [replace(whole, row_groups=r, size=int(whole.size * runs[r])) for r in runs]
            pieces += split or [whole]
        if len(self.files) == 1:
            return pieces
        with closing(pieces[0].chunks(self.note)) as chunks:
            first_columns = list(next(chunks).columns)
        return [replace(piece, first_columns=first_columns) for piece in pieces]


def _tables_in(folder: Place) -> dict[str, Place]:
    names = folder.files()
    _refuse_versioned(folder, names)
    names = [name for name in names if not any(p.startswith(_NOT_DATA) for p in name.split("/"))]
    files = {name: folder / name for name in names}
    readable = {name: file for name, file in files.items() if file.suffix in reading.SUFFIXES}
    # A .json file beside other tables is taken to be their metadata.
    tables = {name: file for name, file in readable.items() if file.format != "json"} or readable
    if skipped := [name for name in names if name not in tables]:
        shown = first_few(skipped, 5)
        say(f"Skipped {len(skipped):,} file(s) in {folder} that aren't part of the table: {shown}")
    tables = {name: file for name, file in tables.items() if file.size != 0}
    if not tables:
        raise InputError(f"{folder}: there is no table in it. {reading.SAVE_AS}")
    return tables


def _refuse_versioned(folder: Place, names: list[str]) -> None:
    above = folder.local.resolve().parents if folder.local else []
    logs_above = [f"{log}/" for each in above if (log := each / "_delta_log").is_dir()]
    for kind, log_path in _VERSIONED.items():
        if any(map(log_path.search, names + logs_above)):
            raise InputError(
                f"{folder}: this table is in {kind} format, so its files hold removed rows too. "
                "Export its current rows as plain Parquet."
            )
