"""The test that a challenger must pass: a lead that survives a paired bootstrap."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.evaluation import share_answers
from sentiquant.data.rows import units
from sentiquant.errors import InputError
from sentiquant.metrics.bootstrap import compare
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS, Answers, RowAnswers
from sentiquant.predictor import Predictor
from sentiquant.quantify.crossfit import Samples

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
    found = next(d for d in compare(tallies, seed) if d.metric == metric)
    lead, low, high = found.lead, found.low, found.high
    if found.better != "challenger":
        lead, low, high = -lead, -high, -low
    challenger, holder = (each.scores()[metric] for each in tallies.values())
    count = len(tallies["holder"].by_unit)
    return Verdict(metric, challenger, holder, lead, low, high, rows, answers.unit, count)


def answers_on(
    rows: pd.DataFrame, predictors: Mapping[str, Predictor], scores: Mapping[str, np.ndarray]
) -> Answers:
    challenger = predictors["challenger"]
    if challenger.answers_shares:
        samples = Samples.of_groups(units(rows, "group").where(rows["group"] != "", ""))
        if len(samples.sizes) < ENOUGH_GROUPS:
            raise InputError(
                f"Shares are compared group by group, which takes {ENOUGH_GROUPS} groups, and "
                f"these rows have {len(samples.sizes)}. Label more groups."
            )
        return share_answers(predictors, scores, rows["y"].to_numpy(), samples, "groups")
    if (texts := rows["text"].nunique()) < _ENOUGH_TEXTS:
        raise InputError(
            f"{texts} different texts are too few to compare on. Label at least {_ENOUGH_TEXTS}."
        )
    answers = RowAnswers.of(rows, challenger.scale)
    for role, each in scores.items():
        answers.add(role, each[None], predictors[role].decode)
    return answers
