"""The released commands, keys, names and columns."""

import json
from pathlib import Path

import pandas as pd
import pytest

import sentiquant
from sentiquant import estimators
from tests.formats import surface

MODELS = Path(__file__).with_name("v1")
TABLE = pd.DataFrame(
    {"text": ["superb show", "awful menu"], "aspect": "", "shop": "a", "at": "2024-03-04"}
)
WEEKLY = {"by": "shop", "date": "at", "every": "week"}

pytestmark = pytest.mark.filterwarnings("ignore:.*are uncorrected")


def test_all_that_was_released_is_still_there():
    assert sorted(surface.released() - surface.current()) == []


def test_nothing_becomes_public_by_accident():
    added = sorted(surface.current() - surface.released())
    assert added == [], "If these are meant to last, run `python -m tests.formats.surface`."


def test_the_docs_list_every_public_estimator():
    assert surface.documented_names() | {"Outputs"} == set(estimators.__all__)


@pytest.mark.parametrize(
    ("model", "method", "options", "columns"),
    [
        (
            "svm-em",
            "predict",
            {"explain": True},
            "text aspect shop at prediction p_-2 p_-1 p_0 p_1 p_2 status explanation "
            "prediction_rank",
        ),
        ("svr-intervals", "predict", {}, "text aspect shop at prediction status"),
        ("svm-em", "quantify", {}, "label share low high rows blank basis"),
        ("svm-em", "quantify", WEEKLY, "shop week label share low high rows blank change basis"),
        ("svr-intervals", "quantify", WEEKLY, "shop week mean low high rows blank change basis"),
        ("svm-em", "audit", {"total": 1}, "audit_id text aspect shop at label"),
    ],
)
def test_output_columns(cli, tmp_path, model, method, options, columns):
    found = getattr(sentiquant.load(MODELS / model), method)(TABLE, **options)
    assert list(found) == columns.split()

    TABLE.to_csv(tmp_path / "in.csv", index=False)
    flags = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()
    ]
    out = cli(method, tmp_path / "in.csv", "--model", MODELS / model, *flags)[1]
    assert out.splitlines()[0].split(",") == columns.split()


@pytest.mark.parametrize(
    ("model", "metrics"),
    [
        ("svm-em", "f1_pn macro_recall accuracy mae_macro mae kld ae rae emd"),
        ("svr-intervals", "cosine headline_cosine hybrid_cosine mae pearson"),
    ],
)
def test_what_evaluate_gives(cli, tmp_path, model, metrics):
    labelled = TABLE.assign(label=[1, -1])
    found = sentiquant.load(MODELS / model).evaluate(labelled)
    assert (list(found.index), list(found)) == (["model", "baseline"], metrics.split())

    labelled.to_csv(tmp_path / "in.csv", index=False)
    command = ["evaluate", tmp_path / "in.csv", "--model", MODELS / model]
    assert cli(*command)[1].splitlines()[0] == "metric,model,baseline"
    printed = json.loads(cli(*command, "--json")[1])
    counts = ["rows", "blank_text", "no_label", "trained_on"]
    assert list(printed) == ["model", "baseline", *counts, "ranking", "notes"]
    assert list(printed["model"]) == metrics.split()
