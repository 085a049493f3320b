"""Each revision's results, as recorded. After raising one, run `python -m tests.revisions.record`.

It refuses to record results that moved under the same number.
"""

import json
import operator
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import pytest

from sentiquant.models.families import FAMILIES
from sentiquant.pipeline.workspace.recipes import STAGE_REVISIONS
from tests.revisions import probes

RECORDED = Path(__file__).with_name("recorded.json")
NAMES = [*FAMILIES, *STAGE_REVISIONS]
# Well above what another processor's rounding does.
_TOLERANCE = {"vectors": 1e-2}
_USUAL_TOLERANCE = 2e-3
# A stage's results also move when what it reads does, which is no reason to raise its number.
_TRAINING = ["teach", "prepare", "svm", "svr", "ridge"]
_READS = {
    "prepare": ["teach"],
    "vectors": ["prepare"],
    "train": _TRAINING,
    "borrow": [*_TRAINING, "train"],
    "select": [*_TRAINING, "train", "borrow", "ensemble"],
    "evaluate": [*_TRAINING, "train", "borrow", "ensemble", "select"],
    "report": [*_TRAINING, "train", "borrow", "ensemble", "select", "evaluate"],
}


def recorded():
    return json.loads(RECORDED.read_text())


def measure(folder):
    root = probes.set_up(folder)
    with chdir(root):
        results = probes.stage_results(root)
    results |= {name: probes.family_results(name, root) for name in FAMILIES}
    return {name: entry(name, results[name]) for name in NAMES}


def entry(name, results):
    revisions = STAGE_REVISIONS | {model: family.revision for model, family in FAMILIES.items()}
    return {
        "revisions": {each: revisions[each] for each in [name, *_READS.get(name, [])]},
        "defaults": probes.defaults(name),
        "results": results,
    }


def moved_unraised(name, before, now):
    """What differs though no revision was raised for it. A new default or probe is no change."""
    moved = []
    if now["revisions"][name] <= before["revisions"][name]:
        moved += _differing(before["defaults"], now["defaults"], operator.eq)
    if all(now["revisions"][each] <= number for each, number in before["revisions"].items()):
        tolerance = _TOLERANCE.get(name, _USUAL_TOLERANCE)
        moved += _differing(before["results"], now["results"], partial(_close, tolerance))
    return moved


def _differing(before, now, same):
    return [key for key, value in before.items() if key not in now or not same(now[key], value)]


def _close(tolerance, now, before):
    """A result is a list of numbers, or a text."""
    if isinstance(before, str):
        return now == before
    return now == pytest.approx(before, abs=tolerance, rel=tolerance)


def _as_json(entries):
    """A line for each default and result, so that a diff shows what moved."""

    def block(items, depth):
        lines = [
            f"{'  ' * depth}{json.dumps(key)}: "
            + (block(value, depth + 1) if depth < 3 and value else json.dumps(value))
            for key, value in sorted(items.items())
        ]
        return "{\n" + ",\n".join(lines) + f"\n{'  ' * (depth - 1)}}}"

    return block(entries, 1) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measured = measure(Path(scratch))
    for name, before in recorded().items():
        if moved := moved_unraised(name, before, measured[name]):
            sys.exit(f"{name} gives other results ({'; '.join(moved)}). Raise its revision first.")
        if before["revisions"] == measured[name]["revisions"]:  # so small moves can't add up unseen
            measured[name]["results"] |= before["results"]
    RECORDED.write_text(_as_json(measured))
