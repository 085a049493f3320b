"""Linear models for a few dense features: sentence vectors, logits, or other models' scores."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Self

import numpy as np
from annotated_types import Gt

from sentiquant.models.base import NEVER, OrderedClassifier, row_weights
from sentiquant.models.label_svms import BBTOR, DDAG, SVORIM, OneVsAll


@dataclass(kw_only=True, eq=False, repr=False)
class Logistic(OrderedClassifier):
    """Multinomial logistic regression. Its scores are logits."""

    C: Annotated[float, Gt(0)] = 1.0
    class_weight: Literal["balanced"] | None = None
    random_state: int = 0

    def fit(self, X: np.ndarray, y: Any) -> Self:
        from sklearn import linear_model

        ranks = self._rank_labels(np.asarray(y))
        seen = np.unique(ranks)
        self.coef_ = np.zeros((len(self.classes_), X.shape[1]))
        self.intercept_ = np.where(np.isin(range(len(self.classes_)), seen), 0, NEVER)
        if len(seen) > 1:
            fitted = linear_model.LogisticRegression(
                C=self.C, class_weight=self.class_weight, max_iter=1000
            ).fit(X, ranks)
            rows = seen[-len(fitted.coef_) :]  # two labels give one row, the second label's
            self.coef_[rows], self.intercept_[rows] = fitted.coef_, fitted.intercept_
        return self

    def scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_


@dataclass(kw_only=True, eq=False, repr=False)
class Ridge:
    C: Annotated[float, Gt(0)] = 1.0

    def fit(self, X: np.ndarray, y: Any) -> Self:
        from sklearn import linear_model

        fitted = linear_model.Ridge(alpha=1 / self.C).fit(X, y)
        self.coef_, self.intercept_ = fitted.coef_, float(fitted.intercept_)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (X @ self.coef_ + self.intercept_).astype(float)

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.predict(X)[:, None]

    def directions(self) -> np.ndarray:
        return np.stack([-self.coef_, self.coef_])


@dataclass(kw_only=True, eq=False, repr=False)
class ProbabilityRidge(Logistic):
    """Ridge regression on each label's probability. `y` is labels, or a column for each."""

    learns_probabilities = True

    def fit(self, X: Any, y: Any) -> Self:
        from sklearn import linear_model

        y = np.asarray(y)
        if y.ndim == 1:
            ranks = self._rank_labels(y)
            y = np.eye(len(self.classes_))[ranks]
        else:
            self.classes_ = np.array(self.labels or range(y.shape[1]))
        weights = row_weights(self.class_weight, y.argmax(axis=1))
        fitted = linear_model.Ridge(alpha=1 / self.C).fit(X, y, weights)
        self.coef_, self.intercept_ = fitted.coef_, fitted.intercept_
        return self

    def directions(self) -> np.ndarray:
        return self.coef_


HEADS = {
    "logistic": Logistic,
    "ridge": ProbabilityRidge,
    "svm": OneVsAll,
    "bbtor": BBTOR,
    "ddag": DDAG,
    "svorim": SVORIM,
}


@dataclass(kw_only=True, eq=False, repr=False)
class AnyHead(Logistic):
    """One of the linear classifiers by name, so that a search can choose among them."""

    head: Literal["logistic", "ridge", "svm", "bbtor", "ddag", "svorim"] = "logistic"

    @property
    def learns_probabilities(self) -> bool:
        return self.head == "ridge"

    def fit(self, X: np.ndarray, y: Any) -> Self:
        settings = {field.name: getattr(self, field.name) for field in fields(Logistic)}
        self.model_ = HEADS[self.head](**settings).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.model_.scores(X)
