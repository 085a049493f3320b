"""Which quantifier a model gets."""

import numpy as np
import pytest

from sentiquant.estimators import PCC
from sentiquant.metrics.leaderboard import ShareAnswers, load_boards
from sentiquant.pipeline.selection.quantifiers import choose_quantifier
from sentiquant.predictor import Predictor
from sentiquant.quantify.names import expand_names
from sentiquant.scales import make_scale
from tests import workspaces


def erring(**errors):
    """Answers for groups that are half positive, with each quantifier's `emd` on each."""
    predicted = {name: 0.5 + np.outer(each, [1, -1]) for name, each in errors.items()}
    gold = np.full((12, 2), 0.5)
    return ShareAnswers(make_scale([0, 1]), gold, np.full(12, 100), "groups", predicted)


@pytest.mark.parametrize(
    ("em", "enough_groups", "chosen"),
    [
        pytest.param([0.05, 0.06] * 6, True, "em", id="a large and steady gain"),
        pytest.param([0.05, 0.06] * 6, False, "pcc", id="no held-out groups to show it"),
        pytest.param([0.09, 0.091] * 6, True, "pcc", id="a steady but small gain"),
        pytest.param([0, 0.14] * 6, True, "pcc", id="a large gain that may be luck"),
    ],
)
def test_only_a_clear_gain_displaces_the_plain_mean(em, enough_groups, chosen):
    assert choose_quantifier(erring(pcc=[0.1] * 12, em=em), "emd", enough_groups) == chosen


def test_more_rivals_need_more_evidence():
    """The gain has a t of 2.3, and the limits for one rival and five are 1.80 and 2.72."""
    errors = {"pcc": [0.1] * 12, "em": [0, 0.118] * 6}
    others = dict.fromkeys(["cc", "acc", "pacc", "arc"], [0.2] * 12)
    assert choose_quantifier(erring(**errors), "emd", True) == "em"
    assert choose_quantifier(erring(**errors, **others), "emd", True) == "pcc"


def test_a_list_without_the_plain_mean_gets_its_best():
    assert choose_quantifier(erring(acc=[0.1] * 12, em=[0.099] * 12), "emd", False) == "em"


def test_gem_stands_for_the_plain_mean_and_em():
    assert expand_names(["em", "acc", "gem"]) == ["em", "acc", "pcc"]
    assert expand_names(["em", "acc"]) == ["em", "acc"]


def test_only_a_task_of_its_own_goes_to_the_least_error(tmp_path, cli, monkeypatch):
    """The gain over the plain mean on these twelve groups is not a clear one."""
    root = workspaces.make(tmp_path / "shop", workspaces.reviews(240, noise=0.4), trials=1)
    workspaces.run_stages(root, last="select")
    selection = root / "outputs/shop/selection"
    board = load_boards(selection)[1]
    least = min(
        board.experiments.keys() - {"baseline"},
        key=lambda system: board.deciding_scores(system)["cv"],
    )
    assert board.best == "pcc" != least and "no clear gain" in board.why_best

    workspaces.change(root, "tasks.shop.shares.as_task", "contest")
    monkeypatch.chdir(root)
    cli("stage", "select", "shop")
    assert load_boards(selection)[1].best == least
    assert type(Predictor.load(selection / "shop/svm").quantifier_in_use) is PCC
