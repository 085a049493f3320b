"""How an audit's labels correct one set of answers: the texts' own, or those on one theme."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.advice import on_more_labels
from sentiquant.analysis.audit.labels import Labels, Located
from sentiquant.analysis.request import WIDTH
from sentiquant.analysis.scan.basis import GroupEstimates
from sentiquant.inference.correction import Correction
from sentiquant.inference.estimate import sampling_error, z_score
from sentiquant.inference.recalibration import AuditSums, Recalibration, label_counts
from sentiquant.inference.sums import Sizes

AUDIT, PARTLY_AUDITED, NOT_AUDITED = "audit", "partly audited", "not audited"
_NEXT_TO_NONE = 0.02  # of a group's rows; so few can move no share by much


class Corrector:
    def __init__(
        self,
        labels: Labels,
        truth: np.ndarray,
        probabilities: np.ndarray,
        fresh: np.ndarray,
        width: float = WIDTH,
    ) -> None:
        """The arrays have a line for each label. `truth` is all 0 for "can't tell", and `fresh`
        marks the rows that the model didn't train on. Further labels are counted for intervals of
        the mean `width`."""
        rows, teaching = labels.rows, truth.any(axis=1) & fresh
        self._truth, self._weights = truth, np.where(fresh, rows["weight"], 0.0)
        self._mixed_in, self._width = labels.mixed_in, width
        weights, survey_weights = (
            self._weights[teaching],
            rows["survey_weight"].to_numpy()[teaching],
        )
        self.recalibration = Recalibration.fit(
            probabilities[teaching], truth[teaching], weights, survey_weights
        )
        self._outside = self._sums_outside(rows, probabilities, fresh)
        counts = label_counts(weights, survey_weights)
        self._label_weights = _mean_weights(truth[teaching], counts, survey_weights)

    def row_sums(self, rows: Located, probabilities: np.ndarray) -> AuditSums:
        truth = self._truth[rows.numbers] * (rows.numbers >= 0)[:, None]
        weights = self._weights[rows.numbers] * (rows.numbers >= 0)
        # A label holds for its text's copies, which teach nothing more.
        weights[rows.is_copy] = ~truth[rows.is_copy].any(axis=1)  # "can't tell"
        return self.recalibration.row_sums(
            probabilities, truth, weights, rows.unaudited, rows.survey_weights
        )

    def estimate(
        self, sums: AuditSums, sizes: Sizes, level: float, label_spread: float = 1.0
    ) -> GroupEstimates:
        sums = sums.with_mean_weight_one()
        allowed_for = self._with_mixed_in(sums)
        correction = Correction(allowed_for, self._outside)
        estimate = correction.estimate(level, label_spread)
        # The labels stand for all the rows, so a sample adds only the chance in its predictions.
        chance = sampling_error(estimate.shares, sizes, sums.prediction_spread)
        of_the_sample = 2 * z_score(level) * np.sqrt(chance).mean()
        return GroupEstimates(
            estimate.widened(chance),
            _bases(sums, allowed_for),
            seen=min(sums.prediction_spread.mean() / label_spread, 1),
            label_weights=self._label_weights,
            advice=partial(
                on_more_labels, correction, allowed_for, level, self._width, of_the_sample
            ),
        )

    def _sums_outside(
        self, rows: pd.DataFrame, probabilities: np.ndarray, fresh: np.ndarray
    ) -> AuditSums | None:
        """The strata that `--where` leaves out, whose rows are taken to be like their labels'."""
        outside = fresh & ~rows["in_part"].to_numpy()
        if not outside.any():
            return None
        probabilities, truth = probabilities[outside], self._truth[outside]
        weights, survey_weights = self._weights[outside], rows["survey_weight"].to_numpy()[outside]
        row_sums = partial(self.recalibration.row_sums, survey_weights=survey_weights)
        drawn = row_sums(probabilities, truth, weights)
        undrawn = row_sums(probabilities, 0 * truth, 0 * weights)
        both = AuditSums.concatenate([drawn, undrawn.scaled((weights - 1).clip(0))])
        return both.by_group(np.tile(pd.factorize(rows["stratum"][outside])[0], 2))

    def _with_mixed_in(self, sums: AuditSums) -> AuditSums:
        """The sums, allowing for any one group to hold all the rows that are mixed in."""
        room = (sums.rows - sums.labelled - sums.undecided - sums.unaudited).clip(0)
        mixed_in = np.minimum(room, self._mixed_in)
        predicted = sums.predicted * (mixed_in / sums.rows)[:, None]
        return replace(
            sums,
            unaudited=sums.unaudited + mixed_in,
            predicted_unaudited=sums.predicted_unaudited + predicted,
        )


def _mean_weights(truth: np.ndarray, counts: np.ndarray, survey_weights: np.ndarray) -> np.ndarray:
    """The mean survey weight of each label's rows. Each label has one usual row more."""
    usual = np.average(survey_weights, weights=counts)
    return (counts * survey_weights @ truth + usual) / (counts @ truth + 1)


def _bases(sums: AuditSums, with_mixed_in: AuditSums) -> np.ndarray:
    none_audited = sums.unaudited >= (1 - _NEXT_TO_NONE) * sums.rows
    some_unaudited = with_mixed_in.unaudited > _NEXT_TO_NONE * sums.rows
    return np.select([none_audited, some_unaudited], [NOT_AUDITED, PARTLY_AUDITED], AUDIT)
