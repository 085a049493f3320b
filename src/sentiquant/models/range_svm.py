"""The support vector regression of Moore and Rayson (2017)."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Ge, Gt


@dataclass(kw_only=True, eq=False, repr=False)
class SVR:
    """A linear SVR, with the authors' settings as its defaults."""

    C: Annotated[float, Gt(0)] = 0.1
    epsilon: Annotated[float, Ge(0)] = 0.01
    random_state: int = 0

    def fit(self, X: Any, y: Any) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVR

        self.n_features_in_ = X.shape[1]
        svr = LinearSVR(C=self.C, epsilon=self.epsilon, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svr.fit(X, y)
        self.coef_, self.intercept_ = svr.coef_, svr.intercept_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return X @ self.coef_ + self.intercept_

    def scores(self, X: Any) -> np.ndarray:
        return self.predict(X)[:, None]

    def directions(self) -> np.ndarray:
        """How strongly each feature speaks for the low end of the range, and for the high end."""
        return np.stack([-self.coef_, self.coef_])
