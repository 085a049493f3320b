"""What a result shows, as facts. A report's sentences, charts and tables are made from these."""

from dataclasses import dataclass
from functools import cached_property

from sentiquant.analysis.answers.course import (
    Course,
    group_courses,
    overall_course,
)
from sentiquant.analysis.answers.group_moves import GroupMove, group_moves
from sentiquant.analysis.answers.mix import MixAndWithin
from sentiquant.analysis.answers.ranking import Ranking
from sentiquant.analysis.answers.result import Breakdown, Result
from sentiquant.analysis.answers.theme_changes import ThemeChange, find_surge
from sentiquant.analysis.answers.theme_figures import (
    COMPLAINED,
    PRAISED,
    ThemeFigures,
    theme_figures,
)
from sentiquant.analysis.answers.theme_gaps import ThemeFindings, ThemeGaps


@dataclass(frozen=True)
class Findings:
    """The facts about a result's measure. Each is worked out when it is first asked for."""

    result: Result

    @cached_property
    def overall(self) -> Breakdown:
        return self.result.breakdown(self.result.views.measure, by_group=False, by_period=False)

    @property
    def copies_sway_the_whole(self) -> bool:
        """Whether copies of some texts take away over half of what the rows would tell."""
        evidence = self.overall.evidence
        return bool(2 * evidence.effective_texts[0] < evidence.sizes.effective_count[0])

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.result)

    @cached_property
    def course(self) -> Course | None:
        """That of all rows, if they changed."""
        return overall_course(self.result)

    @cached_property
    def group_courses(self) -> list[Course]:
        return group_courses(self.result)

    @cached_property
    def lead(self) -> Course | None:
        """The clearest course, which is a group's if the change is mostly its own."""
        named = [each for each in self.group_courses if (each.group != "").any(axis=None)]
        courses = filter(None, [self.course, *named[:1]])
        return max(courses, key=lambda course: course.strength, default=None)

    @cached_property
    def parts(self) -> MixAndWithin | None:
        """How much of the main change in all rows is a change in the groups' sizes."""
        return MixAndWithin.of(self.result, self.course) if self.result.group_columns else None

    @cached_property
    def group_moves(self) -> list[GroupMove]:
        """Each group before and after the main change in all rows."""
        if not (self.course and self.result.group_columns):
            return []
        return group_moves(self.result, self.course.main)

    @cached_property
    def themes(self) -> ThemeFigures | None:
        """Those of all rows, if there are texts. There may be no theme but `other`."""
        by_theme = self.result.by_theme
        return theme_figures(self.result, []) if by_theme and len(by_theme.totals.texts) else None

    @property
    def has_themes(self) -> bool:
        return bool(self.themes and self.themes.counting.themes)

    @cached_property
    def themes_by_group(self) -> ThemeFindings | None:
        if not (self.themes and self.result.group_columns):
            return None
        figures = theme_figures(self.result, self.result.group_columns)
        gaps = (ThemeGaps.among_groups(figures, figure) for figure in (COMPLAINED, PRAISED))
        return ThemeFindings(figures, *gaps)

    @cached_property
    def theme_change(self) -> ThemeChange | None:
        """A surge, or else the themes of the lead's main change, unless that may be mix alone."""
        result, lead = self.result, self.lead
        if not (self.has_themes and result.periods and result.views.measure.has_a_better_end):
            return None
        if lead and lead is not self.course:
            return ThemeChange.of_course(result, lead)
        if surge := find_surge(result, lead):
            return surge
        if not lead or (self.parts and self.parts.may_be_the_mix_alone):
            return None
        return ThemeChange.of_course(result, lead)
