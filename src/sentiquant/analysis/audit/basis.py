"""Shares that rest on an audit."""

from functools import partial

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.corrector import AUDIT, Corrector
from sentiquant.analysis.audit.labels import Labels
from sentiquant.analysis.audit.notes import AuditNotes
from sentiquant.analysis.scan.basis import Basis, GroupEstimates, ScoredChunk
from sentiquant.analysis.scan.reader import Chunk, Reader
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.errors import InputError
from sentiquant.inference.recalibration import AuditSums, label_counts
from sentiquant.inference.sums import Sizes
from sentiquant.scales import GuessedScale, Scale
from sentiquant.scales.labels import ratings

_FEWEST_TO_DOUBT, _MANY_ANSWERS = 20, 0.25  # labels; of the answers for their rows


class AuditBasis(Basis[AuditSums]):
    """Shares that an audit corrects. It needs the same chunks as its labels were found in."""

    name = AUDIT

    def __init__(
        self, labels: Labels, scorer: Scorer, reader: Reader, level: float, width: float
    ) -> None:
        """`width` is the mean width of intervals for which further labels are counted."""
        super().__init__(scorer, level)
        labels = labels.with_a_weight()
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
        truth = scale.as_shares(y) * decided[:, None]
        counts = label_counts(*(rows[c].to_numpy()[teaching] for c in ("weight", "survey_weight")))

        own = scorer.score(rows)
        self._label_map = described.label_map and described.label_map.learn(
            own.probabilities[teaching], truth[teaching], counts
        )
        self._scores = scores = self._on_the_scale(own)
        if isinstance(scale, GuessedScale) and not labels.has_a_known_scale:
            _refuse_a_shorter_scale(labels.name, scale, y[teaching], scores.labels[teaching])
        self._corrector = Corrector(labels, truth, scores.probabilities, fresh, width)

        self._labels, self.warning = labels, labels.warning
        self._label_spread = 1.0 if scale.ordered else _spread(truth[teaching, -1], counts)
        where_columns = [name for each in labels.populations for name in each.where.columns]
        self.columns = reader.needed_columns(where_columns)
        has_an_answer = rows["answer"].notna().to_numpy() if reader.answers else True
        misses = np.abs(scores.labels - y)[teaching & has_an_answer & ~scores.unanswered]
        self._notes = AuditNotes.of(labels, fresh, misses, described, reader, level)

    def score(self, chunk: Chunk) -> ScoredChunk:
        """The labelled rows were scored already, so only the others are."""
        numbers = self._labels.numbers(self._labels.positions(chunk))
        is_known = numbers >= 0
        others = self._on_the_scale(self.scorer.score(chunk.answered_rows[~is_known]))
        both = others.followed_by(self._scores[numbers[is_known]])
        in_order = both[np.argsort(np.argsort(is_known, kind="stable"))]
        return ScoredChunk.of(chunk, in_order, is_audited=True)

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        return self._on_the_scale(self.scorer.score(rows)).probabilities

    def recalibrated(self, probabilities: np.ndarray) -> np.ndarray:
        return self._corrector.recalibration.apply(probabilities)

    def audited(self, chunk: Chunk) -> np.ndarray:
        return chunk.answered[self._labels.numbers(self._labels.positions(chunk)) >= 0]

    def row_sums(self, chunk: ScoredChunk) -> AuditSums:
        return self._corrector.row_sums(self._labels.locate(chunk), chunk.scores.probabilities)

    def estimate(self, sums: AuditSums, sizes: Sizes) -> GroupEstimates:
        found = self._corrector.estimate(sums, sizes, self.level, self._label_spread)
        assert found.advice
        return found._replace(
            notes=self._notes.about(sums.with_mean_weight_one()),
            advice=partial(found.advice, of_shares=self.scorer.description.scale.ordered),
        )

    def _on_the_scale(self, own: Scores) -> Scores:
        return self._label_map.apply(own) if self._label_map else own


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
