"""Shares that rest on an audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.column import AuditColumn
from sentiquant.analysis.audit.filled import FilledSheets
from sentiquant.analysis.audit.labels import Labels
from sentiquant.analysis.audit.notes import AuditNotes, how_to_narrow
from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.analysis.bases.base import Finding
from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.reader import NO_LABEL, Chunk, Reader
from sentiquant.analysis.scan.workers import Workers
from sentiquant.analysis.scorers.base import ScoredChunk, Scorer, suggesting_a_scale
from sentiquant.data.keys import text_keys
from sentiquant.errors import InputError
from sentiquant.files.source import Table
from sentiquant.inference.correction import Correction
from sentiquant.inference.estimate import checked_width, sampling_error, z_score
from sentiquant.inference.recalibration import AuditSums, Recalibration, label_counts
from sentiquant.scales import GuessedScale, Label
from sentiquant.scales.labels import ratings

AUDIT, PARTLY_AUDITED, NOT_AUDITED = "audit", "partly audited", "not audited"
_NEXT_TO_NONE = 0.02  # of a group's rows; so few can move no share by much
_FEWEST_TO_DOUBT, _MANY_ANSWERS = 20, 0.25  # labels; of the answers for their rows


@dataclass(frozen=True)
class UsersAudit:
    """See `analysis.basis.Audit`."""

    source: FilledSheets | AuditColumn
    width: float  # the mean width of intervals to count further labels for

    def __post_init__(self) -> None:
        checked_width(self.width)

    def basis(
        self,
        table: Table,
        grouping: Grouping,
        scorer: Scorer,
        reader: Reader,
        level: float,
        workers: Workers,
    ) -> "AuditBasis":
        with suggesting_a_scale(scorer):
            labels = self.source.find(table, scorer, reader, grouping.by, workers)
        return AuditBasis(labels, scorer, reader, level, self.width)


def chosen_audit(
    sheets: Sequence[Sheet], column: str | None, width: float, missing: Sequence[Label] = ()
) -> UsersAudit | None:
    if sheets and column:
        raise InputError("Give only one of --audit and --audit-column.")
    if column:
        return UsersAudit(AuditColumn(column, missing), width)
    return UsersAudit(FilledSheets(sheets), width) if sheets else None


class AuditBasis:
    """It must be given the chunks in which the labels were found."""

    name: str = AUDIT
    quantifier: str | None = None

    def __init__(
        self, labels: Labels, scorer: Scorer, reader: Reader, level: float, width: float
    ) -> None:
        rows, scale = labels.rows, scorer.scale
        decided = rows["y"].notna().to_numpy()
        # A row that the model trained on says nothing about its errors on others.
        fresh = ~scorer.has_trained_on(text_keys(rows))
        teaching = decided & fresh
        if not teaching.any():
            raise InputError(
                f"{labels.name}: the model trained on all {decided.sum():,} labelled rows, so "
                "they can't audit it. Draw a new sheet with `sentiquant audit`."
            )
        y = rows["y"].fillna(0).to_numpy(int if scale.ordered else float)
        self._truth = scale.as_shares(y) * decided[:, None]
        self._weights = np.where(fresh, rows["weight"], 0.0)
        truth, weights = self._truth[teaching], self._weights[teaching]
        if isinstance(scale, GuessedScale) and not labels.has_a_known_scale:
            _refuse_a_shorter_scale(labels.name, y[teaching], scorer, rows[teaching])
        self.scorer = scorer.taught(rows[teaching], truth, label_counts(weights))
        outputs = self.scorer.answer(rows)
        self._recalibration = Recalibration.fit(outputs.probabilities[teaching], truth, weights)
        self._outside = self._sums_outside(rows, outputs.probabilities, fresh)

        self._level, self._width = level, width
        self._label_spread = scorer.errors.label_spread if scorer.errors else 1.0
        self._chunk_starts, self._positions = labels.chunk_starts, rows["position"].to_numpy()
        self._populations, self._strangers = labels.populations, labels.strangers
        self.warning = labels.warning
        where_columns = [name for each in labels.populations for name in each.where.columns]
        self.columns = reader.needed_columns(where_columns)
        misses = np.abs(outputs.labels - y)[teaching & (rows["status"] != NO_LABEL)]
        self._notes = AuditNotes.of(labels, fresh, misses, self.scorer, reader, level)

    def audited(self, chunk: Chunk) -> np.ndarray:
        return chunk.written[self._label_numbers(chunk) >= 0]

    def row_sums(self, chunk: ScoredChunk) -> AuditSums:
        answered = np.searchsorted(chunk.written, chunk.answered)
        numbers = self._label_numbers(chunk)[answered]
        drawn = numbers >= 0
        truth = self._truth[numbers] * drawn[:, None]
        weights = self._weights[numbers] * drawn

        positions = self._chunk_starts[chunk.first_row] + chunk.places[answered]
        cells = chunk.table.iloc[chunk.answered]
        unaudited = ~np.any([each.holds(positions, cells) for each in self._populations], axis=0)
        return self._recalibration.row_sums(chunk.outputs.probabilities, truth, weights, unaudited)

    def estimate(self, sums: AuditSums, effective_rows: np.ndarray) -> Finding:
        allowed_for = self._with_strangers(sums)
        correction = Correction(allowed_for, self._outside)
        estimate = correction.estimate(self._level, self._label_spread)
        # The labels stand for all the rows, so a sample adds only the chance in its predictions.
        chance = sampling_error(estimate.shares, sums.rows, effective_rows, sums.prediction_spread)
        of_the_sample = 2 * z_score(self._level) * np.sqrt(chance).mean()
        needed = None
        if of_the_sample < self._width:
            width = np.sqrt(self._width**2 - of_the_sample**2)
            needed = correction.labels_needed(width, self._level)
        advice = how_to_narrow(allowed_for, self._width, needed, of_the_sample)
        notes = self._notes.about(sums, advice)
        return Finding(estimate.widened(chance), notes, _bases(sums, allowed_for), needed)

    def given(self, whole: AuditSums) -> Self:
        return self

    def _label_numbers(self, chunk: Chunk) -> np.ndarray:
        """For each written row, or -1."""
        positions = self._chunk_starts[chunk.first_row] + chunk.places
        numbers = np.searchsorted(self._positions, positions).clip(max=len(self._positions) - 1)
        return np.where(self._positions[numbers] == positions, numbers, -1)

    def _sums_outside(
        self, rows: pd.DataFrame, probabilities: np.ndarray, fresh: np.ndarray
    ) -> AuditSums | None:
        """The strata that `--where` leaves out, whose rows are taken to be like their labels'."""
        outside = fresh & ~rows["in_part"].to_numpy()
        if not outside.any():
            return None
        probabilities, truth = probabilities[outside], self._truth[outside]
        weights = self._weights[outside]
        drawn = self._recalibration.row_sums(probabilities, truth, weights)
        undrawn = self._recalibration.row_sums(probabilities, 0 * truth, 0 * weights)
        both = AuditSums.concatenate([drawn, undrawn.scaled((weights - 1).clip(0))])
        return both.by_group(np.tile(pd.factorize(rows["stratum"][outside])[0], 2))

    def _with_strangers(self, sums: AuditSums) -> AuditSums:
        """Any one group may hold them all."""
        room = (sums.rows - sums.labelled - sums.undecided - sums.unaudited).clip(0)
        strangers = np.minimum(room, self._strangers)
        predicted = sums.predicted * (strangers / sums.rows)[:, None]
        return replace(
            sums,
            unaudited=sums.unaudited + strangers,
            predicted_unaudited=sums.predicted_unaudited + predicted,
        )


def _refuse_a_shorter_scale(name: str, y: np.ndarray, scorer: Scorer, rows: pd.DataFrame) -> None:
    """Labels from 1 to 3 can be read on a scale from 1 to 5, where they mean something else."""
    numbers = ratings(scorer.scale.labels)
    highest = numbers[y].max()
    beyond = np.mean(numbers[scorer.answer(rows).labels] > highest)
    if len(y) >= _FEWEST_TO_DOUBT and beyond > _MANY_ANSWERS:
        raise InputError(
            f"{name}: no label is above {highest:g}, though {beyond:.0%} of the answers for those "
            f"rows are, so the labels may be on another scale than {scorer.scale}. Say which they "
            "are on, as in --scale 1,2,3."
        )


def _bases(sums: AuditSums, with_strangers: AuditSums) -> np.ndarray:
    none_audited = sums.unaudited >= (1 - _NEXT_TO_NONE) * sums.rows
    some_unaudited = with_strangers.unaudited > _NEXT_TO_NONE * sums.rows
    return np.select([none_audited, some_unaudited], [NOT_AUDITED, PARTLY_AUDITED], AUDIT)
