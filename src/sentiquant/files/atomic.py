"""Replacing a file in one step."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from sentiquant.errors import InputError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary file, which replaces `path` only if the block succeeds."""
    target = path.resolve()  # Write through a symbolic link, not over it.
    temporary = _temporary_for(path)
    try:
        yield temporary
        with _explaining_refusal(path):
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    _temporary_for(path).unlink()


def _temporary_for(path: Path) -> Path:
    target = path.resolve()
    if target.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file in it.")
    if not target.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} doesn't exist. Create it first.")
    # Not `tempfile`, whose files only their owner can read.
    temporary = target.with_name(f".{token_hex(8)}.tmp{target.suffix}")
    with _explaining_refusal(path):
        temporary.touch(exist_ok=False)
    return temporary


@contextmanager
def _explaining_refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: can't be written ({error.strerror}). Close it, or choose another place."
        ) from None
