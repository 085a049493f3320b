"""`make benchmark-reviews`: the three commands on PRDECT-ID, with no edit to params.yaml."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import assurances, corpora
from benchmarks.publishing import BENCHMARKS, ROOT, fill, machine, plain, table
from benchmarks.topics import Model
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.storage import write_json
from sentiquant.workspace.folder import Workspace
from tests.browser import BROWSER, visit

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

        # With no examples, the picture shows none of the corpus's text.
        options = ["--by", "Category", "-o", "shares.csv", "--report", "r.html", "--examples", "0"]
        subprocess.run(["sentiquant", "quantify", data, *options], cwd=root, check=True)
        _photograph(root / "r.html", ROOT / "docs" / "report.png")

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


def _photograph(page: Path, picture: Path) -> None:
    if BROWSER:
        visit(
            page.as_uri(), "--hide-scrollbars", "--window-size=1100,1130", f"--screenshot={picture}"
        )
    else:
        print(f"Chromium is not on the PATH, so {picture.name} is left as it was.")


if __name__ == "__main__":
    main()
