"""Layers that predict faster than the library's own, and can't be trained or saved."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from sentiquant.runtime.devices import device

_LARGEST = 127
_CLASSIFY_BY_FIRST_TOKEN = ("bert", "camembert", "electra", "roberta", "xlm-roberta")


class _OneDnnLinear(nn.Module):
    """torch's default library leaves AVX-512 unused on AMD's processors. Without it, it wins."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight.detach().to_mkldnn()
        self.bias = None if layer.bias is None else layer.bias.detach().to_mkldnn()

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()


class _Int8Linear(nn.Module):
    """Each token has its own scale, so that a text's score doesn't depend on its batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        whole, steps = _rounded(layer.weight.detach())
        multiplies_bytes = _runs_with("avx512_vnni")
        self.weight = whole.T.contiguous().to(torch.int8 if multiplies_bytes else torch.float32)
        self.steps = steps[:, 0]
        self.bias = torch.zeros_like(self.steps) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        whole, steps = _rounded(inputs.flatten(end_dim=-2))
        if self.weight.dtype == torch.int8:
            sums = torch._int_mm(whole.to(torch.int8), self.weight)
            sums = sums.view(torch.float32).copy_(sums)  # in place, to stay in the cache
        else:  # the same sums, no faster than before
            sums = whole @ self.weight
        torch.addcmul(self.bias, sums.mul_(steps), self.steps, out=sums)
        return sums.unflatten(0, inputs.shape[:-1])


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as whole numbers of its own step, and those steps."""
    reach = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    steps = reach.clamp_min(1e-12) / _LARGEST
    return (rows * steps.reciprocal()).round_(), steps


def _runs_with(instructions: str) -> bool:
    return device().type == "cpu" and bool(torch.cpu.get_capabilities().get(instructions))


def _first_token(_: nn.Module, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(each[:, :1].contiguous() for each in states)


def accelerate(module: Any, *, int8: bool, classifier: bool) -> nn.Module:
    """In place, on the device where it will run."""
    module.to(device())
    if classifier and module.config.model_type in _CLASSIFY_BY_FIRST_TOKEN:
        finish_first_token_only(module)
    if int8:
        _replace_linear_layers(module, _Int8Linear)
    elif _runs_with("avx512_f") and torch.backends.mkldnn.is_available():
        use_onednn(module)
    return module


def finish_first_token_only(classifier: Any) -> None:
    """After the last attention, nothing reads the other tokens."""
    last_layer = classifier.base_model.encoder.layer[-1]
    last_layer.attention.output.register_forward_pre_hook(_first_token)


def use_onednn(module: nn.Module) -> None:
    _replace_linear_layers(module, _OneDnnLinear)


def _replace_linear_layers(module: nn.Module, faster: Callable[[nn.Linear], nn.Module]) -> None:
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, faster(child))
