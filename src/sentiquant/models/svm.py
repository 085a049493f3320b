"""The SVMs for labels as scikit-learn estimators. Users' pickles name this module."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sentiquant.models import label_svms


class _Estimator(label_svms.CodedSVM, ClassifierMixin, BaseEstimator):
    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", accept_large_sparse=False)
        check_classification_targets(y)
        return super().fit(X, y)

    def scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False, ensure_min_samples=0)
        return super().scores(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class OneVsAll(label_svms.OneVsAll, _Estimator):
    __doc__ = label_svms.OneVsAll.__doc__


class BBTOR(label_svms.BBTOR, _Estimator):
    __doc__ = label_svms.BBTOR.__doc__


class DDAG(label_svms.DDAG, _Estimator):
    __doc__ = label_svms.DDAG.__doc__


class SVORIM(label_svms.SVORIM, _Estimator):
    __doc__ = label_svms.SVORIM.__doc__
