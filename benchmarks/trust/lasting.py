"""The third part of `make trust`: audits of a growing file, stopped early, or with "can't tell"."""

import io
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import sentiquant
from benchmarks.publishing import BENCHMARKS, fill, plain, table
from benchmarks.trust import files, sources, stars
from benchmarks.trust.figures import ROUNDING, emd, judged
from benchmarks.trust.measures import judged_measures
from benchmarks.trust.tables import COVERAGE
from benchmarks.trust.training import Training
from sentiquant.storage import write_json

WORDS = ["negative", "neutral", "positive"]
CANT_TELL = "can't tell"
SPLITS, DRAWS = 2, 20
DRAWS_OF_ONE_GROUP = 100  # each has three intervals, which miss together
A_DAY = 30  # labels
_FEWEST_ROWS = 10  # in a judged group; a smaller one's wide interval is easy to get right

Figures = dict[str, float]
Lines = Iterator[tuple[str, Figures]]


@dataclass(frozen=True)
class Trial:
    """One draw, on rows with a `text`, `label`, `group` and `day`. The model sees no label."""

    model: sentiquant.Model
    rows: pd.DataFrame
    seed: int

    def sheet(self, rows: pd.DataFrame, by: str | None, total: int, **options) -> pd.DataFrame:
        sheet = self.model.audit(_file(rows), by, total=total, seed=self.seed, **options)
        return sheet.assign(label=sheet["row"].map(rows["label"]))

    def shares(self, rows: pd.DataFrame, by: list[str], audit: object) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore"):
            return self.model.quantify(_file(rows), by, audit=audit, census=True)

    def judged(
        self, rows: pd.DataFrame, by: list[str], audit: object, only: pd.DataFrame | None = None
    ) -> Figures:
        """The shares and the measures of all groups, or of those that `only` these rows make."""
        only = rows if only is None else only
        names = pd.Series(_names(only, by), only.index)
        ranks = only["label"][names.map(names.value_counts()) >= _FEWEST_ROWS].map(WORDS.index)
        measures = judged_measures(self.model, _file(rows), by, ranks, WORDS, audit=audit)
        return _judged(self.shares(rows, by, audit), only, by) | measures


def a_day_at_a_time(trial: Trial) -> Lines:
    """Each day is judged on that day, with no later label. Its peer has that day's rows alone."""
    rows = trial.rows.dropna(subset="day").sort_values("day", kind="stable")
    sizes = rows["day"].value_counts()
    by, sheets = ["group", "day"], []
    for day in sorted(sizes.index[sizes > A_DAY]):
        so_far, today = rows[rows["day"] <= day], rows[rows["day"] == day]
        if sheets:
            yield "The newest day, before it has labels", trial.judged(so_far, by, sheets, today)
        sheets.append(trial.sheet(so_far, "group", A_DAY, after=sheets))
        figures = peer = trial.judged(so_far, by, sheets, today) | {"labels": A_DAY}
        if len(sheets) > 1:
            peer = _judged(trial.shares(today, by, sheets[-1]), today, by)
        figures |= {"peer_emd": peer["emd"], "peer_coverage": peer["coverage"]}
        figures["alone_emd"] = _counted(sheets[-1], today, by)
        yield "A day at a time, by airline and day", figures
    yield "All the days, on the last one", trial.judged(so_far, by, sheets)


def newer_and_unlike(trial: Trial) -> Lines:
    old, later = trial.rows[:1500], trial.rows[1500:]
    new = files.mixed(later, ["negative"], 0.2, 1500, np.random.default_rng([trial.seed, 1]))
    rows = pd.concat([old, new], ignore_index=True)
    sheet = trial.sheet(rows[:1500], None, 200)
    yield "Doubled by rows that are 20% negative", trial.judged(rows, [], sheet) | {"labels": 200}


