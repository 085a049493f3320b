"""Recognising a `dvc.yaml` that an earlier release wrote, and replacing it."""

from pathlib import Path

from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.storage import digest

PIPELINE_TEMPLATE = Path(__file__).with_name("templates") / "pipeline.yaml"
# When the template changes, add the `digest` of its released text.
_EARLIER_RELEASES = {"29128bfd6ff08291", "1591b5df66f2dc5a"}


def is_outdated(pipeline: Path) -> bool:
    """Whether an earlier release wrote this file, and the user has not edited it."""
    return pipeline.is_file() and digest(_read(pipeline)) in _EARLIER_RELEASES


def upgrade_pipeline(workspace: Workspace) -> bool:
    """Replace `dvc.yaml` unless the user has edited it, and return whether it changed."""
    pipeline, current = workspace.root / "dvc.yaml", _read(PIPELINE_TEMPLATE)
    if _read(pipeline) == current:
        return False
    edited = not is_outdated(pipeline)
    target = pipeline.with_name("dvc.yaml.new") if edited else pipeline
    with atomic(target) as draft:
        draft.write_text(current, encoding="utf-8")
    if edited:
        raise InputError(
            "dvc.yaml was edited, or is from a newer release, so it was left as it is. This "
            f"release's is in {target}: copy your changes into it, and rename it to dvc.yaml."
        )
    return True


def _read(pipeline: Path) -> str:
    """The file's text, with the same line endings on every system."""
    return pipeline.read_text(encoding="utf-8", errors="replace")
