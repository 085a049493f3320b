"""An LSTM's recurrence with softsign and recurrent dropout, which `torch.nn.LSTM` lacks.

At these sizes the time goes into launching operations, not into arithmetic. So both directions
advance in one batched product, and the gradient is written out: whatever doesn't depend on the
later step is computed for all steps at once, which leaves five operations a step.
"""

from typing import Any

import torch
from torch import Tensor


class Recurrence(torch.autograd.Function):
    """Maps projected inputs (steps, directions, rows, 4 × units) to each step's hidden state.

    The gates are in the order input, forget, output, candidate. `weight` is (directions, units,
    4 × units), and `mask` (directions, rows, units) is the dropout of the recurrent connections.
    """

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, mask: Tensor | None, softsign: bool
    ) -> Tensor:
        steps, directions, rows, _ = inputs.shape
        units = weight.shape[1]
        gates = inputs.clone(memory_format=torch.contiguous_format)
        hidden, cells = inputs.new_zeros(2, steps + 1, directions, rows, units)
        candidates, squashed = inputs.new_empty(2, steps, directions, rows, units)
        one = inputs.new_ones(())

        def activate(values: Tensor, out: Tensor) -> Tensor:
            if softsign:
                return torch.div(values, values.abs().add_(one), out=out)
            return torch.tanh(values, out=out)

        h, c = hidden[0], cells[0]
        by_step = (gates, *gates.chunk(4, dim=-1), candidates, squashed, cells[1:], hidden[1:])
        for every, i, f, o, g, candidate, squash, next_c, next_h in zip(*by_step, strict=True):
            every.baddbmm_(h if mask is None else h * mask, weight)
            activate(g, candidate)
            every.sigmoid_()  # one contiguous pass is quicker than three quarters of one
            c = torch.mul(f, c, out=next_c).addcmul_(i, candidate)
            h = torch.mul(o, activate(c, squash), out=next_h)

        ctx.save_for_backward(gates, candidates, squashed, cells, hidden, weight, mask)
        ctx.softsign = softsign
        return hidden[1:].clone()

    @staticmethod
    def backward(ctx: Any, from_above: Tensor) -> tuple[Tensor, Tensor, None, None]:
        gates, candidates, squashed, cells, hidden, weight, mask = ctx.saved_tensors
        i, f, o, _ = gates.chunk(4, dim=-1)

        def slope(activated: Tensor) -> Tensor:
            return (1 - activated.abs()).square_() if ctx.softsign else 1 - activated.square()

        # Each gate's gradient is this factor times the cell's gradient, or for `o` the state's.
        d_gates = gates * (1 - gates)
        d_i, d_f, d_o, d_g = d_gates.chunk(4, dim=-1)
        d_i.mul_(candidates)
        d_f.mul_(cells[:-1])
        d_o.mul_(squashed)
        torch.mul(i, slope(candidates), out=d_g)
        into_cell = o * slope(squashed)

        transposed = weight.transpose(1, 2).contiguous()
        d_hidden = [torch.zeros_like(hidden[0]), *from_above.contiguous()]
        d_h, d_c = d_hidden[-1], torch.zeros_like(hidden[0])
        by_step = zip(d_gates, into_cell, f, d_hidden[:-1], strict=True)
        for d_every, to_cell, forget, d_earlier in reversed(list(by_step)):
            d_c.addcmul_(d_h, to_cell)
            d_every.mul_(torch.cat((d_c, d_c, d_h, d_c), dim=-1))
            d_c.mul_(forget)
            if mask is None:
                d_h = torch.baddbmm(d_earlier, d_every, transposed)
            else:
                d_h = torch.addcmul(d_earlier, torch.bmm(d_every, transposed), mask)

        earlier = hidden[:-1] if mask is None else hidden[:-1] * mask
        return d_gates, torch.einsum("sdru,sdrg->dug", earlier, d_gates), None, None
