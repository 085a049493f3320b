"""A predictor as an MLflow model."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.pyfunc import PythonModel, PythonModelContext

from sentiquant.analysis.answers.share_table import share_table
from sentiquant.analysis.request import LEVEL, Request
from sentiquant.analysis.run import Run
from sentiquant.analysis.scorers.answer_column import RANK
from sentiquant.analysis.scorers.trained import TrainedScorer
from sentiquant.errors import InputError
from sentiquant.files.source import InMemory
from sentiquant.predictor import Predictor

MAX_ROWS = 100_000


class SentimentModel(PythonModel):
    """Takes `text`, and optionally `aspect` and `group`. The param `output` is rows or shares.

    Logged models import this class by name, so the name and its module are part of their format.
    """

    def load_context(self, context: PythonModelContext) -> None:
        self._predictor = Predictor.load(Path(context.artifacts["predictor"]))

    def predict(
        self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        try:
            return self._answer(_checked(model_input), **(params or {}))
        except InputError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def _answer(
        self, frame: pd.DataFrame, output: str | None = None, level: float = LEVEL
    ) -> pd.DataFrame:
        frame = frame.assign(aspect=frame.get("aspect", ""))
        aspect = "aspect" if self._predictor.uses_aspect else None
        by = ["group"] if "group" in frame else []
        request = Request(text="text", aspect=aspect, by=by, level=level)
        run = Run(request, InMemory(frame), TrainedScorer.of(self._predictor))
        match output or default_output(self._predictor):
            case "rows":
                rows = pd.concat(run.predict().chunks())
                added = rows.iloc[:, frame.shape[1] :]
                return _with_nulls(added.drop(columns=RANK, errors="ignore"))
            case "shares":
                return _with_nulls(share_table(run.estimate()))
        raise InputError(f"The param `output` is rows or shares, not {output!r}.")


def _with_nulls(table: pd.DataFrame) -> pd.DataFrame:
    """Blank texts have no answers, and JSON has no NaN."""
    with_gaps = table.loc[:, table.isna().any()]
    figures = dict.fromkeys(with_gaps.select_dtypes("float"), "Float64")
    words = dict.fromkeys(with_gaps.select_dtypes(exclude="number"), "string")
    return table.astype(figures | words)


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    """A signature lets nulls and numbers through, and packs a dict of lists into one row."""
    if len(frame) == 1 and pd.api.types.is_list_like(frame["text"].iloc[0]):
        frame = pd.DataFrame(frame.iloc[0].to_dict())
    if len(frame) > MAX_ROWS:
        raise InputError(f"{len(frame):,} rows are over the limit of {MAX_ROWS:,}. Send fewer.")
    for row, text in enumerate(frame["text"]):
        if not isinstance(text, str):
            found = "null" if text is None or pd.isna([text]).all() else f"a {type(text).__name__}"
            raise InputError(f"row {row}: `text` is {found}. Send a string, which may be empty.")
    return frame


def default_output(predictor: Predictor) -> str:
    return "shares" if predictor.answers_shares else "rows"
