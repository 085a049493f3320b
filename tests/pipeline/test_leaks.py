import pandas as pd
import pytest

import sentiquant
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.pipeline.training.crossval import HeldOut
from tests import workspaces
from tests.workspaces import editing, reviews


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """`wide` and `narrow` hold out different rows, and `wide` has extra ones."""
    root = workspaces.make(tmp_path_factory.mktemp("leaks") / "shop", reviews(600, groups=50))
    reviews(40, seed=1).to_csv(root / "data/test.csv", index=False)
    shouted = reviews(600, groups=50)[:100].assign(Review=lambda rows: rows["Review"].str.upper())
    extra = pd.concat([shouted, reviews(40, seed=1), reviews(30, seed=2)])
    extra.to_csv(root / "data/extra.csv", index=False)
    reviews(600, groups=50)[:400].to_csv(root / "data/half.csv", index=False)
    with editing(root) as params:
        shop = params["tasks"]["shop"]
        columns = {"text": "Review", "label": "Stars"}
        shop["data"]["extra"] = {"more": {"table": "data/extra.csv", "columns": columns}}
        shop["data"]["test"] = ["data/test.csv"]
        shop["decode_for_metric"] = False
        half = {"train": ["data/half.csv"], "columns": workspaces.COLUMNS}
        params["tasks"]["other"] = {key: shop[key] for key in ("scale", "metric", "folds")}
        params["tasks"]["other"]["data"] = half
        params["experiments"] = {
            "wide": {"task": "shop", "model": "svm", "extra": "more"},
            "narrow": {"task": "shop", "model": "svm", "folds": "one"},
            "stacked": {"task": "shop", "model": "ensemble", "members": ["wide", "narrow"]},
            "lender": {"task": "other", "model": "svm"},
            "lent": {"task": "shop", "model": "ensemble", "members": ["loan"]},
        }
        params["borrowed"] = {"loan": {"task": "shop", "from": "other", "experiment": "lender"}}
    workspaces.run_stages(root, last="select")
    return root


def test_extra_rows_repeat_no_text_that_is_scored(root):
    kept = pd.read_parquet(root / "outputs/shop/data/extra-more.parquet")
    assert kept["text"].tolist() == reviews(30, seed=2)["Review"].tolist()


@pytest.mark.parametrize(("system", "left"), [("wide", 5), ("stacked", 5), ("narrow", 35)])
def test_a_model_knows_the_extra_rows_that_it_trained_on(root, system, left):
    model = sentiquant.load(root / "outputs/shop/selection/shop" / system)
    assert len(model.audit(pd.concat([reviews(30, seed=2), reviews(5, seed=3)]), total=99)) == left


def test_a_system_is_scored_only_on_rows_that_it_held_out(root):
    rows = pd.read_parquet(root / "outputs/shop/data/train.parquet")
    held_out = HeldOut.load(root / "outputs/shop/selection/_held_out/lent.parquet")
    board = load_boards(root / "outputs/shop/selection")[0]
    covered = held_out.covered
    assert len(board.splits["cv"].gold) < covered.sum() < len(rows)
    right = held_out.scores[covered].argmax(axis=1) == rows["y"][covered]
    assert board.details()["lent"]["cv"]["folds"]["accuracy"] == pytest.approx(right.mean())
