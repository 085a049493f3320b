"""Creating a folder in one step, so that a failure leaves nothing behind."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from sentiquant.errors import InputError


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder, which becomes `path` if the block succeeds. Nothing is overwritten."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists, and is left as it is. Choose a new folder.")
    target = path.resolve()
    draft = target.with_name(f".{token_hex(8)}.tmp")
    draft.mkdir(parents=True)
    try:
        yield draft
        if target.exists():  # it may be a shell's current folder, so it is filled and not replaced
            for entry in draft.iterdir():
                entry.rename(target / entry.name)
        else:
            draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
