"""Analysis asks nothing of a scorer but the protocol, and estimates nothing twice."""

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.analysis.scorers.base import Description
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.inference import correction
from sentiquant.scales import OrderedScale
from tests.workspaces import reviews


class Keywords:
    """All that a new scorer needs."""

    description = Description(name="keywords", scale=OrderedScale(["bad", "good"]))

    def __init__(self):
        self.seen = []

    def score(self, rows):
        self.seen += rows["text"].tolist()
        labels = rows["text"].str.contains("fine").to_numpy().astype(int)
        return Scores(labels, np.eye(2)[labels], unread=np.zeros(len(rows), dtype=int))


@pytest.mark.parametrize(("sample", "scored"), [(None, 600), (40, 60 + 3 * 40)])
def test_each_row_is_scored_once_even_if_it_is_audited(sample, scored):
    texts = [f"{'fine' if row % 3 else 'poor'} {row}" for row in range(600)]
    frame, scorer = pd.DataFrame({"text": texts, "shop": np.repeat(list("abc"), 200)}), Keywords()
    sheet = sentiquant.audit_sheet(frame, "shop", total=60)
    sheet["label"] = np.where(sheet["text"].str.startswith("fine"), "good", "bad")
    shares = sentiquant.Model(scorer).quantify(frame, "shop", audit=sheet, sample=sample)
    assert len(scorer.seen) == len(set(scorer.seen)) == scored
    assert shares["share"].tolist() == pytest.approx(
        [1 / 3, 2 / 3] * 3, abs=0.15 if sample else 0.02
    )


@pytest.mark.filterwarnings("ignore:These shares are uncorrected")
def test_any_scorer_predicts_quantifies_and_is_audited():
    model = sentiquant.Model(Keywords())
    texts = ["fine", "not fine", "poor", "sad", "", "fine too"]
    frame = pd.DataFrame({"text": texts, "shop": list("aaaaab")})
    assert model.predict(frame)["prediction"].dropna().tolist() == [
        *("good", "good", "bad", "bad", "good")
    ]

    shares = model.quantify(frame, "shop")
    assert shares["share"].tolist() == [0.5, 0.5, 0, 1]
    assert (shares["high"] - shares["low"]).eq(1).all(), "nothing is known of its errors"

    sheet = model.audit(frame, "shop", per_group=4)
    sheet["label"] = np.where(sheet["text"].str.startswith("fine"), "good", "bad")
    assert model.quantify(frame, "shop", audit=sheet)["share"].tolist() == [0.75, 0.25, 0, 1]

    scores = model.evaluate(sheet)
    assert scores.loc["model", "accuracy"] == pytest.approx(0.8)


def test_a_report_fits_the_correction_once_for_each_table(exported, cli, tmp_path, monkeypatch):
    table = reviews(120, seed=1, groups=3)
    table["Posted"] = [f"2024-03-{4 + row % 14:02}" for row in table.index]
    table.to_csv(tmp_path / "new.csv", index=False)
    sheet = sentiquant.load(exported).audit(table, "Product", per_group=10)
    sheet["label"] = sheet["Id"].map(table.set_index("Id")["Stars"])
    sheet.to_csv(tmp_path / "sheet.csv", index=False)

    fitted, fit = [], correction.Correction.__init__

    def counted(self, sums, others):
        fitted.append(len(sums.rows))
        fit(self, sums, others)

    monkeypatch.setattr(correction.Correction, "__init__", counted)
    monkeypatch.chdir(tmp_path)
    options = "--by Product --date Posted --every week --audit sheet.csv --report report.html"
    assert cli("quantify", "new.csv", "--model", exported, *options.split())[0] == 0
    assert sorted(fitted) == [1, 2, 3, 6]  # in all, by week, by product, by both
