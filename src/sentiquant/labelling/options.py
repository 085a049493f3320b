"""The options that a sheet was drawn and labelled with, in a small file beside it.

It only spares typing them again. A sheet is whole without it.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sentiquant.analysis.reader import Reader
from sentiquant.analysis.scorer import Scorer
from sentiquant.audit.ids import read_ids
from sentiquant.audit.sheet import Sheet
from sentiquant.console import without_secrets
from sentiquant.errors import NoWorkspaceError
from sentiquant.files.atomic import atomic
from sentiquant.loading import HUB_PREFIX
from sentiquant.scales import Label, Scale
from sentiquant.workspace.folder import Workspace

_SUFFIX = ".options.json"


class SheetOptions(BaseModel):
    """Those of `quantify`, but for the last two. None allows a pickle."""

    file: str | None = None
    model: str | None = None
    predicted: str | None = None
    scale: str | None = None
    text: str | None = None
    aspect: str | None = None
    aspects: str | None = None
    by: list[str] | None = None
    where: list[str] | None = None
    audit: list[str] | None = None  # earlier sheets
    encoding: str | None = None
    non_answers: str | None = None
    labels: list[Label] | str | None = None  # the scale, as `params.yaml` has it
    aspect_on_sheet: str | None = None

    def overridden(self, given: Mapping[str, Any]) -> "SheetOptions":
        known = {name: _plain(given.get(name)) for name in type(self).model_fields}
        changes = {name: value for name, value in known.items() if value not in (None, [])}
        if changes.keys() & {"model", "predicted"}:
            changes = {"model": None, "predicted": None} | changes
        if changes.keys() & {"aspect", "aspects"}:
            changes = {"aspect": None, "aspects": None} | changes
        return SheetOptions.model_validate(dict(self) | changes)


class _Stored(BaseModel):
    format: int = 1
    draw: str  # as the sheet's ids have it
    options: SheetOptions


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
        for name in [*(recall(sheet, path).audit or []), str(path)]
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


def scale_spec(scale: Scale) -> list[Label] | str:
    return list(scale.labels) if scale.ordered else str(scale)


def remember(options: SheetOptions, sheet: Sheet, path: Path) -> None:
    options = options.overridden({"file": options.file and without_secrets(options.file)})
    stored = _Stored(draw=_draw(sheet), options=_with_paths(options, Path(), path.parent))
    with atomic(path.with_name(path.name + _SUFFIX)) as draft:
        draft.write_text(stored.model_dump_json(indent=2, exclude_none=True) + "\n", "utf-8")


def recall(sheet: Sheet, path: Path) -> SheetOptions:
    """Also for a copy of the sheet that was saved under another name in its folder."""
    draw = _draw(sheet)
    for each in [path.with_name(path.name + _SUFFIX), *sorted(path.parent.glob(f"*{_SUFFIX}"))]:
        with suppress(OSError, ValueError):
            stored = _Stored.model_validate_json(each.read_bytes())
            if stored.draw == draw:
                return _with_paths(stored.options, path.parent, Path())
    return SheetOptions()


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, Path) else value


def _draw(sheet: Sheet) -> str:
    marks = read_ids(sheet.ids)
    return min(marks["file_mark"] + marks["design"], default="")


def _with_paths(options: SheetOptions, old_start: Path, new_start: Path) -> SheetOptions:
    """They are stored from the sheet's folder, so that they hold wherever a command is run."""

    def moved(name: str) -> str:
        prefix = HUB_PREFIX if name.startswith(HUB_PREFIX) else ""
        path = old_start / name.removeprefix(prefix)
        return prefix + os.path.relpath(path, new_start) if os.path.exists(path) else name  # noqa: PTH110

    changes: dict[str, Any] = {"audit": options.audit and list(map(moved, options.audit))}
    for option in ("file", "model", "aspects"):
        if name := getattr(options, option):
            changes[option] = moved(name)
    return options.model_copy(update=changes)
