"""The Python API."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from sentiquant.analysis.evaluation.run import evaluate_on
from sentiquant.analysis.option import as_list
from sentiquant.analysis.request import Request
from sentiquant.api.keywords import keywords_of, takes
from sentiquant.api.model import Columns, Model, require_a_frame, with_notes
from sentiquant.data.placeholders import Placeholders
from sentiquant.errors import InputError
from sentiquant.files.source import InMemory
from sentiquant.loading import NoModelError, open_model
from sentiquant.loading_several import open_models
from sentiquant.scales import Label


@takes(keywords_of("quantify", of_load=True))
def load(model: str | Path | None = None, *, cache: bool = True, **options: Any) -> Model:
    """Load a model: by default, the workspace's champion.

    `model` is `off-the-shelf`, `hf:ORG/NAME`, `hf:FOLDER` or `llm:NAME`, or a trained `NAME`,
    `NAME@alias`, `NAME/3` or folder. In its place, name a column of each frame: `predicted` holds
    another model's answers, and `label` true labels. `scale` is your own labels in order, or a
    range: `"-1..1"`.
    """
    request = Request(model=model, no_cache=not cache, **options)
    try:
        return Model(open_model(request), request)
    except NoModelError as error:
        raise InputError(f'{error} Run: sentiquant.load("off-the-shelf")') from None


@takes(keywords_of("audit"), "predicted", "scale")
def audit_sheet(frame: pd.DataFrame, by: Columns = None, **options: Any) -> pd.DataFrame:
    """Draw as `Model.audit` does, with no model. The sheet keeps `scale`, and hides `predicted`."""
    return Model(None, Request(command="audit", **options)).audit(frame, by)


@takes([*keywords_of("evaluate", of_load=True), *keywords_of("evaluate")])
def evaluate(frame: pd.DataFrame, *, cache: bool = True, **options: Any) -> pd.DataFrame:
    """Rank models and columns of answers by how well they agree with labels: a row for each.

    `model` and `predicted` each take a name or a list of names. The labels are in the column
    `label`, or in an `audit` sheet that was drawn from the frame. The result's `attrs["notes"]`
    say which to believe.
    """
    require_a_frame(frame)
    request = Request(command="evaluate", no_cache=not cache, **options)
    try:
        models = open_models(request)
    except NoModelError as error:
        raise InputError(f'{error} Pass model="off-the-shelf".') from None
    evaluation = evaluate_on(InMemory(frame), request, models)
    return with_notes(evaluation.ranking, evaluation.notes)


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
    teacher: str | Path | None = None,
    predicted: str | None = None,
    instructions: str | Path | None = None,
    token_limit: int | None = None,
    sample_size: int | None = None,
) -> list[str]:
    """Make a workspace for `dvc repro`, and return what was understood, a line at a time.

    A filled-in audit sheet needs no column named. `model`, as `load` takes it, becomes the
    experiment `start`, which the trained ones have to beat.

    With no labels, name a `teacher` as `load` takes it, or the column `predicted` with its answers.
    The model then learns from the teacher's labels for `sample_size` texts, by default 3,000.
    """
    from sentiquant.pipeline.scaffold.from_file import InitOptions  # slow to import

    return InitOptions(
        data=data,
        columns={"text": text, "label": label, "aspect": aspect, "group": group},
        scale=scale,
        placeholders=Placeholders(
            None if non_answers is None else as_list(non_answers), as_list(missing)
        ),
        model=model,
        allow_pickle=allow_pickle,
        budget=budget,
        teacher=teacher,
        predicted=predicted,
        instructions=instructions,
        token_limit=token_limit,
        sample_size=sample_size,
    ).make_workspace(Path(folder))
