"""One situation: its file is quantified, and the intervals are held against the true labels."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

import sentiquant
from benchmarks.trust.figures import emd, inside, judged
from benchmarks.trust.files import MakeFile
from benchmarks.trust.measures import judged_measures
from benchmarks.trust.training import Training


@dataclass(frozen=True)
class Audit:
    total: int
    filled: float = 1.0  # of the sheet, from the top
    reported_by: Literal["by", "all", "day"] = "by"  # the sheet is always drawn by `by`
    lacking: str | None = None  # only sheets without this label count


@dataclass(frozen=True)
class Situation:
    name: str
    file: MakeFile
    draws: int = 1  # of the file and its sheet, for each split
    audit: Audit | None = None
    only_group: str | None = None  # these two are also judged alone
    only_label: str | None = None
    widest: float = 0.6  # the target for the intervals' mean width

    @property
    def kind(self) -> str:
        return "audit" if self.audit else "no audit"


def try_situations(
    training: Training, situations: list[Situation], seed: int, scratch: Path
) -> pd.DataFrame:
    """The figures on one split, with a row for each draw of each situation."""
    halves = training.halves(seed)
    model = training.model(halves.training, scratch / "trusted")
    return pd.DataFrame(
        {"situation": situation.name, "kind": situation.kind, **figures}
        for situation in situations
        for figures in judge(situation, model, halves.new, training.scale, seed)
    )


def judge(
    situation: Situation, model: sentiquant.Model, new: pd.DataFrame, scale: str, seed: int
) -> list[dict[str, float]]:
    """The figures of each draw."""
    rng, found = np.random.default_rng(seed), []
    while len(found) < situation.draws:
        rows = situation.file(new, rng).reset_index(drop=True)
        draw = _Draw(model, rows, scale)
        if not situation.audit:
            found.append(draw.without_audit(situation))
        elif figures := draw.with_audit(situation, situation.audit, int(rng.integers(2**31))):
            found.append(figures)
    return found


class _Draw:
    """Shares are tables of groups by labels. A mean counts as the share of its range below it."""

    def __init__(self, model: sentiquant.Model, rows: pd.DataFrame, scale: str) -> None:
        self._model = model
        self._labels = rows["label"]
        self._file = rows.drop(columns="label").assign(row=rows.index, all="all")
        if "day" in rows:
            self._file["day"] = rows["day"].fillna("undated")
        self._range = [float(end) for end in scale.split("..")] if ".." in scale else None
        if self._range:
            self._truth = self._within_range(self._labels).to_frame("mean")
            self._scale, self._ranks = None, self._labels
        else:
            self._scale = scale.split(",")
            self._ranks = self._labels.astype(str).map(self._scale.index)
            one_hot = pd.get_dummies(self._labels.astype(str), dtype=float)
            self._truth = one_hot.reindex(columns=self._scale, fill_value=0.0)

    def without_audit(self, situation: Situation) -> dict[str, float]:
        """The peer is PCC: the mean of the model's own probabilities."""
        predicted = self._model.predict(self._file)
        if self._range:
            answers = self._within_range(predicted["prediction"]).to_frame("mean")
        else:
            answers = predicted.filter(regex="^p_").rename(columns=lambda name: name[2:])
        return self._figures(situation, "by", answers.groupby(self._file["by"]).mean(), None)

    def with_audit(self, situation: Situation, audit: Audit, seed: int) -> dict[str, float] | None:
        """The peer is the sheet's labels alone, each weighted by the rows that it stands for."""
        sheet = self._model.audit(self._file, "by", total=audit.total, seed=seed)
        labelled = sheet["row"].iloc[: round(audit.filled * len(sheet))]
        if audit.lacking in set(self._labels[labelled]):
            return None
        sheet["label"] = labelled.map(self._labels)

        drawn = self._file.loc[labelled]
        weights = drawn["by"].map(self._file["by"].value_counts() / drawn["by"].value_counts())
        weighted, groups = self._truth.loc[labelled].mul(weights, axis=0), drawn[audit.reported_by]
        alone = weighted.groupby(groups).sum().div(weights.groupby(groups).sum(), axis=0)
        alone = alone.reindex(self._file[audit.reported_by].unique())
        alone = alone.fillna(weighted.sum() / weights.sum())
        return self._figures(situation, audit.reported_by, alone, sheet)

    def _figures(
        self, situation: Situation, by: str, peer: pd.DataFrame, sheet: pd.DataFrame | None
    ) -> dict[str, float]:
        with warnings.catch_warnings(action="ignore"):
            table = self._model.quantify(self._file, by, audit=sheet, census=True)
        true = self._truth.groupby(self._file[by]).mean()
        shares, low, high = (
            self._by_label(table, by, column).reindex_like(true)
            for column in ("mean" if self._range else "share", "low", "high")
        )
        figures = judged(true, shares, low, high) | {"widest": situation.widest}
        figures["peer_emd"] = emd(peer.reindex_like(true), true)
        figures |= judged_measures(
            self._model, self._file, [by], self._ranks, self._scale, audit=sheet
        )
        held = inside(true, low, high)
        if situation.only_group:
            figures["coverage_alone"] = held.loc[situation.only_group].mean()
        if situation.only_label:
            figures["coverage_alone"] = held[situation.only_label].mean()
        return figures

    def _by_label(self, table: pd.DataFrame, by: str, column: str) -> pd.DataFrame:
        if self._range:
            return self._within_range(table.set_index(by)[column]).to_frame("mean")
        return table.astype({"label": str}).pivot(index=by, columns="label", values=column)

    def _within_range(self, values: pd.Series) -> pd.Series:
        low, high = self._range
        return (values - low) / (high - low)
