"""Finding themes in a sample: phrases whose texts are alike are clustered by those texts."""

import warnings
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from sentiquant.analysis.themes.encoder import Encoder
from sentiquant.analysis.themes.parts import Parts
from sentiquant.analysis.themes.phrases import Phrases
from sentiquant.analysis.themes.subjects import say_too_little
from sentiquant.analysis.themes.vectors import WordVectors, main_directions
from sentiquant.analysis.themes.words import Words

_FEWEST_TEXTS = 20
_TELLING_SHARE = 0.42  # of all uses of phrases; those with the most coherent texts tell a theme
_SURELY_TELLING = 0.35  # a coherence that is enough in any case
_NEAR_ITS_THEME, _SAME_THEME = 0.6, 0.7  # cosines
_PHRASES_A_THEME, _PHRASES_A_NAME = 20, 3
_MOSTLY = 0.6  # of a word's uses; `customer service` then names a theme better than `service`
_SEVERAL_THEMES = 3
_RESTARTS = 20
_OF_AN_ENCODER, _OF_PHRASES = 40, 20  # dimensions
_OF_THE_REST = 0.5


def find_themes(
    parts: Parts,
    words: Words,
    names: pd.DataFrame,
    vectors: WordVectors,
    encoder: Encoder | None,
    count: int,
) -> dict[str, list[str]]:
    """At most `count` themes, the largest first.

    `words` are those of the parts, and `names` are those of each text's groups.
    """
    if len(parts.starts) < _FEWEST_TEXTS:
        return {}
    phrases = Phrases.of(words.with_fragments_joined(), names.iloc[parts.rows])
    if len(phrases.spellings) < 2:
        return {}
    if encoder:
        part_vectors = vectors.of(vectors.weights(words, without=phrases.names))
        mean = part_vectors.mean(axis=0)
        phrases = phrases.without(say_too_little(phrases.spellings, phrases.stems, mean, encoder))
        part_vectors = (part_vectors - mean) @ main_directions(part_vectors - mean, _OF_AN_ENCODER)
    else:  # with no meanings to go by, a first try shows which words are catch-alls
        first_try = _themes(phrases, _latent_vectors(phrases), parts, count)
        phrases = phrases.without(_are_catch_alls(phrases, first_try))
        part_vectors = _latent_vectors(phrases)
    return {
        _name(members, phrases): [phrases.spellings[each] for each in members]
        for members in _themes(phrases, part_vectors, parts, count)
    }


def _latent_vectors(phrases: Phrases) -> np.ndarray:
    """A vector for each part, by latent semantic analysis."""
    weights = TfidfTransformer().fit_transform(phrases.present)
    return weights @ main_directions(weights, _OF_PHRASES)


def _themes(
    phrases: Phrases, part_vectors: np.ndarray, parts: Parts, count: int
) -> list[np.ndarray]:
    """The positions of each theme's phrases."""
    in_context = _in_context(part_vectors - part_vectors.mean(axis=0), parts)
    totals, counts = phrases.present.T @ in_context, phrases.counts
    # The mean cosine between two parts that have the phrase.
    coherence = ((totals**2).sum(axis=1) - counts) / (counts * (counts - 1))

    telling = _telling(coherence, counts) if len(counts) else counts.astype(int)
    weights = (counts * coherence)[telling]
    clusters = _clusters(normalize(totals[telling]), weights, count) if len(telling) else []
    return [telling[members] for members in clusters]


def _are_catch_alls(phrases: Phrases, themes: list[np.ndarray]) -> np.ndarray:
    """Which phrases are one word that several themes use, such as "flight"."""
    themes_with: Counter[str] = Counter()
    for members in themes:
        themes_with.update({word for each in members for word in phrases.stems[each]})
    shared = [{word} for word, count in themes_with.items() if count >= _SEVERAL_THEMES]
    return np.array([own in shared for own in phrases.stems], dtype=bool)


def _in_context(vectors: np.ndarray, parts: Parts) -> np.ndarray:
    """Each part's vector with some of the rest of its text, at unit length."""
    others = (parts.counts[parts.rows, None] - 1).clip(1)
    return normalize(vectors + _OF_THE_REST * (parts.total(vectors)[parts.rows] - vectors) / others)


def _telling(coherence: np.ndarray, counts: np.ndarray) -> np.ndarray:
    least = np.quantile(coherence, 1 - _TELLING_SHARE, weights=counts, method="inverted_cdf")
    return np.flatnonzero((coherence >= min(least, _SURELY_TELLING)) & (coherence > 0))


def _clusters(points: np.ndarray, weights: np.ndarray, count: int) -> list[np.ndarray]:
    """The positions of each cluster's members, the most telling first."""
    means = KMeans(min(count, len(points)), n_init=_RESTARTS, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # equal points
        cluster = means.fit_predict(points, sample_weight=weights)
    _, cluster = np.unique(cluster, return_inverse=True)
    if cluster.max() > 0:  # asked for too many, k-means cuts a theme in parts
        joining = AgglomerativeClustering(
            None, metric="cosine", linkage="average", distance_threshold=1 - _SAME_THEME
        )
        cluster = joining.fit_predict(_centres(points, weights, cluster))[cluster]

    clusters = []
    for number, centre in enumerate(_centres(points, weights, cluster)):
        members = np.flatnonzero(cluster == number)
        nearness = points[members] @ centre
        order = np.argsort(-weights[members] * nearness**2, kind="stable")
        near = order[nearness[order] >= _NEAR_ITS_THEME]
        if len(near):
            clusters.append(members[near[:_PHRASES_A_THEME]])
    return sorted(clusters, key=lambda members: -weights[members].sum())


def _centres(points: np.ndarray, weights: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """The clusters' centres, at unit length. Those of k-means are wrong if one is empty."""
    members = np.eye(cluster.max() + 1)[cluster]
    return normalize((members.T * weights) @ points)


def _name(members: np.ndarray, phrases: Phrases) -> str:
    """A theme's name: its first phrases that have no word in common."""
    stems, counts = phrases.stems, phrases.counts
    parts: list[str] = []
    used: set[str] = set()
    for member in members:
        fuller = (
            other
            for other in members
            if stems[member] < stems[other] and counts[other] >= _MOSTLY * counts[member]
        )
        part = next(fuller, member)
        if not used & stems[part]:
            parts.append(phrases.spellings[part])
            used |= stems[part]
    return ", ".join(parts[:_PHRASES_A_NAME])
