"""The report of `quantify`: plain HTML and SVG, so that it opens anywhere and can be searched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.counted import TRUE_LABELS, UNCORRECTED
from sentiquant.analysis.result import Breakdown, Result
from sentiquant.files.dates import FREQUENCIES
from sentiquant.quantify.estimates import Interval
from sentiquant.report.changes import Change, describe_changes
from sentiquant.report.style import NEGATIVE, POSITIVE, figure_text, label_colours, render
from sentiquant.scales import ContinuousScale, Scale

_FEW_ROWS = 30
_GROUPS_UP_FRONT = 30
_GROUPS_OVER_TIME = 12
_MOST_GROUPS = 5000
_MOST_CHANGES = 100


@dataclass(frozen=True)
class Piece:
    """One label's share, or a mean."""

    label: str
    colour: str
    start: float
    size: float
    text: str
    interval: str
    heights: np.ndarray  # of the estimate and of its interval's ends, from 0 to 1
    change: str


@dataclass(frozen=True)
class Bar:
    """One group or period. Its pieces lie on an axis from -1 to 1, the scale's middle at 0."""

    keys: tuple[str, ...]
    rows: int
    lean: float
    pieces: list[Piece]
    caveat: str  # its basis, if that is weaker than the report's

    @property
    def name(self) -> str:
        return " · ".join(key or "(none)" for key in self.keys) or "All rows"

    @property
    def few(self) -> bool:
        return self.rows < _FEW_ROWS


class Timeline(NamedTuple):
    name: str
    periods: list[Bar]


def shares_report(
    result: Result, source: str, scorer: str, about_scorer: Sequence[str], next_steps: Sequence[str]
) -> str:
    scale = result.scale

    def bars(*, by_group: bool, by_period: bool) -> list[Bar]:
        return _bars(result.breakdown(by_group=by_group, by_period=by_period), scale, result.basis)

    groups = bars(by_group=True, by_period=False) if result.group_columns else []
    groups.sort(key=lambda bar: -bar.rows)

    timelines: list[Timeline] = []
    periods: list[Bar] = []
    over_time: list[Breakdown] = []
    changes: list[Change] = []
    if result.period_column:
        over_time = [result.breakdown(by_group=False)]
        if groups:
            over_time.append(result.breakdown())
        changes = [change for each in over_time for change in describe_changes(each, scale)]
        periods = bars(by_group=False, by_period=True)
        group_periods = bars(by_group=True, by_period=True) if groups else []
        for group in groups[:_GROUPS_OVER_TIME]:
            own = [bar for bar in group_periods if bar.keys[:-1] == group.keys]
            timelines.append(Timeline(group.name, own))

    return render(
        "shares.html",
        source=source,
        scorer=scorer,
        about_scorer=about_scorer,
        next_steps=next_steps,
        uncorrected=result.basis == UNCORRECTED,
        true_labels=result.basis == TRUE_LABELS,
        result=result,
        scale=scale,
        legend=_legend(scale),
        level=f"{100 * result.level:g}%",
        overall=bars(by_group=False, by_period=False),
        group_count=len(groups),
        largest=_most_positive_first(groups[:_GROUPS_UP_FRONT]),
        others=_most_positive_first(groups[_GROUPS_UP_FRONT:_MOST_GROUPS]),
        periods=periods,
        timelines=timelines,
        slots=_slots(periods, str(result.every)),
        changes=changes,
        could_miss=[each.could_miss for each in over_time if each.could_miss],
        most_changes=_MOST_CHANGES,
        examples=_examples(result.examples, scale),
        few_rows=_FEW_ROWS,
    )


def _most_positive_first(bars: list[Bar]) -> list[Bar]:
    return sorted(bars, key=lambda bar: -bar.lean)


def _legend(scale: Scale) -> list[tuple[str, str]]:
    if scale.ordered:
        return list(zip(map(str, scale.labels), label_colours(len(scale)), strict=True))
    return [("Lowest", NEGATIVE), ("Highest", POSITIVE)]


def _bars(breakdown: Breakdown, scale: Scale, basis: str) -> list[Bar]:
    groups, estimate = breakdown.groups[breakdown.estimated], breakdown.estimate
    leans = estimate.shares @ np.linspace(-1, 1, scale.share_count)
    legend = _legend(scale)
    bars = []
    for line, keys in enumerate(groups.keys.to_numpy()):
        shares = Interval(estimate.shares[line], estimate.low[line], estimate.high[line])
        if scale.ordered:
            pieces = _share_pieces(shares, breakdown.changes[line], legend)
        else:
            pieces = [_mean_piece(shares, breakdown.changes[line], leans[line], scale)]
        caveat = "" if breakdown.bases[line] == basis else str(breakdown.bases[line])
        rows = int(groups.counts.rows[line])
        bars.append(Bar(tuple(keys), rows, float(leans[line]), pieces, caveat))
    return bars


def _share_pieces(
    shares: Interval, changes: np.ndarray, legend: list[tuple[str, str]]
) -> list[Piece]:
    sizes = shares.value
    middle, has_middle_label = divmod(len(sizes), 2)
    below_middle = sizes[:middle].sum()
    if has_middle_label:
        below_middle += sizes[middle] / 2
    starts = sizes.cumsum() - sizes - below_middle
    pieces = []
    for rank, (label, colour) in enumerate(legend):
        share, low, high = (end[rank] for end in shares)
        piece = Piece(
            label=label,
            colour=colour,
            start=starts[rank],
            size=share,
            text=f"{share:.0%}",
            interval=f"{100 * low:.0f}–{100 * high:.0f}",
            heights=np.array([share, low, high]),
            change=changes[rank],
        )
        pieces.append(piece)
    return pieces


def _mean_piece(
    shares: Interval, changes: np.ndarray, lean: float, scale: ContinuousScale
) -> Piece:
    ends = np.array(shares)
    mean, low, high = (figure_text(figure, scale) for figure in scale.figures(ends).ravel())
    return Piece(
        label="mean",
        colour=POSITIVE if lean > 0 else NEGATIVE,
        start=min(lean, 0),
        size=abs(lean),
        text=mean,
        interval=f"{low} to {high}",
        heights=ends[:, scale.reported_shares].ravel(),
        change=changes[scale.reported_shares].item(),
    )


def _slots(periods: list[Bar], every: str) -> dict[str, int]:
    """Each period's place on the time axis, so that one without rows leaves a gap."""
    days = [bar.keys[-1] for bar in periods if bar.keys[-1]]
    numbers = [pd.Period(day, FREQUENCIES[every]).ordinal for day in days]
    return {day: number - numbers[0] for day, number in zip(days, numbers, strict=True)}


def _examples(examples: pd.DataFrame, scale: Scale) -> list[tuple[str, str, list[dict[str, Any]]]]:
    if examples.empty:
        return []
    found = {rank: rows.to_dict("records") for rank, rows in examples.groupby("rank")}
    return [(*entry, found[rank]) for rank, entry in enumerate(_legend(scale)) if rank in found]
