"""The figures of a run. Each takes arrays and returns a Matplotlib figure."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sentiquant.analysis.report.style import NEGATIVE, POSITIVE, label_colours
from sentiquant.metrics.leaderboard import Leaderboard, RowAnswers, ShareAnswers, rank
from sentiquant.scales import ContinuousScale, OrderedScale

matplotlib.rcParams.update(
    {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "legend.frameon": False,
        "text.hinting": "no_hinting",  # quicker to draw
        "text.parse_math": False,  # a label such as $$ is not a formula
    }
)
_WIDTH = 4.2  # inches, at which the words can still be read on a phone
_CALIBRATION_BINS = 10
_FEWEST_ROWS_PER_BIN = 10


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # labels in a script the font lacks
        ConstrainedLayoutEngine().execute(figure)  # left to `savefig`, it would be drawn twice
        figure.set_layout_engine(None)
        figure.savefig(path, metadata={"Software": None})


def leaderboard(board: Leaderboard, title: str) -> Figure:
    ranked = rank(board.splits["cv"], board.metric)
    scores = {system: board.deciding_scores(system) for system in ranked}
    figure, axes = _figure(title, "", "", height=1.4 + 0.27 * len(scores))
    figure.supxlabel(_metric_label(board), size="medium")  # long names leave the axis little room
    for split, marker, colour in (("cv", "o", POSITIVE), ("test", "D", NEGATIVE)):
        if values := [splits[split] for splits in scores.values() if split in splits]:
            axes.plot(values, list(scores), marker, color=colour, label=split)
    axes.invert_yaxis()
    axes.grid(axis="y", alpha=0.3)
    axes.margins(y=0.5 / len(scores))
    axes.locator_params(axis="x", nbins=5)
    figure.legend(loc="outside right upper", handletextpad=0, borderaxespad=0)
    return figure


def tuning_history(trials: list[dict[str, Any]], board: Leaderboard, title: str) -> Figure:
    metric, sign = board.metric, board.deciding.sign
    figure, axes = _figure(title, "trial", _metric_label(board))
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


def importance(parts: Mapping[str, float], title: str) -> Figure:
    meaning = "part of the trials' ranking that it explains\n(rough, with few trials)"
    figure, axes = _figure(title, meaning, "", height=1.4 + 0.3 * len(parts))
    axes.barh(list(parts), list(parts.values()), color=POSITIVE)
    axes.invert_yaxis()
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def losses(histories: list[list[dict[str, float]]], title: str) -> Figure:
    """A line for each seed and kind of loss."""
    figure, axes = _figure(title, "epoch", "loss; lower is better")
    kinds = (("train_loss", "training", POSITIVE), ("stopping_loss", "stopping", NEGATIVE))
    for seed, epochs in enumerate(histories):
        for name, label, colour in kinds:
            if values := [epoch[name] for epoch in epochs if name in epoch]:
                numbers = np.arange(1, len(values) + 1)
                axes.plot(numbers, values, ".-", color=colour, label=None if seed else label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def confusion(
    answers: RowAnswers, scale: OrderedScale, system: str, title: str, truth: str
) -> Figure:
    figure, axes = _figure(title, "predicted", truth)
    counts = answers.tallies(system).by_unit.sum(axis=0)
    shade = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(shade, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(scale)), list(map(str, scale.labels)))
    axes.set_yticks(range(len(scale)), list(map(str, scale.labels)))
    for (true, predicted), count in np.ndenumerate(counts):
        colour = "white" if shade[true, predicted] > 0.55 else "black"
        axes.text(predicted, true, f"{count:,}", ha="center", va="center", color=colour)
    return figure


def scatter(
    answers: RowAnswers, scale: ContinuousScale, system: str, title: str, truth: str
) -> Figure:
    figure, axes = _figure(title, truth, "predicted")
    axes.plot([scale.low, scale.high], [scale.low, scale.high], color="grey", linewidth=0.8)
    axes.plot(answers.gold, answers.predicted[system], ".", color=POSITIVE, alpha=0.35)
    axes.locator_params(nbins=5)
    return figure


def calibration(answers: RowAnswers, scale: OrderedScale, system: str, title: str) -> Figure:
    figure, axes = _figure(title, "probability given", "share of those rows with the label")
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    for step, colour in enumerate(label_colours(scale.leans)):
        given = answers.probabilities[system][:, step]
        bins = (given * _CALIBRATION_BINS).astype(int).clip(max=_CALIBRATION_BINS - 1)
        rows = np.bincount(bins)
        enough = rows >= _FEWEST_ROWS_PER_BIN
        x, y = (np.bincount(bins, v)[enough] / rows[enough] for v in (given, answers.gold == step))
        axes.plot(x, y, "o-", color=colour, markersize=4, label=str(scale.labels[step]))
    axes.legend()
    return figure


def shares(answers: ShareAnswers, system: str, title: str) -> Figure:
    figure, axes = _figure(title, "true share", "estimated share")
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    for step, colour in enumerate(label_colours(answers.scale.leans)):
        true, estimated = answers.gold[:, step], answers.predicted[system][:, step]
        label = str(answers.scale.labels[step])
        axes.plot(true, estimated, "o", color=colour, markersize=4, alpha=0.8, label=label)
    axes.legend()
    return figure


def _metric_label(board: Leaderboard) -> str:
    return f"{board.metric}, {board.deciding.direction}\n({board.deciding.meaning})"


def _figure(title: str, x: str, y: str, height: float = 3.4) -> tuple[Figure, Axes]:
    figure = Figure((_WIDTH, height), dpi=110, layout="constrained")
    return figure, figure.subplots(subplot_kw={"title": title, "xlabel": x, "ylabel": y})
