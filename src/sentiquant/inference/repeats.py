"""Units that are in several periods of a series, such as a panel's members or a text's retweets.

They make a period more like its neighbours. That widens a comparison of periods that they lie on
one side of, and narrows one that they span.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.data.copies import paired
from sentiquant.inference.evidence import Evidence

# Past so many cells of periods by units, units share columns.
_MOST_CELLS, _FEWEST_COLUMNS = 2**20, 64


class Repeats:
    """For each figure, what each such unit adds to each period's total, once that is scaled."""

    def __init__(
        self, evidence: Evidence, series: np.ndarray, scale: np.ndarray, centres: np.ndarray
    ) -> None:
        units = evidence.units
        keys = paired(units.unit, series[units.group])
        lines = np.flatnonzero(pd.Series(keys).duplicated(keep=False))
        self._periods, self._period = len(series), units.group[lines]
        self._takes_away = units.signs[lines] < 0

        number, distinct = pd.factorize(keys[lines])
        own_series = np.empty(len(distinct), dtype=int)
        own_series[number] = series[self._period]
        in_series = pd.Series(own_series).groupby(own_series).cumcount().to_numpy()
        room = max(_MOST_CELLS // self._periods, _FEWEST_COLUMNS)
        self._columns = min(in_series.max(initial=-1) + 1, room)
        self._column = (in_series % room)[number]
        # Each unit of a column has a sign of its own, so that they add no more than their squares.
        signs = np.where(pd.util.hash_array(distinct) >= 2**63, -1, 1)
        self._factors = scale[self._period] * signs[number]
        self._weights = units.weights[lines]

        figures = range(centres.shape[1])
        self._parts = [self._laid_out(evidence.residuals(centres, n)[lines]) for n in figures]

    @property
    def within_periods(self) -> np.ndarray:
        """Their part of the variance of each period's own total."""
        return self.variance(lambda each: each)

    def add_unseen(self, label_variance: np.ndarray) -> None:
        """Add figures that the answers can't show, which may be the same for all a unit's rows."""
        deviations = np.sqrt(label_variance[self._period]).T
        self._parts += [self._laid_out(each * self._weights) for each in deviations]

    def variance(self, contrast: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Their part of the variance of sums that `contrast` makes of the periods' totals."""

        def squares(part: sparse.csr_array) -> np.ndarray:
            return (contrast(part.toarray()) ** 2).sum(axis=1)

        if not self._columns:
            return np.zeros((1, 1))
        both = [(squares(more), squares(less)) for more, less in self._parts]
        # What respondents and texts count twice is at most the lesser of the two.
        return np.column_stack([np.maximum(more - less, more / 2) for more, less in both])

    def _laid_out(self, values: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The units that add to a variance, and those that take from it."""

        def of(chosen: np.ndarray) -> sparse.csr_array:
            places = (self._period[chosen], self._column[chosen])
            shape = (self._periods, self._columns if chosen.any() else 0)
            return sparse.coo_array(((self._factors * values)[chosen], places), shape).tocsr()

        return of(~self._takes_away), of(self._takes_away)
