"""The sentence encoder from which words get their meanings."""

import os
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from sentiquant.errors import InputError, require
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.storage import digest
from sentiquant.text.encoders.frozen import SentenceVectors
from sentiquant.text.encoders.origin import Origin
from sentiquant.text.encoders.pooling import Pooling

ENCODER_VARIABLE, NO_ENCODER = "SENTIQUANT_THEME_ENCODER", "none"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_MOST_TOKENS = 64


class Encoder:
    def __init__(self, name: str, *, cached: bool) -> None:
        origin = Origin.of(name)
        origin.weights(allow_pickle=False)  # now, while it can still be done without
        self.name = name
        has_own_pooling = bool(Pooling.of(origin))
        self._cache = ScoreCache.of(digest("themes", origin.identity(), has_own_pooling), cached)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        rows = pd.DataFrame({"text": pd.array(texts, "str"), "aspect": ""})
        return self._cache.scores(rows, lambda some: self._loaded.transform(some)).astype("f4")

    @cached_property
    def _loaded(self) -> SentenceVectors:
        """It is not loaded if every vector is in the cache."""
        loaded = SentenceVectors(encoder=self.name, precision="int8", max_tokens=_MOST_TOKENS)
        loaded.fit_transform(pd.DataFrame({"text": [""], "aspect": ""}))
        return loaded


def usual_encoder(*, is_english: bool) -> str:
    return SentenceVectors.encoder if is_english else _MULTILINGUAL


def choose_encoder(
    named: str | None, *, is_english: bool, cached: bool
) -> tuple[Encoder | None, str]:
    """An encoder, or else why there is none. One that a user named must load."""
    if named := named or os.environ.get(ENCODER_VARIABLE):
        return (None if named.lower() == NO_ENCODER else Encoder(named, cached=cached)), ""
    try:
        require("transformers", "encoders")
    except InputError:
        return None, ", as the extra `encoders` is not installed"
    usual = usual_encoder(is_english=is_english)
    try:
        return Encoder(usual, cached=cached), ""
    except InputError:
        return None, f", as {usual} could not be downloaded"
