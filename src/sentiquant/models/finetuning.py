"""The encoders' training loop.

Each epoch is seeded with its number and ends in a checkpoint. So a fine-tune that was killed goes
on to the same weights, and one that is asked for again costs nothing: the best trial, or the
related dataset that every fold starts with.
"""

import math
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np
import torch

from sentiquant.console import progress, say
from sentiquant.models.descent import Loss, batches, refuse_divergence
from sentiquant.models.neural import OnEpoch
from sentiquant.models.neural_settings import EncoderSettings
from sentiquant.runtime.cache import Arrays, Entry
from sentiquant.runtime.devices import device, mixed_precision
from sentiquant.storage import array_digest, digest
from sentiquant.text.encoders import hub, transformer
from sentiquant.text.encoders.subwords import Encoded
from sentiquant.text.encoders.transformer import Transformer

_WARM_UP = 0.1  # of the steps
_GRADIENT_NORM = 1.0


def fine_tune(
    settings: EncoderSettings,
    X: Encoded,
    y: np.ndarray,
    weights: np.ndarray,
    outputs: int,
    on_epoch: OnEpoch | None,
) -> tuple[Transformer, list[dict[str, float]]]:
    """Fine-tune an encoder, and return it with each epoch's loss."""
    with torch.random.fork_rng():
        torch.manual_seed(settings.random_state)
        module = hub.load_with_new_head(
            settings.encoder, outputs, allow_pickle=settings.allow_pickle
        )
    module.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)
    losses = []
    for rows, epochs in ((X.extra, settings.extra_epochs), (~X.extra, settings.epochs)):
        if rows.any():
            part = FineTune(settings, module, X[rows], y[rows], weights[rows], epochs)
            losses += part.run(on_epoch)
    history = [{"train_loss": loss} for loss in losses]
    return Transformer.of(module, settings.precision, classifier=True), history


class FineTune:
    """The training of `module`, in place, on one dataset."""

    def __init__(
        self,
        settings: EncoderSettings,
        module: Any,
        X: Encoded,
        y: np.ndarray,
        weights: np.ndarray,
        epochs: int,
    ) -> None:
        self.settings, self.module, self.epochs = settings, module, epochs
        self.X, self.loss = X, Loss(y, weights)
        start = array_digest(*(p.detach().cpu().numpy() for p in module.parameters()))
        width = X.lengths.max()  # the same rows may come with more or less padding
        data = array_digest(X.ids[:, :width], X.segments[:, :width], y, weights)
        self.checkpoint = Entry(digest(repr(astuple(settings)), epochs, start, data))

        self.parameters = [p for p in module.to(device()).parameters() if p.requires_grad]
        self.optimiser = torch.optim.AdamW(
            self.parameters, weight_decay=settings.weight_decay, fused=True
        )
        self.losses: list[float] = []
        self.watched: Arrays = {}  # the scores that `on_epoch` asked for, to replay on resuming

    def run(self, on_epoch: OnEpoch | None) -> list[float]:
        self._restore()
        if 0 < len(self.losses) < self.epochs:
            say(f"  resuming after epoch {len(self.losses)}/{self.epochs}")
        for epoch in range(self.epochs):
            fresh = epoch == len(self.losses)
            if fresh:
                self.losses.append(self._train(epoch))
                rows = f"{len(self.X):,} rows"
                say(f"  epoch {epoch + 1}/{self.epochs} on {rows}: loss {self.losses[-1]:.4f}")
            if on_epoch:
                on_epoch({"train_loss": self.losses[epoch]}, partial(self._watch, epoch))
            if fresh:
                self._save(with_optimiser=epoch + 1 < self.epochs)
        return self.losses

    def _train(self, epoch: int) -> float:
        rng = np.random.default_rng([self.settings.random_state, epoch])
        total = 0.0
        every = batches(np.arange(len(self.X)), self.X.lengths, self.settings.batch_size, rng)
        self.module.train()
        with torch.random.fork_rng():
            torch.manual_seed(rng.integers(2**31))
            for step, rows in enumerate(progress(every, f"epoch {epoch + 1}")):
                share = _schedule(epoch * len(every) + step, self.epochs * len(every))
                self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * share
                with mixed_precision():
                    scores = transformer.forward(self.module, self.X[rows], classifier=True)
                loss = self.loss(scores.float(), rows)
                self.optimiser.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self.parameters, _GRADIENT_NORM)
                self.optimiser.step()
                total += loss.item() * len(rows)
                refuse_divergence(total)
        return total / len(self.X)

    def _watch(self, epoch: int, texts: Encoded) -> np.ndarray:
        if (key := f"watched.{epoch}") not in self.watched:
            self.watched[key] = transformer.run(self.module, texts, classifier=True)
        return self.watched[key]

    def _save(self, *, with_optimiser: bool) -> None:
        tensors = {f"weight.{n}": weight for n, weight in enumerate(self.parameters)}
        if with_optimiser:
            for number, state in self.optimiser.state_dict()["state"].items():
                tensors |= {f"adam.{number}.{name}": value for name, value in state.items()}
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
        self.checkpoint.write(arrays | self.watched | {"losses": np.array(self.losses)})

    def _restore(self) -> None:
        adam: dict[int, dict[str, Any]] = {}
        for name, array in self.checkpoint.read().items():
            match name.split("."):
                case ["weight", number]:
                    self.parameters[int(number)].data.copy_(torch.from_numpy(array))
                case ["adam", number, part]:
                    adam.setdefault(int(number), {})[part] = torch.from_numpy(array)
                case ["watched", _]:
                    self.watched[name] = array
                case ["losses"]:
                    self.losses = array.tolist()
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": adam})


def _schedule(step: int, steps: int) -> float:
    """The fraction of the full learning rate to use at this step."""
    warm = math.ceil(_WARM_UP * steps)
    return (step + 1) / warm if step < warm else (steps - step) / (steps - warm)
