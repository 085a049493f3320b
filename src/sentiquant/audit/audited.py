"""Shares that rest on an audit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Finding
from sentiquant.analysis.reader import NO_LABEL, Chunk, Reader
from sentiquant.analysis.scorer import ScoredChunk, Scorer, suggesting_a_scale
from sentiquant.analysis.spread import Workers
from sentiquant.audit.matching import Matches, find_rows
from sentiquant.audit.sheet import read_labels
from sentiquant.data.keys import text_keys
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.quantify.correction import Correction
from sentiquant.quantify.estimates import sampling_error, z_score
from sentiquant.quantify.recalibration import AuditSums, Recalibration, label_counts

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class FilledSheet:
    table: pd.DataFrame
    name: str  # what an error calls it
    width: float  # the mean width of intervals to count further labels for

    def __post_init__(self) -> None:
        if not 0 < self.width < 1:
            raise InputError(
                f"--width is a number between 0 and 1, such as 0.1, not {self.width:g}."
            )

    def basis(
        self,
        table: Table,
        columns: Sequence[str],
        scorer: Scorer,
        reader: Reader,
        level: float,
        workers: Workers,
    ) -> "AuditBasis":
        with suggesting_a_scale(scorer):
            labels = read_labels(self.table, scorer.scale, self.name)
        matches = find_rows(labels, table, columns, reader, workers, self.name)
        fresh = ~scorer.has_trained_on(text_keys(matches.rows))
        if not fresh.any():
            raise InputError(
                f"{self.name}: the model trained on all {len(matches.rows):,} labelled rows, so "
                "they can't audit it. Draw a new sheet with `sentiquant audit`."
            )
        return AuditBasis(matches, fresh, scorer, level, self.width)


class AuditBasis:
    """It must be given the chunks in which the matches were found."""

    name: str = "audit"
    quantifier: str | None = None

    def __init__(
        self, matches: Matches, fresh: np.ndarray, scorer: Scorer, level: float, width: float
    ) -> None:
        """`fresh` marks the matched rows that the scorer didn't train on."""
        rows = matches.rows
        y = rows["y"].to_numpy()
        self._truth = scorer.scale.as_shares(y)
        # A row that the model trained on says nothing about its errors on others.
        self._weights = np.where(fresh, rows["weight"], 0.0)
        self.scorer = scorer.taught(
            rows[fresh], self._truth[fresh], label_counts(self._weights[fresh])
        )
        outputs = self.scorer.answer(rows[fresh])

        self._scale, self._level, self._width = scorer.scale, level, width
        self._label_spread = scorer.errors.label_spread if scorer.errors else 1.0
        self._chunk_starts = matches.chunk_starts
        self._positions = rows["position"].to_numpy()
        self._trained_on = int((~fresh).sum())
        self._fresh = int(fresh.sum())
        self._misses = np.abs(outputs.labels - y[fresh])[rows["status"][fresh] != NO_LABEL]
        self._recalibration = Recalibration.fit(
            outputs.probabilities, self._truth[fresh], self._weights[fresh]
        )

    def audited(self, chunk: Chunk) -> np.ndarray:
        start = self._chunk_starts[chunk.first_row]
        return chunk.written[self._positions[self._in_chunk(chunk)] - start]

    def row_sums(self, chunk: ScoredChunk) -> AuditSums:
        probabilities, in_chunk = chunk.outputs.probabilities, self._in_chunk(chunk)
        labelled = np.searchsorted(chunk.answered, self.audited(chunk))

        truth = np.zeros(probabilities.shape)
        truth[labelled] = self._truth[in_chunk]
        weights = np.zeros(len(probabilities))
        weights[labelled] = self._weights[in_chunk]
        return self._recalibration.row_sums(probabilities, truth, weights)

    def estimate(self, sums: AuditSums, effective_rows: np.ndarray) -> Finding:
        correction = Correction(sums)
        estimate = correction.estimate(self._level, self._label_spread)
        # The labels stand for all the rows, so a sample adds only the chance in its predictions.
        chance = sampling_error(estimate.shares, sums.rows, effective_rows, sums.prediction_spread)
        represented = (sums.weights + sums.labelled).sum() / sums.rows.sum()
        notes = self._notes(self._how_to_narrow(correction, chance), represented)
        return Finding(estimate.widened(chance), notes)

    def warning(self, sums: AuditSums) -> str | None:
        return None

    def _in_chunk(self, chunk: Chunk) -> np.ndarray:
        """For each label."""
        positions = self._positions - self._chunk_starts[chunk.first_row]
        return (positions >= 0) & (positions < len(chunk.written))

    def _how_to_narrow(self, correction: Correction, chance: np.ndarray) -> str:
        of_the_sample = 2 * z_score(self._level) * np.sqrt(chance).mean()
        if of_the_sample >= self._width:
            return f"To bring the intervals' mean width to {self._width:g}, raise --sample first."
        width = np.sqrt(self._width**2 - of_the_sample**2)
        if needed := correction.labels_needed(width, self._level):
            return (
                f"About {needed:,} more labels, spread over the groups, would bring the "
                f"intervals' mean width to {self._width:g}."
            )
        return f"The intervals' mean width is within {self._width:g}."

    def _notes(self, how_to_narrow: str, represented: float) -> list[str]:
        holds = "even if these texts differ from the training texts"
        if not self.scorer.validated:
            holds = "however good or bad the answers that it corrects"
        notes = [
            f"The {100 * self._level:g}% intervals rest on an audit of {self._fresh:,} rows, and "
            f"hold {holds}."
        ]
        whose = "column" if self.scorer.answer_column else "model"
        if len(self._misses) and self._scale.ordered:
            notes.append(
                f"The {whose}'s accuracy is {np.mean(self._misses == 0):.1%} on the audit."
            )
        elif len(self._misses):
            notes.append(
                f"The {whose} is off by {self._misses.mean():.3g} on average on the audit."
            )
        notes.append(how_to_narrow)
        if represented < _NEARLY_ALL:
            notes.append(
                f"The labels stand for {represented:.0%} of the rows. The rest are in groups with "
                "no label yet, or trained the model, and are taken to be much like them."
            )
        if self._trained_on:
            notes.append(
                f"The model trained on {self._trained_on:,} more labelled rows. Their labels are "
                "counted, but don't audit it."
            )
        return notes
