"""`sentiquant upgrade`."""

from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic
from sentiquant.pipeline.scaffold.create import PIPELINE_TEMPLATE
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.pipeline import is_outdated, read_pipeline


def upgrade_pipeline(workspace: Workspace) -> bool:
    """Returns whether `dvc.yaml` changed. One with a user's edits is never overwritten."""
    pipeline, current = workspace.root / "dvc.yaml", read_pipeline(PIPELINE_TEMPLATE)
    if read_pipeline(pipeline) == current:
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
