import re

import numpy as np
import pandas as pd
import pytest

from sentiquant.analysis.report.style import render
from sentiquant.metrics.base import HIGHER, LOWER
from sentiquant.metrics.leaderboard import Leaderboard, RowAnswers
from sentiquant.pipeline.report.importance import importances
from sentiquant.pipeline.report.rankings import Rankings
from sentiquant.scales import OrderedScale

GOLD = [0, 0, 0, 0, 2, 2]
PREDICTED = {  # rows right, and steps off in all
    "near": [0, 0, 0, 1, 1, 1],  # 3, 3
    "twin": [1, 0, 0, 0, 1, 1],  # 3, 3
    "baseline": [0, 0, 0, 0, 0, 0],  # 4, 4
}


@pytest.fixture
def answers():
    rows = pd.DataFrame({"y": GOLD, "text": list("abcdef"), "aspect": "", "group": ""})
    answers = RowAnswers.of(rows, OrderedScale([1, 2, 3]))
    answers.predicted = {system: np.array(labels) for system, labels in PREDICTED.items()}
    return answers


def test_equal_scores_share_a_place_and_are_no_reversal(answers):
    ranking = Rankings.of(answers, "mae", seed=0)
    assert [ranking.place("mae", system) for system in PREDICTED] == [1, 1, 3]
    assert [ranking.place("accuracy", system) for system in PREDICTED] == [2, 2, 1]
    pairs = [(pair.better, pair.worse) for pair in ranking.reversals("accuracy")]
    assert pairs == [("baseline", "near"), ("baseline", "twin")]


def test_the_page_names_those_pairs_explains_its_metrics_and_has_no_minus_zero(answers):
    board = Leaderboard("shop", "mae", dict.fromkeys(PREDICTED), {"cv": answers})
    rankings = {"cv": Rankings.of(answers, "mae", seed=0)}
    page = render(
        "pipeline.html",
        "sentiquant.pipeline.report",
        name="shop",
        task={"scale": answers.scale, "data": {"synthetic": True}},
        labellers=None,
        preparation={"rows": 6},
        sections=[{"board": board, "rankings": rankings, "images": {}}],
        errors=[
            {
                "text": "ask me@example.com",
                "aspect": "",
                "group": "",
                "true": 0.5,
                "predicted": -1e-9,
            }
        ],
        draws=10,
        level=0.95,
    )
    words = " ".join(re.sub(r"<.*?>", "", page).split())
    assert "Unlike mae, accuracy puts baseline ahead of near, twin." in words
    assert "accuracy: share of rows labelled rightly; higher is better" in words
    assert "ask [e-mail]" in words and "example.com" not in words
    assert "0.50000.0000" in words and "-0.0000" not in words


@pytest.mark.parametrize("sign", [HIGHER, LOWER])
@pytest.mark.parametrize("decisive", ["C", "n_features", "weight"])
def test_the_setting_that_decides_the_score_matters_most(sign, decisive):
    rng, trials = np.random.default_rng(0), []
    for number in range(24):
        drawn = {"C": rng.random(), "n_features": rng.random(), "weight": number % 3 / 2}
        settings = {
            "C": 10 ** (4 * drawn["C"]),
            "n_features": int(1000 * drawn["n_features"]) if number else None,
            "weight": [None, "sides", "balanced"][number % 3],
            "fixed": True,
        }
        score = sign * (drawn[decisive] + 0.05 * rng.random())
        trials.append({"settings": settings, "scores": {"m": score}, "pruned": False})
    parts = importances([*trials, {"pruned": True}], "m")
    assert next(iter(parts)) == decisive and "fixed" not in parts
    assert not importances(trials[:3], "m")


def test_importance_is_the_adjusted_r_squared_of_the_ranking():
    # Ranks 1 to 6 vary by 17.5 in all, and by 4 within the two choices: 1 - (4/4) / (17.5/5).
    trials = [
        {
            "settings": {"weight": weight, "name": f"n{score}"},
            "scores": {"m": score**3},
            "pruned": False,
        }
        for score, weight in enumerate("aaabbb")
    ]
    assert importances(trials, "m") == pytest.approx({"weight": 5 / 7, "name": 0})
