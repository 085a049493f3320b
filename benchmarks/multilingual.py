"""`make benchmark-multilingual`: what multilingual encoders add on PRDECT-ID's reviews."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks import corpora
from benchmarks.publishing import BENCHMARKS, ROOT, fill, log_x, table
from benchmarks.reviews import COLUMNS
from sentiquant.analysis.report.style import NEGATIVE, POSITIVE
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.metrics.rows import score_rows
from sentiquant.models.families import FAMILIES
from sentiquant.pipeline.report import figures
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.runtime.cache import caching
from sentiquant.storage import write_json
from sentiquant.text.base import Corpus, Split
from tests.workspaces import editing

TASK, PAGE, SIZES = "reviews", "docs/results/reviews.md", (100, 200, 500, 1000, 3000)
PLOT = "learning-curve.png"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data, root = corpora.fetch("PRDECT-ID.csv", Path(scratch)), Path(scratch, TASK)
        init = ["sentiquant", "init", root, "--data", data, *COLUMNS, "--budget", "best"]
        subprocess.run(init, check=True)
        with editing(root) as params:
            _shorten(params["experiments"])
        subprocess.run(["dvc", "repro"], cwd=root, check=True)
        models, quantifiers = load_boards(root / "outputs" / TASK / "evaluation")
        curves = _learning_curves(Workspace(root))

    found = {board.name: board.scores() for board in (models, quantifiers)}
    write_json(found | {"learning_curves": curves}, BENCHMARKS / "multilingual.json")
    metrics = ("mae", "mae_macro", "accuracy")
    rows = [
        [f"`{system}`" + " (chosen)" * (system == models.best), *(s["cv"][m] for m in metrics)]
        for system, s in found[TASK].items()
    ]
    note = f"These are {len(models.splits['cv'].gold):,} rows."
    scores = table(["System", *(f"`{metric}`" for metric in metrics)], rows)
    fill(
        PAGE,
        "multilingual",
        f"{scores}\n\n{note}\n\n![Error against the number of labels](../pictures/{PLOT})",
    )
    _plot(curves)


def _shorten(experiments: dict) -> None:
    """One fine-tune in place of four, and no linear model but the SVM and BBTOR."""
    encoder = experiments[f"{TASK}-encoder"]
    del encoder["search"], encoder["trials"]
    encoder["settings"]["batch_size"] = 32
    del experiments[f"{TASK}-ddag"], experiments[f"{TASK}-svorim"]
    for model in ("svm", "bbtor"):
        experiments[f"{TASK}-{model}"]["trials"] = 12


def _learning_curves(workspace: Workspace) -> dict[str, dict[int, float]]:
    """The same untuned SVM on each kind of feature, fitted on a sample of the other folds."""
    rows = pd.read_parquet(workspace.output(TASK, "data", "train.parquet"))
    scale, corpus = workspace.params.tasks[TASK].scale, Corpus(rows, rows["y"].to_numpy())
    settings = workspace.params.experiments[f"{TASK}-embedding"].settings | {"head": "svm"}
    order, folds = np.random.default_rng(0).permutation(len(rows)), rows["fold"].to_numpy()

    def error(family: str, size: int) -> float:
        model, predicted = FAMILIES[family].build(settings, scale, range(1), None), 0 * corpus.y
        for fold in np.unique(folds):
            split = Split(order[folds[order] != fold][:size], np.flatnonzero(folds == fold))
            train, held = model.features.split(corpus, split)
            fitted = replace(model.estimators[0]).fit(train, corpus.y[split.train])
            predicted[split.held] = fitted.predict(held)
        return score_rows(scale, corpus.y, predicted)["mae"]

    with caching(workspace.cache, "curves"):
        return {name: {size: error(name, size) for size in SIZES} for name in ("svm", "embedding")}


def _plot(curves: dict[str, dict[int, float]]) -> None:
    figure = Figure((5, 3.4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "labelled rows", "ylabel": "mae, in stars"})
    for (name, curve), colour in zip(curves.items(), (NEGATIVE, POSITIVE), strict=True):
        axes.plot(list(curve), list(curve.values()), "o-", color=colour, label=name)
    log_x(axes)
    axes.set_xticks(SIZES)
    axes.grid(alpha=0.25)
    axes.legend()
    figures.save(figure, ROOT / "docs" / "pictures" / PLOT)


if __name__ == "__main__":
    main()
