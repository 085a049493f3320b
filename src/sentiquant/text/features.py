"""The n-gram features as a scikit-learn transformer. Users' pickles name this module."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from sentiquant.text import ngram_features


class NgramFeatures(ngram_features.NgramFeatures, TransformerMixin, BaseEstimator):
    __doc__ = ngram_features.NgramFeatures.__doc__

    # `set_output` reaches only the methods that this class itself defines.
    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None = None) -> sparse.csr_array:
        return super().fit_transform(rows, y)

    def transform(self, rows: pd.DataFrame) -> sparse.csr_array:
        return super().transform(rows)
