"""The report of `quantify`: plain HTML and SVG, so that it opens anywhere and can be searched."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sentiquant.analysis.shares import ShareCounter
from sentiquant.report.style import NEGATIVE, POSITIVE, label_colours, render
from sentiquant.scales import ContinuousScale, OrderedScale, Scale

_FEW_ROWS = 30
_GROUPS_UP_FRONT, _GROUPS_OVER_TIME, _MOST_GROUPS = 30, 12, 5000
_MOST_CHANGES = 100
_FREQUENCY = {"day": "D", "week": "W", "month": "M"}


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

    @property
    def name(self) -> str:
        return " · ".join(key or "(none)" for key in self.keys) or "All rows"

    @property
    def few(self) -> bool:
        return self.rows < _FEW_ROWS


def shares_report(counter: ShareCounter, source: str, model: str) -> str:
    predictor, scale = counter.predictor, counter.predictor.scale

    def bars(keys: list[str], **which: bool) -> list[Bar]:
        return _bars(counter.shares(**which), keys, scale)

    def by_lean(some: list[Bar]) -> list[Bar]:
        return sorted(some, key=lambda bar: -bar.lean)

    groups = bars(counter.groups, by_period=False) if counter.groups else []
    groups.sort(key=lambda bar: -bar.rows)
    timelines, dated = [], []
    if counter.period:
        overall = bars([counter.period], by_group=False)
        each = bars([*counter.groups, counter.period]) if groups else []
        dated = overall + each
        timelines = [("All rows", overall)] + [
            (group.name, [bar for bar in each if bar.keys[:-1] == group.keys])
            for group in groups[:_GROUPS_OVER_TIME]
        ]
    return render(
        "shares.html",
        source=source,
        model=model,
        scale=scale,
        ordered=isinstance(scale, OrderedScale),
        legend=_legend(scale),
        quantifier=type(predictor.quantifier).__name__ if predictor.quantifier else None,
        counter=counter,
        level=f"{100 * counter.basis.level:g}%",
        notes=counter.notes(),
        warning=counter.warning(),
        changes=[(bar, piece) for bar in dated for piece in bar.pieces if piece.change],
        most_changes=_MOST_CHANGES,
        overall=bars([], by_group=False, by_period=False),
        group_count=len(groups),
        largest=by_lean(groups[:_GROUPS_UP_FRONT]),
        others=by_lean(groups[_GROUPS_UP_FRONT:_MOST_GROUPS]),
        timelines=timelines,
        slots=_slots(timelines[0][1], str(counter.grouping.every)) if timelines else {},
        examples=_examples(counter.examples, scale),
        few_rows=_FEW_ROWS,
    )


def _legend(scale: Scale) -> list[tuple[str, str]]:
    if isinstance(scale, OrderedScale):
        return list(zip(map(str, scale.labels), label_colours(len(scale)), strict=True))
    return [("Lowest", NEGATIVE), ("Highest", POSITIVE)]


def _bars(shares: pd.DataFrame, keys: list[str], scale: Scale) -> list[Bar]:
    shares = shares[shares["rows"] > 0]
    step, name = (len(scale), "share") if isinstance(scale, OrderedScale) else (1, "mean")
    values = shares[[name, "low", "high"]].to_numpy().reshape(-1, step, 3)
    moves = shares.reindex(columns=["change"], fill_value="").to_numpy().reshape(-1, step)
    first, legend, bars = shares.iloc[::step], _legend(scale), []
    for names, rows, value, moved in zip(
        first[keys].to_numpy(), first["rows"], values, moves, strict=True
    ):
        if isinstance(scale, OrderedScale):
            lean, pieces = value[:, 0] @ np.linspace(-1, 1, step), _shares(value, moved, legend)
        else:
            lean, pieces = scale.targets(value[0, 0]), [_mean(value[0], moved[0], scale)]
        bars.append(Bar(tuple(names), int(rows), float(lean), pieces))
    return bars


def _shares(values: np.ndarray, moves: np.ndarray, legend: list[tuple[str, str]]) -> list[Piece]:
    sizes, half = values[:, 0], len(values) // 2
    starts = sizes.cumsum() - sizes - sizes[:half].sum() - sizes[half] / 2 * (len(sizes) % 2)
    return [
        Piece(*key, start, v[0], f"{v[0]:.0%}", f"{100 * v[1]:.0f}–{100 * v[2]:.0f}", v, move)
        for key, start, v, move in zip(legend, starts, values, moves, strict=True)
    ]


def _mean(values: np.ndarray, move: str, scale: ContinuousScale) -> Piece:
    decimals, centred = max(0, 2 - int(np.log10(scale.high - scale.low))), scale.targets(values)
    mean, low, high = (f"{value:z.{decimals}f}" for value in values)
    lean, heights = centred[0], (1 + centred) / 2
    colour = POSITIVE if lean > 0 else NEGATIVE
    return Piece("mean", colour, min(lean, 0), abs(lean), mean, f"{low} to {high}", heights, move)


def _slots(periods: list[Bar], every: str) -> dict[str, int]:
    """Each period's place on the time axis, so that one without rows leaves a gap."""
    days = [bar.keys[-1] for bar in periods if bar.keys[-1]]
    numbers = [pd.Period(day, _FREQUENCY[every]).ordinal for day in days]
    return {day: number - numbers[0] for day, number in zip(days, numbers, strict=True)}


def _examples(examples: pd.DataFrame, scale: Scale) -> list[tuple[str, str, list[dict[str, Any]]]]:
    if examples.empty:
        return []
    found = {rank: rows.to_dict("records") for rank, rows in examples.groupby("rank")}
    return [(*entry, found[rank]) for rank, entry in enumerate(_legend(scale)) if rank in found]
