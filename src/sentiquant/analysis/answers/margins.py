"""The figures of some groups in one view, with all their error: the basis's, and then chance."""

import numpy as np

from sentiquant.analysis.scan.basis import GroupEstimates
from sentiquant.analysis.scan.views import View
from sentiquant.inference.chance import Chance
from sentiquant.inference.estimate import Estimate
from sentiquant.inference.evidence import Evidence
from sentiquant.scales import Scale


def for_the_population(
    found: GroupEstimates, view: View, evidence: Evidence, scale: Scale
) -> Estimate:
    estimate = found.estimate
    if found.seen is None:
        return view.of_estimate(estimate).as_sample(Chance.of_answers(evidence))
    variance = estimate.label_variance(evidence.matrix)
    # A label whose rows are heavy has fewer of them, so its share varies more.
    by_weight = estimate.label_variance(evidence.matrix, found.label_weights)
    weight_effect = np.divide(by_weight, variance, out=np.ones_like(variance), where=variance > 0)
    if not scale.ordered:
        variance *= estimate.label_spread
    chance = Chance(evidence, variance, found.seen, weight_effect)
    return view.of_estimate(estimate).as_sample(chance)


def of_the_answers(evidence: Evidence, level: float) -> Estimate:
    """The scorer's own mean answers, before any correction."""
    return Estimate.counted(evidence.means[:, :-1], level).as_sample(Chance.of_answers(evidence))


def width_from_chance(estimate: Estimate) -> float:
    """The intervals' mean width if every row had its true label."""
    if not estimate.chance:
        return 0.0
    return float(np.mean(np.add(*estimate.chance.margins(estimate.shares, 1 - estimate.level))))
