"""Themes from a frame, against the themes and the sentiments that people coded."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import sentiquant
from benchmarks.answers import coded
from benchmarks.answers.coded import CORPORA, SIDES, WORDS, Corpus

LABELS, DRAWS, DRAWS_FOR_F1 = 200, 40, 5
FEWEST_MENTIONS = 20  # in a group, for its net score to be judged


@cache
def _model() -> sentiquant.Model:
    return sentiquant.load("off-the-shelf", scale=WORDS)


def _file(corpus: Corpus) -> pd.DataFrame:
    """The texts as a user would have them, with no labels."""
    return corpus.rows.filter(["text", corpus.by]).assign(row=corpus.rows.index)


def _sheet(corpus: Corpus, seed: int, by: str | None = None) -> pd.DataFrame:
    sheet = _model().audit(_file(corpus), by, themes=corpus.frame, total=LABELS, seed=seed)
    truth = corpus.rows.loc[sheet["row"], ["label", *corpus.columns]]
    return sheet.assign(**{name: cells.array for name, cells in truth.items()})


def _f1(corpus: Corpus, rows: pd.DataFrame) -> float:
    truth = corpus.rows.loc[rows["row"], corpus.columns]
    return f1_score(truth != "", rows[corpus.columns] != "", average="micro")


def without_labels(scratch: Path) -> Iterator[dict]:
    for name, read in CORPORA.items():
        corpus = read()
        frames = {"Names and three phrases": corpus.frame, "Names alone": list(corpus.frame)}
        for kind, frame in list(frames.items())[not any(corpus.frame.values()) :]:
            rows, plain = (
                _model().with_themes(_file(corpus), frame, encoder=encoder)
                for encoder in (None, "none")
            )
            errors = (rows[corpus.columns] != "").mean() - (
                corpus.rows[corpus.columns] != ""
            ).mean()
            yield {
                "Corpus": name,
                "Frame": kind,
                "Micro F1": _f1(corpus, rows),
                "By phrases alone": _f1(corpus, plain),
                "Mean error of a share": errors.abs().mean(),
                "Worst": errors.abs().max(),
            }


def with_labels(scratch: Path) -> Iterator[dict]:
    for name, read in CORPORA.items():
        corpus, draws = read(), []
        for seed in range(DRAWS_FOR_F1):
            sheet = _sheet(corpus, seed)
            rows = _model().with_themes(_file(corpus), corpus.frame, audit=sheet)
            draws.append([_f1(corpus, rows[~rows["row"].isin(sheet["row"])]), _f1(corpus, rows)])
        unlabelled, every = np.transpose(draws)
        yield {
            "Corpus": name,
            "Micro F1, on the other texts": unlabelled.mean(),
            "Worst draw": unlabelled.min(),
            "On all the texts": every.mean(),
        }


def corrected(scratch: Path) -> Iterator[dict]:
    cases = [(name, read(), None) for name, read in CORPORA.items()]
    for name, corpus, by in [*cases, ("NHS, by service", coded.nhs(), "service")]:
        lines = pd.concat(_judged(corpus, by, seed) for seed in range(DRAWS))
        for figure, own in lines.groupby("figure", sort=False):
            error, alone = ((own[x] - own["truth"]).abs().mean() for x in ("value", "alone"))
            holds = own["truth"].between(own["low"] - 1e-9, own["high"] + 1e-9)
            yield {
                "Corpus": name,
                "Figure": f"`{figure}`",
                "Coverage": holds.mean(),
                "Worst theme": holds.groupby(own["theme"]).mean().min(),
                "Mean width": (own["high"] - own["low"]).mean(),
                "Mean error": error,
                "Over the labels' alone": error / alone,
            }


def _judged(corpus: Corpus, by: str | None, seed: int) -> pd.DataFrame:
    """A line for each group, theme and figure. Groups of under 100 texts are left out."""
    sheet = _sheet(corpus, seed, by)
    table = _model().themes(_file(corpus), by, themes=corpus.frame, audit=sheet, census=True)
    table = table.assign(group=table[by] if by else "").set_index(["group", "theme"])
    truth, labelled = _figures(corpus, corpus.rows, by), _figures(corpus, sheet, by)
    truth = truth[truth["texts"] >= 100]
    # With no mention among a group's labels, their best guess is that of all the labels.
    overall = labelled["net"].groupby("theme").transform("mean").fillna(0)
    labelled["net"] = labelled["net"].fillna(overall)

    def of_figure(figure: str) -> pd.DataFrame:
        prefix = "" if figure == "net" else f"{figure}_"
        known = truth[truth["mentions"] >= FEWEST_MENTIONS] if figure == "net" else truth
        own = table[[figure, f"{prefix}low", f"{prefix}high"]].reindex(known.index)
        own = own.set_axis(["value", "low", "high"], axis="columns")
        return own.assign(truth=known[figure], alone=labelled[figure], figure=figure).dropna()

    return pd.concat(map(of_figure, ["share", "net", "complaint"])).reset_index()


def _figures(corpus: Corpus, rows: pd.DataFrame, by: str | None) -> pd.DataFrame:
    sides = rows[corpus.columns].map(SIDES.get).astype(float).set_axis(list(corpus.frame), axis=1)
    sides = sides.assign(group=rows[by] if by else "").melt("group", var_name="theme")
    marked = sides.assign(has_it=sides["value"].notna(), complains=sides["value"] < 0)
    return marked.groupby(["group", "theme"]).agg(
        texts=("value", "size"),
        mentions=("value", "count"),
        share=("has_it", "mean"),
        net=("value", "mean"),
        complaint=("complains", "mean"),
    )


def toward(scratch: Path) -> Iterator[dict]:
    """Praise or complaint toward the themes that people coded, in the hotel reviews."""
    corpus, two_sided = coded.hotels(), ["negative", "positive"]
    truth, model = corpus.rows[corpus.columns], sentiquant.load("off-the-shelf", scale=two_sided)
    marks = (truth != "").map(lambda has_it: "x" * has_it).set_axis(list(corpus.frame), axis=1)
    file = pd.concat([_file(corpus), marks], axis="columns")
    answers = {
        "Its part of the text": model.with_themes(file, corpus.frame, theme_column=list(marks))[
            corpus.columns
        ].to_numpy(),
        "The whole text": model.predict(file)[["prediction"]].to_numpy(),
        "The whole text's true label": corpus.rows[["label"]].replace("neutral", "positive"),
    }
    takes_a_side = truth.isin(two_sided).to_numpy()
    is_mixed = np.all([(truth == side).any(axis=1) for side in two_sided], axis=0)[:, None]
    for name, labels in answers.items():
        is_right = truth.to_numpy() == np.asarray(labels)
        yield {
            "The sentiment is that of": name,
            "Reviews with both praise and complaint": is_right[takes_a_side & is_mixed].mean(),
            "The other reviews": is_right[takes_a_side & ~is_mixed].mean(),
        }
