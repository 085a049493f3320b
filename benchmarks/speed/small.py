"""A small job from the shell, start-up included, against the first release."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from benchmarks import corpora
from benchmarks.publishing import ROOT
from benchmarks.releases import source_of
from benchmarks.speed.timing import in_turns

RELEASE, ROWS = "de4ffd3", 300
COLUMNS = ["--text", "text", "--label", "airline_sentiment", "--group", "airline"]
ROUNDS = {"small_repro": 3, "idle_repro": 5, "small_quantify": 9}


class Install:
    """One copy of the source, on this environment's libraries."""

    def __init__(self, source: Path, folder: Path, labelled: Path, new: Path) -> None:
        self._new = new
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self._environment = os.environ | {"PYTHONPATH": str(source), "PATH": path}
        self._run(ROOT, sys.executable, "-m", "compileall", "-q", source)  # as pip does
        self._untrained = [folder / str(n) / "tweets" for n in range(ROUNDS["small_repro"])]
        self._last = self._untrained[0]
        for workspace in self._untrained:
            workspace.parent.mkdir(parents=True)
            self._run(ROOT, "sentiquant", "init", workspace, "--data", labelled, *COLUMNS)

    def small_repro(self) -> None:
        self._run(self._untrained.pop(), "dvc", "repro")

    def idle_repro(self) -> None:
        self._run(self._last, "dvc", "repro")

    def export(self) -> None:
        self._run(self._last, "sentiquant", "export", "tweets", "exported")

    def small_quantify(self) -> None:
        options = ["--model", "exported", "--by", "airline"]
        self._run(self._last, "sentiquant", "quantify", self._new, *options)

    def _run(self, folder: Path, *command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=self._environment, check=True, capture_output=True)


def measure(scratch: Path) -> dict:
    tweets = pd.read_csv(corpora.fetch("airline-tweets.csv", scratch), dtype=str)
    drawn = tweets.sample(2 * ROWS, random_state=0)
    labelled, new = scratch / "labelled.csv", scratch / "new.csv"
    drawn[:ROWS].to_csv(labelled, index=False)
    drawn[ROWS:].to_csv(new, index=False)
    own_source = Path(shutil.copytree(ROOT / "src", scratch / "src"))
    ours = Install(own_source, scratch / "ours", labelled, new)
    peer = Install(source_of(RELEASE, scratch / RELEASE), scratch / "peer", labelled, new)

    def timed(name: str) -> dict:
        return {name: in_turns(getattr(ours, name), getattr(peer, name), ROUNDS[name])}

    measured = timed("small_repro") | timed("idle_repro")
    ours.export()
    peer.export()
    return measured | timed("small_quantify")
