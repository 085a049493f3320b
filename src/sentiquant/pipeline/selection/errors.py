"""What a model's intervals keep of its validation."""

from collections.abc import Callable
from copy import copy
from functools import cached_property

import numpy as np

from sentiquant.inference.estimate import variability
from sentiquant.inference.intervals import HeldOutErrors, scaled_errors
from sentiquant.inference.scenarios import Scenarios
from sentiquant.pipeline.selection.validation import DRAWN, GROUPS, SIMILAR_TEXTS, Validation
from sentiquant.quantify.counting import CC, PCC, Outputs
from sentiquant.quantify.guarded import USUAL_PULL, GuardedEM
from sentiquant.quantify.samples import SMALL_SAMPLE, Samples

_SMALL_SAMPLES = 300
_SMALL_DRAW = 100  # rows: in fewer, no change of shares would stand out from chance
_USUAL_GROUPS = 0.9  # the share of real groups whose departures count as usual

Estimator = Callable[[Samples], np.ndarray]


def fit_guarded(validation: Validation, outputs: Outputs, known: np.ndarray) -> GuardedEM:
    """On the `known` rows. Only real groups may move its pull from the usual one."""
    guarded = GuardedEM().learn(outputs[known], validation.truth[known], validation.classes[known])
    groups = validation.samples.get(GROUPS)
    if groups and (groups := groups.only(known[groups.rows])):
        votes = groups.means(guarded.votes(outputs))
        reading = guarded.read(votes, groups.sizes, known=not validation.groups_were_new)
        guarded.pull_ = guarded.best_pull(reading, groups, validation.truth, USUAL_PULL)
    return guarded


class ModelErrors:
    """Most of them are the same whichever quantifier a model gets, and are measured once."""

    def __init__(self, validation: Validation) -> None:
        self._validation = validation
        self._samples = validation.samples
        self._small = Samples.at_random(len(validation.y), SMALL_SAMPLE, _SMALL_SAMPLES)
        self._small_draws = Samples.drawn(validation.classes, _SMALL_DRAW, validation.seed)

    def scenarios(self, quantifier: CC, on_groups: np.ndarray | None = None) -> Scenarios:
        """A quantifier that was fitted needs the estimates of copies that never saw each group."""
        validation, truth = self._validation, self._validation.truth
        spread = truth.var(axis=0) / variability(truth.mean(axis=0))
        return Scenarios(
            unit=GROUPS if validation.enough_groups else "rows",
            independent=validation.independent,
            groups=self._errors(GROUPS, self._estimator(quantifier), self._small, on_groups),
            similar_texts=self._on_similar_texts,
            drawn=self._on_drawn,
            guarded=self._for_swings,
            usual_distance=self._usual_distance,
            label_counts=truth.sum(axis=0),
            label_spread=float(spread.max()),
        )

    @cached_property
    def guarded(self) -> GuardedEM:
        every_row = np.ones(len(self._validation.y), dtype=bool)
        return fit_guarded(self._validation, self._validation.outputs, every_row)

    @cached_property
    def _guarded_votes(self) -> np.ndarray:
        return self.guarded.votes(self._validation.outputs)

    @cached_property
    def _for_swings(self) -> GuardedEM:
        guarded = copy(self.guarded)
        drawn = Samples.concatenate([self._small_draws, self._samples[DRAWN]])
        reading = guarded.read(drawn.means(self._guarded_votes), drawn.sizes)
        guarded.pull_ = guarded.best_pull(reading, drawn, self._validation.truth, nearest=0)
        return guarded

    @cached_property
    def _on_drawn(self) -> HeldOutErrors:
        errors = self._errors(DRAWN, self._estimator(self._for_swings), self._small_draws)
        assert errors
        return errors

    @cached_property
    def _on_similar_texts(self) -> HeldOutErrors | None:
        return self._errors(SIMILAR_TEXTS, self._estimator(PCC()), self._small)

    @cached_property
    def _usual_distance(self) -> float:
        if not self._validation.enough_groups:
            return 0.0
        groups = self._samples[GROUPS]
        reading = self.guarded.read(groups.means(self._guarded_votes), groups.sizes, known=False)
        return float(np.quantile(self.guarded.distance(reading), _USUAL_GROUPS))

    def _estimator(self, quantifier: CC) -> Estimator:
        votes = quantifier.votes(self._validation.outputs)
        return lambda samples: quantifier.from_means(samples.means(votes), samples.sizes)

    def _errors(
        self, kind: str, estimate: Estimator, small: Samples, estimates: np.ndarray | None = None
    ) -> HeldOutErrors | None:
        """What single rows add is measured on the `small` samples."""
        if not (samples := self._samples.get(kind)):
            return None
        truth = self._validation.truth
        row_errors = scaled_errors(estimate(small), small.means(truth))
        return HeldOutErrors(
            unit=kind,
            # Clusters are no random sample of anything, so no conformal guarantee is sought.
            independent=1 if kind == SIMILAR_TEXTS else len(samples),
            estimates=estimate(samples) if estimates is None else estimates,
            truths=samples.means(truth),
            sizes=samples.sizes,
            row_error=small.sizes.mean() * row_errors.var(axis=0) + 1 / len(truth),
        )
