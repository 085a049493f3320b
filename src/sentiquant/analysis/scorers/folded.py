"""A scorer of which nothing is known but its answers, which are on a scale of its own."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.scorers.answer_column import AnswerColumn
from sentiquant.analysis.scorers.label_map import learn_fold
from sentiquant.errors import InputError
from sentiquant.quantify.counting import CC, PCC, Outputs
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.scales import Scale


class OwnAnswers(NamedTuple):
    """Both are shaped (rows, own labels)."""

    probabilities: np.ndarray
    stated: np.ndarray  # what a row's single label is chosen from


class Rater(Protocol):
    @property
    def names(self) -> list[str]:
        """Of its own labels."""

    @property
    def description(self) -> str: ...

    @property
    def gives_probabilities(self) -> bool: ...

    @property
    def answer_column(self) -> AnswerColumn | None: ...

    @property
    def cache(self) -> ScoreCache | None: ...

    def answer(self, rows: pd.DataFrame) -> OwnAnswers: ...

    def unread(self, rows: pd.DataFrame) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class FoldedScorer:
    """See `analysis.scorer.Scorer`."""

    rater: Rater
    scale: Scale
    named_fold: np.ndarray | None  # none if its labels' names don't tell what they mean
    columns: dict[str, str]
    learnt_fold: np.ndarray | None = None
    doubt: str = ""  # with no named fold: why, and what to do

    counting: ClassVar[CC] = PCC()
    validated: ClassVar[bool] = False
    uses_aspect: ClassVar[bool] = False
    non_answers: ClassVar[None] = None
    errors: ClassVar[None] = None
    drift: ClassVar[None] = None
    baseline: ClassVar[None] = None

    @property
    def gives_probabilities(self) -> bool:
        return self.rater.gives_probabilities and self.scale.ordered

    @property
    def answer_column(self) -> AnswerColumn | None:
        return self.rater.answer_column

    @property
    def cache(self) -> ScoreCache | None:
        return self.rater.cache

    def answer(self, rows: pd.DataFrame) -> Outputs:
        folds = [fold for fold in (self.named_fold, self.learnt_fold) if fold is not None]
        if not folds:
            raise InputError(self.doubt)
        own = self.rater.answer(rows)
        # Labels keep to the names, so that an audit's accuracy is not that of its own fit.
        stated, probabilities = own.stated @ folds[0], own.probabilities @ folds[-1]
        labels = stated.argmax(axis=1) if self.scale.ordered else self.scale.figures(stated)[:, 0]
        return Outputs(labels, probabilities)

    def taught(self, rows: pd.DataFrame, truth: np.ndarray, counts: np.ndarray) -> Self:
        own = self.rater.answer(rows).probabilities
        start = self.named_fold
        if start is None:
            start = np.full((own.shape[1], truth.shape[1]), 1 / truth.shape[1])
        return replace(self, learnt_fold=learn_fold(start, own, truth, counts))

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        return self.rater.unread(rows)

    def explain(self, rows: pd.DataFrame, labels: np.ndarray) -> list[str]:
        raise InputError(
            "Only a linear model of n-grams can be explained by its words. Drop --explain."
        )

    def has_trained_on(self, text_keys: np.ndarray) -> np.ndarray:
        return np.zeros(len(text_keys), dtype=bool)


def unknown_order(names: list[str]) -> str:
    return (
        f"The names of this model's labels don't tell their order: {', '.join(names)}. Look them "
        "up on its page, and list these very names with --scale, from the most negative to the "
        "most positive. Or give your own --scale with an --audit, which learns what they mean."
    )
