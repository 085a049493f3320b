"""`quantify` from the shell, against a script that counts a scikit-learn pipeline's labels."""

import os
import pickle
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks import tweets
from benchmarks.publishing import ROOT
from benchmarks.speed import linear
from benchmarks.speed.timing import in_turns
from tests import workspaces

_COUNT = """import pickle, sys, pandas
pipeline = pickle.load(open(sys.argv[2], "rb"))
chunks = pandas.read_csv(sys.argv[1], chunksize=100_000)
rows = pandas.concat(c[["group"]].assign(label=pipeline.predict(c["text"])) for c in chunks)
rows.groupby("group")["label"].value_counts(normalize=True).to_csv(sys.argv[3])"""


def quantify_against_a_script(scratch: Path, file: Path, rounds: int) -> dict:
    """Both use the model of `linear` on a CSV of `text` and `group`. Start-up is included."""
    train = tweets.read(scratch, "BD")
    model = tweets.trained_model(scratch / "binary", train, linear.SETTINGS | linear.FIXED)
    pipeline = scratch / "pipeline.pickle"
    fitted = linear.peer(linear.SETTINGS).fit(train["text"], train["y"])
    pipeline.write_bytes(pickle.dumps(fitted))

    # The peer's libraries were compiled to bytecode when pip installed them, so ours is too.
    source = shutil.copytree(ROOT / "src", scratch / "src", dirs_exist_ok=True)
    shell = partial(workspaces.shell, ROOT, env=os.environ | {"PYTHONPATH": str(source)})
    shell(sys.executable, "-m", "compileall", "-q", source)

    shares = scratch / "shares.csv"
    options = ["--model", model, "--by", "group", "-o", shares]
    return in_turns(
        lambda: shell("sentiquant", "quantify", file, *options),
        lambda: shell(sys.executable, "-c", _COUNT, file, pipeline, shares),
        rounds,
    )
