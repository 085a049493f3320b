"""Intervals that hold whether a group differs in its texts, in its shares, or as real ones do.

The model's answers alone can't tell which, so each way has an estimate and an interval of its own,
and a share's interval spans them all. docs/reference/intervals.md has the equations.
"""

from dataclasses import dataclass

import numpy as np

from sentiquant.inference.estimate import (
    Estimate,
    no_shared_error,
    sampling_variance,
    share_interval,
    z_score,
)
from sentiquant.inference.intervals import HeldOutErrors
from sentiquant.quantify.guarded import GuardedEM, Reading


@dataclass(eq=False, kw_only=True)
class Scenarios:
    unit: str  # what validation held out: groups, or rows
    independent: int  # how many independent groups that is worth
    groups: HeldOutErrors | None  # of the model's own quantifier
    similar_texts: HeldOutErrors | None  # of the mean probabilities
    drawn: HeldOutErrors  # of `guarded`, whose pull they chose
    guarded: GuardedEM
    usual_distance: float  # within which most held-out groups' departures lay, or 0
    label_counts: np.ndarray  # among the held-out rows
    label_spread: float  # below 1 on a range, where rows differ less than labels do

    @property
    def unseen_labels(self) -> np.ndarray:
        return self.label_counts == 0

    def estimate(
        self,
        shares: np.ndarray,
        reading: Reading,
        rows: np.ndarray,
        worth: np.ndarray,
        level: float,
    ) -> Estimate:
        """`worth` is the number of distinct texts that each group's rows are worth."""

        def margin(errors: HeldOutErrors, centres: np.ndarray) -> np.ndarray:
            inverse_rows = 1 / worth + self._training_noise(centres, reading)
            return errors.margin(centres, inverse_rows, level, reading.expectation.unfamiliarity)

        spans = [(shares, np.zeros(shares.shape))]
        if self.groups:
            spans.append((shares, margin(self.groups, shares)))
        if self.similar_texts:
            spans.append((reading.probabilities, margin(self.similar_texts, reading.probabilities)))
        swung = self.guarded.shares(reading, self.guarded.pull_)
        weight = self._beyond_real_groups(reading)
        # A swing may hide in what the model could have left unlearnt of a signature.
        swing_margin = np.hypot(margin(self.drawn, swung), reading.expectation.unlearnt)
        spans.append((shares + weight * (swung - shares), weight * swing_margin))

        low = np.min([centres - margins for centres, margins in spans], axis=0)
        high = np.max([centres + margins for centres, margins in spans], axis=0)
        low, high = self._allowing_for_unseen(low, high)
        interval = share_interval(shares, shares - low, high - shares, rows)
        return Estimate(
            level=level,
            shares=shares,
            low=interval.low,
            high=interval.high,
            offset=(low + high) / 2 - shares,
            own_variance=((high - low) / 2 / z_score(level)) ** 2,
            own_correlation=(self.groups or self.drawn).correlation,
            shared_error=no_shared_error(shares),
            sampling_variance=sampling_variance(shares, rows, self.label_spread),
            label_spread=self.label_spread,
            sides_opposed=True,
        )

    def _training_noise(self, shares: np.ndarray, reading: Reading) -> np.ndarray:
        """One over the training rows behind each estimate.

        Held-out errors can't show this error, as they come from the same rows. It is larger for a
        group whose signature, or whose commonest label, few training rows had.
        """
        for_these_shares = (shares**2 / self.label_counts.clip(1)).sum(axis=1)
        return reading.expectation.leverage + for_these_shares

    def _beyond_real_groups(self, reading: Reading) -> np.ndarray:
        """Real groups' errors speak for a small departure, but less as it nears their largest."""
        if not self.usual_distance:
            return np.ones((len(reading.departure), 1))
        return (self.guarded.distance(reading) / self.usual_distance).clip(max=1)[:, None]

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
