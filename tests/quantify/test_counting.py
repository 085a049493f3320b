import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from quapy.data import LabelledCollection
from quapy.method import aggregative
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from sentiquant.estimators import ACC, ARC, CC, EM, OACC, OPACC, PACC, PCC, Outputs, Polynomial
from sentiquant.quantify.calibration import Calibration
from sentiquant.quantify.crossfit import validate_quantifiers
from sentiquant.quantify.names import QUANTIFIERS
from sentiquant.quantify.samples import Samples


def draw(shares, seed, size=600):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), size, p=shares)
    return 1.5 * np.eye(len(shares))[y] + rng.normal(size=(size, len(shares))), y


def hard(labels, count=2):
    return Outputs(np.array(labels), np.eye(count)[labels])


def one_group(outputs):
    return np.zeros(len(outputs.labels), dtype=int)


@pytest.mark.parametrize("ours", [CC, ACC, PCC, PACC])
@pytest.mark.parametrize("shares", [[0.2, 0.8], [0.6, 0.3, 0.1]])
def test_shares_agree_with_quapys(ours, shares):
    even = np.full(len(shares), 1 / len(shares))
    classifier = LogisticRegression().fit(*draw(even, 0))
    (held, y), (new, _) = draw(even, 1), draw(shares, 2)

    def outputs(X):
        return Outputs(classifier.predict(X), classifier.predict_proba(X))

    options = {"val_split": (held, y)} if ours in (ACC, PACC) else {}
    peer = getattr(aggregative, ours.__name__)(classifier, fit_classifier=False, **options)
    expected = peer.fit(*LabelledCollection(held, y).Xy).predict(new)
    found = ours().fit(outputs(held), y, np.zeros_like(y)).quantify(outputs(new), np.zeros_like(y))
    np.testing.assert_allclose(found[0], expected, atol=2e-3)


def test_binary_acc_is_the_clipped_formula():
    held = hard([1] * 2 + [0] * 8 + [1] * 7 + [0] * 3)  # fpr 0.2, tpr 0.7
    acc = ACC().fit(held, np.repeat([0, 1], 10), one_group(held))
    counted = np.array([0.1, 0.4, 0.9])
    np.testing.assert_allclose(
        acc.adjust(np.c_[1 - counted, counted])[:, 1], [0, 0.4, 1], atol=1e-6
    )
    np.testing.assert_allclose(acc.adjust(np.array([[0.5, 0.5]])), [[0.4, 0.6]])


def test_acc_leaves_the_counts_where_it_is_undefined():
    held = hard([0, 1, 0, 1])
    acc = ACC().fit(held, np.array([0, 0, 1, 1]), one_group(held))
    assert acc.adjust(np.array([[0.3, 0.7]])).tolist() == [[0.3, 0.7]]


def test_arc_by_hand():
    # True shares (1/2, 1/2, 0) and (1/4, 1/2, 1/4); estimated (1/2, 1/2, 0) and (0, 1, 0).
    y, groups = np.array([0, 1, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 1])
    arc = ARC().fit(hard([0, 1, 1, 1, 1, 1], 3), y, groups)
    np.testing.assert_allclose(arc.weights_, [0.75 / 0.5, 1 / 1.5, 1])
    np.testing.assert_allclose(arc.adjust(np.array([[0.2, 0.6, 0.2]])), [[3 / 9, 4 / 9, 2 / 9]])


@pytest.mark.parametrize("quantifier", dict.fromkeys(QUANTIFIERS.values()))
@given(seed=st.integers(0, 1000), labels=st.integers(2, 6), size=st.integers(1, 30))
def test_shares_are_a_distribution_whatever_the_rows(quantifier, seed, labels, size):
    rng = np.random.default_rng(seed)
    held, new = (Outputs(p.argmax(1), p) for p in rng.dirichlet(np.ones(labels), (2, size)))
    fitted = quantifier().fit(held, rng.integers(labels, size=size), one_group(held))
    shares = fitted.quantify(new, one_group(new))
    assert (shares >= 0).all()
    assert shares.sum() == pytest.approx(1)
    np.testing.assert_allclose(
        fitted.quantify(new[rng.permutation(size)], one_group(new)), shares, atol=1e-6
    )


