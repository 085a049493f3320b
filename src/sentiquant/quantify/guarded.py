"""EM that corrects only what a group's own words, and chance, don't account for.

docs/reference/intervals.md has its equations, under the names used here.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sentiquant.metrics.shares import earth_movers_distance
from sentiquant.quantify.counting import CC, Outputs, normalised
from sentiquant.quantify.samples import Samples
from sentiquant.quantify.signatures import Expectation, Signatures
from sentiquant.quantify.tuned import cell_votes, expectation_maximisation, typical_rows

_PULLS = np.array([1, 0.8, 0.6, 0.4, 0.3, 0.2, 0.1, 0.05, 0])
USUAL_PULL = 0.4  # real groups differ partly in their shares, and partly in their texts
_NEGLIGIBLE_EMD = 0.005
# The final model differs from those of the folds by about as much again as its rows would imply.
_TRAINING_NOISE = 2
_LEAST_BASELINE = 0.2  # of a label's training share
_TINY = 1e-9


class Reading(NamedTuple):
    """Of some groups, whatever the pull."""

    probabilities: np.ndarray  # their means, which is PCC
    cells: np.ndarray  # the share of the rows that is in each
    departure: np.ndarray  # the part of `probabilities` that is left to be corrected
    expectation: Expectation


@dataclass(eq=False)
class GuardedEM(CC):
    """Plain EM takes a group's whole departure from the training rows for a change of shares.

    So it counts a brand twice: once in the model, which knows the name, and again in correcting.
    """

    def learn(self, held_out: Outputs, truth: np.ndarray, classes: np.ndarray) -> Self:
        """From rows, with each one's label as shares. `best_pull` can then choose `pull_`."""
        probabilities = held_out.probabilities
        self.cells_ = typical_rows(probabilities)
        self.signatures_ = Signatures().fit(held_out.words, truth, classes, probabilities)
        self.prior_ = probabilities.mean(axis=0)
        self.answer_variance_ = probabilities.var(axis=0) + _TINY
        self.label_variance_ = truth.var(axis=0)
        self.rows_ = len(truth)
        self.pull_ = USUAL_PULL
        return self

    def best_pull(
        self, reading: Reading, samples: Samples, truth: np.ndarray, nearest: float
    ) -> float:
        """Of those that do about equally well on these samples."""
        true = samples.means(truth)

        def emd(pull: float) -> float:
            errors = earth_movers_distance(true, self.shares(reading, pull))
            return np.average(errors, weights=samples.reliability)

        errors = np.array([emd(pull) for pull in _PULLS])
        equal = _PULLS[errors <= errors.min() + _NEGLIGIBLE_EMD]
        return float(equal[np.abs(equal - nearest).argmin()])

    def votes(self, outputs: Outputs) -> np.ndarray:
        cells = cell_votes(outputs.probabilities, self.cells_)
        marks = outputs.words.marks(self.signatures_.words_)
        return np.hstack([outputs.probabilities, cells, marks])

    def from_means(self, mean_votes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.shares(self.read(mean_votes, rows), self.pull_)

    def read(self, mean_votes: np.ndarray, rows: np.ndarray, *, known: bool = True) -> Reading:
        """A model that never saw these groups has not `known` their signatures."""
        ends = np.cumsum([len(self.prior_), len(self.cells_)])
        probabilities, cells, frequencies = np.split(mean_votes, ends, axis=1)
        if not known:
            frequencies = np.broadcast_to(self.signatures_.usual_, frequencies.shape)
        expectation = self.signatures_.expect(frequencies, rows)

        baseline = (self.prior_ + expectation.shift).clip(_LEAST_BASELINE * self.prior_)
        apart = probabilities - normalised(baseline, if_empty=baseline)
        apart += _still_unlearnt(apart, expectation.unlearnt)
        by_chance = np.outer(1 / rows + _TRAINING_NOISE / self.rows_, self.answer_variance_)
        by_chance += np.outer(_TRAINING_NOISE * expectation.leverage, self.label_variance_)
        beyond_chance = 1 - 1 / (apart**2 / by_chance).mean(axis=1).clip(1)
        return Reading(probabilities, cells, beyond_chance[:, None] * apart, expectation)

    def shares(self, reading: Reading, pull: float) -> np.ndarray:
        binned = reading.cells @ self.cells_
        prior = (binned - reading.departure).clip(1e-4)
        corrected = expectation_maximisation(reading.cells, self.cells_, prior, pull)
        shares = (reading.probabilities + corrected - binned).clip(0)
        return normalised(shares, if_empty=reading.probabilities)

    def distance(self, reading: Reading) -> np.ndarray:
        """Each group's departure, in standard deviations of a row's probabilities."""
        return np.sqrt((reading.departure**2 / self.answer_variance_).sum(axis=1))


def _still_unlearnt(apart: np.ndarray, unlearnt: np.ndarray) -> np.ndarray:
    """The final model has learnt anything from none to all of what its folds hadn't.

    So a group that falls short of its baseline by up to that much has not departed from it.
    """
    part = -(apart * unlearnt).sum(axis=1) / (unlearnt**2).sum(axis=1).clip(_TINY)
    return part.clip(0, 1)[:, None] * unlearnt
