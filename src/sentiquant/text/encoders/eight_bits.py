"""A linear layer that multiplies bytes. Every kind of hardware gets the same sums from it."""

import platform
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

_LARGEST_INPUT = 127
_OFFSET = 128  # oneDNN takes inputs from 0 to 255

Product = Callable[[Tensor], Tensor]  # of whole inputs and a layer's whole weights


class _Rounded(NamedTuple):
    whole: Tensor  # each row as whole numbers of its own step
    steps: Tensor


class Rounding:
    """Layers that are given one input in turn can share this, and have it rounded once."""

    def __init__(self) -> None:
        self._last: tuple[Tensor, _Rounded] | None = None

    def __call__(self, inputs: Tensor) -> _Rounded:
        last = self._last
        if not last or last[0] is not inputs:
            last = self._last = inputs, _round_tokens(inputs)
        return last[1]


class Int8Linear(nn.Module):
    """Each token has its own scale, so that a text's score doesn't depend on its batch."""

    def __init__(self, layer: nn.Linear, weight_bits: int, rounding: Rounding | None) -> None:
        super().__init__()
        largest = 2 ** (weight_bits - 1) - 1
        weight = _rounded(layer.weight.detach(), largest)
        in_bytes = layer.weight.device.type == "cpu" and _bytes_are_exact(largest)
        self._product = _byte_product(weight.whole) if in_bytes else _float_product(weight.whole)
        self._rounding = rounding or _round_tokens
        self.weight = weight.whole  # some models read its type
        self.steps = weight.steps[:, 0]
        self.bias = torch.zeros_like(self.steps) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        whole, steps = self._rounding(inputs)
        sums = self._product(whole)
        torch.addcmul(self.bias, sums.mul_(steps), self.steps, out=sums)
        return sums.unflatten(0, inputs.shape[:-1])


def _round_tokens(inputs: Tensor) -> _Rounded:
    return _rounded(inputs.flatten(end_dim=-2), _LARGEST_INPUT)


def _rounded(rows: Tensor, largest: int) -> _Rounded:
    reach = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    steps = reach.clamp_min(1e-12) / largest
    return _Rounded((rows * steps.reciprocal()).round_().to(torch.int8), steps)


def _float_product(weight: Tensor) -> Product:
    """The same sums, and no faster than 32 bits."""
    columns = weight.T.float()
    return lambda inputs: inputs.float() @ columns


def _byte_product(weight: Tensor) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weight.contiguous(), None)
    ones, zeros = torch.ones(len(weight)), torch.zeros(len(weight), dtype=torch.int64)
    less_offset = -_OFFSET * weight.sum(dim=1).float()

    def product(inputs: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            qx=inputs.view(torch.uint8) + _OFFSET,
            x_scale=1.0,
            x_zero_point=0,
            qw=packed,
            w_scale=ones,
            w_zero_point=zeros,
            bias=less_offset,
            output_scale=1.0,
            output_zero_point=0,
            output_dtype=torch.float32,
            post_op_name="none",
            post_op_args=[],
            post_op_algorithm="",
        )

    return product


@cache
def _bytes_are_exact(largest_weight: int) -> bool:
    """Without VNNI, a processor adds pairs of products in 16 bits. Weights of 7 bits fit."""
    if platform.machine() not in ("x86_64", "AMD64") or not torch.backends.mkldnn.is_available():
        return False
    inputs = torch.full((64, 64), _LARGEST_INPUT, dtype=torch.int8)
    weight = torch.full((64, 64), largest_weight, dtype=torch.int8)
    return torch.equal(_byte_product(weight)(inputs), _float_product(weight)(inputs))
