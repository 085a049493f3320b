"""`make benchmark-reviews`: `init` and `dvc repro` on PRDECT-ID, with no edit to params.yaml."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import assurances, corpora
from benchmarks.publishing import BENCHMARKS, fill, machine, plain, table
from benchmarks.topics import Model
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.storage import write_json

COLUMNS = ["--text", "Customer Review", "--label", "Customer Rating", "--group", "Category"]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data, root = corpora.fetch("PRDECT-ID.csv", Path(scratch)), Path(scratch, "reviews")
        subprocess.run(["sentiquant", "init", root, "--data", data, *COLUMNS], check=True)
        started = time.perf_counter()
        subprocess.run(["dvc", "repro"], cwd=root, check=True)
        seconds = time.perf_counter() - started
        boards = load_boards(root / "outputs" / "reviews" / "evaluation")
        measured = assurances.measure(Model.load(Workspace(root), "reviews", boards[0].best))

    results = plain({board.name: board.scores() for board in boards} | {"assurances": measured})
    write_json(
        {**results, "seconds": round(seconds), "machine": machine()}, BENCHMARKS / "reviews.json"
    )
    rows = [
        [
            kind,
            f"`{system}`" + " (chosen)" * (system == board.best),
            f"`{board.metric}`",
            splits["cv"][board.metric],
        ]
        for kind, board in zip(("model", "quantifier"), boards, strict=True)
        for system, splits in board.scores().items()
    ]
    scores = table(["Kind", "System", "Metric", "Cross-validation by category"], rows)
    fill(
        "docs/results/reviews.md",
        "reviews",
        f"{scores}\n\n`dvc repro` took {seconds:.0f} s on {machine()}.",
    )


if __name__ == "__main__":
    main()
