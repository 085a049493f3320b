"""The tests that a challenger must pass: paired bootstraps, of rows and of shares."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sentiquant.data.rows import one_spelling_each
from sentiquant.errors import InputError
from sentiquant.metrics.base import Tallies
from sentiquant.metrics.bootstrap import LEVEL, compare
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS, RowAnswers
from sentiquant.metrics.shares import tally_shares
from sentiquant.pipeline.promotion.evidence import Evidence
from sentiquant.predictor import Predictor
from sentiquant.quantify.samples import Samples

_ENOUGH_TEXTS = 20
_SHARE_METRIC = "emd"  # beside the metric of a task that is judged on rows
_NEGLIGIBLE_EMD = 0.01
_REDRAWS = 200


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


def refusal(deciding: Verdict, shares: Verdict | None) -> str | None:
    """Why the challenger fails, if it does. `shares` go beside a verdict on rows."""
    if shares and shares.high < -_NEGLIGIBLE_EMD:
        return "the challenger's shares are clearly worse."
    better_shares = shares and shares.low > _NEGLIGIBLE_EMD
    if deciding.better or (better_shares and deciding.high >= 0):
        return None
    return "the challenger is not clearly better."


def judge(tallies: Mapping[str, Tallies], metric: str, rows: int, unit: str, seed: int) -> Verdict:
    """Compare the systems `challenger` and `holder` by a paired bootstrap."""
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
        unit=unit,
        units=len(tallies["holder"].by_unit),
    )


class Gate:
    def __init__(self, found: Evidence, predictors: Mapping[str, Predictor], seed: int) -> None:
        self._rows, self._outputs = found.rows, found.outputs
        self._predictors, self._seed = predictors, seed
        self._scale = predictors["challenger"].scale
        self._groups = Samples.of_groups(one_spelling_each(self._rows["group"]))

    def on_rows(self, metric: str) -> Verdict:
        if (texts := self._rows["text"].nunique()) < _ENOUGH_TEXTS:
            raise InputError(
                f"{texts} different texts are too few to compare on. Label at least "
                f"{_ENOUGH_TEXTS}."
            )
        answers = RowAnswers.of(self._rows, self._scale)
        answers.predicted = {role: outputs.labels for role, outputs in self._outputs.items()}
        tallies = {role: answers.tallies(role) for role in self._outputs}
        return judge(tallies, metric, len(self._rows), answers.unit, self._seed)

    def on_groups(self, metric: str) -> Verdict:
        if len(self._groups) < ENOUGH_GROUPS:
            raise InputError(
                f"Shares are compared group by group, which takes {ENOUGH_GROUPS} groups, and "
                f"these rows have {len(self._groups)}. Label more groups."
            )
        tallies = self._share_tallies([self._groups])
        return judge(tallies, metric, len(self._groups.rows), "groups", self._seed)

    def on_any_shares(self) -> Verdict:
        """Compare the errors in shares, however few groups there are.

        With too few to resample, the rows within them are resampled. With none, clusters of
        similar texts stand in for groups.
        """
        if len(self._groups) >= ENOUGH_GROUPS:
            return self.on_groups(_SHARE_METRIC)
        groups, unit = self._groups, "rows within groups"
        if not groups:
            groups = Samples.of_similar_texts(self._rows["text"], self._seed)
            unit = "rows within groups of similar texts"
        rng = np.random.default_rng(self._seed)
        redrawn = (groups.redrawn(rng) for _ in range(_REDRAWS))
        errors = {}
        for role, tallies in self._share_tallies(chain([groups], redrawn)).items():
            by_draw = tallies.by_unit.reshape(1 + _REDRAWS, len(groups), -1).sum(axis=1)
            errors[role] = tallies.metrics[_SHARE_METRIC].of(by_draw)
        lead, *leads = errors["holder"] - errors["challenger"]
        low, high = np.quantile(leads, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        return Verdict(
            metric=_SHARE_METRIC,
            challenger=float(errors["challenger"][0]),
            holder=float(errors["holder"][0]),
            lead=float(lead),
            low=float(min(low, lead)),
            high=float(max(high, lead)),
            rows=len(groups.rows),
            unit=unit,
            units=len(groups),
        )

    def _share_tallies(self, draws: Iterable[Samples]) -> dict[str, Tallies]:
        """Each contender's errors on the samples of all these draws."""
        truth = self._scale.as_shares(self._rows["y"].to_numpy())
        quantifiers = {
            role: predictor.quantifier_in_use for role, predictor in self._predictors.items()
        }
        votes = {role: each.votes(self._outputs[role]) for role, each in quantifiers.items()}
        true, sizes = [], []
        mean_votes: dict[str, list[np.ndarray]] = {role: [] for role in votes}
        for samples in draws:
            true.append(samples.means(truth))
            sizes.append(samples.sizes)
            for role in votes:
                mean_votes[role].append(samples.means(votes[role]))
        rows = np.concatenate(sizes)
        return {
            role: tally_shares(
                np.vstack(true), quantifier.adjust(np.vstack(mean_votes[role])), rows
            )
            for role, quantifier in quantifiers.items()
        }
