"""The figures of a run. Each takes arrays and returns a Matplotlib figure."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sentiquant.metrics.leaderboard import RowAnswers, ShareAnswers
from sentiquant.report.style import NEGATIVE, POSITIVE, label_colours
from sentiquant.scales import ContinuousScale, OrderedScale

matplotlib.rcParams.update(
    {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "legend.frameon": False,
        "text.parse_math": False,  # a label such as $$ is not a formula
    }
)
_CALIBRATION_BINS = 10
_ROWS_A_BIN = 10


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # labels in a script the font lacks
        figure.savefig(path, dpi=110, metadata={"Software": None})


def leaderboard(scores: Mapping[str, Mapping[str, float]], metric: str, title: str) -> Figure:
    """`scores` gives each system's value by split, best system first."""
    figure, axes = _figure(title, metric, "", (6.5, 1.3 + 0.27 * len(scores)))
    for split, marker, colour in (("cv", "o", POSITIVE), ("test", "D", NEGATIVE)):
        if values := [splits[split] for splits in scores.values() if split in splits]:
            axes.plot(values, list(scores), marker, color=colour, label=split)
    axes.invert_yaxis()
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside right upper")
    return figure


def tuning_history(trials: list[dict[str, Any]], metric: str, sign: int, title: str) -> Figure:
    figure, axes = _figure(title, "trial", f"{metric} in cross-validation")
    values = np.array([trial["scores"].get(metric, np.nan) for trial in trials])
    axes.plot(values, "o", color=POSITIVE, alpha=0.7, label="trial")
    best = sign * np.fmax.accumulate(sign * values)
    axes.plot(best, drawstyle="steps-post", color=NEGATIVE, label="best so far")
    if len(pruned := np.flatnonzero(np.isnan(values))):
        on_axis = axes.get_xaxis_transform()
        axes.plot(pruned, 0 * pruned + 0.02, "x", color="grey", label="pruned", transform=on_axis)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def confusion(answers: RowAnswers, scale: OrderedScale, system: str, title: str) -> Figure:
    figure, axes = _figure(title, "predicted", "true")
    counts = answers.tallies(system).by_unit.sum(axis=0)
    shade = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(shade, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(scale)), list(map(str, scale.labels)))
    axes.set_yticks(range(len(scale)), list(map(str, scale.labels)))
    for (true, predicted), count in np.ndenumerate(counts):
        colour = "white" if shade[true, predicted] > 0.55 else "black"
        axes.text(predicted, true, f"{count:,}", ha="center", va="center", color=colour)
    return figure


def scatter(answers: RowAnswers, scale: ContinuousScale, system: str, title: str) -> Figure:
    figure, axes = _figure(title, "true", "predicted")
    axes.plot([scale.low, scale.high], [scale.low, scale.high], color="grey", linewidth=0.8)
    axes.plot(answers.gold, answers.predicted[system], ".", color=POSITIVE, alpha=0.35)
    return figure


def calibration(answers: RowAnswers, scale: OrderedScale, system: str, title: str) -> Figure:
    figure, axes = _figure(title, "probability given", "share of those rows with the label")
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    for rank, colour in enumerate(label_colours(len(scale))):
        given = answers.probabilities[system][:, rank]
        bins = (given * _CALIBRATION_BINS).astype(int).clip(max=_CALIBRATION_BINS - 1)
        rows = np.bincount(bins)
        enough = rows >= _ROWS_A_BIN
        x, y = (np.bincount(bins, v)[enough] / rows[enough] for v in (given, answers.gold == rank))
        axes.plot(x, y, "o-", color=colour, markersize=4, label=str(scale.labels[rank]))
    axes.legend()
    return figure


def shares(answers: ShareAnswers, system: str, title: str) -> Figure:
    figure, axes = _figure(title, "true share", "estimated share")
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    for rank, colour in enumerate(label_colours(len(answers.scale))):
        true, estimated = answers.gold[:, rank], answers.predicted[system][:, rank]
        label = str(answers.scale.labels[rank])
        axes.plot(true, estimated, "o", color=colour, markersize=4, alpha=0.8, label=label)
    axes.legend()
    return figure


def _figure(
    title: str, x: str, y: str, size: tuple[float, float] = (4.6, 3.6)
) -> tuple[Figure, Axes]:
    figure = Figure(size, layout="constrained")
    return figure, figure.subplots(subplot_kw={"title": title, "xlabel": x, "ylabel": y})
