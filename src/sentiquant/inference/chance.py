"""Sampling error: how far the shares among a file's rows may be from their population's.

docs/reference/intervals.md has the equations.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from sentiquant.inference.evidence import Evidence

_LEAST_FREEDOM = 0.1  # degrees, at which an interval spans the scale
_UNITS_ALL_ALIKE = 0.5  # a prior, in units whose rows all have one label
_TINY = 1e-12


class Margins(NamedTuple):
    below: np.ndarray
    above: np.ndarray


@dataclass(frozen=True)
class Chance:
    """Arrays are shaped (groups, labels). A difference is always of the last label's share.

    It leaves out the chance in `--sample`, which each basis allows for itself.
    """

    evidence: Evidence
    label_variance: np.ndarray  # of one row's true label
    # The part of that which the answers show. The rest may be the same for all of a unit's rows.
    seen: float
    weight_effect: np.ndarray | float = 1.0  # of weights that go with labels that no answer shows

    @classmethod
    def of_answers(cls, evidence: Evidence) -> Self:
        """The chance in the answers themselves, as when they are true labels."""
        return cls(evidence, evidence.row_variance[:, :-1], seen=1)

    @cached_property
    def variance(self) -> np.ndarray:
        return self.label_variance * self._relative_variance

    @property
    def units(self) -> np.ndarray:
        """Each group's effective number of independent rows."""
        return self.evidence.units_in_the_file

    def margins(self, shares: np.ndarray, miss: float) -> Margins:
        """Wilson's, for as many rows as would give this variance (Korn and Graubard, 1998).

        They reach at least as far as one more row at either end of the scale would move a share.
        """
        shares, rows = shares.clip(0, 1), self._rows(shares)
        reach = t_score(self.units, miss)[:, None] ** 2 * self._spread(shares) / rows
        part = reach / (1 + reach)
        lean = part * (0.5 - shares)
        margin = np.sqrt(part * shares * (1 - shares) / (1 + reach) + part**2 / 4)
        one_row = 1 / (rows + 1)
        return Margins(
            below=np.maximum(margin - lean, one_row * shares),
            above=np.maximum(margin + lean, one_row * (1 - shares)),
        )

    def margins_between(
        self, shares: np.ndarray, first: np.ndarray, second: np.ndarray, miss: float
    ) -> Margins:
        """Those of `first` less `second`, from each one's own margins (Newcombe, 1998)."""
        below, above = (each[:, -1] for each in self.margins(shares, miss))
        correlation = self._correlation(shares, first, second)

        def combined(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            return np.sqrt((a**2 + b**2 - 2 * correlation * a * b).clip(0))

        return Margins(combined(below[first], above[second]), combined(above[first], below[second]))

    def cautious_variance(self, shares: np.ndarray) -> np.ndarray:
        """The last share's, for a test. A row varies at least as it does among all groups."""
        own, last = self.label_variance[:, -1], shares[:, -1]
        between = (last - np.average(last, weights=self.units)) ** 2
        among_all = np.average(own + between, weights=self.units)
        return np.maximum(own, among_all) / self._rows(shares)[:, -1]

    def variance_of_sum(self, of_shares: np.ndarray, of_weights: np.ndarray) -> float:
        """The variance of a sum over groups, of multiples of their shares and of their weights."""
        evidence = self.evidence
        # A group of a row or two shows little of its variance, so each gets one usual row more.
        usual = np.average(self.label_variance[:, -1], weights=self.units)
        usual *= self.units.sum() / max((self.units - 1).sum(), 1)
        own = of_shares**2 @ (self.variance[:, -1] + usual / self.units**2)
        own += of_weights**2 @ evidence.squared_weights

        group = evidence.units.group
        parts = of_shares[group] * self._errors + of_weights[group] * evidence.units.weights
        shared = evidence.by_shared_unit(parts)
        between = shared.sum(axis=0) ** 2 - (shared**2).sum(axis=0)
        return max(own + between @ evidence.shared_units.signs, 0)

    @cached_property
    def _relative_variance(self) -> np.ndarray:
        shown = self.seen * self.evidence.relative_variance[:, :-1]
        unseen = (1 - self.seen) / self.evidence.effective_units[:, None]
        return self.weight_effect * (shown + unseen) * self.evidence.of_the_file[:, None]

    def _spread(self, shares: np.ndarray) -> np.ndarray:
        """The labels' variance, over that of labels at the scale's two ends with the same share."""
        most = (shares * (1 - shares)).clip(_TINY)
        return np.where(self.label_variance > 0, self.label_variance / most, 1)

    def _rows(self, shares: np.ndarray) -> np.ndarray:
        """How many independent rows each share is worth."""
        texts = (self.evidence.effective_texts / self.evidence.of_the_file)[:, None]
        measured = self._relative_variance * texts / (texts - 1).clip(_LEAST_FREEDOM)
        # Few units, or few with a rare label, can't show how alike a unit's rows are.
        telling = self.units[:, None] * shares * (1 - shares) / self._spread(shares)
        doubt = _UNITS_ALL_ALIKE / (_UNITS_ALL_ALIKE + telling.clip(0))
        with_doubt = (1 - doubt) * measured + doubt / self.units[:, None]
        return np.minimum(1 / np.maximum(measured, with_doubt), texts)

    @cached_property
    def _errors(self) -> np.ndarray:
        """What each of the units' lines adds to the error in its group's last share."""
        evidence = self.evidence
        shown = self.seen * self.label_variance[:, -1] * evidence.of_the_file
        scale = np.sqrt(shown / evidence.row_variance[:, -1].clip(_TINY)) / evidence.sums.rows
        return scale[evidence.units.group] * evidence.residuals(evidence.means, -1)

    def _correlation(
        self, shares: np.ndarray, first: np.ndarray, second: np.ndarray
    ) -> np.ndarray | float:
        """That of two groups' errors, which comes of the units that are in both."""
        signs = self.evidence.shared_units.signs
        if not len(signs):
            return 0.0
        groups, places = np.unique([first, second], return_inverse=True)
        errors = self.evidence.by_shared_unit(self._errors)[groups]
        covariance = ((errors * signs) @ errors.T).toarray()[tuple(places.reshape(2, -1))]
        deviation = np.sqrt(self.label_variance[:, -1] / self._rows(shares)[:, -1]).clip(_TINY)
        return (covariance / deviation[first] / deviation[second]).clip(-1, 1)


def t_score(units: np.ndarray, miss: float) -> np.ndarray:
    """How many standard errors an interval reaches, if so many units give its variance."""
    return -stdtrit(np.maximum(units - 1, _LEAST_FREEDOM), miss / 2)
