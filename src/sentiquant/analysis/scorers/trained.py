"""A trained model whose encoder goes over no text twice."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from sentiquant.models.base import TextModel
from sentiquant.predictor import Predictor
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.storage import fingerprint
from sentiquant.text.encoders.subwords import Subwords


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _CachedPredictor(Predictor):
    score_cache: ScoreCache

    @property
    def cache(self) -> ScoreCache:
        return self.score_cache

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        return self.score_cache.scores(rows, super().scores)


def with_cache(predictor: Predictor, *, on: bool) -> Predictor:
    """Other models answer about as fast as a cache would."""
    if not _runs_an_encoder(predictor.model):
        return predictor
    cache = ScoreCache.of(fingerprint(predictor.model), on, reads_aspect=predictor.uses_aspect)
    parts = {field.name: getattr(predictor, field.name) for field in fields(predictor)}
    return _CachedPredictor(**parts, score_cache=cache)


def _runs_an_encoder(model: TextModel) -> bool:
    members = getattr(model.features, "members", [])
    return isinstance(model.features, Subwords) or any(map(_runs_an_encoder, members))
