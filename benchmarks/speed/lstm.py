"""The recurrent cell, against `torch.nn.LSTM`."""

from pathlib import Path

import torch

from benchmarks.speed.timing import in_turns
from sentiquant.models.lstm.network import BiLSTM


def measure(scratch: Path) -> dict:
    return {"lstm_tanh": _cell("tanh", 0), "lstm_softsign_dropout": _cell("softsign", 0.2)}


def _cell(activation: str, recurrent_dropout: float) -> dict:
    """Forwards and backwards through the poster's first layer: 32 rows of 21 words, 21 units."""
    inputs, lengths = torch.randn(21, 32, 300), torch.full((32,), 21)
    ours = BiLSTM(300, 21, activation, recurrent_dropout)
    peer = torch.nn.LSTM(300, 21, bidirectional=True)
    return {"rows": 32} | in_turns(
        lambda: ours(inputs, lengths).sum().backward(),
        lambda: peer(inputs)[0].sum().backward(),
        300,
    )
