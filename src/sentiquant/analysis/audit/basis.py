"""Shares that rest on an audit."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.advice import on_more_labels
from sentiquant.analysis.audit.labels import Labels
from sentiquant.analysis.audit.notes import AuditNotes
from sentiquant.analysis.scan.basis import Basis, GroupEstimates, ScoredChunk
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.data.copies import question_keys
from sentiquant.errors import InputError
from sentiquant.inference.correction import Correction
from sentiquant.inference.estimate import sampling_error, z_score
from sentiquant.inference.recalibration import AuditSums, Recalibration, label_counts
from sentiquant.inference.sums import Sizes
from sentiquant.scales import GuessedScale, Scale
from sentiquant.scales.labels import ratings

AUDIT, PARTLY_AUDITED, NOT_AUDITED = "audit", "partly audited", "not audited"
_NEXT_TO_NONE = 0.02  # of a group's rows; so few can move no share by much
_FEWEST_TO_DOUBT, _MANY_ANSWERS = 20, 0.25  # labels; of the answers for their rows


class AuditBasis(Basis[AuditSums]):
    """Shares that an audit corrects. It needs the same chunks as its labels were found in."""

    name = AUDIT

    def __init__(
        self, labels: Labels, scorer: Scorer, reader: Reader, level: float, width: float
    ) -> None:
        """`width` is the mean width of intervals for which further labels are counted."""
        super().__init__(scorer, level)
        labels = labels._replace(rows=labels.rows[labels.rows["survey_weight"] > 0])
        described, rows = scorer.description, labels.rows
        if rows["y"].isna().all():
            raise InputError(f"{labels.name}: every labelled row has a weight of 0. Label others.")
        if reader.answers:  # the first pass didn't know the column's scale
            rows = reader.answers.parse(rows.set_index("row_number"))
        decided = rows["y"].notna().to_numpy()
        # A row that the model trained on says nothing about its errors on others.
        fresh = ~described.has_trained_on(rows)
        teaching = decided & fresh
        if not teaching.any():
            raise InputError(
                f"{labels.name}: the model trained on all {decided.sum():,} labelled rows, so "
                "they can't audit it. Draw a new sheet with `sentiquant audit`."
            )
        scale = described.scale
        y = rows["y"].fillna(0).to_numpy(int if scale.ordered else float)
        self._truth = scale.as_shares(y) * decided[:, None]
        self._weights = np.where(fresh, rows["weight"], 0.0)
        truth, weights = self._truth[teaching], self._weights[teaching]
        survey_weights = rows["survey_weight"].to_numpy()[teaching]
        self._copied = _copied_texts(rows)

        own, counts = scorer.score(rows), label_counts(weights, survey_weights)
        self._label_map = described.label_map and described.label_map.learn(
            own.probabilities[teaching], truth, counts
        )
        self._scores = scores = self._on_the_scale(own)
        if isinstance(scale, GuessedScale) and not labels.has_a_known_scale:
            _refuse_a_shorter_scale(labels.name, scale, y[teaching], scores.labels[teaching])
        self._recalibration = Recalibration.fit(
            scores.probabilities[teaching], truth, weights, survey_weights
        )
        self._outside = self._sums_outside(rows, scores.probabilities, fresh)

        self._labels, self._width, self.warning = labels, width, labels.warning
        self._label_weights = _mean_weights(truth, counts, survey_weights)
        self._label_spread = 1.0 if scale.ordered else _spread(truth[:, -1], counts)
        where_columns = [name for each in labels.populations for name in each.where.columns]
        self.columns = reader.needed_columns(where_columns)
        has_an_answer = rows["answer"].notna().to_numpy() if reader.answers else True
        misses = np.abs(scores.labels - y)[teaching & has_an_answer]
        self._notes = AuditNotes.of(labels, fresh, misses, described, reader, level)

    def score(self, chunk: Chunk) -> ScoredChunk:
        """The labelled rows were scored already, so only the others are."""
        numbers = self._labels.numbers(self._positions(chunk))
        is_known = numbers >= 0
        others = self._on_the_scale(self.scorer.score(chunk.answered_rows[~is_known]))
        both = others.followed_by(self._scores[numbers[is_known]])
        in_order = both[np.argsort(np.argsort(is_known, kind="stable"))]
        return ScoredChunk.of(chunk, in_order, is_audited=True)

    def audited(self, chunk: Chunk) -> np.ndarray:
        return chunk.answered[self._labels.numbers(self._positions(chunk)) >= 0]

    def row_sums(self, chunk: ScoredChunk) -> AuditSums:
        positions = self._positions(chunk)
        numbers = self._labels.numbers(positions)
        drawn = numbers >= 0
        weights = self._weights[numbers] * drawn
        if len(self._copied):
            # A label holds for its text's copies, which teach nothing more.
            copied = self._copied.index.get_indexer(question_keys(chunk.answered_rows))
            is_copy = (copied >= 0) & ~drawn
            numbers[is_copy] = self._copied.to_numpy()[copied[is_copy]]
            weights[is_copy] = ~self._truth[numbers[is_copy]].any(axis=1)  # "can't tell"
        truth = self._truth[numbers] * (numbers >= 0)[:, None]

        cells = chunk.table.iloc[chunk.answered]
        spoken_for = [each.holds(positions, cells) for each in self._labels.populations]
        unaudited = ~np.any(spoken_for, axis=0)
        return self._recalibration.row_sums(
            chunk.scores.probabilities, truth, weights, unaudited, chunk.survey_weights
        )

    def estimate(self, sums: AuditSums, sizes: Sizes) -> GroupEstimates:
        sums = sums.with_mean_weight_one()
        allowed_for = self._with_mixed_in(sums)
        correction = Correction(allowed_for, self._outside)
        estimate = correction.estimate(self.level, self._label_spread)
        # The labels stand for all the rows, so a sample adds only the chance in its predictions.
        chance = sampling_error(estimate.shares, sizes, sums.prediction_spread)
        of_the_sample = 2 * z_score(self.level) * np.sqrt(chance).mean()
        seen = min(sums.prediction_spread.mean() / self._label_spread, 1)
        advice = partial(
            on_more_labels, correction, allowed_for, self.level, self._width, of_the_sample
        )
        bases, notes = _bases(sums, allowed_for), self._notes.about(sums)
        return GroupEstimates(
            estimate.widened(chance), bases, notes, seen, self._label_weights, advice
        )

    def _on_the_scale(self, own: Scores) -> Scores:
        return self._label_map.apply(own) if self._label_map else own

    def _positions(self, chunk: Chunk) -> np.ndarray:
        """Where the chunk's answered rows are among all the table's written rows."""
        return self._labels.chunk_starts[chunk.first_row] + chunk.answered_places

    def _sums_outside(
        self, rows: pd.DataFrame, probabilities: np.ndarray, fresh: np.ndarray
    ) -> AuditSums | None:
        """The strata that `--where` leaves out, whose rows are taken to be like their labels'."""
        outside = fresh & ~rows["in_part"].to_numpy()
        if not outside.any():
            return None
        probabilities, truth = probabilities[outside], self._truth[outside]
        weights, survey_weights = self._weights[outside], rows["survey_weight"].to_numpy()[outside]
        row_sums = partial(self._recalibration.row_sums, survey_weights=survey_weights)
        drawn = row_sums(probabilities, truth, weights)
        undrawn = row_sums(probabilities, 0 * truth, 0 * weights)
        both = AuditSums.concatenate([drawn, undrawn.scaled((weights - 1).clip(0))])
        return both.by_group(np.tile(pd.factorize(rows["stratum"][outside])[0], 2))

    def _with_mixed_in(self, sums: AuditSums) -> AuditSums:
        """The sums, allowing for any one group to hold all the rows that are mixed in."""
        room = (sums.rows - sums.labelled - sums.undecided - sums.unaudited).clip(0)
        mixed_in = np.minimum(room, self._labels.mixed_in)
        predicted = sums.predicted * (mixed_in / sums.rows)[:, None]
        return replace(
            sums,
            unaudited=sums.unaudited + mixed_in,
            predicted_unaudited=sums.predicted_unaudited + predicted,
        )


