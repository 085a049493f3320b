"""Intervals without an audit, from a model's errors on held-out rows.

A model's answers alone can't tell whether a group's texts differ from the training texts, or its
shares have swung. So an interval spans both cases. docs/reference/intervals.md has the equations.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sentiquant.inference.brands import BrandEffect, Brands
from sentiquant.inference.estimate import (
    Estimate,
    no_shared_error,
    share_interval,
    variability,
    z_score,
)
from sentiquant.quantify.samples import Samples
from sentiquant.text.word_counts import WordCounts

_FEWEST_GROUPS = 3
_SMALL_GROUP = 20  # rows
_LEAST_SLOPE = 0.1  # a label that the model hardly sees would otherwise swing without limit


@dataclass(eq=False, kw_only=True)
class ValidationErrors:
    """How a model's mean probabilities erred on held-out rows. Each array has a value a label.

    The errors are variances, in units of `variability(share)`.
    """

    unit: str  # what validation held out: groups, or rows
    independent: int  # how many independent groups that is worth
    real_groups: int
    label_counts: np.ndarray
    mean_answers: np.ndarray
    slopes: np.ndarray  # how far the mean probability moves when the label's share moves by 1
    row_error: np.ndarray
    group_error: np.ndarray  # on a real group as a whole, which more rows don't reduce
    cluster_error: np.ndarray  # the same on a cluster of similar texts, if real groups were few
    brands: Brands | None  # if real groups were few
    label_spread: float  # below 1 on a range, where rows differ less than labels do

    @classmethod
    def measure(
        cls,
        answers: np.ndarray,
        truth: np.ndarray,
        *,
        unit: str,
        independent: int,
        groups: Samples | None = None,
        clusters: Samples | None = None,
        brands: Brands | None = None,
    ) -> Self:
        """Measure them from each held-out row's probabilities, and its label as shares."""
        usual_variability = variability(truth.mean(axis=0))
        row_error = ((truth - answers) ** 2).mean(axis=0) / usual_variability
        return cls(
            unit=unit,
            independent=independent,
            real_groups=len(groups or ()),
            label_counts=truth.sum(axis=0),
            mean_answers=answers.mean(axis=0),
            # For calibrated answers, this is the slope of their regression on the true labels.
            slopes=answers.var(axis=0) / truth.var(axis=0).clip(1e-9),
            row_error=row_error,
            group_error=_error_beyond_rows(groups, answers, truth, row_error),
            cluster_error=_error_beyond_rows(clusters, answers, truth, row_error),
            brands=brands,
            label_spread=float((truth.var(axis=0) / usual_variability).max()),
        )

    @property
    def unseen_labels(self) -> np.ndarray:
        return self.label_counts == 0

    def word_marks(self, found: WordCounts) -> np.ndarray:
        """Whether each text has each of the words that may be a brand name."""
        return found.marks(self.brands.words_ if self.brands else found.words[:0])

    def estimate(
        self,
        shares: np.ndarray,
        *,
        answers: np.ndarray,
        word_marks: np.ndarray,
        rows: np.ndarray,
        distinct_texts: np.ndarray,
        level: float,
    ) -> Estimate:
        """Intervals for these shares. `answers` and `word_marks` are each group's means."""
        z, none = z_score(level), np.zeros(shares.shape)
        brand = self.brands.effect(word_marks, rows) if self.brands else BrandEffect(none, none)
        # The training rows are a sample too, and errors that are measured on them can't show it.
        by_chance = np.outer(1 / distinct_texts + 1 / self.label_counts.sum(), self.row_error)

        def margin(centres: np.ndarray, error: np.ndarray) -> np.ndarray:
            return z * np.sqrt(variability(centres) * error + brand.unknown_variance)

        # If the texts differ, the mean probabilities are right.
        steady_margin = margin(
            answers, np.maximum(self.group_error, self.cluster_error) + by_chance
        )

        # If the shares have swung, the mean probabilities understate the swing.
        understatement = self._understatement(z)
        missed = understatement * (answers - self.mean_answers - brand.shift)
        swung = (answers + missed - missed.sum(axis=1, keepdims=True) * answers).clip(0, 1)
        swung_margin = margin(swung, self.cluster_error + (1 + understatement) * by_chance)
        # The model may have learnt as little as half of a brand's effect.
        swung_margin = np.hypot(swung_margin, understatement * brand.shift / 2)

        low = np.min([shares, answers - steady_margin, swung - swung_margin], axis=0)
        high = np.max([shares, answers + steady_margin, swung + swung_margin], axis=0)
        low, high = self._allowing_for_unseen(low, high)
        interval = share_interval(shares, shares - low, high - shares, rows)
        return Estimate(
            level=level,
            shares=shares,
            low=interval.low,
            high=interval.high,
            offset=(low + high) / 2 - shares,
            own_variance=((high - low) / 2 / z) ** 2,
            own_correlation=np.eye(shares.shape[1]),
            shared_error=no_shared_error(shares),
            label_spread=self.label_spread,
            sides_opposed=True,
        )

    def _understatement(self, z: float) -> np.ndarray:
        """The part of a swing that the answers miss, as a multiple of the part that they show.

        It takes each slope at its lower confidence limit, which matters for a rare label.
        """
        slopes = np.where(self.unseen_labels, 1, self.slopes.clip(_LEAST_SLOPE, 1))
        relative_error = np.sqrt((1 / slopes - 1) / self.label_counts.clip(1))
        return (1 + z * relative_error) / slopes - 1

    def _allowing_for_unseen(
        self, low: np.ndarray, high: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows of a label that the model never saw pass for the nearest labels that it did."""
        low, high = low.copy(), high.copy()
        seen = np.flatnonzero(~self.unseen_labels)
        for label in np.flatnonzero(self.unseen_labels):
            nearest = [*seen[seen < label][-1:], *seen[seen > label][:1]]
            high[:, label] = high[:, nearest].sum(axis=1).clip(0, 1)
            low *= 1 - high[:, [label]]
            low[:, [*nearest, label]] = 0
        return low, high


def _error_beyond_rows(
    samples: Samples | None, answers: np.ndarray, truth: np.ndarray, row_error: np.ndarray
) -> np.ndarray:
    """The part of the samples' squared errors that their numbers of rows don't explain.

    Small samples count for little. The result is never below its own standard error.
    """
    if not samples:
        return np.zeros_like(row_error)
    means, sizes = samples.means(answers), samples.sizes
    excess = (samples.means(truth) - means) ** 2 / variability(means) - row_error / sizes[:, None]
    weights = (sizes / (sizes + _SMALL_GROUP)) ** 2
    weights /= weights.sum()
    mean = weights @ excess
    return np.maximum(mean, np.sqrt(weights**2 @ (excess - mean) ** 2))


def groups_needed(level: float) -> int:
    """The fewest independent groups that support this level."""
    return max(int(np.ceil(level / (1 - level) - 1e-9)), _FEWEST_GROUPS)
