"""One pass over the labelled rows, which keeps a few numbers of each row and of its answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.evaluation.entrants import Entrant, trained_on
from sentiquant.analysis.evaluation.rows import Labelled
from sentiquant.analysis.evaluation.savings import Sample
from sentiquant.analysis.evaluation.speed import Stopwatch
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.data.copies import copy_keys, keys_of
from sentiquant.data.rows import one_spelling_each
from sentiquant.metrics.shares import tally_shares
from sentiquant.quantify.counting import PCC, Outputs
from sentiquant.text.unread import Unread


class Reply(NamedTuple):
    """What a scorer says of a chunk's rows."""

    own: Scores  # in its own labels
    scores: Scores  # on the scale
    unanswered: np.ndarray


class Answers:
    """One scorer's labels, and its votes summed by group."""

    def __init__(self, entrant: Entrant) -> None:
        self.entrant, self.stopwatch = entrant, Stopwatch(entrant.scorer)
        self.described = entrant.scorer.description
        predictor = self.described.predictor
        self._quantifier = predictor.quantifier_in_use if predictor else PCC()
        self._labels: list[np.ndarray] = []
        self._votes: list[pd.DataFrame] = []
        self.taught_rows = 0  # for which a student learnt its teacher's answer

    @property
    def labels(self) -> np.ndarray:
        """NaN for a row that it left unanswered."""
        return np.concatenate(self._labels)

    def ask(self, labelled: Labelled) -> Reply:
        rows = self.entrant.rows_to_score(labelled)
        own, label_map = self.stopwatch.score(rows), self.described.label_map
        if predictor := self.described.predictor:
            self.taught_rows += int(predictor.model.was_taught_on(rows).sum())
        unanswered = own.unanswered
        if "answer" in rows:
            unanswered = rows["answer"].isna().to_numpy()
        return Reply(own, label_map.apply(own) if label_map else own, unanswered)

    def add(self, rows: pd.DataFrame, reply: Reply, kept: np.ndarray) -> None:
        scores = reply.scores
        self._labels.append(np.where(reply.unanswered, np.nan, scores.labels)[kept])
        if self.described.scale.ordered:
            weights = rows["weight"].to_numpy() * (kept & ~reply.unanswered)
            votes = self._quantifier.votes(Outputs(scores.labels, scores.probabilities))
            weighted = np.column_stack([votes, np.ones(len(rows))]) * weights[:, None]
            self._votes.append(pd.DataFrame(weighted).groupby(rows["group"].to_numpy()).sum())

    def share_errors(self, rows: pd.DataFrame) -> dict[str, float]:
        """Means over the groups. As in `quantify`, the shares are those of the answered rows."""
        scale = self.described.scale
        if not scale.ordered:
            return {}
        groups, names = pd.factorize(rows["group"])
        true = np.zeros((len(names), len(scale)))
        np.add.at(true, (groups, rows["y"]), rows["weight"])
        sums = pd.concat(self._votes).groupby(level=0).sum().loc[names].to_numpy()
        votes, weights = sums[:, :-1], sums[:, -1:]
        even = np.full(votes.shape, 1 / votes.shape[1])
        estimated = self._quantifier.adjust(np.divide(votes, weights, even, where=weights > 0))
        true /= true.sum(axis=1, keepdims=True)
        return tally_shares(true, estimated, np.bincount(groups)).scores()


class Answered(NamedTuple):
    # Those that some scorer answered: each one's `y` and `weight`, whether a scorer `trained_on`
    # it, and hashes of its `text`, its `group`, and the `unit` that it is redrawn with.
    rows: pd.DataFrame
    answers: list[Answers]
    baseline: Answers | None
    sample: Sample  # of the rows that no scorer trained on, answered or not
    counts: dict[str, int]  # of the rows scored, those set aside, and those trained on


def answer_all(
    chunks: Iterable[Labelled], entrants: Sequence[Entrant], baseline: Entrant | None
) -> Answered:
    """Among several scorers, rows that one trained on are set aside."""
    answers, of_baseline = list(map(Answers, entrants)), Answers(baseline) if baseline else None
    described = [each.described for each in answers]
    counts, kept_rows, sample, seen = Counter[str](rows=0), [], None, 0
    for labelled in chunks:
        counts.update(labelled.set_aside)
        is_trained_on = trained_on(described, labelled.rows)
        if len(answers) > 1:
            counts["trained_on"] += int(is_trained_on.sum())
            labelled, is_trained_on = labelled.without(is_trained_on), is_trained_on[~is_trained_on]
        if labelled.rows.empty:
            continue
        rows = _in_numbers(labelled.rows, seen).assign(trained_on=is_trained_on)
        seen += len(rows)

        replies = [each.ask(labelled) for each in answers]
        kept = ~np.all([reply.unanswered for reply in replies], axis=0)
        for each, reply in zip(answers, replies, strict=True):
            each.add(rows, reply, kept)
        if of_baseline:
            of_baseline.add(rows, of_baseline.ask(labelled), kept)
        kept_rows.append(rows[kept].drop(columns="lot"))
        more = Sample(rows, [reply.own.probabilities for reply in replies])[~is_trained_on]
        sample = (sample + more if sample else more).thinned()

        unreadable = np.all([reply.own.unread == Unread.MOST for reply in replies], axis=0)
        no_answer = int((~kept & ~unreadable).sum())
        if no_answer or any(each.inputs.answer_column for each in described):
            counts["no_answer"] += no_answer
        if unreadable.any():
            counts["unreadable"] += int(unreadable.sum())
        counts.update(rows=int(kept.sum()), trained_on=int((is_trained_on & kept).sum()))
    all_rows = pd.concat(kept_rows, ignore_index=True) if kept_rows else pd.DataFrame()
    return Answered(all_rows, answers, of_baseline, sample or Sample(all_rows, []), dict(counts))


def _in_numbers(rows: pd.DataFrame, start: int) -> pd.DataFrame:
    """A text's copies and aspects are one unit. Rows that only say "Good" are not copies."""
    texts, copies = keys_of(rows["text"]), copy_keys(rows["text"])
    lots = pd.util.hash_array(np.arange(start, start + len(rows)))
    return rows[["y", "weight"]].assign(
        text=texts,
        group=keys_of(one_spelling_each(rows["group"])),
        unit=np.where(copies != 0, copies, np.where(rows["aspect"] != "", texts, lots)),
        lot=lots,
    )
