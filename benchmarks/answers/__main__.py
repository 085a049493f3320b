"""`make benchmark-answers [ONLY="compare themes"]`"""

import sys
import tempfile
import warnings
from pathlib import Path

from benchmarks.answers import comparing, counting, large, mentions, themes
from benchmarks.publishing import BENCHMARKS, fill, plain, table
from sentiquant.storage import read_json, write_json

PARTS = {
    "counting": counting.measure,
    "compare": comparing.measure,
    "frames": mentions.without_labels,
    "taught": mentions.with_labels,
    "corrected": mentions.corrected,
    "toward": mentions.toward,
    "themes": themes.agreement,
    "tripled": themes.tripled,
    "finding": large.finding,
    "large": large.measure,
}
PAGES = {"counting": "README.md", "compare": "docs/results/answers.md"}


def main(asked: list[str]) -> None:
    if unknown := set(asked) - set(PARTS):
        sys.exit(f"error: there is no {', '.join(unknown)}. ONLY takes: {' '.join(PARTS)}.")
    path = BENCHMARKS / "answers.json"
    for name in asked or PARTS:
        with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
            lines = list(PARTS[name](Path(scratch)))
        write_json((read_json(path) if path.exists() else {}) | plain({name: lines}), path)
        fill(
            PAGES.get(name, "docs/results/themes.md"),
            name,
            table(list(lines[0]), map(dict.values, lines)),
        )


if __name__ == "__main__":
    main(sys.argv[1:])
