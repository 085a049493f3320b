"""A scorer's metrics on labelled rows."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.labelled_rows import LabelledRows
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.scorers.base import Description, Scorer, score_on_the_scale
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.analysis.scorers.trained import TrainedScorer
from sentiquant.data.rows import one_spelling_each
from sentiquant.errors import InputError
from sentiquant.metrics.rows import score_rows
from sentiquant.metrics.shares import group_means, tally_shares
from sentiquant.quantify.counting import CC, PCC, Outputs
from sentiquant.scales import Scale


class Evaluation(NamedTuple):
    scale: Scale
    metrics: dict[str, dict[str, float]]  # for `model` and any `baseline`
    counts: dict[str, int]  # of the rows scored, those set aside, and those trained on
    notes: list[Note]


def evaluate(labelled: LabelledRows, scorer: Scorer, notes: list[Note]) -> Evaluation:
    described = scorer.description
    answers = {"model": _Answers(described)}
    baseline = None
    if described.predictor and described.predictor.baseline:
        baseline = TrainedScorer.of(described.predictor.baseline)
        answers["baseline"] = _Answers(baseline.description)

    counts, kept = Counter[str](), []
    for chunk in labelled.table.chunks(labelled.needed_columns):
        rows, set_aside = labelled.read(chunk)
        scores = score_on_the_scale(scorer, rows)
        if (unreadable := scores.unanswered).any():
            rows, scores = rows[~unreadable], scores[~unreadable]
            set_aside["unreadable"] = int(unreadable.sum())
        trained_on = int(described.has_trained_on(rows).sum())
        counts.update({"rows": len(rows), **set_aside, "trained_on": trained_on})
        rows = rows.assign(group=one_spelling_each(rows["group"]))
        answers["model"].add(rows, scores)
        if baseline:
            answers["baseline"].add(rows, baseline.score(rows))
        text_hashes = pd.util.hash_array(rows["text"].to_numpy())  # all that a metric needs
        kept.append(rows[["y", "group"]].assign(text=text_hashes))
    if not counts["rows"]:
        raise InputError(
            f"{labelled.table.name}: no row has both a label and a text that can be read."
        )

    metrics = {name: each.metrics(pd.concat(kept)) for name, each in answers.items()}
    return Evaluation(described.scale, metrics, dict(counts), [*notes, *_notes(counts)])


class _Answers:
    """One scorer's labels, and its votes summed by group."""

    def __init__(self, scorer: Description) -> None:
        self._scale = scorer.scale
        self._quantifier: CC = scorer.predictor.quantifier_in_use if scorer.predictor else PCC()
        self._labels: list[np.ndarray] = []
        self._votes: list[pd.DataFrame] = []

    def add(self, rows: pd.DataFrame, scores: Scores) -> None:
        outputs = Outputs(scores.labels, scores.probabilities)
        votes = pd.DataFrame(self._quantifier.votes(outputs))
        self._labels.append(scores.labels)
        self._votes.append(votes.groupby(rows["group"].to_numpy()).sum())

    def metrics(self, rows: pd.DataFrame) -> dict[str, float]:
        """Errors in shares are means over the groups, or of the whole file if it has none."""
        y = rows["y"].to_numpy()
        metrics = score_rows(self._scale, y, np.concatenate(self._labels), rows["text"])
        if self._scale.ordered:
            groups, names = pd.factorize(rows["group"])
            sizes = np.bincount(groups)
            true = group_means(self._scale.as_shares(y), groups)
            votes = pd.concat(self._votes).groupby(level=0).sum().loc[names].to_numpy()
            estimated = self._quantifier.adjust(votes / sizes[:, None])
            metrics |= tally_shares(true, estimated, sizes).scores()
        return metrics


def _notes(counts: Counter[str]) -> list[Note]:
    summary = (
        f"{counts['rows']:,} rows scored; set aside {counts['blank_text']:,} with a blank text "
        f"or a non-answer, and {counts['no_label']:,} with no label"
    )
    doubts = {
        "no_answer": "{:,} rows with no label in the column of answers were set aside.",
        "unreadable": "{:,} texts that the model can't read were set aside.",
        "trained_on": "The model trained on {:,} of these texts, which flatters it.",
    }
    found = [doubt.format(counts[name]) for name, doubt in doubts.items() if counts[name]]
    return [*Kind.READING.notes(summary), *Kind.DOUBT.notes(*found)]
