"""Whether a series changed by steps or along a line, and when a step came.

docs/reference/intervals.md describes the tests.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial import Polynomial

from sentiquant.inference.evidence import Evidence

# Misfits are in units of chi-square. A lead of 6 is strong evidence (Kass and Raftery, 1995), and
# bounds a 90% set for the date of a step (Siegmund, 1988).
_CLEAR_LEAD = 6
_ERRORS_BETWEEN_THE_ENDS = 5
_TINY = 1e-12


@dataclass(frozen=True)
class Series:
    """The mean answers of some periods in a row. A cut is the first period after a step."""

    means: np.ndarray
    precisions: np.ndarray  # the inverse of each mean's variance

    @classmethod
    def of(cls, evidence: Evidence, lines: np.ndarray) -> Self:
        means, units = evidence.means[lines, -1], evidence.effective_units[lines]
        row_variance = np.average(evidence.row_variance[lines, -1], weights=units)
        return cls(means, units / max(row_variance, _TINY))

    def is_gradual(self, cuts: np.ndarray) -> bool:
        """Whether a straight line fits clearly better than steps at these cuts."""
        return len(self.means) > 2 and self._lead_of_steps(cuts) < -_CLEAR_LEAD

    def has_steps(self, cuts: np.ndarray) -> bool:
        """Whether those steps fit clearly better than a line. Two periods can only be a step."""
        return len(self.means) <= 2 or self._lead_of_steps(cuts) > _CLEAR_LEAD

    def plausible_cuts(self) -> np.ndarray:
        """The cuts at which a single step fits nearly as well as at the best one."""
        fits = self._fits_of_a_step()
        return 1 + np.flatnonzero(fits >= fits.max() - _CLEAR_LEAD)

    def strength(self) -> float:
        """The z of the single step that fits best."""
        return float(np.sqrt(self._fits_of_a_step().max()))

    def end_width(self) -> int:
        """How many periods to pool at either end of a line, for their gap to be plain to see."""
        count = len(self.means)
        change = np.ptp(self._line())
        errors = change * np.sqrt(self.precisions.mean() / 2)  # between two lone periods
        return int(np.clip(np.ceil((_ERRORS_BETWEEN_THE_ENDS / errors) ** 2), 1, count // 3))

    def _fits_of_a_step(self) -> np.ndarray:
        """How much misfit a step takes away, at each cut."""
        centred = self.means - np.average(self.means, weights=self.precisions)
        before = self.precisions.cumsum()[:-1]
        after = self.precisions.sum() - before
        return (self.precisions * centred).cumsum()[:-1] ** 2 * (1 / before + 1 / after)

    def _lead_of_steps(self, cuts: np.ndarray) -> float:
        """By the Bayesian information criterion. A step has a date and a size; a line, a slope."""
        part = np.searchsorted(cuts, np.arange(len(self.means)), side="right")
        levels = np.bincount(part, self.precisions * self.means) / np.bincount(
            part, self.precisions
        )
        penalty = (2 * len(cuts) - 1) * np.log(len(self.means))
        return self._misfit(self._line()) - self._misfit(levels[part]) - penalty

    def _line(self) -> np.ndarray:
        time = np.arange(len(self.means))
        return Polynomial.fit(time, self.means, deg=1, w=np.sqrt(self.precisions))(time)

    def _misfit(self, fitted: np.ndarray) -> float:
        return float(self.precisions @ (self.means - fitted) ** 2)
