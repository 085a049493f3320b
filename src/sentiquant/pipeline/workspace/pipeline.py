"""Whether a workspace's `dvc.yaml` is one that an earlier release wrote."""

from pathlib import Path

from sentiquant.storage import digest

# When the template changes, add the `digest` of its released text.
_EARLIER_RELEASES = {"29128bfd6ff08291"}


def is_outdated(pipeline: Path) -> bool:
    """An edited file is the user's own, and so is never outdated."""
    return pipeline.is_file() and digest(read_pipeline(pipeline)) in _EARLIER_RELEASES


def read_pipeline(pipeline: Path) -> str:
    """With the same line endings on every system."""
    return pipeline.read_text(encoding="utf-8", errors="replace")
