"""What the training loops share: batches, and the loss."""

import numpy as np
import torch
from torch import Tensor, nn

from sentiquant.errors import InputError

_BATCHES_PER_POOL = 8


class Loss:
    """The squared error if the targets are floats, and otherwise the cross-entropy."""

    def __init__(self, y: np.ndarray, row_weights: np.ndarray) -> None:
        self.targets = torch.tensor(y)
        self.weights = torch.tensor(row_weights, dtype=torch.float32)

    def __call__(self, scores: Tensor, rows: np.ndarray) -> Tensor:
        gold, weight = self.targets[rows].to(scores.device), self.weights[rows].to(scores.device)
        if gold.is_floating_point():
            return (weight * (scores[:, 0] - gold).square()).mean()
        return (weight * nn.functional.cross_entropy(scores, gold, reduction="none")).mean()


def batches(
    rows: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Shuffled batches of rows. Sorting small pools by length avoids most of the padding."""
    rows = rng.permutation(rows)
    pool = np.arange(len(rows)) // (size * _BATCHES_PER_POOL)
    cut = np.split(rows[np.lexsort((lengths[rows], pool))], range(size, len(rows), size))
    return [cut[index] for index in rng.permutation(len(cut))]


def refuse_divergence(loss: float) -> None:
    if not np.isfinite(loss):
        raise InputError("The training loss is no longer a number. Lower the learning_rate.")
