"""The two-layer bidirectional LSTM of Moore and Rayson (2017), in torch."""

import numpy as np
import torch
from torch import Tensor, nn

from sentiquant.models.lstm.recurrence import Recurrence
from sentiquant.runtime.devices import device
from sentiquant.text.vectors import Sequences

_SCORING_ROWS = 256


def dropout_mask(like: Tensor, shape: tuple[int, ...], rate: float) -> Tensor:
    # On a CPU this is several times quicker than the Bernoulli draws of `nn.Dropout`.
    return like.new_empty(shape).uniform_().ge_(rate).div_(1 - rate)


class BiLSTM(nn.Module):
    """One bidirectional layer over (steps, rows, inputs), padded at the end.

    The backward direction reads each row reversed within its own length, so in both directions
    the padding comes last and can't reach a real token's state.
    """

    def __init__(self, inputs: int, units: int, activation: str, recurrent_dropout: float) -> None:
        super().__init__()
        self.softsign, self.recurrent_dropout = activation == "softsign", recurrent_dropout
        # Initialised as in Keras, which the authors used.
        bound = (6 / (inputs + units)) ** 0.5
        self.input_weight = nn.Parameter(torch.empty(inputs, 8 * units).uniform_(-bound, bound))
        blocks = [nn.init.orthogonal_(torch.empty(units, units)) for _ in range(8)]
        self.recurrent_weight = nn.Parameter(
            torch.stack([torch.cat(blocks[:4], dim=1), torch.cat(blocks[4:], dim=1)])
        )
        self.bias = nn.Parameter(torch.tensor([0.0, 1, 0, 0]).repeat_interleave(units).repeat(2))

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        steps, rows, width = inputs.shape
        mask = None
        if self.training and (rate := self.recurrent_dropout):
            # One mask for all steps, on the inputs and on the state (Gal and Ghahramani, 2016).
            inputs = inputs * dropout_mask(inputs, (rows, width), rate)
            mask = dropout_mask(inputs, (2, rows, self.recurrent_weight.shape[1]), rate)

        step = torch.arange(steps, device=inputs.device)[:, None]
        mirrored = torch.where(step < lengths, lengths - 1 - step, step)
        order = (mirrored * rows + torch.arange(rows, device=inputs.device)).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view(steps, rows, -1)

        ahead, behind = (inputs @ self.input_weight + self.bias).chunk(2, dim=-1)
        projected = torch.stack([ahead, reverse(behind)], dim=1)
        states = Recurrence.apply(projected, self.recurrent_weight, mask, self.softsign)
        ahead, behind = states.unbind(dim=1)
        return torch.cat([ahead, reverse(behind)], dim=-1)


class Network(nn.Module):
    def __init__(
        self,
        inputs: int,
        units: int,
        outputs: int,
        activation: str,
        dropout: float = 0,
        recurrent_dropout: float = 0,
    ) -> None:
        super().__init__()
        self.units, self.dropout = units, dropout
        self.first = BiLSTM(inputs, units, activation, recurrent_dropout)
        self.second = BiLSTM(2 * units, units, activation, recurrent_dropout)
        self.output = nn.Linear(2 * units, outputs)

    def forward(self, batch: Sequences) -> Tensor:
        here = self.output.weight.device
        counts = batch.lengths.clip(min=1)
        lengths = torch.from_numpy(counts).to(here)
        states = torch.from_numpy(batch.table[batch.ids[:, : counts.max()].T]).to(here)
        for layer in (self.first, self.second):
            states = layer(self._drop(states), lengths)
        last = states[lengths - 1, torch.arange(len(batch), device=here), : self.units]
        return self.output(self._drop(torch.cat([last, states[0, :, self.units :]], dim=-1)))

    @torch.no_grad()
    def score(self, texts: Sequences) -> np.ndarray:
        self.eval()
        scores = np.empty((len(texts), self.output.out_features))
        order = np.argsort(texts.lengths, kind="stable")
        for start in range(0, len(order), _SCORING_ROWS):
            rows = order[start : start + _SCORING_ROWS]
            scores[rows] = self(texts[rows]).cpu().numpy()
        return scores

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    @classmethod
    def from_weights(cls, weights: dict[str, np.ndarray], activation: str) -> "Network":
        outputs, both = weights["output.weight"].shape
        with torch.random.fork_rng(devices=[]):
            network = cls(len(weights["first.input_weight"]), both // 2, outputs, activation)
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return network.to(device())

    def _drop(self, values: Tensor) -> Tensor:
        if not (self.training and self.dropout):
            return values
        return values * dropout_mask(values, values.shape, self.dropout)
