"""The support vector regression of Moore and Rayson (2017)."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Ge, Gt
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVR
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


@dataclass(kw_only=True, eq=False, repr=False)
class SVR(RegressorMixin, BaseEstimator):
    """A linear SVR, with the authors' settings as its defaults."""

    C: Annotated[float, Gt(0)] = 0.1
    epsilon: Annotated[float, Ge(0)] = 0.01
    random_state: int = 0

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", y_numeric=True)
        svr = LinearSVR(C=self.C, epsilon=self.epsilon, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svr.fit(X, y)
        self.coef_, self.intercept_ = svr.coef_, svr.intercept_
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False, ensure_min_samples=0)
        return X @ self.coef_ + self.intercept_

    def scores(self, X: Any) -> np.ndarray:
        return self.predict(X)[:, None]

    def directions(self) -> np.ndarray:
        """How strongly each feature speaks for the low end of the range, and for the high end."""
        return np.stack([-self.coef_, self.coef_])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
