"""A model's `ThemeModels`, which are not loaded until they are used. Most commands use none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from sentiquant.analysis.scorers.base import Description, ThemeModels
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.analysis.scorers.trained import TrainedScorer, cache_for
from sentiquant.data.themes import MENTION_SCALE, MENTIONS, SENTIMENT
from sentiquant.errors import InputError
from sentiquant.predictor import Predictor
from sentiquant.scales import Scale, is_same_scale

Opener = Callable[[], tuple[Predictor, str]]  # gives a model, and words that say which it is


@dataclass(frozen=True)
class LazyThemes:
    """Any use loads both models, so that workers who are sent them later need no registry."""

    openers: Mapping[str, Opener]  # by part
    scale: Scale  # of the whole-text model
    cache: bool

    def as_theme_models(self) -> ThemeModels:
        return ThemeModels(_Names(self), _Scorer(self, MENTIONS), _Scorer(self, SENTIMENT))

    @cached_property
    def scorers(self) -> dict[str, TrainedScorer]:
        scorers = {}
        for part, scale in {MENTIONS: MENTION_SCALE, SENTIMENT: self.scale}.items():
            predictor, name = self.openers[part]()
            if not is_same_scale(predictor.scale, scale):
                raise InputError(
                    f"{name} answers on the scale {predictor.scale}, and the themes need {scale}. "
                    "Train it on that scale, and promote it."
                )
            scorers[part] = TrainedScorer.of(predictor, name, cache_for(predictor, on=self.cache))
        return scorers


@dataclass(frozen=True)
class _Scorer:
    themes: LazyThemes
    part: str

    @property
    def description(self) -> Description:
        return self.themes.scorers[self.part].description

    def score(self, rows: pd.DataFrame) -> Scores:
        return self.themes.scorers[self.part].score(rows)


@dataclass(frozen=True)
class _Names(Sequence[str]):
    themes: LazyThemes

    def __getitem__(self, position: Any) -> Any:
        return self._loaded[position]

    def __len__(self) -> int:
        return len(self._loaded)

    @property
    def _loaded(self) -> list[str]:
        return self.themes.scorers[MENTIONS].predictor.themes or []
