"""Each hand-written shortcut alone, against the plain code. One that gains under a tenth goes."""

import copy
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch

from benchmarks import tweets
from benchmarks.speed.timing import in_turns
from sentiquant.models.families import FAMILIES
from sentiquant.models.lstm.recurrence import Recurrence
from sentiquant.text.encoders import hub, layers, transformer
from sentiquant.text.encoders.subwords import Subwords
from sentiquant.text.vector_sources import train_word2vec

TRAINED, ENCODED, ROUNDS = 2000, 200, 7


def measure(scratch: Path) -> dict:
    rows = tweets.read(scratch, "BD", ("train",))
    return {"lstm_gradient": _lstm_gradient(rows[:TRAINED])} | _encoder_layers(rows[:ENCODED])


def _lstm_gradient(rows: pd.DataFrame) -> dict:
    """Two epochs of the poster's `slstm`, with all that a fit does."""
    vectors = train_word2vec(rows["text"].tolist(), [], size=300, epochs=1, min_count=2, seed=0)
    model = FAMILIES["slstm"].build({"epochs": 2}, tweets.SCALES["BD"], vectors=vectors)
    X, y = model.features.fit_transform(rows, None), rows["y"].to_numpy()

    def ours() -> float:
        return model.estimators[0].fit(X, y).history_[-1]["train_loss"]

    def plain() -> float:
        with patch.object(Recurrence, "apply", _recurrence_under_autograd):
            return ours()

    np.testing.assert_allclose(ours(), plain(), rtol=1e-3)
    return in_turns(ours, plain, ROUNDS) | {"rows": len(rows)}


def _recurrence_under_autograd(inputs, weight, mask, softsign):
    activate = torch.nn.functional.softsign if softsign else torch.tanh
    units = weight.shape[1]
    hidden = cell = inputs.new_zeros(*inputs.shape[1:3], units)
    states = []
    for step in inputs.unbind():
        gates = torch.baddbmm(step, hidden if mask is None else hidden * mask, weight)
        sigmoid_gates, candidate = gates.split([3 * units, units], dim=-1)
        admit, forget, emit = sigmoid_gates.sigmoid().chunk(3, dim=-1)
        cell = torch.addcmul(forget * cell, admit, activate(candidate))
        hidden = emit * activate(cell)
        states.append(hidden)
    return torch.stack(states)


def _encoder_layers(rows: pd.DataFrame) -> dict:
    """The default encoder labels tweets in 32 bits."""
    texts = Subwords(read_aspect=False).fit_transform(rows)
    plain = hub.load_with_new_head(Subwords.encoder, outputs=2)
    plain.set_attn_implementation("eager")

    def against_plain(shortcut) -> dict:
        shortcut(ours := copy.deepcopy(plain))
        timings = in_turns(
            lambda: transformer.run(ours, texts, classifier=True),
            lambda: transformer.run(plain, texts, classifier=True),
            ROUNDS,
        )
        return timings | {"rows": len(rows)}

    return {
        "onednn": against_plain(layers.use_onednn),
        "first_token": against_plain(layers.finish_first_token_only),
    }