def _copied_texts(rows: pd.DataFrame) -> pd.Series:
    """The numbers of the labels that were asked for once for several copies, by their keys."""
    numbers = np.flatnonzero(rows["has_copies"])
    copied = pd.Series(numbers, question_keys(rows.iloc[numbers]))
    return copied[~copied.index.duplicated() & (copied.index != 0)]


def _mean_weights(truth: np.ndarray, counts: np.ndarray, survey_weights: np.ndarray) -> np.ndarray:
    """The mean survey weight of each label's rows. Each label has one usual row more."""
    usual = np.average(survey_weights, weights=counts)
    return (counts * survey_weights @ truth + usual) / (counts @ truth + 1)


def _spread(values: np.ndarray, counts: np.ndarray) -> float:
    """How much labels on a range vary, beside labels at its ends. One more row varies fully."""
    mean = np.average(values, weights=counts)
    most = max(mean * (1 - mean), 1e-12)
    return (counts @ (values - mean) ** 2 / most + 1) / (counts.sum() + 1)


def _refuse_a_shorter_scale(name: str, scale: Scale, y: np.ndarray, answers: np.ndarray) -> None:
    """Labels from 1 to 3 can be read on a scale from 1 to 5, where they mean something else."""
    numbers = ratings(scale.labels)
    highest = numbers[y].max()
    beyond = np.mean(numbers[answers] > highest)
    if len(y) >= _FEWEST_TO_DOUBT and beyond > _MANY_ANSWERS:
        raise InputError(
            f"{name}: no label is above {highest:g}, though {beyond:.0%} of the answers for those "
            f"rows are, so the labels may be on another scale than {scale}. Say which they "
            "are on, as in --scale 1,2,3."
        )


def _bases(sums: AuditSums, with_mixed_in: AuditSums) -> np.ndarray:
    none_audited = sums.unaudited >= (1 - _NEXT_TO_NONE) * sums.rows
    some_unaudited = with_mixed_in.unaudited > _NEXT_TO_NONE * sums.rows
    return np.select([none_audited, some_unaudited], [NOT_AUDITED, PARTLY_AUDITED], AUDIT)
