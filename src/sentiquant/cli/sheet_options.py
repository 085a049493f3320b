"""What `audit` notes of its options, for `label` and `init`."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sentiquant.analysis.audit.options import SheetOptions, recall
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.errors import NoWorkspaceError
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.scales import Scale, scale_spec


def as_drawn(
    given: Mapping[str, Any],
    drawn: Sheet,
    reader: Reader,
    scorer: Scorer | None,
    scale: Scale | None,
    earlier: Mapping[Path, Sheet],
) -> SheetOptions:
    """Of an `audit` that was `given` these options."""
    chain = [
        name
        for path, sheet in earlier.items()
        for name in [*(recall(sheet.ids, path).audit or []), str(path)]
    ]
    aspect = reader.columns.get("aspect")
    if reader.names:  # they have a column of their own if the file has one so called
        aspect = drawn.column(f"sentiquant_{reader.names_column}") or reader.names_column
    model = given["model"]
    if scorer and not model:  # a workspace's folder stands for its champion
        with suppress(NoWorkspaceError):
            model = str(Workspace.find().root)
    worked_out = {
        "model": model,
        "audit": list(dict.fromkeys(chain)),
        "labels": scale and scale_spec(scale),
        "aspect_on_sheet": aspect,
    }
    if given["focus"] == "overall":  # its groups only spread the labels
        worked_out["by"] = None
    return SheetOptions().overridden({**given, **worked_out})
