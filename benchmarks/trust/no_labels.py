"""The second part of `make trust`: shares with no training labels, through the Python API."""

import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

import numpy as np
import pandas as pd
from numpy.random import Generator

import sentiquant
from benchmarks import ppi_peer
from benchmarks.publishing import BENCHMARKS, fill, plain, table
from benchmarks.trust import stars
from benchmarks.trust.figures import ROUNDING, emd, judged
from benchmarks.trust.measures import judged_measures
from benchmarks.trust.tables import COVERAGE
from sentiquant.storage import write_json

DRAWS, LEVEL = 20, 0.9
DRAWS_OF_ONE_GROUP = 100  # each has just one interval for a measure
WORDS = ["negative", "neutral", "positive"]
_SCALES = {"reviews": [1, 2, 3, 4, 5], "tweets": [-2, -1, 0, 1, 2]}
_OF_STARS = {3: [0, 0, 1, 2, 2], 5: [0, 1, 2, 3, 4]}  # each star's rank, by a scale's length

Answers = Callable[[pd.DataFrame, Generator], pd.DataFrame]


def off_the_shelf(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return rows


def likeliest(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return rows.drop(columns=rows.filter(like="p_").columns)


def too_kind(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """A synthetic column: the true label, but one step higher on a fifth of the rows."""
    ranks = rows["label"].map(WORDS.index) + (rng.random(len(rows)) < 0.2)
    return likeliest(rows, rng).assign(prediction=np.take(WORDS, ranks.clip(upper=2)))


def refusing(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The same, with a refusal for 30% of the negative rows."""
    refused = (rows["label"] == "negative") & (rng.random(len(rows)) < 0.3)
    rows = too_kind(rows, rng)
    return rows.assign(prediction=rows["prediction"].mask(refused, "I can't help with that."))


@dataclass(frozen=True)
class Line:
    name: str
    labels: int
    answers: Answers = off_the_shelf
    corpus: str = "airlines"
    sample: int | None = None
    most_emd: float = np.inf
    most_ratio: float = 1.0  # to the labels alone


LINES = [
    Line("Airlines, `off-the-shelf`", 0),
    Line("The same", 60),
    Line("The same", 120, most_emd=0.10, most_ratio=0.7),
    Line("The same", 480),
    Line("The same, `--sample 200`", 120, sample=200),
    Line("The same, `--sample 30`", 480, sample=30, most_ratio=np.inf),
    Line("Its likeliest label alone", 120, likeliest),
    Line("Airlines, a column too kind on 20% of rows", 0, too_kind),
    Line("The same", 120, too_kind, most_emd=0.07),
    Line("The same, `--sample 200`", 120, too_kind, sample=200),
    Line("The same, refusing 30% of the negative rows", 120, refusing),
    *(
        Line(f"{name}, `off-the-shelf`" if not labels else "The same", labels, corpus=corpus)
        for corpus, name in [
            ("tweets", "Tweets on 15 topics"),
            ("reviews", "PRDECT-ID by category"),
            ("headlines", "SEntFiN as one group"),
        ]
        for labels in (0, 120)
    ),
]


def measure(line: Line) -> dict:
    rows = stars.with_scores(line.corpus)
    count = DRAWS if rows["group"].nunique() > 1 else DRAWS_OF_ONE_GROUP
    draws = pd.DataFrame(_draw(line, rows, seed) for seed in range(count))
    worst = {"worst_emd": draws["emd"].max()}
    source = f"{line.corpus}, {line.answers.__name__.replace('_', ' ')}"
    if line.sample:
        source += f", `--sample {line.sample}`"
    return {
        "situation": line.name,
        "source": source,
        "labels": line.labels,
        **draws.mean(),
        **worst,
    }


def _draw(line: Line, rows: pd.DataFrame, seed: int) -> dict[str, float]:
    scale = _SCALES.get(line.corpus, WORDS)
    rng = np.random.default_rng(DRAWS + seed)
    file = line.answers(rows, rng).drop(columns="label")
    file["row"] = file.index
    truth = np.eye(len(scale))[rows["label"].map(scale.index)]
    groups = pd.factorize(rows["group"], sort=True)[0]
    true = pd.DataFrame(truth).groupby(groups).mean().to_numpy()

    model, sheet = sentiquant.load(predicted="prediction", scale=scale), None
    if line.labels:
        sheet = model.audit(file, "group", total=line.labels, seed=seed)
        sheet["label"] = sheet["row"].map(rows["label"])
    with warnings.catch_warnings(action="ignore"):
        shares = model.quantify(
            file, "group", audit=sheet, sample=line.sample, seed=seed, census=True
        )
    ours = (shares[column].to_numpy().reshape(true.shape) for column in ("share", "low", "high"))
    figures = judged(true, *ours)
    if sheet is None:
        return figures
    options = {"audit": sheet, "sample": line.sample, "seed": seed}
    figures |= judged_measures(
        model, file, ["group"], rows["label"].map(scale.index), scale, **options
    )

    drawn = rows.index.isin(sheet["row"])
    alone = pd.DataFrame(truth[drawn]).groupby(groups[drawn]).mean().to_numpy()
    figures["alone_emd"] = emd(alone, true)
    if not line.sample:
        peer = ppi_peer.estimate(truth, _guesses(file, scale), groups, drawn, LEVEL)
        figures |= {f"ppi_{name}": value for name, value in judged(true, *peer).items()}
    return figures


def _guesses(file: pd.DataFrame, scale: list) -> np.ndarray:
    """For the peer, on the true labels' scale."""
    given = file.filter(like="p_").to_numpy()
    if not file["prediction"].str.contains("star").any():
        return (file["prediction"].to_numpy()[:, None] == np.array(scale)).astype(float)
    if not given.size:
        given = np.eye(5)[file["prediction"].str[0].astype(int) - 1]
    return given @ np.eye(len(scale))[_OF_STARS[len(scale)]]


def _misses(line: Line, found: dict) -> list[str]:
    allowed = min(line.most_emd, line.most_ratio * found.get("alone_emd", np.inf))
    missed = {"coverage": found["coverage"] < COVERAGE - ROUNDING, "error": found["emd"] > allowed}
    return [target for target, is_missed in missed.items() if is_missed]


def main() -> str | None:
    stars.corpora()  # now, as two workers could not both download them
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        results = list(workers.map(measure, LINES))
    write_json(plain({"situations": results}), BENCHMARKS / "trust-no-labels.json")
    columns = {
        "emd": "`emd`",
        "worst_emd": "Worst draw",
        "coverage": "Coverage",
        "width": "Width",
        "alone_emd": "Labels alone",
        "ppi_emd": "`ppi-python`",
        "ppi_coverage": "Its coverage",
    }
    missed = [_misses(line, found) for line, found in zip(LINES, results, strict=True)]
    rows = [
        [found["situation"], found["labels"], *map(found.get, columns), ", ".join(targets)]
        for found, targets in zip(results, missed, strict=True)
    ]
    header = ["Situation", "Labels", *columns.values(), "Misses"]
    fill("docs/results/trust.md", "no labels", table(header, rows))
    if any("coverage" in targets for targets in missed):
        return "With no training labels, some intervals hold too seldom. See docs/results/trust.md."
    return None


if __name__ == "__main__":
    sys.exit(main())
