"""SemEval-2014 Task 4's restaurants as tables, with a row for a sentence and a category."""

from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from sentiquant.data.themes import MENTION_SCALE

# Each task's official measure comes first.
METRICS = {
    "restaurants-categories": ["f1", "precision", "recall"],
    "restaurants-polarity": ["accuracy"],
}
WINNER = {"restaurants-categories": 0.886, "restaurants-polarity": 0.829}  # NRC-Canada
FILES = {"train": "Restaurants_Train.xml", "test": "Restaurants_Test_Gold.xml"}
CATEGORIES = ["food", "service", "price", "ambience", "anecdotes/miscellaneous"]


def convert(folder: Path) -> None:
    for split, name in FILES.items():
        tables = {"categories": [], "polarity": []}
        for sentence in ElementTree.parse(folder / name).iter("sentence"):
            text = sentence.findtext("text")
            gold = {c.get("category"): c.get("polarity") for c in sentence.iter("aspectCategory")}
            tables["categories"] += [(text, c, MENTION_SCALE.labels[c in gold]) for c in CATEGORIES]
            tables["polarity"] += [(text, *pair) for pair in gold.items()]
        for task, rows in tables.items():
            table = pd.DataFrame(rows, columns=["text", "aspect", "label"])
            table.to_csv(folder / f"restaurants-{task}-{split}.csv", index=False)
