from itertools import combinations

import numpy as np
import pytest
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from sentiquant.estimators import BBTOR, DDAG, SVORIM, SVR, OneVsAll

ORDERED = [OneVsAll, BBTOR, DDAG, SVORIM]


def points(counts, seed=0):
    y = np.repeat(np.arange(len(counts)), counts)
    return y[:, None] - 2 + np.random.default_rng(seed).normal(size=(len(y), 6)), y


def exceptions(estimator):
    known = {"check_classifiers_classes": "words are refused without `labels`"}
    if isinstance(estimator, SVORIM):
        known["check_classifiers_train"] = "its three clusters lie along no one direction"
    return known


@parametrize_with_checks([model() for model in [*ORDERED, SVR]], expected_failed_checks=exceptions)
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_the_papers_bbtor_example():
    assert BBTOR().fit(*points([20, 10, 20, 30, 50])).codes_.T.tolist() == [
        [-1, -1, -1, 1, 1],
        [-1, -1, 1, 0, 0],
        [-1, 1, 0, 0, 0],
        [0, 0, 0, -1, 1],
    ]


def test_a_full_tie_is_settled_by_the_seed():
    X, y = points([10, 10, 10])
    roots = [tuple(BBTOR(random_state=seed).fit(X, y).codes_[:, 0]) for seed in [*range(8), 0]]
    assert set(roots) == {(-1, 1, 1), (-1, -1, 1)}
    assert roots[0] == roots[-1]


def svm_between(X, y, low, high):
    rows = np.isin(y, [*low, *high])
    return LinearSVC(dual=True, random_state=0).fit(X[rows], np.isin(y[rows], high))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
class TestAgainstPlainSVMs:
    X, y = points([20, 10, 20, 30, 50])
    new = points([40] * 5, seed=1)[0]

    def test_one_vs_all(self):
        peer = LinearSVC(C=0.05).fit(self.X, self.y)
        assert np.array_equal(
            OneVsAll(C=0.05).fit(self.X, self.y).predict(self.new), peer.predict(self.new)
        )

    def test_bbtor_walks_its_tree(self):
        def above(low, high):
            return svm_between(self.X, self.y, low, high).predict(self.new)

        lower = np.where(above([0, 1], [2]), 2, above([0], [1]))
        expected = np.where(above([0, 1, 2], [3, 4]), 3 + above([3], [4]), lower)
        assert np.array_equal(BBTOR().fit(self.X, self.y).predict(self.new), expected)

    def test_ddag_drops_the_loser(self):
        pairs = combinations(range(5), 2)
        last_wins = {
            (a, b): svm_between(self.X, self.y, [a], [b]).predict(self.new) for a, b in pairs
        }
        expected = []
        for row in range(len(self.new)):
            left = list(range(5))
            while len(left) > 1:
                left.pop(0 if last_wins[left[0], left[-1]][row] else -1)
            expected += left
        assert DDAG().fit(self.X, self.y).predict(self.new).tolist() == expected

    def test_svorim_counts_the_thresholds_passed(self):
        model = SVORIM().fit(self.X, self.y)
        thresholds = -model.intercept_
        assert (model.coef_ == model.coef_[0]).all()
        assert (np.diff(thresholds) > 0).all()
        assert np.array_equal(
            model.predict(self.new), np.searchsorted(thresholds, self.new @ model.coef_[0])
        )
        assert np.abs(model.predict(self.new) - np.repeat(range(5), 40)).mean() < 0.4


@pytest.mark.parametrize("model", ORDERED)
def test_words_take_their_order_from_labels_and_a_missing_one_is_never_predicted(model):
    X, y = points([30, 0, 30, 0, 30])
    words = np.array(["worst", "bad", "fair", "good", "best"])
    fitted = model(labels=list(words)).fit(X, words[y])
    assert fitted.predict(X).tolist() == words[model().fit(X, y).predict(X)].tolist()
    assert fitted.scores(X).shape == (90, 5)
    with pytest.raises(ValueError, match="pass `labels`"):
        model().fit(X, words[y])


@pytest.mark.parametrize("model", ORDERED)
@pytest.mark.parametrize("class_weight", ["balanced", "sides"])
def test_class_weights_help_a_rare_label(model, class_weight):
    X, y = points([8, 300, 300])
    plain, weighted = (
        model(C=0.01, class_weight=w).fit(X, y).predict(X) for w in (None, class_weight)
    )
    assert (weighted == 0).sum() > (plain == 0).sum()
