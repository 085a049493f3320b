"""A cache of slow scorers' answers, in one SQLite file in the user's cache folder.

It maps a hash of the model and the text to the scores. It holds no text, and is safe to delete.
"""

import hashlib
import math
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.console import meter, say
from sentiquant.errors import InputError

FOLDER_VARIABLE, LIMIT_VARIABLE = "SENTIQUANT_CACHE", "SENTIQUANT_CACHE_MB"
_REVISION = 2  # raise it when the same model and text would get other scores
_MEGABYTES = 1000.0
_CHARACTERS_A_STEP = 12_000  # a few seconds' work on a CPU: the most that a killed run loses
_CHARACTERS_COUNTED = (40, 2000)  # the least and most that one text counts toward a step
_KEYS_A_QUERY = 500
_SECONDS_TO_WAIT = 60  # for another process that is writing


@dataclass(frozen=True)
class ScoreCache:
    identity: str  # of the model
    on: bool
    reads_aspect: bool

    @classmethod
    def of(cls, identity: str, on: bool, *, reads_aspect: bool = False) -> Self:
        """A model's cache. If this machine's settings turn it off, it is off on workers too."""
        return cls(identity, on and bool(_path()), reads_aspect)

    @property
    def key_columns(self) -> list[str]:
        return ["text", "aspect"] if self.reads_aspect else ["text"]

    def holds(self, rows: pd.DataFrame) -> np.ndarray:
        keys = self.keys(rows)
        found = self.read(keys)
        return np.array([key in found for key in keys], dtype=bool)

    def scores(
        self, rows: pd.DataFrame, compute: Callable[[pd.DataFrame], np.ndarray]
    ) -> np.ndarray:
        """The rows' scores. Any that aren't cached are computed in steps, and saved after each."""
        if rows.empty:
            return compute(rows)
        keys = self.keys(rows)
        found = self.read(keys)
        lengths = rows["text"].str.len().to_numpy()
        lacking = {key: row for row, key in enumerate(keys) if key not in found}
        for step in _steps(np.fromiter(lacking.values(), int), lengths):
            scores = compute(rows.iloc[step]).astype("<f8")
            new = {keys[row]: each.tobytes() for row, each in zip(step, scores, strict=True)}
            self.write(new)
            found |= new
        in_order = bytearray().join(found[key] for key in keys)
        return np.frombuffer(in_order, "<f8").reshape(len(rows), -1)

    def keys(self, rows: pd.DataFrame) -> list[bytes]:
        cells = zip(*(rows[column].tolist() for column in self.key_columns), strict=True)
        wholes = (ascii((_REVISION, self.identity, *each)) for each in cells)
        return [hashlib.sha256(whole.encode()).digest()[:16] for whole in wholes]

    def read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self.on and (path := _path()) and os.path.exists(path):  # noqa: PTH110 (it can't raise)
            with _warning_on_failure(path), closing(_connect(path)) as database:
                for start in range(0, len(keys), _KEYS_A_QUERY):
                    some = keys[start : start + _KEYS_A_QUERY]
                    places = ",".join("?" * len(some))
                    query = f"SELECT key, scores FROM scores WHERE key IN ({places})"
                    found.update(database.execute(query, some))
        return found

    def write(self, scores: dict[bytes, bytes]) -> None:
        if self.on and (path := _path()):
            with _warning_on_failure(path), closing(_connect(path)) as database:
                with database:
                    database.executemany(
                        "INSERT OR IGNORE INTO scores VALUES (?, ?)", scores.items()
                    )
                _drop_the_oldest(database, path)


def _steps(rows: np.ndarray, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Split the rows into steps. Texts of similar length go together, to save padding."""
    if not len(rows):
        return
    rows = rows[np.argsort(lengths[rows], kind="stable")]
    step = np.cumsum(lengths[rows].clip(*_CHARACTERS_COUNTED)) // _CHARACTERS_A_STEP
    starts = np.flatnonzero(np.diff(step, prepend=-1))
    with meter(len(rows)) as show:
        for done, some in zip(starts, np.split(rows, starts[1:]), strict=True):
            show(int(done), f"Scoring {len(rows):,} texts")
            yield some


def _path() -> Path | None:
    from platformdirs import user_cache_path

    folder = os.environ.get(FOLDER_VARIABLE) or user_cache_path("sentiquant")
    is_off = str(folder).lower() in ("off", "0", "no", "false") or not _most_bytes()
    return None if is_off else Path(folder).expanduser() / "scores.sqlite"


def _most_bytes() -> float:
    limit = os.environ.get(LIMIT_VARIABLE) or _MEGABYTES
    megabytes = pd.to_numeric(limit, errors="coerce")
    if not megabytes >= 0:
        raise InputError(f"{LIMIT_VARIABLE} is a number of megabytes, such as 500, not {limit!r}.")
    return megabytes * 1e6


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    database = sqlite3.connect(path, timeout=_SECONDS_TO_WAIT)
    if not path.stat().st_size:
        database.execute("PRAGMA auto_vacuum = FULL")  # so that the file shrinks
    database.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB UNIQUE, scores BLOB)")
    return database


def _drop_the_oldest(database: sqlite3.Connection, path: Path) -> None:
    """Delete the oldest tenth of the scores until the file is within its limit."""
    while path.stat().st_size > _most_bytes():
        with database:
            (count,) = database.execute("SELECT count(*) FROM scores").fetchone()
            if not count:
                return
            oldest = "SELECT rowid FROM scores ORDER BY rowid LIMIT ?"
            database.execute(
                f"DELETE FROM scores WHERE rowid IN ({oldest})", [math.ceil(count / 10)]
            )


@contextmanager
def _warning_on_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        _say_once(
            f"The cache {path} can't be used ({error}), so scores are not kept. Delete it, or set "
            f"{FOLDER_VARIABLE} to another folder."
        )


_say_once = cache(say)
