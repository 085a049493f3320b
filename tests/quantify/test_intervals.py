"""Intervals with an audit and without, on simulated groups whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest

from sentiquant.inference.correction import Correction
from sentiquant.inference.estimate import Estimate
from sentiquant.inference.intervals import ValidationErrors
from sentiquant.inference.recalibration import Recalibration
from sentiquant.metrics.shares import group_means
from sentiquant.quantify.samples import Samples


def world(seed, sizes, labels=3, drift=0.0, group_error=0.3):
    """The model's probabilities, the true labels one-hot, and the groups.

    The model errs on each group as a whole. With `drift`, it also misses the middle label.
    """
    rng, groups = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    logits = rng.normal(0, 0.5, (len(sizes), labels))[groups] + rng.normal(
        0, 1.5, (len(groups), labels)
    )
    true = logits + rng.normal(0, group_error, (len(sizes), labels))[groups]
    true[:, labels // 2] += drift
    y = (true + rng.gumbel(size=true.shape)).argmax(axis=1)
    return softmax(logits, axis=1), np.eye(labels)[y], groups


def validated(predicted, truth, groups):
    """The errors that `select` would measure on these held-out groups."""
    samples = Samples(np.arange(len(groups)), groups)
    return ValidationErrors.measure(
        predicted, truth, unit="groups", independent=len(samples), groups=samples
    )


def unaudited(errors, predicted, groups, level=0.9):
    answers, rows = group_means(predicted, groups), np.bincount(groups)
    return errors.estimate(
        answers,
        answers=answers,
        word_marks=np.zeros((len(rows), 0)),
        rows=rows,
        distinct_texts=rows,
        level=level,
    )


def swinging(seed, shares, size):
    """Groups that differ only in their shares, and the true probabilities under even shares."""
    rng = np.random.default_rng(seed)
    y = np.concatenate([rng.choice(3, size, p=each) for each in shares])
    scores = 1.2 * np.eye(3)[y] + rng.normal(size=(len(y), 3))
    return softmax(1.2 * scores, axis=1), np.eye(3)[y], np.repeat(np.arange(len(shares)), size)


def correction(predicted, truth, groups, audited, weights=1.0):
    weights = audited * weights
    recalibration = Recalibration.fit(predicted[audited], truth[audited], weights[audited])
    sums = recalibration.row_sums(predicted, truth * audited[:, None], weights)
    return Correction(sums.by_group(groups))


def first(groups, count):
    return np.arange(len(groups)) - np.searchsorted(groups, groups) < count


def coverage(estimate, truth, groups):
    shares = group_means(truth, groups)
    return np.mean((estimate.low - 1e-9 <= shares) & (shares <= estimate.high + 1e-9))


@pytest.mark.parametrize("level", [0.7, 0.9])
@pytest.mark.parametrize("size", [15, 100, 2000])
def test_intervals_hold_for_groups_of_other_sizes_than_the_held_out_ones(size, level):
    found = []
    for seed in range(10):
        errors = validated(*world(seed, [60, 140] * 30))
        predicted, truth, groups = world(100 + seed, [size] * 40)
        found.append(coverage(unaudited(errors, predicted, groups, level), truth, groups))
    assert np.mean(found) >= level - 0.03


def test_intervals_hold_under_a_swing_that_the_mean_probabilities_understate():
    errors = validated(*swinging(0, [[1 / 3] * 3] * 30, 200))
    swings = [[0.7, 0.15, 0.15], [0.1, 0.45, 0.45], [0.2, 0.2, 0.6]] * 20
    predicted, truth, groups = swinging(1, swings, 500)
    estimate = unaudited(errors, predicted, groups)
    missed = np.abs(estimate.shares - group_means(truth, groups))
    assert missed.mean() > 0.1 and coverage(estimate, truth, groups) >= 0.9
    assert (estimate.high - estimate.low).mean() < 2 * missed.mean()


def test_intervals_are_near_their_level_where_nothing_swings():
    errors = validated(*swinging(0, [[1 / 3] * 3] * 30, 200))
    predicted, truth, groups = swinging(1, [[1 / 3] * 3] * 200, 500)
    estimate = unaudited(errors, predicted, groups, level=0.5)
    assert 0.5 <= coverage(estimate, truth, groups) <= 0.85
    missed = np.abs(estimate.shares - group_means(truth, groups))
    assert (estimate.high - estimate.low).mean() < 5 * missed.mean()


def test_an_unaudited_interval_by_hand():
    errors = ValidationErrors(
        unit="groups",
        independent=50,
        real_groups=50,
        label_counts=np.full(2, 1e18),
        mean_answers=np.full(2, 0.5),
        slopes=np.full(2, 0.5),
        row_error=np.full(2, 0.5),
        group_error=np.full(2, 0.015),
        cluster_error=np.zeros(2),
        brands=None,
        label_spread=1.0,
    )
    estimate = unaudited(errors, np.tile([0.4, 0.6], (100, 1)), np.zeros(100, int))
    # Answers of 0.6 are 0.1 above the usual, so at a slope of a half the share may be 0.7.
    z = 1.644854
    assert estimate.low[0, 1] == pytest.approx(0.6 - z * (0.63 * 0.43 * (0.015 + 0.005)) ** 0.5)
    assert estimate.high[0, 1] == pytest.approx(0.7 + z * (0.73 * 0.33 * 2 * 0.005) ** 0.5)


@pytest.mark.parametrize("per_group", [1, 5, 40])
@pytest.mark.parametrize("labels", [2, 5])
def test_audited_intervals_hold_under_drift_where_others_fail(per_group, labels):
    found, without = [], []
    for seed in range(8):
        predicted, truth, groups = world(seed, [200] * 60, labels, drift=1.5)
        estimate = correction(predicted, truth, groups, first(groups, per_group)).estimate(0.9)
        found.append(coverage(estimate, truth, groups))
        errors = validated(*world(100 + seed, [200] * 30, labels))
        without.append(coverage(unaudited(errors, predicted, groups), truth, groups))
    assert np.mean(without) < 0.7 and np.mean(found) >= 0.85
    assert np.mean(found) <= 0.96 or per_group < 40  # with few labels, the prior keeps them wide


def test_one_group_is_audited_without_others_to_lean_on():
    found = []
    for seed in range(100):
        predicted, truth, groups = world(seed, [1000], drift=2.0)
        estimate = correction(predicted, truth, groups, first(groups, 60)).estimate(0.9)
        found.append(coverage(estimate, truth, groups))
    assert 0.84 <= np.mean(found) <= 0.96


def test_groups_with_no_label_gain_from_the_others():
    predicted, truth, groups = world(0, [200] * 40, drift=1.5)
    shares = (
        correction(predicted, truth, groups, first(groups, 10) & (groups < 20)).estimate(0.9).shares
    )
    before, after = (
        np.abs(s - group_means(truth, groups))[20:].mean()
        for s in (group_means(predicted, groups), shares)
    )
    assert after < before / 2


def test_weights_keep_small_groups_from_speaking_for_a_large_one():
    large, small = world(0, [20_000], drift=-2, group_error=0), world(1, [400], drift=2)
    predicted, truth = (np.vstack(pair) for pair in zip(large[:2], small[:2], strict=True))
    audited = (np.arange(20_400) < 400) | (np.arange(20_400) >= 20_000)
    weights, groups = np.where(np.arange(20_400) < 20_000, 50.0, 1.0), np.zeros(20_400, int)
    shares = correction(predicted, truth, groups, audited, weights).estimate(0.9).shares
    np.testing.assert_allclose(shares[0], truth.mean(axis=0), atol=0.04)


@pytest.mark.parametrize("per_group", [5, 10])
def test_a_large_group_that_the_model_gets_wrong_is_not_pulled_to_the_small_ones(per_group):
    found = []
    for seed in range(40):
        large, small = world(seed, [1000], drift=3), world(100 + seed, [20] * 40, group_error=0.1)
        predicted, truth = (np.vstack(pair) for pair in zip(large[:2], small[:2], strict=True))
        groups = np.append(large[2], small[2] + 1)
        weights = (np.bincount(groups) / per_group)[groups]
        audited = first(groups, per_group)
        estimate = correction(predicted, truth, groups, audited, weights).estimate(0.9)
        true = large[1].mean(axis=0)
        found.append((estimate.low[0] <= true) & (true <= estimate.high[0]))
    assert np.mean(found) >= 0.8


def test_the_recalibration_follows_the_unlabelled_rows_that_labels_stand_for():
    truth, even = np.eye(2)[[0, 1] * 2000], np.full((4000, 2), 0.5)
    fitted = Recalibration.fit(even, truth, weights=np.tile([4.0, 2.0], 2000))
    np.testing.assert_allclose(softmax(fitted.bias), [0.75, 0.25], atol=0.002)


def test_a_label_that_neither_model_nor_sheet_shows_keeps_wilsons_upper_end():
    predicted, truth = np.tile([0.001, 0.499, 0.5], (10_000, 1)), np.eye(3)[[1, 2] * 5000]
    groups = np.zeros(10_000, int)
    high = correction(predicted, truth, groups, first(groups, 50)).estimate(0.9).high[0, 0]
    wilson = binomtest(0, 50).proportion_ci(0.9, "wilson").high
    assert wilson <= high <= 1.5 * wilson


def test_the_labels_asked_for_reach_the_width():
    predicted, truth, groups = world(0, [500] * 30, drift=1)
    more = correction(predicted, truth, groups, first(groups, 30)).labels_needed(0.08, 0.9)
    estimate = correction(predicted, truth, groups, first(groups, 30 + more / 30)).estimate(0.9)
    assert more > 1000 and (estimate.high - estimate.low).mean() == pytest.approx(0.08, rel=0.15)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 1000),
    labels=st.integers(2, 6),
    sizes=st.lists(st.integers(1, 12), min_size=1, max_size=6),
    count=st.integers(1, 4),
)
def test_shares_sum_to_one_inside_their_intervals(seed, labels, sizes, count):
    predicted, truth, groups = world(seed, [*sizes, 1], labels)
    audited = first(groups, count) & (groups < len(sizes))
    corrected = correction(predicted, truth, groups, audited).estimate(0.9)
    np.testing.assert_allclose(corrected.shares.sum(axis=1), 1)
    in_order = [0 * corrected.low, corrected.low, corrected.shares, corrected.high]
    assert (np.diff(in_order, axis=0) >= 0).all() and corrected.high.max() <= 1
    np.testing.assert_allclose(corrected.high[-1] - corrected.low[-1], 1)  # the lone row
    whole = np.flatnonzero(np.array(sizes) <= count)
    for end in (corrected.low, corrected.high):
        np.testing.assert_allclose(end[whole], group_means(truth, groups)[whole])


def estimated(seed, sizes, labels=5):
    """An audited estimate for new groups, and their true shares."""
    predicted, truth, groups = world(100 + seed, sizes, labels, drift=1.0)
    estimate = correction(predicted, truth, groups, first(groups, 20)).estimate(0.9)
    return estimate, group_means(truth, groups)


MEASURES = {"mean": [1, 2, 3, 4, 5], "net": [-1, -1, 0, 1, 1], "lowest two": [1, 1, 0, 0, 0]}


def test_intervals_hold_for_any_measure_and_for_its_differences():
    held = {name: [] for name in MEASURES}
    held_apart = {name: [] for name in MEASURES}
    firsts, seconds = np.arange(20), np.arange(20, 40)
    for seed in range(12):
        estimate, shares = estimated(seed, [300] * 40)
        for name, weights in MEASURES.items():
            true = shares @ weights
            found = estimate.measure(np.array(weights))
            held[name] += [*((found.low <= true) & (true <= found.high))]
            apart = estimate.difference(np.array(weights), firsts, seconds)
            gap = true[firsts] - true[seconds]
            held_apart[name] += [*((apart.low <= gap) & (gap <= apart.high))]
    for name in MEASURES:
        assert 0.86 <= np.mean(held[name]) <= 0.97, name
        # These groups' rows are all there is, and a difference takes them as a sample.
        assert 0.88 <= np.mean(held_apart[name]) <= 0.99, name


def test_the_measure_of_one_label_has_that_labels_interval():
    estimate, _ = estimated(0, [300] * 10)
    found = estimate.measure(np.eye(5)[1])
    np.testing.assert_allclose([found.low, found.high], [estimate.low[:, 1], estimate.high[:, 1]])


def test_error_that_two_groups_share_cancels_in_their_difference():
    none = np.zeros((2, 2))
    estimate = Estimate(
        level=0.9,
        shares=np.array([[0.6, 0.4], [0.5, 0.5]]),
        low=none,
        high=none,
        own_variance=none + 0.03**2,
        own_correlation=np.array([[1, -1], [-1, 1]]),
        shared_error=np.array([[[0.04], [-0.04]]] * 2),
        offset=none,
    )
    net, z = np.array([-1, 1]), 1.644854
    assert estimate.measure(net).high == pytest.approx([-0.2 + z * 0.1, z * 0.1], abs=1e-6)
    apart = estimate.difference(net, np.array([0]), np.array([1]))
    assert apart.high == pytest.approx([-0.2 + z * 0.06 * 2**0.5], abs=1e-6)


def test_opposed_sides_add_their_errors():
    shares = np.array([[0.5, 0.2, 0.3]])
    estimate = replace(
        Estimate.unbounded(shares, 0.9), own_variance=np.array([[0.03, 0.1, 0.04]]) ** 2
    )
    net, z = np.array([-1, 0, 1]), 1.644854
    assert estimate.measure(net).high == pytest.approx([-0.2 + z * 0.05])
    assert replace(estimate, sides_opposed=True).measure(net).high == pytest.approx(
        [-0.2 + z * 0.07]
    )