@pytest.mark.parametrize("shares", [[0.3, 0.7], [0.5, 0, 0.5], [0.5, 0.3, 0.2]])
def test_calibration_recovers_the_true_probabilities(shares):
    scores, y = draw(shares, 0, size=20_000)
    true = np.exp(1.5 * scores) * shares
    found = Calibration().fit(scores / 100, y).probabilities(scores / 100)
    assert np.abs(found - true / true.sum(axis=1, keepdims=True)).mean() < 0.01


@pytest.mark.parametrize("quantifier", [ACC, PCC, PACC, ARC, EM, OPACC, Polynomial])
def test_a_groups_own_labels_never_reach_its_estimate(quantifier):
    scores, y = draw([0.3, 0.3, 0.4], 0)
    groups = np.repeat(np.arange(6), 100)
    samples, changed = Samples(np.arange(600), groups), np.where(groups == 0, 0, y)

    def validated(labels):
        def fit(name, outputs, known):
            return quantifier().fit(outputs[known], labels[known], pd.factorize(groups[known])[0])

        rows = {"scores": scores, "y": labels, "folds": groups}
        return validate_quantifiers(["q"], fit, samples, **rows)["q"]

    before, after = validated(y), validated(changed)
    np.testing.assert_array_equal(before[0], after[0])
    assert not np.allclose(before[1], after[1])


def shifted(seed, labels=3, groups=30, size=200, vary=True):
    """True probabilities under even shares, in groups whose shares vary or don't."""
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.full(labels, 1 if vary else 1e4), groups)
    scores, y = map(
        np.concatenate,
        zip(*(draw(s, n, size) for n, s in enumerate(shares, seed * 99)), strict=True),
    )
    probabilities = softmax(1.5 * scores, axis=1)
    return Outputs(scores.argmax(axis=1), probabilities), y, np.repeat(np.arange(groups), size)


def test_em_without_a_pull_is_quapys_and_with_all_of_it_pcc():
    em, (new, _, groups) = EM().fit(*shifted(1)), shifted(2, groups=4, size=2000)
    em.strength_ = 0
    expected = [aggregative.EMQ.EM(em.prior_, new.probabilities[groups == n])[0] for n in range(4)]
    np.testing.assert_allclose(em.quantify(new, groups), expected, atol=0.015)
    em.strength_ = 1
    np.testing.assert_allclose(em.quantify(new, groups), PCC().quantify(new, groups), atol=0.005)


def test_the_pull_and_the_smoothing_are_strong_only_where_shares_stay_put():
    for quantifier in (EM, OPACC):
        varied, steady = (quantifier().fit(*shifted(1, vary=vary)) for vary in (True, False))
        assert varied.strength_ < steady.strength_


def test_smoothing_lessens_accs_error_on_small_groups_of_a_long_scale():
    held, (new, y, groups) = shifted(1, 7, size=40, vary=False), shifted(2, 7, size=40, vary=False)
    true = Samples(np.arange(len(y)), groups).means(np.eye(7)[y])
    plain, smooth = (
        np.abs(q().fit(*held).quantify(new, groups) - true).mean() for q in (ACC, OACC)
    )
    assert smooth < 0.7 * plain


def test_a_polynomial_undoes_a_bend_that_one_weight_cannot():
    true = np.tile(np.linspace(0.05, 0.95, 10), 30)
    counted, row = 0.3 + 0.5 * true**0.7, np.tile(np.arange(200) / 200, len(true))
    groups = np.repeat(np.arange(len(true)), 200)
    outputs, y = hard((row < counted[groups]) * 1), (row < true[groups]) * 1
    errors = [
        np.abs(q().fit(outputs, y, groups).quantify(outputs, groups)[:, 1] - true).max()
        for q in (Polynomial, ARC)
    ]
    assert errors[0] < 0.05 and errors[1] > 0.2


def test_drawn_samples_vary_around_the_rows_shares():
    y = draw([0.3, 0.7], 0)[1]
    positive = Samples.drawn(y, 100, seed=0).means(np.eye(2)[y])[:, 1]
    assert positive.min() < 0.35 and positive.max() > 0.95
    assert positive.mean() == pytest.approx(y.mean(), abs=0.05)
