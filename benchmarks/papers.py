"""`make benchmark [TASK=name]`: both papers' systems and the encoders on the real data."""

import subprocess
import sys

from benchmarks import corpora, restaurants, semeval_results, sentfin
from benchmarks.cost_tables import write_costs
from benchmarks.paper_tables import write_tables
from benchmarks.publishing import BENCHMARKS
from sentiquant.errors import InputError
from sentiquant.pipeline.workspace.folder import Workspace

WORKSPACE = Workspace(BENCHMARKS / "semeval")
_OTHER_CORPORA = ("PRDECT-ID.csv", "airline-tweets.csv", "nhs-feedback.csv", "oats-hotels.xml")


def main(asked: list[str]) -> None:
    try:
        tasks = [WORKSPACE.params.owner(name) for name in asked]
    except InputError as error:
        sys.exit(f"error: {error}")
    fetch_corpora()
    for task in tasks:
        run("dvc", "repro", f"report@{task}")
        run("sentiquant", "stage", "publish", task)
    if not tasks:
        run("dvc", "repro")
    semeval_results.update(WORKSPACE, tasks or list(WORKSPACE.params.tasks))
    for write in (write_tables, write_costs):
        write(*semeval_results.read(WORKSPACE))
    run("sentiquant", "results", *tasks)


def fetch_corpora() -> None:
    for name in corpora.names():
        if name not in _OTHER_CORPORA:
            corpora.fetch(name, WORKSPACE.root / "data")
    sentfin.convert(WORKSPACE.root / "data")
    restaurants.convert(WORKSPACE.root / "data")


def run(*command: str) -> None:
    if code := subprocess.run(command, cwd=WORKSPACE.root).returncode:
        sys.exit(code)


if __name__ == "__main__":
    main(sys.argv[1:])
