"""What `off-the-shelf` says of some rows of each corpus, as numbers that can be committed.

`make scores` records them, and `make trust` gives them to `--predicted`, which folds and corrects
them just as `--model` does.
"""

import numpy as np
import pandas as pd

import sentiquant
from benchmarks.publishing import BENCHMARKS
from benchmarks.trust import sources
from sentiquant.storage import digest

PATH = BENCHMARKS / "scores" / "off-the-shelf.npz"
_STARS = ["1 star", *(f"{count} stars" for count in range(2, 6))]


def corpora() -> dict[str, pd.DataFrame]:
    """None of these rows had a part in choosing the model or the audit's constants."""

    def last(rows: pd.DataFrame, count: int) -> pd.DataFrame:
        return rows.sample(frac=1, random_state=0)[-count:]

    tweets = sources.tweets()
    chosen = {
        "airlines": last(sources.airlines(), 4000),
        "reviews": last(sources.reviews(), 1500),
        "headlines": last(sources.headlines(), 1500).assign(group="all"),
        "tweets": tweets[tweets["group"].isin(tweets["group"].unique()[-15:])],
    }
    return {
        name: rows.filter(["text", "label", "group", "day"]).reset_index(drop=True)
        for name, rows in chosen.items()
    }


def with_scores(name: str) -> pd.DataFrame:
    """With the columns that `predict` adds."""
    rows, stored = corpora()[name], np.load(PATH)
    if stored[f"{name} rows"] != _fingerprint(rows):
        raise ValueError(f"{PATH.name} is for other rows. Run `make scores`.")
    probabilities = pd.DataFrame(stored[name].astype(float), columns=_STARS)
    return rows.assign(prediction=probabilities.idxmax(axis=1)).join(probabilities.add_prefix("p_"))


def _fingerprint(rows: pd.DataFrame) -> int:
    return int(digest(rows["text"].tolist())[:15], 16)


def main() -> None:
    model, found = sentiquant.load("off-the-shelf"), {}
    for name, rows in corpora().items():
        answers = model.predict(rows, non_answers=[])
        found[name] = answers[[f"p_{label}" for label in _STARS]].to_numpy(np.float32)
        found[f"{name} rows"] = _fingerprint(rows)
    np.savez_compressed(PATH, **found)


if __name__ == "__main__":
    main()
