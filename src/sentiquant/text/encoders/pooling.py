"""How a sentence encoder makes one vector of its tokens' states, as sentence-transformers does."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np

from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.storage import array_digest, digest
from sentiquant.text.encoders.origin import Origin, explained

_MODULES, _PROMPTS = "modules.json", "config_sentence_transformers.json"
# Older files have a flag for each mode. The modes' vectors are joined in this order.
_MODES = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid")  # by their names in `torch.nn`


@dataclass(eq=False, repr=False)
class Dense:
    weight: np.ndarray
    bias: np.ndarray
    activation: str

    @classmethod
    def of(cls, origin: Origin, folder: str, allow_pickle: bool) -> Self:
        import safetensors.torch
        import torch

        config = origin.config(f"{folder}/config.json")
        activation = config["activation_function"].rpartition(".")[2]
        if activation not in _ACTIVATIONS or config.get("use_residual"):
            raise _unknown_step(origin, folder)
        path = origin.weights(allow_pickle=allow_pickle, within=f"{folder}/")
        if path.suffix == ".safetensors":
            tensors = safetensors.torch.load_file(path)
        else:
            tensors = torch.load(path, map_location="cpu", weights_only=True)
        weight = tensors["linear.weight"].float()
        bias = tensors.get("linear.bias", torch.zeros(len(weight))).float()
        return cls(weight.numpy(), bias.numpy(), activation)

    def __call__(self, vectors: Any) -> Any:
        from torch import nn

        sums = vectors @ vectors.new_tensor(self.weight).T + vectors.new_tensor(self.bias)
        return {name: getattr(nn, name) for name in _ACTIVATIONS}[self.activation]()(sums)


@dataclass(eq=False, repr=False)
class Pooling:
    modes: list[str]
    layers: list[Dense] = field(default_factory=list)
    prompt: str = ""  # goes before every text

    @classmethod
    def of(cls, origin: Origin, *, allow_pickle: bool = False) -> Self | None:
        """The pooling that the encoder names, or None for the plain mean of its states."""
        if not (_has_steps_on_the_hub(origin) if origin.commit else origin.has(_MODULES)):
            return None
        with explained(origin.name):
            steps = [(m["type"].rpartition(".")[2], m["path"]) for m in origin.config(_MODULES)]
            steps = steps[: -1 if steps[-1][0] == "Normalize" else None]  # as is done anyway
            for place, (kind, _) in enumerate(steps):
                if kind != ("Transformer", "Pooling", "Dense")[min(place, 2)]:
                    raise _unknown_step(origin, kind)
            config = origin.config(f"{steps[1][1]}/config.json")
            modes, prompt = _modes(config), _default_prompt(origin)
            if not set(modes) <= set(_MODES) or (prompt and not config.get("include_prompt", True)):
                raise _unknown_step(origin, steps[1][1])
            layers = [Dense.of(origin, folder, allow_pickle) for _, folder in steps[2:]]
        return cls(modes, layers, prompt) if modes != ["mean"] or layers or prompt else None

    def identity(self) -> str:
        layers = [(each.activation, array_digest(each.weight, each.bias)) for each in self.layers]
        return digest(self.modes, layers, self.prompt)

    def width(self, state_width: int) -> int:
        return len(self.layers[-1].bias) if self.layers else len(self.modes) * state_width

    def __call__(self, states: Any, mask: Any) -> Any:
        """Each text's vector. The mask is 1 for its tokens, and 0 for the padding."""
        import torch

        vectors = torch.cat([_pooled(mode, states, mask[..., None]) for mode in self.modes], dim=1)
        for layer in self.layers:
            vectors = layer(vectors)
        return vectors


@cache
def _has_steps_on_the_hub(origin: Origin) -> bool:
    try:
        return origin.has(_MODULES)
    except InputError:  # its weights were downloaded without a list of its files
        say(f"The Hub can't be asked how {origin.location} pools its tokens. Their mean is used.")
        return False


def _pooled(mode: str, states: Any, mask: Any) -> Any:
    if mode == "max":
        return states.masked_fill(mask == 0, -np.inf).amax(dim=1)
    places, count = mask.cumsum(dim=1) * mask, mask.sum(dim=1, keepdim=True)
    uneven = {"cls": places == 1, "lasttoken": places == count, "weightedmean": places}
    weights = uneven.get(mode, mask)
    total = weights.sum(dim=1)
    return (states * weights).sum(dim=1) / (total.sqrt() if "sqrt" in mode else total)


def _modes(config: dict[str, Any]) -> list[str]:
    flagged = [mode for mode, flag in _MODES.items() if config.get(flag)]
    modes = config.get("pooling_mode") or flagged or "mean"
    return [modes] if isinstance(modes, str) else modes


def _default_prompt(origin: Origin) -> str:
    config = origin.config(_PROMPTS) if origin.has(_PROMPTS) else {}
    return (config.get("prompts") or {}).get(config.get("default_prompt_name")) or ""


def _unknown_step(origin: Origin, step: str) -> InputError:
    return InputError(
        f"The encoder {origin.name!r} makes its vectors with a step that sentiquant can't run "
        f"({step}). Name another, such as sentence-transformers/all-MiniLM-L6-v2."
    )
