"""A scorer gives rows their labels. It has a description and one method."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from sentiquant.analysis.notes import Note
from sentiquant.analysis.scorers.answer_column import AnswerColumn
from sentiquant.analysis.scorers.label_map import LabelMap
from sentiquant.analysis.scorers.llm.asking import Llm
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.data.keys import text_keys
from sentiquant.errors import InputError, OffTheScaleError
from sentiquant.predictor import Predictor
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.scales import Scale


@dataclass(frozen=True)
class Inputs:
    """What a scorer reads of a table, unless a user says otherwise."""

    columns: Mapping[str, str]  # by role: `text`, `label`, and perhaps `aspect` and `group`
    uses_aspect: bool = False
    non_answers: Sequence[str] | None = None  # texts that count as blank; None is the usual list
    answer_column: AnswerColumn | None = None  # if its answers are in the table


TEXTS = Inputs({"text": "text", "label": "label"})


class ThemeModels(NamedTuple):
    """Two models that were trained on coded themes. Each takes a theme's name as its aspect."""

    names: Sequence[str]
    mentions: "Scorer"  # its last label says that the text mentions the theme
    sentiment: "Scorer"  # toward a theme that the text mentions


@dataclass(frozen=True, kw_only=True)
class Description:
    name: str  # a few words for a message
    scale: Scale  # the one that its answers are reported on
    inputs: Inputs = TEXTS
    gives_probabilities: bool = True  # if not, its probabilities only repeat its labels
    label_map: LabelMap | None = None  # from its own labels to the scale, if it has its own
    cache: ScoreCache | None = None  # the score cache, or None for a fast scorer
    llm: Llm | None = None  # if texts are sent to one
    predictor: Predictor | None = None  # if it is a model that was trained here
    theme_models: ThemeModels | None = None  # if those were trained beside it
    notes: Sequence[Note] = ()

    def has_trained_on(self, rows: pd.DataFrame) -> np.ndarray:
        if not self.predictor:
            return np.zeros(len(rows), dtype=bool)
        return self.predictor.has_trained_on(text_keys(rows))

    def lacks(self, rows: pd.DataFrame) -> np.ndarray:
        """Which rows a slow scorer has no answer for yet. An LLM also keeps its own in memory."""
        assert self.cache
        return self.llm.lacks(rows) if self.llm else ~self.cache.holds(rows)


class Scorer(Protocol):
    @property
    def description(self) -> Description: ...

    def score(self, rows: pd.DataFrame) -> Scores:
        """`rows` have the columns `text` and `aspect`, and those of any `AnswerColumn`."""


def score_on_the_scale(scorer: Scorer, rows: pd.DataFrame) -> Scores:
    scores, label_map = scorer.score(rows), scorer.description.label_map
    return label_map.apply(scores) if label_map else scores


@contextmanager
def suggesting_a_scale(description: Description) -> Iterator[None]:
    """Add advice to an error about a user's labels, if the scorer can take another scale."""
    try:
        yield
    except OffTheScaleError as error:
        if description.predictor:
            raise
        raise InputError(
            f'{error} To name your own labels, list them in order, as in --scale "bad,ok,good".'
        ) from None
