import json
import shutil

import pandas as pd
import pytest

import sentiquant
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.pipeline.scaffold.encoders import EncoderPlan
from sentiquant.pipeline.stages import check
from sentiquant.pipeline.training.crossval import HeldOut
from sentiquant.pipeline.workspace.checks import check_params
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.predictor import Predictor
from tests import workspaces
from tests.encoders import save_encoder
from tests.workspaces import editing, reviews, run_stages


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Version 1 is an underfitted SVM. Version 2 is the best of the encoders' experiments."""
    root = workspaces.make(tmp_path_factory.mktemp("encoders") / "shop", reviews(400, groups=60))
    with editing(root) as params:
        params["experiments"] = {"svm": {"task": "shop", "model": "svm", "settings": {"C": 0.03}}}
    run_stages(root)

    encoder = save_encoder(root / "data" / "bert", reviews(400)["Review"])
    reviews(50, seed=3).to_csv(root / "data" / "related.csv", index=False)
    with editing(root) as params:
        related = {"table": "data/related.csv", "columns": {"text": "Review", "label": "Stars"}}
        params["tasks"]["shop"]["data"]["extra"] = {"related": related}
        params["tasks"]["shop"]["decode_for_metric"] = ["tuned", "stack"]
        params["experiments"] |= {
            "stack": {"task": "shop", "model": "ensemble", "members": ["frozen", "tuned"]},
            "frozen": {"task": "shop", "model": "embedding", "settings": {"encoder": encoder}},
            "tuned": {
                "task": "shop",
                "model": "encoder",
                "extra": "related",
                "settings": {"encoder": encoder, "freeze_embeddings": False, "epochs": 14},
                "search": {"learning_rate": {"low": 0.005, "high": 0.008}},
                "trials": 2,
            },
        }
    run_stages(root)
    return root


@pytest.fixture
def board(root):
    return load_boards(root / "outputs/shop/evaluation")[0]


@pytest.mark.slow
def test_all_systems_are_compared_on_the_fold_that_the_fine_tune_held_out(root, board):
    rows = pd.read_parquet(root / "outputs/shop/data/train.parquet")
    assert board.splits["cv"].positions.tolist() == rows.index[rows["fold"] == 0].tolist()
    assert board.best in ("tuned", "stack")
    assert [s for s, views in board.details().items() if "folds" in views["cv"]] == [
        "baseline",
        "svm",
        "frozen",
    ]


@pytest.mark.slow
def test_the_shipped_fine_tune_is_the_one_that_was_validated(root):
    rows = pd.read_parquet(root / "outputs/shop/data/train.parquet")
    held_out = HeldOut.load(root / "outputs/shop/models/tuned/held_out/folds.parquet")
    predictor = Predictor.load(root / "outputs/shop/selection/shop/tuned")
    scores = predictor.scores(rows[held_out.covered])
    assert scores == pytest.approx(held_out.scores[held_out.covered], abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("system", ["tuned", "stack"])
def test_a_saved_model_needs_no_encoder_and_marks_what_it_cut(root, system, tmp_path):
    new = reviews(60, seed=9, noise=0)
    new.loc[0, "Review"] *= 20
    shutil.move(root / "data" / "bert", tmp_path)
    try:
        answers = sentiquant.load(root / "outputs/shop/selection/shop" / system).predict(new)
    finally:
        shutil.move(tmp_path / "bert", root / "data")
    assert answers["status"].tolist() == ["cut to fit"] + ["ok"] * 59
    assert (answers["prediction"] == new["Stars"]).mean() > 0.85


@pytest.mark.slow
def test_promotion_compares_only_on_rows_that_both_held_out(root, board, cli, monkeypatch):
    monkeypatch.chdir(root)
    code, out, _ = cli("promote", "shop")
    assert code == 0 and f"mae on {len(board.splits['cv'].gold)} rows" in out
    assert json.loads(cli("models", "--json")[1])["shop"][1]["system"] == board.best


@pytest.mark.slow
def test_decoding_and_members_retrain_nothing_and_an_edited_folder_does(root, tmp_path):
    def recipes():
        check.run(Workspace(copy))
        return {p.relative_to(copy).as_posix(): p.read_text() for p in copy.glob("outputs/_*/*/*")}

    def changed():
        return {name.removeprefix("outputs/_recipes/") for name, _ in recipes().items() - before}

    copy = workspaces.copy(root, tmp_path / "shop")
    with editing(copy) as params:
        params["experiments"]["frozen"]["settings"]["encoder"] = "data/bert"
    before = recipes().items()
    with editing(copy) as params:
        params["tasks"]["shop"]["decode_for_metric"] = True
    assert changed() == {"select/shop.json"}
    save_encoder(copy / "data" / "bert", ["other words"])
    assert changed() == {"select/shop.json", "train/frozen.json"}


@pytest.mark.parametrize("scale", [[], ["--scale", "1..3"]])
def test_the_budget_best_writes_valid_experiments(cli, tmp_path, scale):
    reviews(100).to_csv(tmp_path / "in.csv", index=False)
    options = ["--data", tmp_path / "in.csv", "--text", "Review", "--label", "Stars"]
    with workspaces.without_starting_dvc():
        _, out, _ = cli("init", tmp_path / "shop", *options, "--budget", "best", *scale)
    params = Workspace(tmp_path / "shop").params
    check_params(params, tmp_path / "shop")
    assert [e.model for e in params.experiments.values()][-4:] == [
        "embedding",
        "pretrained",
        "encoder",
        "ensemble",
    ]
    assert "will train for roughly" in out


def test_other_languages_get_a_multilingual_encoder():
    texts = ["barang bagus dan pengiriman cepat", "质量很好", "die Ware kam leider kaputt an"]
    assert "xlm" in EncoderPlan.of(pd.Series(texts), 5).fine_tuned
