"""The LSTMs' training loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from sentiquant.errors import InputError
from sentiquant.models.network import Network, device
from sentiquant.text.vectors import Sequences

if TYPE_CHECKING:
    from sentiquant.models.lstm import LSTM, OnEpoch

_STOPPING_SHARE = 0.1
_GRADIENT_CLIP = 5.0
_BATCHES_A_POOL = 8


def train(
    lstm: "LSTM",
    X: Sequences,
    y: np.ndarray,
    row_weights: np.ndarray,
    outputs: int,
    on_epoch: "OnEpoch | None",
) -> tuple[dict[str, np.ndarray], list[dict[str, float]]]:
    """Returns the weights to keep, and each epoch's losses."""
    rng = np.random.default_rng(lstm.random_state)
    held_count = int(len(X) * _STOPPING_SHARE) if lstm.patience else 0
    held, fitting = np.split(rng.permutation(len(X)), [held_count])
    targets, weights = torch.tensor(y), torch.tensor(row_weights, dtype=torch.float32)

    def loss(scores: Tensor, rows: np.ndarray) -> Tensor:
        gold, weight = targets[rows].to(scores.device), weights[rows].to(scores.device)
        if gold.is_floating_point():
            return (weight * (scores[:, 0] - gold).square()).mean()
        return (weight * nn.functional.cross_entropy(scores, gold, reduction="none")).mean()

    history: list[dict[str, float]] = []
    lengths, best_loss, best_epoch = X.lengths, np.inf, 0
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
            for rows in _batches(fitting, lengths, lstm.batch_size, rng):
                optimiser.zero_grad()
                batch_loss = loss(network(X[rows]), rows)
                batch_loss.backward()
                nn.utils.clip_grad_value_(parameters, _GRADIENT_CLIP, foreach=True)
                optimiser.step()
                total += batch_loss.item() * len(rows)
            if not np.isfinite(total):
                raise InputError("The LSTM's loss is no longer a number. Lower its learning_rate.")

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


def _batches(
    rows: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Shuffled, but sorted by length within small pools, which spares most of the padding."""
    rows = rng.permutation(rows)
    pool = np.arange(len(rows)) // (size * _BATCHES_A_POOL)
    batches = np.split(rows[np.lexsort((lengths[rows], pool))], range(size, len(rows), size))
    return [batches[index] for index in rng.permutation(len(batches))]


@contextmanager
def _reproducible(seed: int) -> Iterator[None]:
    """Seeded, and on one thread, so that the result doesn't depend on the number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
