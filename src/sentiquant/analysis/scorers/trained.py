"""A model that was trained here, as a scorer."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from sentiquant.analysis.notes import Kind
from sentiquant.analysis.scorers.base import Description, Inputs
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.models.base import TextModel
from sentiquant.predictor import Predictor
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.storage import fingerprint
from sentiquant.text.encoders.subwords import Subwords

_SYNTHETIC = "The model was trained on synthetic data, so its answers say little about real texts."


@dataclass(frozen=True)
class TrainedScorer:
    description: Description
    predictor: Predictor

    @classmethod
    def of(cls, predictor: Predictor, name: str = "", cache: ScoreCache | None = None) -> Self:
        description = Description(
            name=name,
            scale=predictor.scale,
            inputs=Inputs(predictor.columns, predictor.uses_aspect, predictor.non_answers),
            gives_probabilities=predictor.gives_probabilities,
            cache=cache,
            predictor=predictor,
            notes=Kind.SYNTHETIC.notes(_SYNTHETIC) if predictor.synthetic else [],
        )
        return cls(description, predictor)

    def score(self, rows: pd.DataFrame) -> Scores:
        predictor, cache = self.predictor, self.description.cache
        raw = cache.scores(rows, predictor.scores) if cache else predictor.scores(rows)
        outputs = predictor.outputs(raw)
        return Scores(outputs.labels, outputs.probabilities, predictor.model.features.unread(rows))


def cache_for(predictor: Predictor, *, on: bool) -> ScoreCache | None:
    """A cache for an encoder. Other models answer about as fast as a cache would."""
    if not _runs_an_encoder(predictor.model):
        return None
    return ScoreCache.of(fingerprint(predictor.model), on, reads_aspect=predictor.uses_aspect)


def _runs_an_encoder(model: TextModel) -> bool:
    members = getattr(model.features, "members", [])
    of_a_text = getattr(model.features, "features", model.features)  # if those are of pairs
    return isinstance(of_a_text, Subwords) or any(map(_runs_an_encoder, members))
