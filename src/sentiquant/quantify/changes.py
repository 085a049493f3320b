"""Whether a share moved from one period to the next."""

import numpy as np
from scipy.special import ndtri

from sentiquant.quantify.estimates import Estimate

_TABLES_A_REPORT = 2  # by period, and by group and period


def changes(estimate: Estimate, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For these pairs of periods, 1 or -1 where a share rose or fell beyond doubt, and else 0.

    If no share changed, a report has no mark with a probability of at least the estimate's level
    (Bonferroni).
    """
    step = estimate.shares[after] - estimate.shares[before]

    own = estimate.sampling_variance
    if not estimate.periods_share_own_error:
        own = own + estimate.own_variance
    not_cancelled = estimate.shared_error[after] - estimate.shared_error[before]
    variance = own[before] + own[after] + (not_cancelled**2).sum(axis=2)

    steps, labels = step.shape
    tests = steps if labels == 2 else steps * labels  # two shares move as one
    false_alarms = (1 - estimate.level) / (_TABLES_A_REPORT * max(tests, 1))
    beyond_doubt = np.abs(step) > ndtri(1 - false_alarms / 2) * np.sqrt(variance)
    return np.where(beyond_doubt, np.sign(step), 0).astype(int)
