"""Versions that differ in their shares, and held-out evidence that no version was fitted to."""

import json

import numpy as np
import pandas as pd
import pytest

from sentiquant.metrics.leaderboard import RowAnswers
from sentiquant.pipeline.promotion.gate import Verdict, refusal
from sentiquant.scales import OrderedScale
from tests import workspaces
from tests.commands.test_trust import WORDS, posts
from tests.workspaces import change, reviews, run_stages


@pytest.fixture(scope="module")
def brands(tmp_path_factory):
    """Version 1 has the worse rows. Version 2 counts each brand twice, and version 3 doesn't."""
    columns = {"text": "text", "label": "label", "group": "group"}
    root = tmp_path_factory.mktemp("brands") / "shop"
    workspaces.make(root, posts()[:3000], columns, scale=WORDS)
    change(root, "tasks.shop.folds.by", "text")
    for sloppy, quantifier in ((True, "pcc"), (False, "pacc"), (False, "pcc")):
        settings = {"C": 0.001 if sloppy else 0.1}
        change(root, "experiments.shop-svm", {"task": "shop", "model": "svm", "settings": settings})
        change(root, "tasks.shop.decode_for_metric", not sloppy)
        change(root, "tasks.shop.shares.quantifiers", [quantifier])
        run_stages(root)
    posts()[3000:].to_csv(root / "fresh.csv", index=False)
    posts()[3000:].drop(columns="group").to_csv(root / "ungrouped.csv", index=False)
    return root


@pytest.fixture
def shop(brands, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(workspaces.copy(brands, tmp_path / "shop"))
    cli("promote", "shop", "--version", 1, "--force", "--reason", "a start")


@pytest.mark.slow
@pytest.mark.parametrize("on", [[], ["--on", "fresh.csv"]])
def test_better_rows_do_not_excuse_far_worse_shares(cli, shop, on):
    code, out, _ = cli("promote", "shop", "--version", 2, *on)
    assert code == 1 and "shares are clearly worse" in out and "rows within groups" in out
    evidence = json.loads(cli("history", "shop", "--json")[1])[-1]["evidence"]
    assert evidence["low"] > 0 > evidence["shares"]["high"]
    assert f"{evidence['shares']['challenger']:.4f}  shop/2" in out
    _, history, legend = cli("history", "shop")
    assert "shares: emd" in history and "emd: share misplaced" in legend
    assert cli("promote", "shop", "--version", 3, *on)[0] == 0


@pytest.mark.slow
def test_equal_rows_with_far_better_shares_win_also_without_groups(cli, shop):
    cli("promote", "shop", "--version", 2, "--force", "--reason", "a trial")
    code, out, _ = cli("promote", "shop", "--on", "ungrouped.csv")
    assert code == 0 and "lead is +0.0000" in out.replace("-0.0000", "+0.0000")
    assert "groups of similar texts" in out


@pytest.mark.parametrize(
    ("rows", "shares", "passes"),
    [
        ((0.01, 0.05), (-0.02, -0.005), True),  # surely worse, but perhaps by too little to matter
        ((0.01, 0.05), (-0.05, -0.02), False),
        ((-0.05, -0.01), (0.05, 0.1), False),
        ((-0.01, 0.01), (0.005, 0.1), False),
    ],
)
def test_how_the_two_verdicts_combine(rows, shares, passes):
    verdicts = [Verdict("", 0, 0, 0, low, high, 0, "", 0) for low, high in (rows, shares)]
    assert (refusal(*verdicts) is None) == passes


def test_held_out_rows_get_no_calibration_that_was_fitted_to_them(cli, tmp_path, monkeypatch):
    """With labels that are pure noise, only such a one could beat a guess."""
    table = reviews(100, groups=20).assign(Stars=np.random.default_rng(0).integers(1, 11, 100))
    root = workspaces.make(tmp_path / "shop", table, scale=",".join(map(str, range(1, 11))))
    change(root, "tasks.shop.metric", "accuracy")
    run_stages(root)
    monkeypatch.chdir(root)
    workspaces.change(root, "experiments.shop-svm.trials", 1)
    run_stages(root)
    listed = json.loads(cli("models", "--json")[1])["shop"]
    version = next(each for each in listed if "champion" not in each["aliases"])
    out = cli("promote", "shop", "--version", version["version"])[1]
    assert f"{version['scores']['cv']:.4f}  shop/{version['version']}" in out


def test_spellings_of_five_groups_are_not_ten():
    names = [f"shop {number}" for number in range(5)]
    rows = pd.DataFrame({"group": [*names, *map(str.upper, names), ""], "aspect": "", "y": 0})
    answers = RowAnswers.of(rows.assign(text=list("abcdefghijk")), OrderedScale([1, 2]))
    assert answers.unit == "texts"
