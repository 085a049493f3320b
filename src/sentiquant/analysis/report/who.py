"""What an opening says of the groups' order."""

from sentiquant.analysis.answers.comparison import MOST_GROUPS
from sentiquant.analysis.answers.ranking import Ranking
from sentiquant.analysis.answers.result import FEW_ROWS, Result
from sentiquant.analysis.bases.counted import UNCORRECTED
from sentiquant.analysis.report.wording import group_in_words
from sentiquant.console import listed

NAMES_LISTED = 3


def who_is_worst(result: Result, ranking: Ranking) -> list[str]:
    by = f"By {listed(result.group_columns)}"
    if len(ranking.named) < 2:
        return [f"{by}, there are no two groups to tell apart."]
    first, *others = _order_in_words(result, ranking)
    if len(ranking.too_small) and not ranking.names_small_groups:
        others.append(f"Groups with under {FEW_ROWS} texts are not ranked.")
    return [f"{by}, {first}", *others]


def _order_in_words(result: Result, ranking: Ranking) -> list[str]:
    view, always = ranking.breakdown.view, " over the whole time" if result.periods else ""
    verb, worst, best = ("does", "worst", "best")
    if not view.has_a_better_end:
        verb, worst, best = ("is", "highest", "lowest")

    def name(group: int) -> str:
        return group_in_words(ranking.names[group])

    def figure(group: int) -> str:
        return view.text(ranking.breakdown.intervals.value[group])

    if result.basis.name == UNCORRECTED:
        first = ranking.named[0]
        place = "last" if view.has_a_better_end else worst
        return [
            f"the uncorrected answers put {name(first)} {place}{always}, at {figure(first)}.",
            "Without an audit, that order may be wrong.",
        ]
    undecided = f"no group clearly {verb} {worst}{always}."
    if not ranking.clearest_pair:
        return [undecided]
    worse, better = ranking.clearest_pair
    if ranking.worst is None:
        gap = (
            f"{name(worse)}, at {figure(worse)}, differs from {name(better)}, at {figure(better)}."
        )
        return [undecided, gap]

    ties = list(map(name, ranking.close_to(worse)))
    told = [f"{name(worse)} {'looks' if ties else verb} {worst}{always}, at {figure(worse)}."]
    if len(ties) > NAMES_LISTED:
        or_more = " or more" if len(ranking.named) == MOST_GROUPS else ""  # not all were compared
        told.append(f"The figures can't tell it from {len(ties):,} others{or_more}.")
    elif ties:
        told.append(f"The figures can't tell it from {listed(ties, 'or')}.")
    if len(ranking.close_to(better)):
        return [*told, f"It clearly differs from {name(better)}, at {figure(better)}."]
    return [*told, f"{name(better)} {verb} {best}, at {figure(better)}."]
