"""Kappa, and the intervals of several scorers."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from sentiquant.metrics.agreement import excess_shares, kappa, lean, ranking_metrics
from sentiquant.metrics.paired import Redrawn
from sentiquant.metrics.rows import tally_rows
from sentiquant.scales import ContinuousScale, OrderedScale

STARS = OrderedScale([1, 2, 3, 4, 5])
METRICS = ranking_metrics(STARS)


def total(scale, y, answers, weights=None):
    return tally_rows(scale, np.array(y), np.array(answers), weights=weights).by_unit[0]


def equal_scorers(rng, texts, scorers, copies=1, heavy=1):
    """Their errors are partly shared, and now and then wild."""
    feeling, hard = rng.normal(3, 1.4, texts), rng.normal(0, 0.4, texts)
    rows = np.repeat(np.arange(texts), rng.geometric(1 / copies, texts))
    answers = []
    for _ in range(scorers):
        careful = (feeling + hard + rng.normal(0, 0.4, texts)).round().clip(0, 4)
        answers.append(
            np.where(rng.random(texts) < 0.02, rng.integers(5, size=texts), careful)[rows]
        )
    y, keys = feeling.round().clip(0, 4).astype(int), pd.util.hash_array(rows)
    weights = rng.choice([1.0, 1, 1, 1, heavy], texts)
    return pd.DataFrame(
        {"y": y[rows], "weight": weights[rows], "text": keys, "unit": keys}
    ), answers


@pytest.mark.parametrize("seed", range(5))
def test_kappa_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    y = rng.choice([0, 1, 3, 4], 60)  # one label never occurs
    answers, weights = np.where(rng.random(60) < 0.5, y, 4), rng.random(60)
    theirs = cohen_kappa_score(
        y, answers, labels=range(5), weights="quadratic", sample_weight=weights
    )
    assert kappa(STARS, total(STARS, y, answers, weights)) == pytest.approx(theirs)


def test_on_a_range_kappa_is_lins_concordance():
    scale, y = ContinuousScale(0, 10), np.array([1.0, 2, 3])
    # The variances are 2/3 and 8/3, the covariance is 4/3, and the means are 2 apart.
    assert kappa(scale, total(scale, y, 2 * y)) == pytest.approx((8 / 3) / (10 / 3 + 4))
    assert lean(scale, total(scale, y, 2 * y)) == pytest.approx(2)
    assert kappa(scale, total(scale, [0.1] * 3, [0.1] * 3)) == 0


def test_lean_and_excess_shares_by_hand():
    confusion = total(STARS, [0, 1, 2, 4], [1, 1, 1, 4])
    assert lean(STARS, confusion) == 0
    assert excess_shares(confusion).tolist() == [-0.25, 0.5, -0.25, 0, 0]


def test_thirty_hits_do_not_prove_a_scorer_perfect():
    rows, _ = equal_scorers(np.random.default_rng(0), 30, 1)
    found = Redrawn.of_answers(STARS, rows, [rows["y"].to_numpy(float)])
    exact = binomtest(30, 30).proportion_ci().low
    assert found.interval(METRICS["accuracy"].of).low == pytest.approx([exact], abs=0.02)


def test_pooling_many_texts_keeps_the_intervals_width_in_a_sorted_file():
    rows, (answers,) = equal_scorers(np.random.default_rng(0), 30_000, 1)
    order = np.argsort(rows["y"].to_numpy() == answers)
    found = Redrawn.of_answers(STARS, rows.iloc[order], [answers[order]])
    accuracy, low, high = found.interval(METRICS["accuracy"].of)
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(accuracy * (1 - accuracy) / 30_000), 0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("texts", "scorers", "copies", "heavy"),
    [(30, 2, 1, 1), (120, 6, 1, 1), (120, 3, 4, 1), (120, 3, 1, 12)],
)
def test_intervals_hold_and_equal_scorers_are_rarely_told_apart(texts, scorers, copies, heavy):
    rng = np.random.default_rng(0)
    everyone, (answers,) = equal_scorers(rng, 400_000, 1)
    truth = total(STARS, everyone["y"], answers.astype(int))
    metrics, held, told_apart = [METRICS["kappa"], METRICS["accuracy"]], [], []
    for _ in range(300):
        found = Redrawn.of_answers(STARS, *equal_scorers(rng, texts, scorers, copies, heavy))
        intervals = [(found.interval(each.of), each.of(truth)) for each in metrics]
        held.append([np.mean((low <= true) & (true <= high)) for (_, low, high), true in intervals])
        told_apart.append([(found.gaps(each).low > 0).any() for each in metrics])
    assert np.mean(held, axis=0).min() > 0.92
    assert np.mean(told_apart, axis=0).max() < 0.08
