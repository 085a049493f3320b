"""What labelled texts teach the matcher: a logistic regression for each theme.

It has a few clues, whose weights the themes mostly share, and the vectors of the relevant parts.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit

from sentiquant.inference.sums import members

_FOLDS = 5
# Standard deviations of normal priors. A weight that the themes share has 1.
_OWN_CONSTANT_SD, _OWN_CLUE_SD = 1.0, 0.5
_VECTOR_SDS = (1.0, 2.0, 4.0)  # cross-validation picks one
_MOST_STEPS = 100


class Examples(NamedTuple):
    clues: np.ndarray  # (texts, themes, clues)
    vectors: np.ndarray  # (parts, dimensions)
    relevance: np.ndarray  # (parts, themes)
    rows: np.ndarray  # each part's text
    mentioned: np.ndarray  # (texts, themes)


class Weights(NamedTuple):
    clues: np.ndarray  # (themes, clues)
    of_vectors: np.ndarray  # (dimensions, themes)

    def of_clues(self, clues: np.ndarray) -> np.ndarray:
        return np.einsum("ntc,tc->nt", clues, self.clues)


def cross_fit(
    examples: Examples, prior: np.ndarray, texts: pd.Series
) -> tuple[Weights, np.ndarray]:
    """The mean of the folds' weights, and each text's chances from the fold that left it out."""
    fold = pd.factorize(texts, sort=True)[0] % _FOLDS  # copies stay together
    centre = examples.vectors.mean(axis=0)
    examples = examples._replace(vectors=examples.vectors - centre)

    def attempt(vector_sd: float) -> tuple[float, list[Weights], np.ndarray]:
        fits = [_fit(examples, fold != held, prior, vector_sd) for held in range(_FOLDS)]
        log_odds = np.stack([_log_odds(examples, each) for each in fits])[fold, range(len(fold))]
        return _losses(log_odds, examples.mentioned).sum(), fits, log_odds

    _, fits, log_odds = min(map(attempt, _VECTOR_SDS), key=lambda tried: tried[0])
    clues, of_vectors = (np.mean(each, axis=0) for each in zip(*fits, strict=True))
    clues[:, 0] -= centre @ of_vectors
    return Weights(clues, of_vectors), expit(log_odds)


def _fit(examples: Examples, used: np.ndarray, prior: np.ndarray, vector_sd: float) -> Weights:
    """The posterior mode. Each parameter is in units of its prior's standard deviation."""
    (_, themes, clues), dimensions = examples.clues.shape, examples.vectors.shape[1]
    own_sd = np.r_[_OWN_CONSTANT_SD, np.full(clues - 1, _OWN_CLUE_SD)]

    def unpack(parameters: np.ndarray) -> Weights:
        shared, own, of_vectors = np.split(parameters, [clues, clues + themes * clues])
        return Weights(
            prior + shared + own_sd * own.reshape(themes, clues),
            vector_sd * of_vectors.reshape(dimensions, themes),
        )

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = _log_odds(examples, unpack(parameters))
        loss = _losses(log_odds, examples.mentioned)[used].sum() + parameters @ parameters / 2
        excess = used[:, None] * (expit(log_odds) - examples.mentioned)
        by_clue = np.einsum("ntc,nt->tc", examples.clues, excess)
        by_part = (examples.relevance * excess[examples.rows]).astype(np.float32)
        by_vector = vector_sd * (examples.vectors.T @ by_part)
        gradient = np.r_[by_clue.sum(axis=0), (own_sd * by_clue).ravel(), by_vector.ravel()]
        return loss, gradient + parameters

    start = np.zeros(clues + themes * (clues + dimensions))
    best = scipy.optimize.minimize(
        loss_and_gradient,
        start,
        jac=True,
        method="L-BFGS-B",
        tol=1e-6,
        options={"maxiter": _MOST_STEPS},
    )
    return unpack(best.x)


def _log_odds(examples: Examples, weights: Weights) -> np.ndarray:
    of_parts = examples.relevance * (examples.vectors @ weights.of_vectors.astype(np.float32))
    return weights.of_clues(examples.clues) + members(examples.rows) @ of_parts


def _losses(log_odds: np.ndarray, mentioned: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, log_odds) - mentioned * log_odds
