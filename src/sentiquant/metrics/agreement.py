"""How far answers agree with labels beyond chance, and which way they lean.

Each function takes the summed tallies of `tally_rows`, with any leading axes.
"""

from functools import partial

import numpy as np

from sentiquant.metrics.base import HIGHER, Metric, ratio
from sentiquant.metrics.rows import moments, row_metrics
from sentiquant.scales import Scale

KAPPA = "kappa"


def ranking_metrics(scale: Scale) -> dict[str, Metric]:
    meaning = "agreement beyond chance, from 0 (none) to 1, in which far misses count most"
    return {KAPPA: Metric(HIGHER, partial(kappa, scale), meaning)} | row_metrics(scale)


def kappa(scale: Scale, tallies: np.ndarray) -> np.ndarray:
    """Cohen's kappa with quadratic weights. On a range, the same formula is Lin's concordance."""
    g, p, gg, pp, gp = moments(scale, tallies)
    by_chance = gg + pp - 2 * g * p
    # Between two equal constants it comes out as rounding error, not as zero.
    return ratio(2 * (gp - g * p), np.where(by_chance > 1e-12 * gg, by_chance, 0))


def lean(scale: Scale, tallies: np.ndarray) -> np.ndarray:
    """The mean answer less the mean label, in steps or in the range's own units."""
    g, p, *_ = moments(scale, tallies)
    return p - g


def excess_shares(confusion: np.ndarray) -> np.ndarray:
    """For each label, its share of the answers less its share of the true labels."""
    excess = confusion.sum(axis=-2) - confusion.sum(axis=-1)
    return ratio(excess, confusion.sum(axis=(-2, -1))[..., None])
