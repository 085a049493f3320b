"""QuaPy's quantifiers and bootstrap intervals, over a model's outputs that are already known."""

import joblib
import numpy as np
from quapy.method.aggregative import ACC, CC, EMQ, PACC, PCC
from quapy.method.confidence import AggregativeBootstrap
from sklearn.base import BaseEstimator

from benchmarks.topics import LEVEL, Topics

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
    known, new = (np.c_[t.outputs.labels, t.outputs.probabilities] for t in (held_out, test))
    groups, found = [new[test.groups == group] for group in range(len(test.sizes))], {}
    for kind in (CC, PCC, ACC, PACC, EMQ):
        options = {"val_split": (known, held_out.y)} if kind in (ACC, PACC) else {}
        peer = kind(_Replay().fit(known, held_out.y), fit_classifier=False, **options)
        shares, ends = np.array([*map(peer.fit(known, held_out.y).predict, groups)]), []
        if kind in BOOTSTRAPPED:
            bootstrap = AggregativeBootstrap(peer, 1, RESAMPLES, LEVEL, random_state=0)
            bootstrap.fit(known, held_out.y)
            with joblib.parallel_config("sequential"):
                regions = [bootstrap.predict_conf(rows)[1] for rows in groups]
            ends = np.stack([[region.I_low, region.I_high] for region in regions], axis=1)
        found[f"QuaPy's {kind.__name__}"] = test.judge(shares, *ends)
    return found
