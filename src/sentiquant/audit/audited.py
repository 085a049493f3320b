"""Shares that rest on an audit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.basis import Finding
from sentiquant.analysis.reader import Reader
from sentiquant.analysis.scorer import ScoredChunk, Scorer
from sentiquant.analysis.spread import Workers
from sentiquant.audit.matching import Matches, find_rows
from sentiquant.audit.sheet import read_labels
from sentiquant.data.keys import text_keys
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.quantify.correction import Correction
from sentiquant.quantify.recalibration import AuditSums, Recalibration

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
        outputs = scorer.answer(rows[fresh])

        self._scale, self._level, self._width = scorer.scale, level, width
        self._label_spread = scorer.errors.label_spread if scorer.errors else 1.0
        self._chunk_starts = matches.chunk_starts
        self._positions = rows["position"].to_numpy()
        self._truth = scorer.scale.as_shares(y)
        # A row that the model trained on says nothing about its errors on others.
        self._weights = np.where(fresh, rows["weight"], 0.0)
        self._trained_on = int((~fresh).sum())
        self._misses = np.abs(outputs.labels - y[fresh])
        self._recalibration = Recalibration.fit(
            outputs.probabilities, self._truth[fresh], self._weights[fresh]
        )

    def row_sums(self, chunk: ScoredChunk) -> AuditSums:
        probabilities = chunk.outputs.probabilities
        positions = self._positions - self._chunk_starts[chunk.first_row]
        in_chunk = (positions >= 0) & (positions < len(chunk.written))
        labelled = np.searchsorted(chunk.answered, chunk.written[positions[in_chunk]])

        truth = np.zeros(probabilities.shape)
        truth[labelled] = self._truth[in_chunk]
        weights = np.zeros(len(probabilities))
        weights[labelled] = self._weights[in_chunk]
        return self._recalibration.row_sums(probabilities, truth, weights)

    def estimate(self, sums: AuditSums) -> Finding:
        correction = Correction(sums)
        needed = correction.labels_needed(self._width, self._level)
        represented = (sums.weights + sums.labelled).sum() / sums.rows.sum()
        notes = self._notes(needed, represented)
        return Finding(correction.estimate(self._level, self._label_spread), notes)

    def warning(self, sums: AuditSums) -> str | None:
        return None

    def _notes(self, labels_needed: int, represented: float) -> list[str]:
        notes = [
            f"The {100 * self._level:g}% intervals rest on an audit of {len(self._misses):,} rows, "
            "and hold even if these texts differ from the training texts."
        ]
        if self._scale.ordered:
            notes.append(f"The model's accuracy is {np.mean(self._misses == 0):.1%} on the audit.")
        else:
            notes.append(f"The model is off by {self._misses.mean():.3g} on average on the audit.")
        if labels_needed:
            notes.append(
                f"About {labels_needed:,} more labels, spread over the groups, would bring the "
                f"intervals' mean width to {self._width:g}."
            )
        else:
            notes.append(f"The intervals' mean width is within {self._width:g}.")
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
