"""An earlier release's code, to measure beside today's."""

import io
import subprocess
import tarfile
from pathlib import Path

from benchmarks.publishing import ROOT


def source_of(release: str, folder: Path) -> Path:
    archive = subprocess.check_output(["git", "archive", release], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder / "src"
