"""The options that a sheet was drawn and labelled with, in a small file beside it.

It spares typing them again, and holds the scale of a sheet whose ids don't.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from sentiquant.analysis.audit.ids import read_ids
from sentiquant.analysis.scorers.hub import HUB_PREFIX
from sentiquant.console import without_secrets
from sentiquant.files.atomic import atomic
from sentiquant.scales import Label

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


def remember(options: SheetOptions, ids: pd.Series, path: Path) -> None:
    options = options.overridden({"file": options.file and without_secrets(options.file)})
    stored = _Stored(draw=_draw(ids), options=_with_paths(options, Path(), path.parent))
    with atomic(path.with_name(path.name + _SUFFIX)) as draft:
        draft.write_text(stored.model_dump_json(indent=2, exclude_none=True) + "\n", "utf-8")


def recall(ids: pd.Series, path: Path) -> SheetOptions:
    """Also for a copy of the sheet that was saved under another name in its folder."""
    draw = _draw(ids)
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


def _draw(ids: pd.Series) -> str:
    marks = read_ids(ids)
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
