"""Linear layers that multiply bytes. Other hardware gets the same sums from floats.

Each token has its own scale, so that a text's score doesn't depend on its batch.
"""

import platform
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sentiquant.console import say

_LARGEST = 127
_ZERO = 128  # inputs are bytes from 1 to 255

Product = Callable[[Tensor], Tensor]  # multiplies such inputs by a layer's integer weights


class _Rounded(NamedTuple):
    whole: Tensor  # each row as whole numbers of its own step
    steps: Tensor


class Rounding:
    """Rounds an input to bytes once, for several layers that are given it in turn."""

    def __init__(self) -> None:
        self._last: tuple[Tensor, _Rounded] | None = None

    def __call__(self, inputs: Tensor) -> _Rounded:
        last = self._last
        if not last or last[0] is not inputs:
            last = self._last = inputs, _as_bytes(inputs)
        return last[1]


class Int8Linear(nn.Module):
    """A linear layer with weights of about 7 bits, as AVX2 adds each pair of products in 16."""

    def __init__(self, layer: nn.Linear, rounding: Rounding | None = None) -> None:
        super().__init__()
        weight = _rounded_in_pairs(layer.weight.detach())
        self._product = _product(weight.whole, weight.steps[:, 0])
        self._rounding = rounding or _as_bytes
        self.weight, self.bias = weight.whole, _bias(layer)  # some models read the weight's type

    def forward(self, inputs: Tensor) -> Tensor:
        whole, steps = self._rounding(inputs)
        sums = self._product(whole)
        return torch.addcmul(self.bias, sums, steps, out=sums).unflatten(0, inputs.shape[:-1])


class FullInt8Linear(nn.Module):
    """The layer of older saved models, with weights of 8 bits, which keeps their scores exact."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = _rounded(layer.weight.detach(), _steps(layer.weight.detach()))
        self.weight, self.steps, self.bias = weight.whole, weight.steps[:, 0], _bias(layer)
        self._product = _product(weight.whole, torch.ones_like(self.steps))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(end_dim=-2)
        whole, steps = _rounded(rows, _steps(rows))
        sums = self._product(whole.view(torch.uint8).bitwise_xor_(_ZERO))
        torch.addcmul(self.bias, sums.mul_(steps), self.steps, out=sums)
        return sums.unflatten(0, inputs.shape[:-1])


def _bias(layer: nn.Linear) -> Tensor:
    bias = layer.weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias
    return bias.detach()


def _steps(rows: Tensor) -> Tensor:
    reach = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    return reach.clamp_min(1e-12) / _LARGEST


def _rounded_in_pairs(weight: Tensor) -> _Rounded:
    """The weights, rounded so that neither one nor the sum of two neighbours exceeds 127."""
    pairs = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2)).sum(dim=2)
    return _rounded(weight, torch.maximum(_steps(weight), _steps(pairs)))


def _rounded(rows: Tensor, steps: Tensor) -> _Rounded:
    return _Rounded((rows * steps.reciprocal()).round_().to(torch.int8), steps)


def _as_bytes(inputs: Tensor) -> _Rounded:
    """The inputs rounded to bytes, in two passes over them instead of four.

    A float near 2²³ has no fraction, so adding 2²³ rounds it, and its last byte is the result.
    """
    rows = inputs.flatten(end_dim=-2)
    steps = _steps(rows)
    shift = rows.new_full(rows.shape[1:], 2**23 + _ZERO)  # a lone number would not be vectorised
    shifted = torch.addcmul(shift, rows, steps.reciprocal())
    return _Rounded(shifted.view(torch.int32).to(torch.uint8), steps)


def _product(weight: Tensor, factors: Tensor) -> Product:
    """The fastest exact product on this machine. Each output is multiplied by its factor."""
    return (_byte_product if _bytes_are_exact(weight) else _float_product)(weight, factors)


def _float_product(weight: Tensor, factors: Tensor) -> Product:
    """The same sums in floats, which is no faster than `float32`."""
    columns = weight.T.float()
    return lambda inputs: (inputs.float().sub_(_ZERO) @ columns).mul_(factors)


def _byte_product(weight: Tensor, factors: Tensor) -> Product:
    packed = torch.ops.onednn.qlinear_prepack(weight.contiguous(), None)
    zeros = torch.zeros(len(weight), dtype=torch.int64)
    less_zero = -_ZERO * weight.sum(dim=1) * factors  # faster as a bias than as a zero point
    return lambda inputs: torch.ops.onednn.qlinear_pointwise(
        qx=inputs,
        x_scale=1.0,
        x_zero_point=0,
        qw=packed,
        w_scale=factors,
        w_zero_point=zeros,
        bias=less_zero,
        output_scale=1.0,
        output_zero_point=0,
        output_dtype=torch.float32,
        post_op_name="none",
        post_op_args=[],
        post_op_algorithm="",
    )


def _bytes_are_exact(weight: Tensor) -> bool:
    """Whether the largest inputs give no overflow, which depends on the processor and oneDNN."""
    on_x86 = weight.device.type == "cpu" and platform.machine() in ("x86_64", "AMD64")
    if not (on_x86 and torch.backends.mkldnn.is_available()):
        return False
    inputs = torch.full((64, weight.shape[1]), _ZERO + _LARGEST, dtype=torch.uint8)
    try:
        sums = _byte_product(weight, torch.ones(len(weight)))(inputs)
    except (AttributeError, RuntimeError, TypeError):  # torch keeps this operator private
        _say_it_is_slow()
        return False
    return bool((sums == _LARGEST * weight.sum(dim=1)).all())


@cache
def _say_it_is_slow() -> None:
    say(
        f"With torch {torch.__version__}, int8 gives its usual answers but is no faster than "
        "float32. It is fast with torch 2.13 and 2.14."
    )
