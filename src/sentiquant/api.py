"""The Python API."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from sentiquant.analysis.evaluation import LabelledColumns, evaluate
from sentiquant.analysis.grouping import Grouping
from sentiquant.analysis.periods import BadDates
from sentiquant.analysis.predictions import predict
from sentiquant.analysis.reader import Reader
from sentiquant.analysis.scorer import Scorer
from sentiquant.analysis.shares import estimate_shares
from sentiquant.audit import sheet
from sentiquant.audit.audited import FilledSheet
from sentiquant.audit.drawing import draw_sheet
from sentiquant.data.placeholders import Placeholders
from sentiquant.files.dates import Period
from sentiquant.files.source import InMemory
from sentiquant.loading import find_predictor
from sentiquant.quantify.estimates import LEVEL, WIDTH
from sentiquant.scales import Label


def load(model: str | Path | None = None) -> "Model":
    """Load `NAME`, `NAME@alias`, `NAME/3` or a folder; by default, the workspace's champion."""
    return Model(*find_predictor(model))


class Model:
    """A trained model. Its methods look for the training file's columns unless told others."""

    def __init__(self, scorer: Scorer, description: str) -> None:
        self._scorer, self._description = scorer, description

    def __repr__(self) -> str:
        return f"<sentiquant model: {self._description}, on the scale {self._scorer.scale}>"

    def predict(
        self,
        frame: pd.DataFrame,
        *,
        text: str | None = None,
        aspect: str | None = None,
        aspects: Iterable[str] | None = None,
        explain: bool = False,
        non_answers: Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """The frame's rows, with `prediction`, `p_<label>` for each label, and `status`.

        Given `aspects`, a list of names, there is a row for each name that a text mentions.
        `non_answers` replaces the list of texts that count as blank, such as `N/A`.
        """
        reader = self._reader(text, aspect, aspects, non_answers)
        table, tally = predict(_checked(frame), self._scorer, reader, explain=explain)
        if notes := reader.notes(tally):
            table.attrs["notes"] = notes
        return table

    def quantify(
        self,
        frame: pd.DataFrame,
        by: str | Sequence[str] | None = None,
        *,
        date: str | None = None,
        every: Period | None = None,
        date_format: str | None = None,
        text: str | None = None,
        aspect: str | None = None,
        aspects: Iterable[str] | None = None,
        level: float = LEVEL,
        audit: pd.DataFrame | None = None,
        width: float = WIDTH,
        bad_dates: BadDates = "stop",
        non_answers: Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """Each group's `share` of each `label`, or its `mean`, between `low` and `high`.

        `audit` is a sheet from `Model.audit` with labels in it. The result's `attrs["notes"]` say
        what the intervals rest on, and how many more labels would narrow them to `width`.
        """
        result = estimate_shares(
            InMemory(_checked(frame)),
            self._scorer,
            self._reader(text, aspect, aspects, non_answers),
            Grouping(_listed(by) or [], date, every, date_format, bad_dates),
            level=level,
            audit=None if audit is None else FilledSheet(_checked(audit), "the audit", width),
        )
        if result.warning:
            warnings.warn(result.warning, stacklevel=2)
        shares = result.table()
        shares.attrs["notes"] = [*result.notes, *filter(None, [result.warning])]
        return shares

    def audit(
        self,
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
    ) -> pd.DataFrame:
        """A random sample of the frame's rows, with an `audit_id` and a `label` to fill in."""
        drawn = draw_sheet(
            InMemory(_checked(frame)),
            self._scorer,
            self._reader(text, aspect, aspects, non_answers),
            _listed(by) or [],
            per_group=per_group,
            total=total,
            seed=seed,
        )
        return drawn.sheet

    def evaluate(
        self,
        frame: pd.DataFrame,
        *,
        text: str | None = None,
        label: str | None = None,
        aspect: str | None = None,
        group: str | None = None,
        non_answers: Iterable[str] | None = None,
        missing: Label | Sequence[Label] = (),
    ) -> pd.DataFrame:
        """A row for `model` and one for `baseline`, with a column for each metric."""
        if not label and sheet.ID in _checked(frame):
            label = sheet.LABEL
        named = {"text": text, "label": label, "aspect": aspect, "group": group}
        columns = LabelledColumns.of(self._scorer, **named)
        codes = [missing] if isinstance(missing, Label) else missing
        placeholders = Placeholders(_listed(non_answers), codes)
        metrics, counts = evaluate(InMemory(_checked(frame)), self._scorer, columns, placeholders)
        if counts["trained_on"]:
            warnings.warn(
                f"The model trained on {counts['trained_on']:,} of these rows, which flatters it.",
                stacklevel=2,
            )
        return pd.DataFrame.from_dict(metrics, orient="index")

    def _reader(
        self,
        text: str | None,
        aspect: str | None,
        aspects: Iterable[str] | None,
        non_answers: Iterable[str] | None,
    ) -> Reader:
        reader = Reader.of(self._scorer, text, aspect, _listed(aspects), _listed(non_answers))
        if reader.names and (warning := reader.names.warning()):
            warnings.warn(warning, stacklevel=3)
        return reader


def _listed(names: str | Iterable[str] | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else list(names)


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    return frame
