"""The LSTMs' training loop."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from sentiquant.models.descent import Loss, batches, refuse_divergence
from sentiquant.models.lstm.network import Network
from sentiquant.models.neural import OnEpoch
from sentiquant.models.neural_settings import LSTMSettings
from sentiquant.runtime.devices import device
from sentiquant.text.vectors import Sequences

_STOPPING_SHARE = 0.1
_GRADIENT_CLIP = 5.0


def train(
    lstm: LSTMSettings,
    X: Sequences,
    y: np.ndarray,
    row_weights: np.ndarray,
    outputs: int,
    on_epoch: OnEpoch | None,
) -> tuple[dict[str, np.ndarray], list[dict[str, float]]]:
    """Train an LSTM, and return the weights to keep, and each epoch's losses."""
    rng = np.random.default_rng(lstm.random_state)
    held_count = int(len(X) * _STOPPING_SHARE) if lstm.patience else 0
    held, fitting = np.split(rng.permutation(len(X)), [held_count])
    loss = Loss(y, row_weights)
    history: list[dict[str, float]] = []
    lengths = X.lengths
    best_loss, best_epoch = np.inf, 0
    with _reproducible(lstm.random_state):
        units = lstm.units or max(int(lengths.max()), 1)
        network = Network(
            X.table.shape[1], units, outputs, lstm.activation, lstm.dropout, lstm.recurrent_dropout
        ).to(device())
        parameters = list(network.parameters())
        optimiser = torch.optim.RMSprop(parameters, lstm.learning_rate, alpha=0.9, foreach=True)
        for epoch in range(lstm.epochs):
            network.train()
            total = 0.0
            for rows in batches(fitting, lengths, lstm.batch_size, rng):
                optimiser.zero_grad()
                batch_loss = loss(network(X[rows]), rows)
                batch_loss.backward()
                nn.utils.clip_grad_value_(parameters, _GRADIENT_CLIP, foreach=True)
                optimiser.step()
                total += batch_loss.item() * len(rows)
            refuse_divergence(total)

            losses = {"train_loss": total / len(fitting)}
            if len(held):
                losses["stopping_loss"] = float(loss(torch.tensor(network.score(X[held])), held))
            history.append(losses)
            if on_epoch:
                on_epoch(losses, network.score)
            if not len(held) or losses["stopping_loss"] < best_loss:
                best_loss = losses.get("stopping_loss", np.inf)
                best_epoch, best_weights = epoch, network.weights()
            elif epoch - best_epoch == lstm.patience:
                break
    return best_weights, history


@contextmanager
def _reproducible(seed: int) -> Iterator[None]:
    """Seed torch and use one thread, so that the number of cores changes no result."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
