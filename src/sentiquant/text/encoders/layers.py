"""Layers that predict faster than the library's own, and can't be trained or saved."""

import re
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from sentiquant.runtime.devices import device
from sentiquant.text.encoders.eight_bits import FullInt8Linear, Int8Linear, Rounding

_CLASSIFY_BY_FIRST_TOKEN = ("bert", "camembert", "electra", "roberta", "xlm-roberta")
_ATTENTION_INPUT = re.compile("(query|key|value|[qkv])(_lin|_proj)?")


class _OneDnnLinear(nn.Module):
    """A linear layer that uses AVX-512, which torch's default leaves unused on AMD's processors."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight.detach().to_mkldnn()
        self.bias = None if layer.bias is None else layer.bias.detach().to_mkldnn()

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()


def _runs_with(instructions: str) -> bool:
    return device().type == "cpu" and bool(torch.cpu.get_capabilities().get(instructions))


def _first_token(_: nn.Module, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(each[:, :1].contiguous() for each in states)


def accelerate(module: Any, *, classifier: bool, weight_bits: int | None) -> nn.Module:
    """Move the module to its device and swap in faster layers: of bytes, with `weight_bits`."""
    module.to(device())
    if classifier and module.config.model_type in _CLASSIFY_BY_FIRST_TOKEN:
        finish_first_token_only(module)
    if weight_bits:
        use_bytes(module, weight_bits)
    elif _runs_with("avx512_f") and torch.backends.mkldnn.is_available():
        use_onednn(module)
    return module


def finish_first_token_only(classifier: Any) -> None:
    """Drop all tokens but the first after the last attention, as nothing reads them."""
    last_layer = classifier.base_model.encoder.layer[-1]
    last_layer.attention.output.register_forward_pre_hook(_first_token)


def use_onednn(module: nn.Module) -> None:
    for parent, name, layer in _linear_layers(module):
        setattr(parent, name, _OneDnnLinear(layer))


def use_bytes(module: nn.Module, weight_bits: int) -> None:
    of_attention = Rounding()
    for parent, name, layer in _linear_layers(module):
        shared = of_attention if _ATTENTION_INPUT.fullmatch(name) else None
        setattr(
            parent, name, FullInt8Linear(layer) if weight_bits == 8 else Int8Linear(layer, shared)
        )


def _linear_layers(module: nn.Module) -> Iterator[tuple[nn.Module, str, nn.Linear]]:
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                yield parent, name, child
