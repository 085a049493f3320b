"""SEntFiN as extra rows for the headlines: one for each entity, with a score for its label."""

import re
from pathlib import Path

import pandas as pd

from sentiquant.data.rows import fold_case
from sentiquant.scales import make_scale
from sentiquant.semeval.formats import read_headlines

SCORES = {"negative": -0.45, "neutral": 0.0, "positive": 0.45}
HEADLINES = ("Headline_Trainingdata.json", "Headlines_Testdata_withscores.csv")
# The cells look like Python, but names such as Moody's are not escaped.
_DECISION = re.compile(r"""['"](.+?)['"]: ['"](negative|neutral|positive)['"]""")


def convert(folder: Path) -> None:
    """Leaves out the headlines that the task itself has, so that no held-out one is trained on."""
    source = pd.read_csv(folder / "SEntFiN.csv")
    theirs = pd.concat(read_headlines(folder / name, make_scale("-1..1")) for name in HEADLINES)
    source = source[~fold_case(source["Title"]).isin(fold_case(theirs["text"]))]
    rows = [
        {"text": title, "aspect": entity, "label": SCORES[label]}
        for title, decisions in zip(source["Title"], source["Decisions"], strict=True)
        for entity, label in _DECISION.findall(decisions)
    ]
    pd.DataFrame(rows).to_csv(folder / "sentfin-rows.csv", index=False)
