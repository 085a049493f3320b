"""SEntFiN as extra rows for the headlines: one for each entity, with a score for its label."""

from pathlib import Path

import pandas as pd

from benchmarks.corpora import read_sentfin
from sentiquant.data.rows import one_spelling_each
from sentiquant.pipeline.semeval.formats import read_headlines
from sentiquant.scales import make_scale

SCORES = {"negative": -0.45, "neutral": 0.0, "positive": 0.45}
HEADLINES = ("Headline_Trainingdata.json", "Headlines_Testdata_withscores.csv")


def convert(folder: Path) -> None:
    """Leaves out the headlines that the task itself has, so that no held-out one is trained on."""
    rows = read_sentfin(folder / "SEntFiN.csv")
    theirs = pd.concat(read_headlines(folder / name, make_scale("-1..1")) for name in HEADLINES)
    rows = rows[~one_spelling_each(rows["text"]).isin(one_spelling_each(theirs["text"]))]
    rows.assign(label=rows["label"].map(SCORES)).to_csv(folder / "sentfin-rows.csv", index=False)
