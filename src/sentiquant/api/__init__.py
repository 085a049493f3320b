"""The Python API."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import pandas as pd

from sentiquant.analysis.audit.drawing import draw_sheet
from sentiquant.analysis.audit.lottery import Focus, Lottery
from sentiquant.api.arguments import (
    Conditions,
    Sheets,
    codes_of,
    list_of,
    reader_of,
    sheets_of,
    table_of,
)
from sentiquant.api.model import Model
from sentiquant.data.placeholders import Placeholders
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.places import Place
from sentiquant.files.writing import write_table
from sentiquant.loading import Choice, NoModelError
from sentiquant.scales import Label
from sentiquant.text.encoders.transformer import Precision


def load(
    model: str | Path | None = None,
    *,
    predicted: str | None = None,
    label: str | None = None,
    scale: str | Sequence[Label] | None = None,
    missing: Label | Sequence[Label] = (),
    precision: Precision | None = None,
    allow_pickle: bool = False,
    cache: bool = True,
) -> "Model":
    """Load `off-the-shelf`, `hf:ORG/NAME` or `hf:FOLDER`, or a trained `NAME`, `NAME@alias`,
    `NAME/3` or folder; by default, the workspace's champion.

    In place of a model, name a column of each frame: `predicted` holds answers such as an LLM's,
    and `label` true labels. `scale` is your own labels in order, or a range such as `"-1..1"`.
    """
    choice = Choice(
        model=model,
        predicted=predicted,
        label=label,
        scale=scale,
        missing=codes_of(missing),
        precision=precision,
        allow_pickle=allow_pickle,
        cache=cache,
    )
    if choice.column:
        return Model(choice, f"the column {choice.column!r}", missing=choice.missing, cache=cache)
    try:
        return Model(*choice.open_model(), missing=choice.missing, cache=cache)
    except NoModelError as error:
        raise InputError(f'{error} Run: sentiquant.load("off-the-shelf")') from None


def audit_sheet(
    frame: pd.DataFrame,
    by: str | Sequence[str] | None = None,
    *,
    per_group: int | None = None,
    total: int | None = None,
    seed: int = 0,
    text: str | None = None,
    aspect: str | None = None,
    aspects: Iterable[str] | None = None,
    non_answers: Iterable[str] | None = None,
    predicted: str | None = None,
    where: Conditions | None = None,
    after: Sheets | None = None,
    focus: Focus = "groups",
    scale: str | Sequence[Label] | None = None,
) -> pd.DataFrame:
    """As `Model.audit`, with no model. The sheet keeps its `scale`, and hides `predicted`."""
    reader = reader_of(None, text, aspect, aspects, non_answers, where)
    lottery, groups = Lottery(per_group, total, seed, focus), list_of(by) or []
    return draw_sheet(
        table_of(frame),
        None,
        reader,
        groups,
        lottery,
        after=sheets_of(after),
        predicted=predicted,
        scale=Choice(scale=scale).asked_scale,
    ).sheet


def init(
    folder: str | Path,
    data: pd.DataFrame | str | Path,
    *,
    text: str | None = None,
    label: str | None = None,
    aspect: str | None = None,
    group: str | None = None,
    scale: str | Sequence[Label] | None = None,
    model: str | Path | None = None,
    allow_pickle: bool = False,
    budget: Literal["quick", "standard", "best"] = "quick",
    non_answers: Iterable[str] | None = None,
    missing: Label | Sequence[Label] = (),
) -> list[str]:
    """Make a workspace for `dvc repro`, and return what was understood, a line at a time.

    A filled-in audit sheet needs no column named. `model`, as `load` takes it, becomes the
    experiment `start`, which the trained ones have to beat.
    """
    from sentiquant.pipeline.scaffold.beginning import Beginning  # it imports what training needs

    with TemporaryDirectory() as scratch:
        if isinstance(data, pd.DataFrame):
            place = replace(Place.of(Path(scratch, "frame.jsonl")), name="frame.jsonl")
            write_table([data.apply(as_text)], Path(place.path))
        else:
            place = Place.of(data).rereadable()
        return Beginning(
            data=place,
            columns={"text": text, "label": label, "aspect": aspect, "group": group},
            scale=scale,
            placeholders=Placeholders(list_of(non_answers), codes_of(missing)),
            model=model,
            allow_pickle=allow_pickle,
            budget=budget,
        ).make_workspace(Path(folder))
