"""Models that earlier releases saved with classes that are gone."""

import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant import storage
from sentiquant.analysis.scorers.trained import TrainedScorer
from sentiquant.metrics.leaderboard import ShareAnswers
from sentiquant.predictor import Predictor
from sentiquant.scales import OrderedScale, make_scale
from tests.formats.record import ROWS
from tests.formats.test_formats import write_structure

FIRST, SECOND = (Path(__file__).with_name(name) for name in ("v1", "models-e9e5733"))
NEW = pd.read_csv(SECOND / "new.csv")
FILE = NEW.drop(columns="label")

each_of_e9e5733 = pytest.mark.parametrize("name", ["groups", "no-groups", "range"])
same = partial(pd.testing.assert_frame_equal, check_dtype=False, atol=1e-9, rtol=1e-5)
pytestmark = pytest.mark.filterwarnings("ignore:.*are uncorrected")


def recorded(name, table):
    return pd.read_csv(SECOND / name / f"{table}.csv")


@each_of_e9e5733
def test_a_model_of_e9e5733_predicts_and_is_audited_as_it_was(name):
    model = sentiquant.load(SECOND / name)
    rows, audited = recorded(name, "rows"), recorded(name, "audited")
    same(model.predict(FILE[:10])[rows.columns], rows)
    same(
        model.quantify(FILE, "topic", audit=recorded(name, "sheet"), census=True)[audited.columns],
        audited,
    )


@each_of_e9e5733
def test_a_model_of_e9e5733_gives_the_plain_mean_with_sound_intervals(name):
    model = sentiquant.Model(TrainedScorer.of(replace(Predictor.load(SECOND / name), drift=None)))
    found, before = model.quantify(FILE, "topic", census=True), recorded(name, "shares")
    by_topic = model.predict(FILE).groupby("topic")
    if name == "range":
        figure, plain, true = "mean", by_topic["prediction"], NEW.groupby("topic")["label"].mean()
    else:
        figure, plain = "share", by_topic[[f"p_{label}" for label in range(-2, 3)]]
        true = pd.crosstab(NEW["topic"], NEW["label"], normalize="index")
    np.testing.assert_allclose(found[figure], np.ravel(plain.mean()))
    assert found["basis"].tolist() == before["basis"].tolist()
    true = pd.Series(np.ravel(true))
    held, held_before = (true.between(each["low"], each["high"]).mean() for each in (found, before))
    assert held >= min(held_before, 0.85)
    width, width_before = ((each["high"] - each["low"]).mean() for each in (found, before))
    assert 0.7 < width / width_before < 1.4


@each_of_e9e5733
def test_a_migrated_model_is_saved_and_loaded_unchanged(name, tmp_path):
    migrated = Predictor.load(SECOND / name)
    migrated.save(tmp_path)
    assert storage.fingerprint(Predictor.load(tmp_path)) == storage.fingerprint(migrated)


def test_a_model_of_de4ffd3_keeps_its_labels_spread():
    errors = Predictor.load(FIRST / "svr-intervals").errors
    assert errors.label_spread == pytest.approx(0.225924, abs=1e-6)


@pytest.mark.parametrize("name", ["svm-em", "svm-oacc", "svm-opacc", "svm-parc", "svm-poly"])
def test_a_quantifier_of_de4ffd3_is_set_aside_though_its_class_still_reads_it(name, tmp_path):
    model = sentiquant.load(FIRST / name)
    shares = model.quantify(ROWS)
    assert set(shares["basis"]) == {"uncorrected"}
    np.testing.assert_allclose(shares["share"], model.predict(ROWS).filter(regex="^p_").mean())

    folder = shutil.copytree(FIRST / name, tmp_path / name)
    structure = json.loads((folder / "structure.json").read_text())
    structure["fields"]["items"] |= {"errors": None, "drift": None}
    write_structure(folder, json.dumps(structure))
    before = pd.read_csv(folder / "shares.csv")["share"]
    np.testing.assert_allclose(sentiquant.load(folder).quantify(ROWS)["share"], before, atol=1e-5)


def test_a_leaderboard_of_e9e5733_keeps_its_favoured_quantifier(tmp_path):
    answers = ShareAnswers(make_scale([0, 1]), np.eye(2), np.ones(2), "groups", chosen=["gem"])
    storage.save(answers, tmp_path)
    structure = (tmp_path / "structure.json").read_text()
    write_structure(tmp_path, structure.replace('"chosen"', '"favoured"'))
    assert storage.load(tmp_path, [ShareAnswers, OrderedScale]).chosen == ["gem"]
