"""QuaPy's quantifiers and bootstrap intervals, over a model's outputs that are already known."""

import joblib
import matplotlib
import numpy as np
from sklearn.base import BaseEstimator

from benchmarks.topics import LEVEL, Topics

with matplotlib.rc_context():  # importing QuaPy enlarges every figure's fonts
    from quapy.method.aggregative import ACC, CC, EMQ, PACC, PCC
    from quapy.method.confidence import AggregativeBootstrap

RESAMPLES = 200
BOOTSTRAPPED = (CC, PCC)  # the others solve a problem for each resample, which takes too long


class _Replay(BaseEstimator):
    """Its features are a model's label and probabilities."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "_Replay":
        self.classes_ = np.arange(X.shape[1] - 1)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X[:, 0].astype(int)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return X[:, 1:]


def compare(held_out: Topics, test: Topics) -> dict[str, dict]:
    groups, found = by_group(test), {}
    for kind in (CC, PCC, ACC, PACC, EMQ):
        peer = fitted(kind, held_out)
        shares = np.array([*map(peer.predict, groups)])
        ends = intervals(peer, held_out, groups) if kind in BOOTSTRAPPED else []
        found[f"QuaPy's {kind.__name__}"] = test.judge(shares, *ends)
    return found


def fitted(kind: type, held_out: Topics) -> BaseEstimator:
    known = _features(held_out), held_out.y
    options = {"val_split": known} if kind in (ACC, PACC) else {}
    return kind(_Replay().fit(*known), fit_classifier=False, **options).fit(*known)


def by_group(topics: Topics) -> list[np.ndarray]:
    features = _features(topics)
    return [features[topics.groups == group] for group in range(len(topics.sizes))]


def intervals(peer: BaseEstimator, held_out: Topics, groups: list[np.ndarray]) -> np.ndarray:
    """The low ends, and the high."""
    bootstrap = AggregativeBootstrap(peer, 1, RESAMPLES, LEVEL, random_state=0)
    bootstrap.fit(_features(held_out), held_out.y)
    with joblib.parallel_config("sequential"):
        regions = [bootstrap.predict_conf(rows)[1] for rows in groups]
    return np.stack([[region.I_low, region.I_high] for region in regions], axis=1)


def _features(topics: Topics) -> np.ndarray:
    return np.c_[topics.outputs.labels, topics.outputs.probabilities]
