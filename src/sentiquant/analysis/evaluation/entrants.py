"""The scorers of an evaluation, which all read the same rows and answer on one scale."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.evaluation.rows import Labelled
from sentiquant.analysis.notes import Note
from sentiquant.analysis.request import Request
from sentiquant.analysis.scorers.base import Description, Inputs, Scorer
from sentiquant.analysis.scorers.column import column_inputs, column_name
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.scales import is_same_scale, scale_spec


@dataclass(frozen=True)
class Entrant:
    name: str  # as the user gave it
    scorer: Scorer
    reads_aspect: bool  # as it would in `quantify`

    @classmethod
    def of(cls, name: str, scorer: Scorer, request: Request) -> Self:
        if label_map := scorer.description.label_map:
            label_map.require_names()
        is_asked = bool(request.aspect) or request.aspects is not None
        return cls(name, scorer, is_asked or scorer.description.inputs.uses_aspect)

    def rows_to_score(self, labelled: Labelled) -> pd.DataFrame:
        rows = labelled.rows if self.reads_aspect else labelled.rows.assign(aspect="")
        if answers := self.scorer.description.inputs.answer_column:
            return rows.join(answers.read(labelled.cells).reset_index(drop=True))
        return rows

    @property
    def named_notes(self) -> list[Note]:
        return [Note(kind, f"{self.name}: {text}") for kind, text in self.scorer.description.notes]


def trained_on(scorers: Sequence[Description], rows: pd.DataFrame) -> np.ndarray:
    """Whether any of the scorers trained on each row. Some trained on texts with no aspect."""
    found = np.zeros(len(rows), dtype=bool)
    for each in scorers:
        found |= each.has_trained_on(rows if each.inputs.uses_aspect else rows.assign(aspect=""))
    return found


def leading(scorers: Sequence[Description]) -> Description:
    """The scorer whose usual columns are read for all: a trained model, if there is one."""
    return max(scorers, key=lambda each: (bool(each.predictor), each.inputs.uses_aspect))


def columns_of_answers(
    request: Request, table: Table, models: Mapping[str, Scorer]
) -> dict[str, Inputs]:
    """What each column of answers reads, by its name among the scorers."""
    for given in (request.models, request.predicted_columns):
        if twice := [name for name, times in Counter(map(str, given)).items() if times > 1]:
            raise InputError(f"{twice[0]} is named twice. Name each scorer once.")
    scale = request.scale
    if models and not scale:
        scale = scale_spec(leading([each.description for each in models.values()]).scale)
    columns = {}
    for name in request.predicted_columns:
        own = request if request.column else replace(request, predicted=name, scale=scale)
        inputs = column_inputs(own, table)
        # Among several columns, nothing says whose the probabilities are, unless `predict` did.
        assert inputs.answer_column
        if len(request.predicted_columns) > 1 and name.lower() != "prediction":
            plain = replace(inputs.answer_column, probability_columns=[])
            inputs = replace(inputs, answer_column=plain)
        columns[column_name(name) if name in models else name] = inputs
    return columns


def require_one_scale(entrants: Sequence[Entrant]) -> None:
    first, *others = entrants
    for other in others:
        ours, theirs = first.scorer.description, other.scorer.description
        if not is_same_scale(ours.scale, theirs.scale):
            advice = 'Name the scale of your labels, as in --scale "bad,ok,good".'
            if ours.predictor and theirs.predictor:
                advice = "A trained model answers on no other, so evaluate each on its own."
            raise InputError(
                f"{first.name} answers on the scale {ours.scale}, and {other.name} on "
                f"{theirs.scale}. {advice}"
            )
