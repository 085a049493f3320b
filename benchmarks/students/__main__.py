"""`make benchmark-students [ONLY=quality]`: writes benchmarks/students.json and its tables."""

import sys
import tempfile
from pathlib import Path

from benchmarks.publishing import BENCHMARKS, fill, machine, plain, table
from benchmarks.students import quality, speed
from benchmarks.students.data import TITLES
from sentiquant.storage import read_json, write_json

PAGE, RESULTS = "docs/results/students.md", BENCHMARKS / "students.json"
_ACCURACY_LOST, _EMD_RATIO = 0.02, 1.1  # at most
_IN_ALL, _ONCE_TRAINED = 50, 200  # times the teacher's speed, at least
_KINDS = {
    "teacher": "The teacher",
    "student": "**The student**",
    "hard labels": "From hard labels",
    "added labels": f"With {quality.ADDED} people's labels",
}


def main(asked: list[str]) -> None:
    parts = {"quality": (quality.measure, _quality_table), "speed": (speed.measure, _speed_table)}
    if unknown := set(asked) - set(parts):
        sys.exit(f"error: there is no {', '.join(unknown)}. ONLY takes: {' '.join(parts)}.")
    for part in asked or parts:
        measure, describe = parts[part]
        with tempfile.TemporaryDirectory() as scratch:
            found = plain(measure(Path(scratch)))
        earlier = read_json(RESULTS) if RESULTS.exists() else {}
        write_json(earlier | {part: found, "machine": machine()}, RESULTS)
        fill(PAGE, part, describe(found))


def _quality_table(found: dict) -> str:
    figures = ("accuracy", "agreement", "emd", "worst_emd", "coverage")
    rows = []
    for name, models in found.items():
        teacher, student = models["teacher"], models["student"]
        missed = {
            "accuracy": student["accuracy"] < teacher["accuracy"] - _ACCURACY_LOST,
            "`emd`": student["emd"] > _EMD_RATIO * teacher["emd"],
        }
        for kind, title in _KINDS.items():
            corpus = TITLES[name] if kind == "teacher" else None
            misses = _listed(missed) if kind == "student" else None
            rows.append([corpus, title, *(models[kind][figure] for figure in figures), misses])
    header = ["Corpus", "Model", "Accuracy", "Agrees with the teacher", "Audited `emd`"]
    return table([*header, "Worst audit", "Coverage", "Misses"], rows)


def _speed_table(found: dict) -> str:
    rows = []
    for name, spent in found.items():
        steps = [spent[step] for step in ("init", "repro", "predict")]
        in_all, once_trained = spent["teacher"] / sum(steps), spent["teacher"] / spent["predict"]
        missed = {"in all": in_all < _IN_ALL, "once trained": once_trained < _ONCE_TRAINED}
        times = [f"{spent['teacher'] / 3600:.1f} h", *(f"{step:.0f} s" for step in steps)]
        ratios = [f"**{ratio:,.0f}**" for ratio in (in_all, once_trained)]
        rows.append([TITLES[name], *times, *ratios, _listed(missed)])
    header = ["Texts", "The teacher, extrapolated", "`init`", "`dvc repro`", "`predict`"]
    header += ["Times as fast, in all", "Once trained", "Misses"]
    return f"{table(header, rows)}\n\nOn {machine()}, with one thread."


def _listed(missed: dict[str, bool]) -> str:
    return ", ".join(target for target, is_missed in missed.items() if is_missed)


if __name__ == "__main__":
    main(sys.argv[1:])
