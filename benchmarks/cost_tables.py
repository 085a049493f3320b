"""Scores beside costs, as a table and a plot in docs/results/papers.md."""

from matplotlib.figure import Figure

from benchmarks import vader
from benchmarks.publishing import ROOT, fill, log_x, table
from sentiquant.analysis.report.style import NEGATIVE, POSITIVE
from sentiquant.pipeline.report import figures
from sentiquant.pipeline.semeval.official import OFFICIAL_METRICS

_ABLATIONS = ("svr-", "slstm-", "elstm-")
_PEERS = (vader.NAME, "pretrained")


def write_costs(results: dict, details: dict) -> None:
    costs = {task: found["costs"] for task, found in details.items() if "costs" in found}
    figure, rows = Figure((9, 6.5), layout="constrained"), []
    panels = figure.subplots(2, 2, sharex=True).flat
    for (task, systems), axes in zip(costs.items(), panels, strict=False):
        metric, points = OFFICIAL_METRICS[task][0], []
        for system, cost in systems.items():
            if system.startswith(_ABLATIONS):
                continue
            score, speed = results[task][system]["test"][metric], cost["rows_a_second"]
            ratio = speed / systems[vader.NAME]["rows_a_second"]
            points.append((score, ratio, system))
            spent = ["", ""]
            if "megabytes" in cost:
                spent = [f"{cost['training_seconds'] / 60:.1f}", f"{cost['megabytes']:.1f}"]
            name = f"`{task}`" if len(points) == 1 else ""
            rows.append([name, f"`{system}`", score, *spent, f"{speed:,.0f}", f"{ratio:.2g}"])
        axes.set(title=task, xlabel="speed, as a multiple of VADER's", ylabel=f"test {metric}")
        axes.yaxis.set_inverted(metric == "mae_macro")
        _plot(axes, points)
    header = ["Task", "System", "Test", "Training, min", "Size, MB", "Rows a second", "× VADER"]
    fill("docs/results/papers.md", "costs", table(header, rows))
    figures.save(figure, ROOT / "docs" / "pictures" / "score-and-speed.png")


def _plot(axes, points: list[tuple[float, float, str]]) -> None:
    """Names stand in a column beside the plot, a line apart at least."""
    lowest, highest = min(points)[0], max(points)[0]
    line = (highest - lowest) / 12
    height = lowest - 2 * line
    for score, ratio, system in sorted(points):
        height = max(score - line, height + line)
        axes.plot(ratio, score, "o", color=NEGATIVE if system in _PEERS else POSITIVE)
        axes.annotate(
            system,
            (ratio, score),
            (1.02, height),
            textcoords=("axes fraction", "data"),
            va="center",
            arrowprops={"arrowstyle": "-", "color": "0.7", "linewidth": 0.6, "relpos": (0, 0.5)},
        )
    log_x(axes)
    axes.tick_params(labelbottom=True)
    axes.margins(0.05, 0.2)
    axes.grid(alpha=0.25)
