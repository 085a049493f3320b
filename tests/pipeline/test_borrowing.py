"""A model of three stars answers a two-label task, whose rows are mostly some of its own."""

import pandas as pd
import pytest

import sentiquant
from sentiquant import InputError
from sentiquant.data.keys import text_keys
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.pipeline.training.crossval import HeldOut
from sentiquant.pipeline.workspace.checks import check_params
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.predictor import Predictor
from tests import workspaces
from tests.workspaces import editing, reviews

pytestmark = pytest.mark.slow


def polar(table):
    table = table[table["Stars"] != 2]
    return table.assign(Stars=table["Stars"].map({1: "bad", 3: "good"}))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    stars = reviews(600, groups=50)
    root = workspaces.make(tmp_path_factory.mktemp("borrowing") / "shop", stars)
    strangers = reviews(20, seed=1, groups=2)
    same_products = reviews(50, seed=2).assign(Product=stars["Product"][:50])
    polar(pd.concat([stars, strangers, same_products])).to_csv(root / "data/polar.csv", index=False)
    with editing(root) as params:
        params["tasks"]["shop"]["folds"]["count"] = 10
        params["tasks"]["polar"] = {
            "data": {"train": ["data/polar.csv"], "columns": workspaces.COLUMNS},
            "scale": ["bad", "good"],
            "metric": "accuracy",
            "folds": {"by": "group"},
            "shares": {"quantifiers": ["cc", "pcc"], "over": ["own", "lent"], "as_task": "split"},
        }
        params["experiments"] = {
            "stars": {"task": "shop", "model": "svm", "folds": "one"},
            "own": {"task": "polar", "model": "svm"},
            "lent": {"task": "polar", "model": "ensemble", "members": ["three"]},
        }
        params["borrowed"] = {"three": {"task": "polar", "from": "shop", "experiment": "stars"}}
    workspaces.run_stages(root)
    return root


def load(root, task, key):
    rows = pd.read_parquet(root / "outputs" / task / "data/train.parquet")
    return rows, HeldOut.load(root / "outputs" / task / "models" / key / "held_out/folds.parquet")


def test_one_fold_of_ten_takes_the_first_two(root):
    rows, held_out = load(root, "shop", "stars")
    assert set(rows["fold"][held_out.covered]) == {0, 1}
    assert not set(rows["fold"][~held_out.covered]) & {0, 1}


def test_only_rows_of_groups_that_the_model_never_saw_have_scores(root):
    (theirs, lent), (rows, held_out) = load(root, "shop", "stars"), load(root, "polar", "three")
    unseen = ~rows["group"].isin(theirs["group"][~lent.covered])
    assert held_out.covered.tolist() == unseen.tolist()
    assert {"product 1-0", "product 1-1"} < set(rows["group"][unseen])
    lender = Predictor.load(root / "outputs/shop/selection/shop/stars")
    assert held_out.scores[unseen] == pytest.approx(lender.scores(rows[unseen]), abs=1e-5)


def test_the_borrower_answers_on_its_own_scale_and_knows_the_lenders_rows(root):
    folder = root / "outputs/polar/selection/polar/lent"
    model, new = sentiquant.load(folder), reviews(90, 7, 9, 0)
    assert (model.predict(polar(new))["prediction"] == polar(new)["Stars"]).mean() > 0.9
    assert Predictor.load(folder).has_trained_on(text_keys(load(root, "shop", "stars")[0])).all()


def test_quantifiers_over_two_models_meet_on_the_groups_that_both_held_out(root):
    rows, held_out = load(root, "polar", "three")
    board = load_boards(root / "outputs/polar/evaluation")[1]
    assert list(board.experiments) == ["baseline", "cc", "pcc", "lent-cc", "lent-pcc"]
    shares = rows[held_out.covered].groupby("group", sort=False)["y"].mean()
    assert board.splits["cv"].gold[:, 1] == pytest.approx(shares.to_numpy())
    wider = [system for system, views in board.details().items() if "folds" in views["cv"]]
    assert wider == ["baseline", "cc", "pcc"]
    assert board.scores()["lent-pcc"]["cv"]["emd"] < board.scores()["baseline"]["cv"]["emd"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"from": "polar"}, r"borrowed\.three\.from: 'polar' is not one of: shop"),
        ({"experiment": "own"}, r"borrowed\.three\.experiment: 'own' is not one of: stars"),
        ({}, r"shop trains on data/train\.jsonl, a test file of polar"),
    ],
)
def test_a_wrong_loan_names_its_key(root, tmp_path, change, message):
    (tmp_path / "params.yaml").write_bytes((root / "params.yaml").read_bytes())
    with editing(tmp_path) as params:
        params["borrowed"]["three"] |= change
        params["tasks"]["polar"]["data"]["test"] = ["data/train.jsonl"]
    with pytest.raises(InputError, match=message):
        check_params(Workspace(tmp_path).params, root)


@pytest.mark.usefixtures("preloaded")
def test_dvc_fits_the_lender_once_and_first(root, tmp_path):
    copy = workspaces.copy(root, tmp_path / "shop")
    assert "borrow@three" in workspaces.repro(copy)
    with editing(copy) as params:
        params["experiments"]["stars"]["settings"] = {"C": 0.3}
    stages = {stage for stage in workspaces.repro(copy) if not stage.startswith(("eval", "report"))}
    assert stages == {"train@stars", "borrow@three", "select@shop", "select@polar"}
