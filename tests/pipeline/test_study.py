from functools import partial
from itertools import islice

import pytest

from sentiquant.metrics.base import LOWER
from sentiquant.pipeline.training.study import Tuner, distribution
from sentiquant.pipeline.workspace.schema import Range

SPACES = {
    "x": distribution(Range(low=1, high=9), float),
    "n": distribution(Range(low=1, high=9), int),
}


def study(path, trials, *, seed=0, objective=None, start=5.0, parallel=1):
    def bowl(settings, watch):
        return {"loss": (settings["x"] - 3) ** 2 + settings["n"]}

    tuner = Tuner(objective or bowl, {"x": start, "n": 2}, SPACES, "loss", LOWER, seed, 5, parallel)
    return ({**trial, "seconds": 0} for trial in tuner.run(f"sqlite:///{path}", "study", trials))


@pytest.mark.parametrize("parallel", [1, 3])
def test_a_study_that_was_stopped_ends_like_one_that_was_not(tmp_path, parallel):
    run = partial(study, parallel=parallel)

    def interrupted(settings, watch):
        raise KeyboardInterrupt

    whole = list(run(tmp_path / "whole.db", 12))
    assert list(islice(run(tmp_path / "parts.db", 12), 8)) == whole[:8]
    with pytest.raises(KeyboardInterrupt):
        list(run(tmp_path / "parts.db", 12, objective=interrupted))
    assert list(run(tmp_path / "parts.db", 12)) == whole
    assert list(run(tmp_path / "parts.db", 12, objective=interrupted)) == whole
    assert len({trial["settings"]["x"] for trial in whole}) == 12
    assert list(run(tmp_path / "other.db", 12, seed=1))[1:] != whole[1:]


@pytest.mark.parametrize("start", [5.0, 50.0])
def test_the_written_settings_are_the_first_trial_even_outside_the_space(tmp_path, start):
    first, second = study(tmp_path / "s.db", 2, start=start)
    assert first["settings"] == {"x": start, "n": 2}
    assert [type(value) for value in second["settings"].values()] == [float, int]


def test_poor_trials_are_pruned_by_epoch(tmp_path):
    def training(settings, watch):
        for epoch in range(1, 11):
            watch({"loss": settings["x"] / epoch})
        return {"loss": settings["x"] / 10}

    trials = list(study(tmp_path / "s.db", 12, objective=training))
    pruned = [trial for trial in trials if trial["pruned"]]
    assert pruned
    assert all(len(trial["epochs"]) < 10 and not trial["scores"] for trial in pruned)
    assert not min(trials, key=lambda trial: trial["settings"]["x"])["pruned"]
