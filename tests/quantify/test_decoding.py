import numpy as np
import pytest
from sklearn.metrics import f1_score

from sentiquant.metrics.rows import LABEL_METRICS
from sentiquant.quantify.crossfit import cross_fitted_outputs
from sentiquant.quantify.decoding import decide, metric_gains

RNG = np.random.default_rng(0)
PROBABILITIES = RNG.dirichlet([0.3, 1, 4, 2, 0.4], 5000)
Y = (PROBABILITIES.cumsum(axis=1) > RNG.random((5000, 1))).argmax(axis=1)
EVENED = PROBABILITIES / np.bincount(Y)


def median(weights):
    return (weights.cumsum(axis=1) >= weights.sum(axis=1, keepdims=True) / 2).argmax(axis=1)


def decoded(metric):
    return decide(PROBABILITIES, metric_gains(LABEL_METRICS[metric], PROBABILITIES, Y))


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("accuracy", PROBABILITIES.argmax(axis=1)),
        ("macro_recall", EVENED.argmax(axis=1)),
        ("mae", median(PROBABILITIES)),
        ("mae_macro", median(EVENED)),
    ],
)
def test_each_metric_gets_its_known_best_rule(metric, expected):
    assert (decoded(metric) == expected).mean() > 0.999


def test_f1_gains_over_the_likeliest_label():
    chosen, likeliest = (
        f1_score(Y, labels, labels=[0, 4], average="macro")
        for labels in (decoded("f1_pn"), PROBABILITIES.argmax(axis=1))
    )
    assert chosen > likeliest + 0.1


def test_a_folds_labels_never_reach_its_decoding():
    scores, folds = np.log(PROBABILITIES.clip(1e-6)), np.arange(len(Y)) % 3
    first, second = (
        cross_fitted_outputs(scores, y, folds, "mae_macro").labels
        for y in (Y, np.where(folds, Y, 0))
    )
    assert np.array_equal(first[folds == 0], second[folds == 0])
    assert not np.array_equal(first, second)
