"""The real tweets, a linear model of them, and large files made from them."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import corpora
from sentiquant.pipeline.semeval.formats import read_tweets
from sentiquant.scales import OrderedScale
from tests import workspaces

SCALES = {
    "BD": OrderedScale(["negative", "positive"]),
    "CE": OrderedScale([-2, -1, 0, 1, 2]),
}
COLUMNS = {"text": "text", "label": "label", "group": "group"}
TRAINING = ("train", "dev", "devtest")


def read(scratch: Path, subtask: str, parts: tuple[str, ...] = TRAINING) -> pd.DataFrame:
    files = [corpora.fetch(f"twitter-2016{part}-{subtask}.tsv", scratch) for part in parts]
    return pd.concat([read_tweets(path, SCALES[subtask]) for path in files], ignore_index=True)


def untuned_workspace(root: Path, rows: pd.DataFrame) -> Path:
    """What `init` makes of these rows, with its first model alone and no search."""
    workspaces.make(root, rows[["text", "group"]].assign(label=rows["y"]), COLUMNS)
    with workspaces.editing(root) as params:
        for experiment in params["experiments"].values():
            del experiment["search"], experiment["trials"]
    return root


def trained_model(root: Path, rows: pd.DataFrame, settings: dict) -> Path:
    """The folder of an SVM, saved inside the workspace `root`."""
    if not root.exists():
        with workspaces.editing(untuned_workspace(root, rows)) as params:
            params["experiments"][f"{root.name}-svm"]["settings"] = settings
        workspaces.run_stages(root, last="select")
    return root / "outputs" / root.name / "selection" / root.name / "svm"


def five_point_model(scratch: Path) -> Path:
    """It keeps every n-gram."""
    return trained_model(scratch / "tweets", read(scratch, "CE"), {})


def large_file(path: Path, rows: int) -> Path:
    """The test tweets again and again. No batch is long enough to hold one twice."""
    test = read(path.parent, "CE", ("test",))[:20_000]
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta(test.index % 365, unit="D")
    table = test[["text", "group"]].assign(day=days.strftime("%Y-%m-%d"))
    if path.suffix == ".csv":
        lines = table.to_csv(index=False, header=False).encode()
        with path.open("wb") as file:
            file.writelines([b"text,group,day\n", *[lines] * (rows // len(table))])
    else:
        block = pa.table(table)
        pq.write_table(pa.concat_tables([block] * (rows // len(table))), path)
    return path
