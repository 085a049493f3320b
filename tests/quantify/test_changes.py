"""On series of rows whose labels a model reads well, poorly or not at all."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from sentiquant.inference.changes import find_changes
from sentiquant.inference.estimate import Estimate
from sentiquant.inference.evidence import Evidence
from sentiquant.metrics.shares import group_means

EVEN, WORSE = [1 / 3] * 3, [0.5, 0.3, 0.2]


def changes(seed, shares, rows=200, signal=1.5, series=None, audited=False):
    """The model's probabilities are exact for even shares."""
    rng = np.random.default_rng(seed)
    y = np.concatenate([rng.choice(3, rows, p=each) for each in shares])
    probabilities = softmax(signal * (signal * np.eye(3)[y] + rng.normal(size=(len(y), 3))), axis=1)
    period = np.repeat(np.arange(len(shares)), rows)
    estimate = Estimate.unbounded(group_means(probabilities, period), 0.9)
    if audited:  # in full
        true = group_means(np.eye(3)[y], period)
        estimate = replace(estimate, shares=true, rests_on_labels=True, own_variance=0 * true)
    series = np.zeros(len(shares), int) if series is None else series
    return find_changes(Evidence.of_rows(probabilities, period), estimate, series, false_alarms=0.1)


@pytest.mark.parametrize(("periods", "rows"), [(2, 200), (10, 200), (60, 30), (30, 2), (10, 1)])
def test_a_steady_series_is_seldom_marked(periods, rows):
    rare = [0.02, 0.18, 0.8]
    marked = [changes(seed, [rare] * periods, rows).marks.any() for seed in range(150)]
    assert np.mean(marked) <= 0.1


def test_many_steady_groups_are_marked_no_more_often_and_never_against_each_other():
    series, shares = np.repeat(np.arange(20), 4), [*[EVEN] * 4, *[WORSE] * 4] * 10
    marked = [changes(seed, shares, 100, series=series).marks.any() for seed in range(80)]
    assert np.mean(marked) <= 0.1


def test_a_lasting_step_is_marked_where_it_began():
    found = [changes(seed, [EVEN] * 7 + [WORSE] * 3) for seed in range(60)]
    assert np.mean([each.marks[7, [0, 2]].tolist() == [1, -1] for each in found]) > 0.75


def test_one_bad_period_among_many_is_marked_going_in_and_coming_out():
    marks = changes(0, [EVEN] * 25 + [[0.7, 0.2, 0.1]] + [EVEN] * 25).marks[:, 0]
    assert {at: marks[at] for at in np.flatnonzero(marks)} == {25: 1, 26: -1}


def test_a_slow_fall_is_marked_though_no_step_shows():
    shares = [[0.3 + 0.45 - top, 0.25, top] for top in np.linspace(0.45, 0, 7)]
    found = [changes(seed, shares, rows=60) for seed in range(40)]
    assert all(each.marks[:, 2].min() == -1 for each in found)


def test_an_audit_shows_a_step_that_the_model_cannot_see():
    shares = [EVEN] * 5 + [WORSE] * 5
    assert not changes(0, shares, signal=0).marks.any()
    assert changes(0, shares, signal=0, audited=True).marks[5, 0] == 1


@pytest.mark.parametrize("signal", [0.7, 2])
def test_a_step_of_the_size_said_to_be_detectable_is_found_and_a_third_of_it_is_not(signal):
    size = changes(0, [EVEN] * 10, signal=signal).detectable[1]

    def found(step):
        later = np.add(EVEN, [-step / 2, step, -step / 2])
        shares = [EVEN] * 5 + [later] * 5
        return np.mean([changes(seed, shares, signal=signal).marks.any() for seed in range(60)])

    assert found(size) >= 0.75 and found(size / 3) <= 0.3
