"""Files and folders, on this machine or in any store that fsspec supports."""

import gzip
import lzma
import re
import shutil
import sys
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from http.client import responses
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, mkdtemp
from typing import IO, Any
from urllib.parse import quote
from zipfile import BadZipFile

import fsspec
from fsspec.compression import compr
from fsspec.core import OpenFile
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import infer_compression

from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic, explaining_failed_write

CODECS = (".gz", ".bz2", ".xz")
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, BadZipFile)
_STAMP_BYTES = 256
_PIPE = "standard input"
_SECRETS = re.compile(r"(?<=//)[^/]*@|\?.*")  # a URL's login and query
_WEB, _SECONDS_OF_SILENCE = ("http://", "https://"), 60
_UNSENDABLE = re.compile("[^!-~]+")  # all else in a URL stays as it is, as it may be signed


@dataclass
class Place:
    """A file or a folder, which need not exist yet."""

    fs: fsspec.AbstractFileSystem
    path: str
    name: str  # for messages: as the user wrote it, without any password
    _opened: IO[bytes] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, where: "str | Path | Place") -> "Place":
        if isinstance(where, Place):
            return where
        if isinstance(where, Path) or "://" not in where:
            return cls(LocalFileSystem(), str(Path(where).absolute()), str(Path(where)))
        name = _SECRETS.sub("", where).rstrip("/")
        with _reaching(name):
            if where.startswith(_WEB):
                return cls(_web_client(), _UNSENDABLE.sub(lambda m: quote(m[0]), where), name)
            fs, path = fsspec.url_to_fs(where)
        return cls(fs, path.rstrip("/"), name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the open file and the cached `info`, which a worker finds for itself."""
        return Place, (self.fs, self.path, self.name)

    def __str__(self) -> str:
        return self.name

    def __truediv__(self, child: str) -> "Place":
        return Place(self.fs, f"{self.path}/{child}", f"{self.name}/{child}")

    @property
    def local(self) -> Path | None:
        return Path(self.path) if isinstance(self.fs, LocalFileSystem) else None

    @property
    def suffix(self) -> str:
        """The lower-case suffix, including any compression: `.csv` or `.csv.gz`."""
        suffixes = [".txt"] if self.name == _PIPE else PurePosixPath(self.name.lower()).suffixes
        return "".join(suffixes[-2:] if suffixes and suffixes[-1] in CODECS else suffixes[-1:])

    @property
    def format(self) -> str:
        """The format's name: `csv` for both `.csv` and `.csv.gz`."""
        return self.suffix.removeprefix(".").partition(".")[0]

    @property
    def position(self) -> int:
        """How many stored (compressed) bytes the latest reader has read, for a progress bar."""
        return self._opened.tell() if self._opened and not self._opened.closed else 0

    @cached_property
    def info(self) -> dict[str, Any] | None:
        """Its `type` and `size`, or None if it doesn't exist. Cached, as it may cost a request."""
        with _reaching(self.name):
            try:
                return self.fs.info(self.path)
            except (FileNotFoundError, NotADirectoryError):
                return None

    @property
    def size(self) -> int | None:
        """The size in bytes, or None if the store doesn't report it."""
        return (self.info or {}).get("size")

    def files(self) -> list[str]:
        """The sorted relative paths of all the files below this folder."""
        with _reaching(self.name):
            found = self.fs.find(self.local.resolve() if self.local else self.path)
        start = self.local.resolve().as_posix() if self.local else self.path
        return sorted(path.removeprefix(start).lstrip("/") for path in found)

    def make_folder(self) -> None:
        """Create this folder, but never a bucket: a missing one is probably a mistyped name."""
        bucket = self.path.partition("/")[0]
        with _reaching(self.name):
            if bucket and not self.fs.exists(bucket):
                raise LookupError(f"there is no bucket {bucket!r}")
            self.fs.makedirs(self.path, exist_ok=True)

    def rereadable(self) -> "Place":
        """This place, or a temporary copy if it is standard input (`-`) or on a web server.

        Readers seek in a file and read it again, which pipes and many servers don't allow.
        """
        is_pipe = self.name == "-"
        if not is_pipe and not self.path.startswith(_WEB):
            return self
        scratch = mkdtemp(prefix="sentiquant-")
        copy = Place(LocalFileSystem(), f"{scratch}/copy", _PIPE if is_pipe else self.name)
        weakref.finalize(copy, shutil.rmtree, scratch, ignore_errors=True)
        with _reaching(copy.name):
            if is_pipe:
                with Path(copy.path).open("wb") as file:
                    shutil.copyfileobj(sys.stdin.buffer, file)
            else:
                self.fs.get_file(self.path, copy.path)
        return copy

    def stamp(self) -> tuple[object, ...]:
        """A fingerprint of the file, to check that two machines see the same one."""
        info = self.fs.info(self.path)
        start = self.fs.cat_file(self.path, 0, _STAMP_BYTES)
        return info["size"], info.get("mtime"), info.get("ETag"), start

    def unzipped(self) -> "Place":
        """This .zip file as a folder."""
        with _reaching(self.name):
            return Place(fsspec.filesystem("zip", fo=self.fs.open(self.path)), "", self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open it to read, decompressing if its suffix says so."""
        # Not `fs.open(compression=...)`, which would hide the stored file that `position` needs.
        decompress = compr[infer_compression(self.name)]
        try:
            with self.local.open("rb") if self.local else self.fs.open(self.path) as stored:
                self._opened = stored
                yield decompress(stored, mode="rb")
        except _DAMAGE as error:
            raise InputError(
                f"the compressed data is damaged or cut short ({error}). Copy it again."
            ) from None

    @contextmanager
    def replaced(self) -> Iterator[Path]:
        """Yield a local draft file, which replaces this file if the block succeeds."""
        if self.local:
            with atomic(self.local) as draft:
                yield draft
            return
        with TemporaryDirectory() as scratch:
            draft = Path(scratch, f"draft{self.suffix}")
            with explaining_failed_write(self.name):
                yield draft
            with _reaching(self.name):
                self.fs.put_file(str(draft), self.path)


def _web_client() -> fsspec.AbstractFileSystem:
    """A client that obeys the proxy variables, and waits for as long as data keeps coming."""
    from aiohttp import ClientTimeout

    timeout = ClientTimeout(sock_connect=_SECONDS_OF_SILENCE, sock_read=_SECONDS_OF_SILENCE)
    session = {"timeout": timeout, "trust_env": True, "requote_redirect_url": False}
    return fsspec.filesystem("http", client_kwargs=session, encoded=True)


def open_to_write(path: Path) -> OpenFile:
    # Not `fsspec.open`, which gives `*` and `::` in a path a meaning.
    return OpenFile(LocalFileSystem(), str(path), "wt", "infer", "utf-8", newline="")


def explained(error: Exception) -> str:
    """The cause of a store's error, in one line and without any password."""
    if isinstance(status := getattr(error, "status", None), int):
        return f"the server answered {status} {responses.get(status, '')}".strip()
    if isinstance(error, FileNotFoundError):  # its own message is often just the URL
        return "there is no such file or folder"
    reason = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return _SECRETS.sub("", reason.split("\n")[0])[:200]


@contextmanager
def _reaching(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each store's client raises its own kinds
        raise InputError(
            f"{name}: can't be opened ({explained(error)}). Check the path and your access to it."
        ) from None
