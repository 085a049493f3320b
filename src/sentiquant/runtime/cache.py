"""A cache of costly training work, so that a killed stage can resume.

DVC deletes a stage's outputs before running it again, so they can't serve. The cache is safe to
delete.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from sentiquant.files.atomic import atomic

Arrays = dict[str, np.ndarray]


class _Folders(NamedTuple):
    shared: Path
    own: Path


_FOLDERS: ContextVar[_Folders | None] = ContextVar("cache", default=None)


@contextmanager
def caching(root: Path, job: str) -> Iterator[None]:
    """Turn the cache on for one job. It is off elsewhere, so predicting stores nothing in it."""
    own = root / "jobs" / job
    token = _FOLDERS.set(_Folders(root / "shared", own))
    try:
        yield
    finally:
        _FOLDERS.reset(token)
    shutil.rmtree(own, ignore_errors=True)


@dataclass(frozen=True)
class Entry:
    """Named arrays in the cache. Unless `shared`, they are deleted when the job succeeds."""

    name: str
    shared: bool = False

    def read(self) -> Arrays:
        path = self._path()
        return safetensors.numpy.load_file(path) if path and path.exists() else {}

    def write(self, arrays: Arrays) -> None:
        if path := self._path():
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic(path) as draft:
                draft.write_bytes(safetensors.numpy.save(arrays))

    def _path(self) -> Path | None:
        if not (folders := _FOLDERS.get()):
            return None
        folder = folders.shared if self.shared else folders.own
        return folder / f"{self.name}.safetensors"
