"""Scores beside costs, as a table and a plot in docs/results.md."""

from matplotlib.figure import Figure

from benchmarks import vader
from benchmarks.publishing import ROOT, fill, log_x, table
from sentiquant.official import OFFICIAL_METRICS
from sentiquant.report import figures
from sentiquant.report.style import NEGATIVE, POSITIVE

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
    fill("docs/results.md", "costs", table(header, rows))
    figures.save(figure, ROOT / "docs" / "score-and-speed.png")


def _plot(axes, points: list[tuple[float, float, str]]) -> None:
    """Neighbours in score have their names above and below in turn."""
    upwards = sorted(points, reverse=bool(axes.yaxis_inverted()))
    for place, (score, ratio, system) in enumerate(upwards):
        axes.plot(ratio, score, "o", color=NEGATIVE if system in _PEERS else POSITIVE)
        shift = (0, 5 if place % 2 else -12)
        axes.annotate(system, (ratio, score), shift, textcoords="offset points", ha="center")
    log_x(axes)
    axes.tick_params(labelbottom=True)
    axes.margins(0.15, 0.12)
    axes.grid(alpha=0.25)
