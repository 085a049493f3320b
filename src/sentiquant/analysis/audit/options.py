"""The options that a sheet was drawn and labelled with, in a small file beside it.

It spares typing them again, and holds the scale of a sheet whose ids don't.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, create_model

from sentiquant.analysis.audit.ids import read_ids
from sentiquant.analysis.request import options_of
from sentiquant.analysis.scorers.hub import HUB_PREFIX
from sentiquant.console import without_secrets
from sentiquant.files.atomic import atomic
from sentiquant.scales import Label

SheetOptions = dict[str, Any]  # by name, as they were typed

_SUFFIX = ".options.json"
_TYPES: dict[str, Any] = {
    "file": str,
    # `audit` takes no --allow-pickle, so no file can turn that on.
    **{each.name: each.flag_type for each in options_of("audit", "label")},
    "audit": list[Path],  # earlier sheets
    "labels": list[Label] | str,  # the scale, as `params.yaml` has it
    "aspect_on_sheet": str,
}
_ALTERNATIVES = [{"model", "predicted"}, {"aspect", "aspects"}]

_fields: dict[str, Any] = {name: (kind | None, None) for name, kind in _TYPES.items()}
_Options: Any = create_model("_Options", **_fields)


class _Stored(BaseModel):
    format: int = 1
    draw: str  # as the sheet's ids have it
    options: _Options


def overridden(remembered: SheetOptions, given: Mapping[str, Any]) -> SheetOptions:
    """A given option also replaces its alternative, as `--model` does `--predicted`."""
    replaced = {name for names in _ALTERNATIVES if names & given.keys() for name in names}
    return {name: value for name, value in remembered.items() if name not in replaced} | {**given}


def remember(options: SheetOptions, ids: pd.Series, path: Path) -> None:
    if file := options.get("file"):
        options = options | {"file": without_secrets(file)}
    stored = _Stored(draw=_draw(ids), options=_with_paths(options, Path(), path.parent))
    with atomic(path.with_name(path.name + _SUFFIX)) as draft:
        draft.write_text(stored.model_dump_json(indent=2, exclude_none=True) + "\n", "utf-8")


def recall(ids: pd.Series, path: Path) -> SheetOptions:
    """A sheet's options, also if it was saved under another name in the same folder."""
    draw = _draw(ids)
    for each in [path.with_name(path.name + _SUFFIX), *sorted(path.parent.glob(f"*{_SUFFIX}"))]:
        with suppress(OSError, ValueError):
            stored = _Stored.model_validate_json(each.read_bytes())
            if stored.draw == draw:
                options = stored.options.model_dump(exclude_none=True)
                return _with_paths(options, path.parent, Path())
    return {}


def _draw(ids: pd.Series) -> str:
    marks = read_ids(ids)
    return min(marks["file_mark"] + marks["design"], default="")


def _with_paths(options: SheetOptions, old_start: Path, new_start: Path) -> SheetOptions:
    """Paths are stored from the sheet's folder, so that they hold wherever a command is run."""

    def moved(name: str | Path | list) -> Any:
        if isinstance(name, list):
            return list(map(moved, name))
        prefix = HUB_PREFIX if str(name).startswith(HUB_PREFIX) else ""
        path = old_start / str(name).removeprefix(prefix)
        if not os.path.exists(path):  # noqa: PTH110 (it can't raise)
            return name
        return type(name)(prefix + os.path.relpath(path, new_start))

    paths = options.keys() & {"file", "model", "aspects", "audit"}
    return options | {name: moved(options[name]) for name in paths if options[name]}
