import numpy as np
import pytest
import quapy.error
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from sentiquant.data.themes import MENTION_SCALE
from sentiquant.metrics.bootstrap import compare
from sentiquant.metrics.rows import score_rows, tally_rows
from sentiquant.metrics.shares import tally_shares
from sentiquant.scales import ContinuousScale, OrderedScale

FIVE, RANGE = OrderedScale(range(5)), ContinuousScale(-1, 1)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_label_metrics_agree_with_scikit_learn(pairs):
    gold, predicted = np.array(pairs).T
    present, macro = np.unique(gold), {"average": "macro", "zero_division": 0}
    assert score_rows(FIVE, gold, predicted) == pytest.approx(
        {
            "f1_pn": metrics.f1_score(gold, predicted, labels=[0, 4], **macro),
            "macro_recall": metrics.recall_score(gold, predicted, labels=present, **macro),
            "accuracy": metrics.accuracy_score(gold, predicted),
            "mae": metrics.mean_absolute_error(gold, predicted),
            "mae_macro": np.mean([np.abs(predicted[gold == y] - y).mean() for y in present]),
        }
    )


def test_mention_metrics_on_a_worked_example():
    """Two of three mentions are found, and two that aren't there."""
    gold, found = np.array([[1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 1, 1, 0, 0]])
    expected = {"f1": 4 / 7, "precision": 2 / 4, "recall": 2 / 3}
    assert score_rows(MENTION_SCALE, gold, found) == pytest.approx(expected)


def test_headline_metrics_on_a_worked_example():
    texts = ["two firms", "two firms", "right sign", "wrong sign", "zero"]
    gold, predicted = np.array([0.3, -0.4, 0.5, 0.2, 0.0]), np.array([0.4, -0.3, 0.25, -0.1, 0.1])
    scores = score_rows(RANGE, gold, predicted, texts)
    assert scores["cosine"] == pytest.approx(0.345 / np.sqrt(0.54 * 0.3325))
    assert scores["headline_cosine"] == pytest.approx((0.96 + 1 - 1 + 0) / 4)
    assert scores["hybrid_cosine"] == pytest.approx((2 * 0.96 + 0.75 + 0 + 0.9) / 5)
    assert scores["mae"] == pytest.approx(0.17)
    assert scores["pearson"] == pytest.approx(stats.pearsonr(gold, predicted)[0])


def test_a_prediction_of_zero_agrees_with_no_sign():
    scores = score_rows(RANGE, np.array([0.2, -0.2, 0.0]), np.zeros(3), ["up", "down", "flat"])
    assert scores["hybrid_cosine"] == pytest.approx(1 / 3)


def test_a_constant_has_no_correlation():
    assert score_rows(RANGE, np.array([0.1, 0.7, -0.2]), np.full(3, 0.1))["pearson"] == 0


def test_share_errors_agree_with_quapy_and_scipy():
    true, estimated = np.random.default_rng(0).dirichlet(np.ones(5), (2, 30))
    epsilon, points = 1 / (2 * 40), np.arange(5)
    pairs = zip(true, estimated, strict=True)
    assert tally_shares(true, estimated, np.full(30, 40)).scores() == pytest.approx(
        {
            "kld": quapy.error.mkld(true, estimated, eps=epsilon),
            "ae": quapy.error.mae(true, estimated),
            "rae": quapy.error.mrae(true, estimated, eps=epsilon),
            "emd": np.mean([stats.wasserstein_distance(points, points, p, q) for p, q in pairs]),
        }
    )


def test_the_bootstrap_agrees_with_scipys():
    rng = np.random.default_rng(0)
    gold = rng.uniform(-0.5, 0.5, 300)
    guesses = {"far": gold + rng.normal(0, 0.3, 300), "near": gold + rng.normal(0, 0.2, 300)}
    tallies = {name: tally_rows(RANGE, gold, y, units=range(300)) for name, y in guesses.items()}
    found = next(d for d in compare(tallies, seed=0) if d.metric == "mae")
    leads = np.abs(guesses["far"] - gold) - np.abs(guesses["near"] - gold)
    peer = stats.bootstrap([leads], np.mean, method="percentile", rng=1).confidence_interval
    assert (found.better, found.survives) == ("near", True)
    assert (found.low, found.high) == pytest.approx(peer, abs=0.003)


def test_a_lead_that_rests_on_one_topic_does_not_survive():
    gold, topics = np.zeros(1000, dtype=int), np.repeat(np.arange(10), 100)
    guesses = {"steady": gold, "one bad topic": (topics == 0).astype(int)}

    def survives(units):
        tallies = {name: tally_rows(FIVE, gold, y, units=units) for name, y in guesses.items()}
        return next(d for d in compare(tallies, seed=0) if d.metric == "accuracy").survives

    assert survives(np.arange(1000))
    assert not survives(topics)
