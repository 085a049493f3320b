"""Shares with intervals for many groups, from model outputs, against QuaPy's bootstrap."""

from pathlib import Path

import numpy as np
from quapy.method.aggregative import PCC

from benchmarks import quapy_peer, tweets
from benchmarks.speed.timing import in_turns
from benchmarks.topics import Model, Topics
from sentiquant.pipeline.workspace.folder import Workspace

GROUPS, ROWS_A_GROUP = 1000, 100


def measure(scratch: Path) -> dict:
    tweets.five_point_model(scratch)
    model = Model.load(Workspace(scratch / "tweets"), "tweets", "svm")
    predictor, known = model.predictor, model.held_out
    drawn = np.random.default_rng(0).integers(len(known.y), size=GROUPS * ROWS_A_GROUP)
    groups = np.repeat(np.arange(GROUPS), ROWS_A_GROUP)
    new = Topics(known.outputs[drawn], known.y[drawn], groups, known.texts.iloc[drawn])

    def ours() -> object:
        return model.estimate(new)

    peer, rows = quapy_peer.fitted(PCC, known), quapy_peer.by_group(new)
    found = in_turns(ours, lambda: quapy_peer.intervals(peer, known, rows), 1)
    return {
        "shares": found
        | {"rows": len(groups), "quantifier": type(predictor.quantifier_in_use).__name__}
    }
