"""Linear layers for prediction on a CPU. torch's default library runs at half speed on AMD's."""

import torch
from torch import Tensor, nn


class _Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight.detach().to_mkldnn()
        self.bias = None if layer.bias is None else layer.bias.detach().to_mkldnn()

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()


def accelerate(module: nn.Module) -> nn.Module:
    """In place. The result can no longer be trained or saved."""
    if torch.backends.mkldnn.is_available():
        for parent in list(module.modules()):
            for name, child in parent.named_children():
                if type(child) is nn.Linear:
                    setattr(parent, name, _Linear(child))
    return module
