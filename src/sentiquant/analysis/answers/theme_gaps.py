"""Where the complaints about a theme, or its praise, differ by more than chance."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sentiquant.analysis.answers.margins import of_the_answers
from sentiquant.analysis.answers.spans import LEAST_MOVE
from sentiquant.analysis.answers.theme_figures import ThemeFigures
from sentiquant.inference.standing_out import Contrast, mean_of_the_others

A, B = 0, 1  # the lines of two sides
_THEMES_NAMED = 2
_FIGURES_TESTED = 2  # complaints and praise


@dataclass(frozen=True)
class ThemeGaps:
    """One figure of each group beside the others'. Arrays are shaped as `ThemeFigures`' are."""

    own: np.ndarray
    rest: np.ndarray
    marks: np.ndarray  # 1 if it is clearly the higher, -1 if the lower, and else 0
    stands_out: np.ndarray  # whether that is also by a larger factor than for the other themes

    @classmethod
    def among_groups(cls, figures: ThemeFigures, figure: str) -> Self:
        weights = figures.totals.texts.sizes.weight
        return cls._of(figures, figure, weights, comparisons=len(weights), over_time=False)

    @classmethod
    def between_sides(
        cls, figures: ThemeFigures, figure: str, *, over_time: bool, comparisons: int = 1
    ) -> Self:
        """Line `A` is set against line `B` alone."""
        weights = 1.0 * (np.arange(len(figures.keys)) == B)
        return cls._of(figures, figure, weights, comparisons, over_time)

    @classmethod
    def _of(
        cls,
        figures: ThemeFigures,
        figure: str,
        weights: np.ndarray,
        comparisons: int,
        over_time: bool,
    ) -> Self:
        """A matcher may err differently in two groups, so an audit's figures must show their gap.

        Otherwise, as for the marks of change, the answers must differ and the figures agree.
        """
        level, contrasts = figures.result.level, []
        for _, _, estimate, evidence in figures.each_theme(figure):
            shows_the_gap = estimate.rests_on_labels and not over_time
            tested = estimate if shows_the_gap else of_the_answers(evidence, level)
            contrasts.append(Contrast.of(tested, weights, evidence.units_in_the_file))
        contrast = Contrast.side_by_side(contrasts)

        own = figures.intervals(figure).value
        rest = mean_of_the_others(own, weights[:, None])
        miss = (1 - level) / max(len(figures.names) - 1, 1) / _FIGURES_TESTED
        marks = contrast.directions(miss / comparisons)
        marks *= marks * (own - rest) >= LEAST_MOVE
        marks[:, -1] = 0  # `other` is no theme
        marks[weights == weights.sum()] = 0  # it has no others
        # A model doubts most where no theme is found, so `other` is no yardstick for the themes.
        disproportions = np.zeros_like(marks)
        if named := contrasts[:-1]:
            disproportions[:, :-1] = Contrast.side_by_side(named).disproportions(miss)
        return cls(own, rest, marks, marks * disproportions > 0)

    def to_name(self, group: int, way: int) -> np.ndarray:
        """Up to two themes with a clear gap this way, and first any that stands out.

        The second must then stand out too, or have a wider gap.
        """
        gaps, stands_out = np.abs(self.own[group] - self.rest[group]), self.stands_out[group]
        order = np.argsort(-gaps, kind="stable")
        marked = order[self.marks[group, order] == way]
        if not stands_out[marked].any():
            return marked[:_THEMES_NAMED]
        first = marked[stands_out[marked]][0]
        others = [x for x in marked if x != first and (stands_out[x] or gaps[x] > gaps[first])]
        return np.array([first, *others][:_THEMES_NAMED])


class ThemeFindings(NamedTuple):
    figures: ThemeFigures
    complaints: ThemeGaps
    praise: ThemeGaps
