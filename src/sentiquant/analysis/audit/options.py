"""The options that a sheet was drawn and labelled with, in a small file beside it.

It spares typing them again, and holds the scale of a sheet whose ids don't.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, create_model

from sentiquant.analysis.audit.ids import draw_mark
from sentiquant.analysis.request import options_of
from sentiquant.analysis.scorers.hub import HUB_PREFIX
from sentiquant.console import without_secrets
from sentiquant.files.atomic import atomic
from sentiquant.scales import Label

SheetOptions = dict[str, Any]  # by name, as they were typed

_SUFFIX = ".options.json"
_ALTERNATIVES = [{"model", "predicted"}, {"aspect", "aspects"}, {"every", "split_at"}]
_OF_A_MODEL = {"precision", "instructions", "token_limit", "concurrency"}
_PATHS = {"file", "model", "instructions", "aspects", "themes", "audit", "after"}


def _model(name: str, command: str, **further: Any) -> Any:
    """A model of a command's options. No file may turn on --allow-pickle."""
    types = {each.name: each.flag_type for each in options_of(command)} | further
    fields: dict[str, Any] = {
        option: (kind | None, None)
        for option, kind in types.items()
        if option not in ("allow_pickle", "output", "extend")
    }
    return create_model(name, **fields)


_Options: Any = _model(
    "_Options",
    "label",  # whose `audit` are the earlier sheets
    file=str,
    shows_intervals=bool,  # whether `label` was given that file
    themes=Path,
    labels=list[Label] | str,  # the scale, as `params.yaml` has it
    aspect_on_sheet=str,
    drawn_with=_model("_Drawing", "audit", file=str),  # kept apart, as `label` may change the rest
)


class _Stored(BaseModel):
    format: int = 1
    draw: str  # as the sheet's ids have it
    options: _Options


def overridden(remembered: SheetOptions, given: Mapping[str, Any]) -> SheetOptions:
    """A given option also replaces its alternative, as `--model` does `--predicted`."""
    replaced = {name for names in _ALTERNATIVES if names & given.keys() for name in names}
    if "model" in replaced:
        replaced |= _OF_A_MODEL
    return {name: value for name, value in remembered.items() if name not in replaced} | {**given}


def remember(options: SheetOptions, ids: pd.Series, path: Path) -> None:
    stored = _Stored(draw=draw_mark(ids), options=_with_paths(options, Path(), path.parent))
    with atomic(path.with_name(path.name + _SUFFIX)) as draft:
        draft.write_text(stored.model_dump_json(indent=2, exclude_none=True) + "\n", "utf-8")


def recall(ids: pd.Series, path: Path) -> SheetOptions:
    """A sheet's options, also if it was saved under another name in the same folder."""
    for _, stored in _of_the_same_draw(ids, path):
        return _with_paths(stored.options.model_dump(exclude_none=True), path.parent, Path())
    return {}


def sheets_beside(ids: pd.Series, path: Path) -> list[Path]:
    """The other sheets of the same draw in a sheet's folder, as their options tell."""
    sheets = [sheet for sheet, _ in _of_the_same_draw(ids, path)]
    return [sheet for sheet in sheets if sheet != path and sheet.is_file()]


def _of_the_same_draw(ids: pd.Series, path: Path) -> Iterator[tuple[Path, _Stored]]:
    """The sheets in a folder that have options for this draw, beginning with `path`."""
    draw = draw_mark(ids)
    for each in [path.with_name(path.name + _SUFFIX), *sorted(path.parent.glob(f"*{_SUFFIX}"))]:
        with suppress(OSError, ValueError):
            stored = _Stored.model_validate_json(each.read_bytes())
            if stored.draw == draw:
                yield each.with_name(each.name.removesuffix(_SUFFIX)), stored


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

    changed = {name: moved(options[name]) for name in options.keys() & _PATHS if options[name]}
    if "file" in changed:
        changed["file"] = without_secrets(changed["file"])
    if drawing := options.get("drawn_with"):
        changed["drawn_with"] = _with_paths(drawing, old_start, new_start)
    return options | changed
