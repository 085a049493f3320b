"""Finding themes in a sample: phrases whose texts are alike are clustered by those texts."""

import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from sentiquant.analysis.themes.phrases import Phrases
from sentiquant.analysis.themes.vectors import WordVectors, main_directions
from sentiquant.analysis.themes.words import Words

_FEWEST_TEXTS = 20
_TELLING_SHARE = 0.42  # of all uses of phrases; those with the most coherent texts tell a theme
_SURELY_TELLING = 0.35  # a coherence that is enough in any case
_NEAR_ITS_THEME, _SAME_THEME = 0.6, 0.7  # cosines
_PHRASES_A_THEME, _PHRASES_A_NAME = 20, 3
_MOSTLY = 0.6  # of a word's uses; `customer service` then names a theme better than `service`
_RESTARTS = 20


def find_themes(
    words: Words, names: pd.DataFrame, vectors: WordVectors, dimensions: int, count: int
) -> dict[str, list[str]]:
    """At most `count` themes, the largest first. `names` are those of each text's groups."""
    phrases = Phrases.of(words, names) if len(words.texts) >= _FEWEST_TEXTS else None
    if not phrases or len(phrases.spellings) < 2:
        return {}
    weights = vectors.weights(words)
    text_vectors = vectors.of(
        sparse.csr_array(normalize(weights * ~vectors.vocabulary.isin(phrases.names)))
    )
    text_vectors -= text_vectors.mean(axis=0)
    text_vectors = normalize(text_vectors @ main_directions(text_vectors, dimensions))
    totals, counts = phrases.present.T @ text_vectors, phrases.counts
    # The mean cosine between two texts that have the phrase.
    coherence = ((totals**2).sum(axis=1) - counts) / (counts * (counts - 1))

    telling = _telling(coherence, counts)
    weights = (counts * coherence)[telling]
    clusters = _clusters(normalize(totals[telling]), weights, count) if len(telling) else []
    return {
        _name(telling[members], phrases): [phrases.spellings[each] for each in telling[members]]
        for members in clusters
    }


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
