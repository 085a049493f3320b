"""A vector for each text of a sample, such that texts on one subject lie close together."""

import os
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import sparse

from sentiquant.analysis.themes.phrases import Phrases
from sentiquant.errors import InputError, require
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.storage import digest
from sentiquant.text.encoders.frozen import SentenceVectors
from sentiquant.text.encoders.origin import Origin

ENCODER_VARIABLE, NO_ENCODER = "SENTIQUANT_THEME_ENCODER", "none"

_NGRAM_DIMENSIONS, _ENCODER_DIMENSIONS = 20, 40


class NgramVectors:
    """Latent semantic analysis: the main directions of the texts' tf-idf weights."""

    most_texts = 20_000

    def __init__(self, why: str = "") -> None:
        self.description = f"their words and pairs of words{why}"

    def of(self, phrases: Phrases) -> np.ndarray:
        from sklearn.feature_extraction.text import TfidfTransformer

        return _main_directions(
            TfidfTransformer().fit_transform(phrases.present), _NGRAM_DIMENSIONS
        )


class EncoderVectors:
    most_texts = 4_000

    def __init__(self, encoder: str, *, cached: bool) -> None:
        origin = Origin.of(encoder)
        origin.weights(allow_pickle=False)  # now, while n-grams can still take its place
        self.description = f"sentence vectors from {encoder}"
        self._cache = ScoreCache.of(digest("themes", origin.identity()), cached)
        self._encoder = encoder

    def of(self, phrases: Phrases) -> np.ndarray:
        rows = pd.DataFrame({"text": phrases.nameless_texts, "aspect": ""})
        load = cache(partial(_loaded, self._encoder))  # not called if every vector is cached
        vectors = self._cache.scores(rows, lambda some: load().transform(some))
        return _main_directions(vectors - vectors.mean(axis=0), _ENCODER_DIMENSIONS)


Vectors = NgramVectors | EncoderVectors


def choose_vectors(encoder: str | None, *, cached: bool) -> Vectors:
    """An encoder that a user named must load. The usual one gives way to n-grams."""
    encoder = encoder or os.environ.get(ENCODER_VARIABLE)
    if encoder:
        wants_none = encoder.lower() == NO_ENCODER
        return NgramVectors() if wants_none else EncoderVectors(encoder, cached=cached)
    try:
        require("transformers", "encoders")
    except InputError:
        return NgramVectors()
    try:
        return EncoderVectors(SentenceVectors.encoder, cached=cached)
    except InputError:
        return NgramVectors(f", as {SentenceVectors.encoder} could not be downloaded")


def _loaded(encoder: str) -> SentenceVectors:
    vectors = SentenceVectors(encoder=encoder)
    vectors.fit_transform(pd.DataFrame({"text": [""], "aspect": ""}))
    return vectors


def _main_directions(features: np.ndarray | sparse.sparray, most: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    left, sizes, _ = randomized_svd(features, min(most, *features.shape), random_state=0)
    return left * sizes
