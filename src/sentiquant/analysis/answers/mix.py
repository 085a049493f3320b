"""Whether all rows changed because the groups' sizes did, or because their opinions did."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.course import Course
from sentiquant.analysis.answers.margins import for_the_population, of_the_answers
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.answers.stages import possible_cuts
from sentiquant.analysis.scan.grouping import group_names, name_of_keys
from sentiquant.analysis.scan.periods import SIDES
from sentiquant.inference.estimate import Estimate, Interval
from sentiquant.inference.mix import Split, split_change

_SIDE = " side"  # no group column can have this name, as those are stripped


class Mover(NamedTuple):
    """The group whose size did most for the mix, and its parts of the rows."""

    name: str
    before: float
    after: float


@dataclass(frozen=True)
class MixAndWithin:
    """The two parts are in the measure's unit, and add up to the change."""

    before: str  # the names of the periods on either side
    after: str
    mix: Interval
    within: Interval
    mover: Mover
    is_corrected: bool  # or else of the model's own answers, as the marks of change are
    is_marked: bool  # whether the change in all rows is more than chance
    in_the_answers: "MixAndWithin | None" = None  # the same before an audit corrected it

    @classmethod
    def of(cls, result: Result, course: Course | None) -> Self | None:
        """The parts of the main change in all rows or, with `--split-at`, of any difference."""
        if course:
            days, leg = course.breakdown.keys.iloc[:, -1], course.main
            before, after = (days.iloc[span.lines] for span in (leg.before, leg.after))
            return cls._between(result, before, after, possible_cuts(course.breakdown), True)
        if result.periods and result.periods.split_at:
            return cls._between(result, pd.Series(SIDES[0]), pd.Series(SIDES[1]), 1, False)
        return None

    @classmethod
    def _between(
        cls, result: Result, before: pd.Series, after: pd.Series, comparisons: int, is_marked: bool
    ) -> Self | None:
        view, columns = result.views.measure, result.group_columns
        cells = result.breakdown(view)
        is_after = cells.keys.iloc[:, -1].isin(after).to_numpy()
        is_before = cells.keys.iloc[:, -1].isin(before).to_numpy()
        if not (is_before.any() and is_after.any()):
            return None
        # Other periods stay in, as an audit learns from their labels too.
        sides = np.select([is_before, is_after], [0, 1], default=-1)
        totals = cells.totals[cells.estimated].with_key(_SIDE, sides).merged([*columns, _SIDE])
        group = totals.keys.groupby(columns, sort=False).ngroup().to_numpy()
        if not group.any():
            return None

        def split_by(estimate: Estimate) -> Self | None:
            split = split_change(estimate, group, totals.keys[_SIDE].to_numpy(), comparisons)
            return split and cls(
                before=name_of_keys(before.to_frame()),
                after=name_of_keys(after.to_frame()),
                mix=Interval(*(np.ptp(view.ends) * end for end in split.mix)),
                within=Interval(*(np.ptp(view.ends) * end for end in split.within)),
                mover=_mover(split, totals.keys[columns].drop_duplicates()),
                is_corrected=estimate.rests_on_labels,
                is_marked=is_marked,
            )

        evidence = result.evidence(view, totals)
        in_the_answers = split_by(of_the_answers(evidence, result.level))
        if not (in_the_answers and cells.estimate.rests_on_labels):
            return in_the_answers
        estimate = for_the_population(result.estimate(totals), view, evidence, result.scale)
        corrected = split_by(estimate)
        return corrected and replace(corrected, in_the_answers=in_the_answers)

    @property
    def decisive(self) -> "MixAndWithin":
        """These parts or, if an audit leaves them unsure, those of the answers that changed."""
        answers = self.in_the_answers
        if not (answers and self.is_marked and self.cause == "unclear"):
            return self
        is_shown = answers.mix.excludes_zero or answers.within.excludes_zero
        return answers if is_shown and answers._change * self._change > 0 else self

    @property
    def cause(self) -> str:
        """`mix`, `within`, `both` or `unclear`: the parts that are behind the change."""
        is_within = self._is_behind(self.within) or self.is_mostly_within
        if self._is_behind(self.mix):
            return "both" if is_within else "mix"
        return "within" if is_within else "unclear"

    @property
    def is_mostly_within(self) -> bool:
        """Whether the mix can't be half of a marked change. An audit may show no more than that."""
        most_from_mix = max(self.mix.low * self._change, self.mix.high * self._change)
        return self.is_marked and 2 * most_from_mix < self._change**2

    @property
    def is_mostly_mix(self) -> bool:
        return bool(2 * self.mix.value * self._change > self._change**2)

    @property
    def may_be_the_mix_alone(self) -> bool:
        """If so, no theme is to blame."""
        return self.decisive.cause in ("mix", "unclear")

    @property
    def _change(self) -> float:
        return float(self.mix.value + self.within.value)

    def _is_behind(self, part: Interval) -> bool:
        """Whether it is more than chance, and goes the way of any marked change."""
        return bool(part.excludes_zero and (part.value * self._change > 0 or not self.is_marked))

    def as_record(self) -> dict[str, object]:
        parts = {"mix": self.mix, "within": self.within}
        figures = {
            name + ending: float(figure)
            for name, part in parts.items()
            for ending, figure in zip(("", "_low", "_high"), part, strict=True)
        }
        return {"before": self.before, "after": self.after, "cause": self.decisive.cause, **figures}


def _mover(split: Split, groups: pd.DataFrame) -> Mover:
    """Of two groups that trade places, name the one that grew."""
    effect = np.sign(split.mix.value) * split.mix_by_group
    mover = int(np.argmax(effect * (1 + (split.after > split.before))))
    return Mover(group_names(groups.iloc[[mover]])[0], split.before[mover], split.after[mover])