def stopping(trial: Trial, by: str | None) -> Lines:
    """The page is asked ever more often as the width nears, and after every label at the end."""
    rows, columns = trial.rows[:2500], [by] if by else []
    sheet, labels = trial.sheet(rows, by, 1000), 10
    while needed := trial.shares(rows, columns, sheet[:labels]).attrs["labels_needed"]:
        labels += max(min(needed // 2, labels), 1)
    name = "by airline" if by else "the whole file"
    figures = trial.judged(rows, columns, sheet[:labels])
    yield f"Stopping at a width of 0.1, {name}", figures | {"labels": labels}


def least_sure(trial: Trial, rows: pd.DataFrame) -> pd.Series:
    sureness = trial.model.predict(_file(rows)).filter(regex="^(sentiquant_)?p_")
    sureness = sureness.iloc[:, -len(WORDS) :].max(axis=1)
    return sureness.rank(pct=True, method="first") <= 0.1


def half_the_neutral(trial: Trial, rows: pd.DataFrame) -> pd.Series:
    return (rows["label"] == "neutral") & (np.arange(len(rows)) % 2 == 0)


def undecided(trial: Trial, name: str, hard: Callable[..., pd.Series], total: int) -> Lines:
    """The peer leaves those rows blank."""
    rows, by = trial.rows[:2500], ["group"]
    sheet = trial.sheet(rows, "group", total)
    is_hard = sheet["row"].map(hard(trial, rows))
    marked, blank = (sheet.assign(label=sheet["label"].mask(is_hard, c)) for c in (CANT_TELL, ""))
    told, skipped = trial.judged(rows, by, marked), _judged(trial.shares(rows, by, blank), rows, by)
    peer = {"peer_emd": skipped["emd"], "peer_coverage": skipped["coverage"]}
    yield f"“Can't tell” on {name}, {total:,} labels", told | peer | {"labels": total}


def for_the_overall_share(trial: Trial) -> Lines:
    """The peer spreads its labels evenly."""
    rows = trial.rows[:2500]
    rows = rows.assign(group=np.where(np.arange(len(rows)) % 5, "large", rows["group"]))
    ours = trial.judged(rows, [], trial.sheet(rows, "group", 200, focus="overall"))
    even = _judged(trial.shares(rows, [], trial.sheet(rows, "group", 200)), rows, [])
    peer = {"peer_emd": even["emd"], "peer_coverage": even["coverage"]}
    yield "`--focus overall`, with 80% in one group", ours | peer | {"labels": 200}


SITUATIONS = {
    a_day_at_a_time: DRAWS,
    newer_and_unlike: DRAWS_OF_ONE_GROUP,
    partial(stopping, by="group"): DRAWS,
    partial(stopping, by=None): DRAWS_OF_ONE_GROUP,
    partial(undecided, name="the least sure tenth", hard=least_sure, total=200): DRAWS,
    partial(undecided, name="the least sure tenth", hard=least_sure, total=1000): DRAWS,
    partial(undecided, name="half the neutral rows", hard=half_the_neutral, total=1000): DRAWS,
    for_the_overall_share: DRAWS_OF_ONE_GROUP,
}


def _file(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="label").assign(row=rows.index)


def _true_shares(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    one_hot = pd.get_dummies(rows["label"], dtype=float).reindex(columns=WORDS, fill_value=0)
    groups = one_hot.groupby(_names(rows, by))
    return groups.mean()[groups.size() >= _FEWEST_ROWS]


def _names(rows: pd.DataFrame, by: list[str]) -> np.ndarray:
    return sum((rows[column] + " " for column in by), pd.Series("", rows.index)).to_numpy()


def _judged(shares: pd.DataFrame, rows: pd.DataFrame, by: list[str]) -> Figures:
    true = _true_shares(rows, by)
    wide = shares.assign(name=_names(shares, by)).pivot(index="name", columns="label")
    share, low, high = (wide[column].reindex_like(true) for column in ("share", "low", "high"))
    return judged(true, share, low, high)


def _counted(sheet: pd.DataFrame, rows: pd.DataFrame, by: list[str]) -> float:
    """The error of the labels with no model."""
    true = _true_shares(rows, by)
    shares = pd.crosstab(_names(sheet, by), sheet["label"], normalize="index")
    return emd(shares.reindex_like(true).fillna(0), true)


def _measure(scorer: str, split: int) -> pd.DataFrame:
    if scorer == "trained":
        training = Training(sources.airlines, ",".join(WORDS), SPLITS, labels=1500)
        halves = training.halves(split)
        with (
            tempfile.TemporaryDirectory() as scratch,
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
        ):
            model, rows = training.model(halves.training, Path(scratch, "lasting")), halves.new
    else:
        model = sentiquant.load(predicted="prediction", scale=WORDS)
        rows = stars.with_scores("airlines")
    return pd.DataFrame(
        {"scorer": scorer, "situation": name, "seed": seed, **figures}
        for situation, draws in SITUATIONS.items()
        for seed in range(split, draws, SPLITS)
        for name, figures in situation(Trial(model, rows.sample(frac=1, random_state=seed), seed))
    )


def main() -> str | None:
    stars.corpora()  # now, as two workers could not both download them
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        jobs = [
            workers.submit(_measure, scorer, split)
            for scorer in ("trained", "`off-the-shelf`")
            for split in range(SPLITS)
        ]
        found = pd.concat(job.result() for job in jobs)
    names = ["situation", "scorer"]
    draws = found.groupby([*names, "seed"], sort=False).mean().groupby(names, sort=False)
    means = draws.mean().assign(worst_coverage=draws["coverage"].min())
    means = means.loc[found["situation"].unique()].reset_index()
    results = [row.dropna().to_dict() for _, row in means.iterrows()]
    write_json(plain({"situations": results}), BENCHMARKS / "trust-lasting.json")

    columns = {
        "emd": "`emd`",
        "coverage": "Coverage",
        "worst_coverage": "Worst draw",
        "width": "Width",
        "peer_emd": "Peer's `emd`",
        "peer_coverage": "Its coverage",
        "alone_emd": "Labels alone",
    }
    rows = [
        [*map(each.get, names), round(each.get("labels", 0)) or None, *map(each.get, columns)]
        for each in results
    ]
    fill(
        "docs/results/trust.md",
        "lasting",
        table(["Situation", "Model", "Labels", *columns.values()], rows),
    )
    daily = means.dropna(subset="alone_emd")
    if (means["coverage"] < COVERAGE - ROUNDING).any() or (daily["emd"] > daily["peer_emd"]).any():
        return "An audit that lasts misses a target. See docs/results/trust.md."
    return None


if __name__ == "__main__":
    sys.exit(main())
