"""What a result shows, as facts. A report's sentences and charts are made from these."""

from dataclasses import dataclass
from typing import Self

from sentiquant.analysis.answers.explanation import Explanation, explain
from sentiquant.analysis.answers.mix import MixAndWithin
from sentiquant.analysis.answers.ranking import Ranking
from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.answers.shifts import Shift, clearest_group_in, clearest_shift
from sentiquant.analysis.answers.sides import Sides
from sentiquant.analysis.answers.theme_figures import ThemeFigures, theme_figures


@dataclass(frozen=True)
class Findings:
    """The facts about a result's measure."""

    result: Result
    overall: Breakdown
    ranking: Ranking
    shift: Shift | None  # the clearest change over time
    group_shift: Shift | None  # if that is of all rows, the group in which it is clearest
    parts: MixAndWithin | None  # and how much of it is a change in the groups' sizes
    themes: ThemeFigures | None
    explanations: list[Explanation]  # of that change, and of the clearest gap between groups

    @classmethod
    def of(cls, result: Result) -> Self:
        overall = result.breakdown(result.views.measure, by_group=False, by_period=False)
        ranking, shift = Ranking.of(result), clearest_shift(result)
        group_shift = clearest_group_in(result, shift) if shift and not shift.group_name else None
        parts, by_theme = MixAndWithin.of(result), result.by_theme
        if not (by_theme and by_theme.counting.themes and len(by_theme.totals.texts)):
            return cls(result, overall, ranking, shift, group_shift, parts, None, [])

        sides = [Sides.of_shift(shift)] if shift else []
        if parts and parts.is_marked and parts.may_be_the_mix_alone:
            sides = []
        if ranking.clearest_pair:
            sides.append(Sides.of_ranking(ranking))
        explanations = list(filter(None, (explain(result, each) for each in sides)))
        themes = theme_figures(result, [])
        return cls(result, overall, ranking, shift, group_shift, parts, themes, explanations)
