"""Whether a series changed by steps or along a line, and when a step came.

docs/reference/intervals.md describes the tests.
"""

import math
from collections.abc import Sequence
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
    """The mean answers of some periods. A cut is the line of the first period after a step."""

    lines: np.ndarray  # in order; they stand for time
    means: np.ndarray
    precisions: np.ndarray  # the inverse of each mean's variance

    @classmethod
    def of(cls, evidence: Evidence, lines: np.ndarray) -> Self:
        means, units = evidence.means[lines, -1], evidence.effective_units[lines]
        row_variance = np.average(evidence.row_variance[lines, -1], weights=units)
        return cls(lines, means, units / max(row_variance, _TINY))

    def is_gradual(self, cuts: Sequence[int]) -> bool:
        """Whether a straight line fits clearly better than steps at these cuts."""
        return len(self.lines) > 2 and self._lead_of_steps(cuts) < -_CLEAR_LEAD

    def has_steps(self, cuts: Sequence[int]) -> bool:
        """Whether those steps fit clearly better than a line. Two periods can only be a step."""
        return len(self.lines) <= 2 or self._lead_of_steps(cuts) > _CLEAR_LEAD

    def plausible_cuts(self) -> np.ndarray:
        """The cuts at which a single step fits nearly as well as at the best one."""
        fits = self._fits_of_a_step()
        return self.lines[1:][fits >= fits.max() - _CLEAR_LEAD]

    def strength(self) -> float:
        """The z of the single step that fits best."""
        return float(np.sqrt(self._fits_of_a_step().max()))

    def end_width(self) -> int:
        """How many periods to pool at either end of a line, for their gap to be plain to see."""
        errors = np.ptp(self._line()) * np.sqrt(self.precisions.mean() / 2)  # between lone periods
        return min(math.ceil((_ERRORS_BETWEEN_THE_ENDS / errors) ** 2), len(self.lines) // 3)

    def _fits_of_a_step(self) -> np.ndarray:
        """How much misfit a step takes away, at each cut."""
        centred = self.means - np.average(self.means, weights=self.precisions)
        before = self.precisions.cumsum()[:-1]
        after = self.precisions.sum() - before
        return (self.precisions * centred).cumsum()[:-1] ** 2 * (1 / before + 1 / after)

    def _lead_of_steps(self, cuts: Sequence[int]) -> float:
        """By the Bayesian information criterion. A step has a date and a size; a line, a slope."""
        part = np.searchsorted(cuts, self.lines, side="right")
        totals = np.bincount(part, self.precisions * self.means)
        levels = totals / np.bincount(part, self.precisions)
        penalty = (2 * len(cuts) - 1) * np.log(len(self.lines))
        return self._misfit(self._line()) - self._misfit(levels[part]) - penalty

    def _line(self) -> np.ndarray:
        fitted = Polynomial.fit(self.lines, self.means, deg=1, w=np.sqrt(self.precisions))
        return fitted(self.lines)

    def _misfit(self, fitted: np.ndarray) -> float:
        return float(self.precisions @ (self.means - fitted) ** 2)
