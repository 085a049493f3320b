"""Writing a table as a folder of numbered files, which can come from different machines."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from sentiquant.errors import InputError
from sentiquant.files.places import Place
from sentiquant.files.writing import write_table

COMPLETE = "_SUCCESS"
_NAME = "part-{:07}{}"


@dataclass
class Parts:
    folder: Place
    suffix: str

    def write(self, number: int, chunks: Iterable[pd.DataFrame]) -> None:
        """Write one part. Writing it again, as after a worker's death, replaces it."""
        write_table(chunks, self.folder / _NAME.format(number, self.suffix))

    def fill(self, writing: Iterable[object]) -> None:
        """Create the folder and run `writing`, which yields once a part. A failure removes all."""
        folder, info = self.folder, self.folder.info
        if info and (info["type"] != "directory" or folder.files()):
            raise InputError(f"{folder} already exists, and is left as it is. Choose a new folder.")
        folder.make_folder()
        try:
            self._complete({_NAME.format(n, self.suffix) for n, _ in enumerate(writing)})
        except BaseException:
            with suppress(OSError, InputError):  # the first failure is the one to report
                self._remove(folder.files())
                if not info:
                    folder.fs.rmdir(folder.path)
            raise

    def _complete(self, expected: set[str]) -> None:
        self.folder.fs.invalidate_cache()
        found = set(self.folder.files())
        if expected - found:
            raise InputError(
                f"{self.folder}: the workers wrote parts that can't be seen from here. Choose a "
                "folder that all the machines share, or write one file."
            )
        self._remove([name for name in found if name.startswith(".")])  # killed workers' drafts
        self.folder.fs.pipe_file((self.folder / COMPLETE).path, b"")

    def _remove(self, names: list[str]) -> None:
        for name in names:
            if name.startswith("part-") or ".tmp" in name:
                self.folder.fs.rm_file((self.folder / name).path)
