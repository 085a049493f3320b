"""Replacing a file, or creating a folder, in one step. A failure leaves nothing behind."""

import errno
import os
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from zlib import crc32

from sentiquant.errors import InputError

_DRAFT = f".sentiquant-{crc32(platform.node().encode()):x}-"  # the process's id follows
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft file, which replaces `path` only if the block succeeds."""
    target = path.resolve()  # Write through a symbolic link, not over it.
    with _draft_file(path) as draft:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def check_writable(path: Path) -> None:
    with _draft_file(path):
        pass


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder, which becomes `path` if the block succeeds. Nothing is overwritten."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists, and is left as it is. Choose a new folder.")
    target = path.resolve()
    with _draft_beside(path) as draft:
        draft.mkdir(parents=True)
        yield draft
        if target.exists():  # it may be a shell's current folder, so it is filled and not replaced
            for entry in draft.iterdir():
                entry.rename(target / entry.name)
        else:
            draft.rename(target)


@contextmanager
def explaining_failed_write(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM and _DRAFT not in str(error.filename):
            raise  # the block may read files too
        advice = "Make room" if error.errno in _NO_ROOM else "Close it"
        problem = f"can't be written ({os.strerror(error.errno or errno.EIO)})"
        raise InputError(f"{name}: {problem}. {advice}, or choose another place.") from None


@contextmanager
def _draft_file(path: Path) -> Iterator[Path]:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file in it.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} doesn't exist. Create it first.")
    with _draft_beside(path) as draft:
        draft.touch(exist_ok=False)  # not with `tempfile`, whose files only their owner can read
        yield draft


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    """Name a draft, and remove any that a killed process of this machine left in its folder."""
    target = path.resolve()
    for other in target.parent.glob(f"{_DRAFT}[0-9]*-*"):
        import psutil

        if not psutil.pid_exists(int(other.name.split("-")[2])):
            _remove(other)
    draft = target.with_name(f"{_DRAFT}{os.getpid()}-{token_hex(4)}.tmp{target.suffix}")
    try:
        with explaining_failed_write(path):
            yield draft
    finally:
        _remove(draft)


def _remove(draft: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink()
