"""Record a release's models, with their intervals and audits, on the synthetic sample.

Run `python -m tests.formats.record_release NAME` with that release's `src` first on PYTHONPATH. It
uses only the command line and the Python API, and refuses to record a release twice.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

import sentiquant

DATA = Path(__file__).resolve().parents[2] / "data"
_STARS = {"scale": [-2, -1, 0, 1, 2], "metric": "mae", "decode_for_metric": True}
_GROUPED = {"columns": {"group": "topic"}}
# Each task, and the folder in selection/ that is kept of it.
_TASKS = {
    "groups": (
        _STARS | {"data": _GROUPED, "folds": {"by": "group"}, "shares": {"quantifiers": ["gem"]}},
        "sample-shares/gem",
    ),
    "no-groups": (
        _STARS | {"data": {"non_answers": ["pass"], "synthetic": True}, "shares": {}},
        "sample/linear",
    ),
    "range": ({"scale": "-2..2", "metric": "mae", "data": _GROUPED}, "sample/linear"),
}


def tweets(part):
    names = ["id", "topic", "label", "text"]
    return pd.read_csv(DATA / f"{part}-CE.tsv", sep="\t", names=names, quoting=3).drop(columns="id")


def train(root, task):
    (root / "data").mkdir()
    tweets("train").to_csv(root / "data" / "train.csv", index=False)
    settings = {"bigrams": False, "trigrams": False, "char_ngrams": 0}
    model = "svr" if isinstance(task["scale"], str) else "svm"
    params = {
        "seed": 0,
        "tasks": {"sample": task | {"data": task["data"] | {"train": ["data/train.csv"]}}},
        "experiments": {"linear": {"task": "sample", "model": model, "settings": settings}},
    }
    YAML().dump(params, root / "params.yaml")
    shutil.copy(DATA.with_name("dvc.yaml"), root)
    for stage in ("check", "prepare sample", "vectors sample", "train linear", "select sample"):
        subprocess.run(["sentiquant", "stage", *stage.split()], cwd=root, check=True)


def record_answers(folder, new):
    model, file = sentiquant.load(folder), new.drop(columns="label")
    sheet = model.audit(file, "topic", total=30)
    sheet["label"] = sheet["text"].map(new.set_index("text")["label"])
    tables = {
        "rows": model.predict(file[:10]).drop(columns=file.columns),
        "shares": model.quantify(file, "topic"),
        "sheet": sheet,
        "audited": model.quantify(file, "topic", audit=sheet),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)


def main(release):
    recorded = Path(__file__).resolve().with_name(f"models-{release}")
    recorded.mkdir()
    new = tweets("test").drop_duplicates("text")
    new = new[new["topic"].isin(new["topic"].unique()[:4])]
    new.to_csv(recorded / "new.csv", index=False)
    for name, (task, kept) in _TASKS.items():
        with tempfile.TemporaryDirectory() as scratch:
            train(Path(scratch), task)
            shutil.copytree(Path(scratch, "outputs/sample/selection", kept), recorded / name)
        record_answers(recorded / name, pd.read_csv(recorded / "new.csv"))


if __name__ == "__main__":
    main(sys.argv[1])
