"""The test that a challenger must pass: a lead that survives a paired bootstrap."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.data.rows import fold_case
from sentiquant.errors import InputError
from sentiquant.metrics.bootstrap import compare
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS, Answers, RowAnswers, ShareAnswers
from sentiquant.predictor import Predictor
from sentiquant.quantify.crossfit import Samples
from sentiquant.scales import OrderedScale

_ENOUGH_TEXTS = 20


@dataclass(frozen=True)
class Verdict:
    metric: str
    challenger: float
    holder: float  # the champion's score or, where there is none, the baseline's
    lead: float  # positive when the challenger is better, whichever way the metric runs
    low: float
    high: float
    rows: int
    unit: str
    units: int

    @property
    def better(self) -> bool:
        return self.low > 0


def judge(answers: Answers, metric: str, rows: int, seed: int) -> Verdict:
    """`answers` holds the systems `challenger` and `holder`."""
    tallies = {role: answers.tallies(role) for role in ("challenger", "holder")}
    found = next(each for each in compare(tallies, seed) if each.metric == metric)
    lead, low, high = found.lead, found.low, found.high
    if found.better != "challenger":
        lead, low, high = -lead, -high, -low
    return Verdict(
        metric=metric,
        challenger=tallies["challenger"].scores()[metric],
        holder=tallies["holder"].scores()[metric],
        lead=lead,
        low=low,
        high=high,
        rows=rows,
        unit=answers.unit,
        units=len(tallies["holder"].by_unit),
    )


def answers_on(
    rows: pd.DataFrame, predictors: Mapping[str, Predictor], scores: Mapping[str, np.ndarray]
) -> Answers:
    challenger = predictors["challenger"]
    if challenger.scale.ordered and challenger.answers_shares:
        return _share_answers(rows, challenger.scale, predictors, scores)
    if (texts := rows["text"].nunique()) < _ENOUGH_TEXTS:
        raise InputError(
            f"{texts} different texts are too few to compare on. Label at least {_ENOUGH_TEXTS}."
        )
    answers = RowAnswers.of(rows, challenger.scale)
    for role, predictor in predictors.items():
        answers.predicted[role] = predictor.decode(scores[role])
    return answers


def _share_answers(
    rows: pd.DataFrame,
    scale: OrderedScale,
    predictors: Mapping[str, Predictor],
    scores: Mapping[str, np.ndarray],
) -> ShareAnswers:
    samples = Samples.of_groups(fold_case(rows["group"]))
    if len(samples.sizes) < ENOUGH_GROUPS:
        raise InputError(
            f"Shares are compared group by group, which takes {ENOUGH_GROUPS} groups, and "
            f"these rows have {len(samples.sizes)}. Label more groups."
        )
    gold = samples.true_shares(rows["y"].to_numpy(), scale)
    answers = ShareAnswers(scale, gold, samples.sizes, "groups")
    for role, predictor in predictors.items():
        outputs = predictor.outputs(scores[role])[samples.rows]
        answers.predicted[role] = predictor.counting.quantify(outputs, samples.sample)
    return answers
