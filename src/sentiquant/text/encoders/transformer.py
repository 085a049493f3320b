"""A transformer as plain data: a saved model needs no download, and runs only library code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from sentiquant.console import progress
from sentiquant.runtime.cache import Entry
from sentiquant.storage import array_digest, digest
from sentiquant.text.encoders import hub
from sentiquant.text.encoders.pooling import Pooling
from sentiquant.text.encoders.subwords import Encoded

Precision = Literal["float32", "int8"]  # of the linear layers, when it answers
# Under `int8`. With all 8 bits, only processors that have VNNI could multiply bytes.
WEIGHT_BITS = 7

_TOKENS_PER_BATCH = {"cpu": 320, "cuda": 16_384}  # on a CPU, more brings page faults
_TOKENS_PER_INT8_BATCH = 640  # each batch has oneDNN pack the weights again
_BATCHES_FOR_PROGRESS_BAR = 50


@dataclass(eq=False, repr=False)
class Transformer:
    """A stored network. It outputs a classifier's logits, or an encoder's pooled last states."""

    config: str
    weights: dict[str, np.ndarray]
    classifier: bool
    precision: Precision = "float32"
    weight_bits: int = 8  # the default is for older saved models, which lack this field
    pooling: Pooling | None = None  # None is the mean

    @classmethod
    def of(
        cls, module: Any, precision: Precision, *, classifier: bool, pooling: Pooling | None = None
    ) -> Self:
        """Store a module. Its weights are cut to 16 bits, from which every score is computed."""
        weights = {
            name: (value.half() if value.is_floating_point() else value).cpu().numpy()
            for name, value in module.state_dict().items()
        }
        config = module.config.to_json_string(use_diff=True)
        return cls(config, weights, classifier, precision, WEIGHT_BITS, pooling)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle it without the torch module, which a worker builds for its own hardware."""
        return {name: value for name, value in vars(self).items() if name != "_module"}

    def run(self, texts: Encoded) -> np.ndarray:
        """The outputs for these texts. Within a pipeline they are cached."""
        keys = _keys(texts)
        kept = self._entry.read()
        distinct, first = np.unique(keys, return_index=True)
        new = first[~np.isin(distinct, kept.get("keys", []))]
        if len(new) or not kept:
            outputs = run(
                self._module,
                texts[new],
                classifier=self.classifier,
                weight_bits=self._bits,
                pooling=self.pooling,
            )
            found = {"keys": keys[new], "outputs": outputs}
            if kept:
                found = {name: np.concatenate([kept[name], found[name]]) for name in found}
            kept = found
            self._entry.write(kept)
        return kept["outputs"][pd.Index(kept["keys"]).get_indexer(keys)]

    @cached_property
    def _entry(self) -> Entry:
        weights = array_digest(*self.weights.values())
        pooling = [self.pooling.identity()] if self.pooling else []
        name = digest(self.config, self.precision, self.weight_bits, weights, *pooling)
        return Entry(name, shared=True)

    @cached_property
    def _module(self) -> Any:
        from sentiquant.text.encoders.layers import accelerate

        return accelerate(self.plain_module(), classifier=self.classifier, weight_bits=self._bits)

    @property
    def _bits(self) -> int | None:
        return self.weight_bits if self.precision == "int8" else None

    def plain_module(self) -> Any:
        import torch

        config = hub.quiet_transformers().AutoConfig.for_model(**json.loads(self.config))
        with torch.random.fork_rng(devices=[]):
            # Named here, because a config could otherwise name attention code to download.
            module = hub.model_class(classifier=self.classifier).from_config(
                config, trust_remote_code=False, attn_implementation="eager", dtype=torch.float32
            )
        module.load_state_dict({name: torch.tensor(w) for name, w in self.weights.items()})
        return module


def _keys(texts: Encoded) -> np.ndarray:
    rows = zip(texts.ids, texts.segments, texts.lengths, strict=True)
    digests = [array_digest(ids[:length], segments[:length]) for ids, segments, length in rows]
    return np.array([int(each, 16) for each in digests], dtype=np.uint64)


def forward(
    module: Any, batch: Encoded, *, classifier: bool, pooling: Pooling | None = None
) -> Any:
    import torch

    with _padding_id(module.config, batch) as padding_id:
        arrays = _inputs(module.config, batch, padding_id)
        inputs = {k: torch.tensor(v, device=module.device).long() for k, v in arrays.items()}
        outputs = module(**inputs)
    if classifier:
        return outputs.logits
    states, mask = outputs.last_hidden_state, inputs["attention_mask"]
    pooled = pooling(states, mask) if pooling else (states * mask[..., None]).sum(dim=1)
    return torch.nn.functional.normalize(pooled)


@contextmanager
def _padding_id(config: Any, batch: Encoded) -> Iterator[int]:
    """The id to pad with. Models like GPT-2 may name none, yet use it to find a text's end."""
    named = getattr(config, "pad_token_id", None)
    if named is not None and named >= 0:
        yield named
        return
    last_tokens = batch.ids[np.arange(len(batch)), batch.lengths - 1]
    config.pad_token_id = int(np.setdiff1d(np.arange(len(batch) + 1), last_tokens)[0])
    try:
        yield config.pad_token_id
    finally:
        config.pad_token_id = named


def _inputs(config: Any, batch: Encoded, padding_id: int) -> dict[str, np.ndarray]:
    width = int(batch.lengths.max())
    mask = np.arange(width) < batch.lengths[:, None]
    arrays = {"input_ids": np.where(mask, batch.ids[:, :width], padding_id), "attention_mask": mask}
    if getattr(config, "type_vocab_size", 0) > 1:
        arrays["token_type_ids"] = batch.segments[:, :width]
    if config.model_type == "xlnet":  # it classifies by the last place, so the padding goes first
        places = (np.arange(width) + batch.lengths[:, None]) % width
        return {name: np.take_along_axis(each, places, axis=1) for name, each in arrays.items()}
    return arrays


def run(
    module: Any,
    texts: Encoded,
    *,
    classifier: bool,
    weight_bits: int | None = None,
    pooling: Pooling | None = None,
) -> np.ndarray:
    """A module's outputs. Batching texts of similar length avoids about half of the work."""
    import torch

    module.eval()
    width = module.config.num_labels if classifier else module.config.hidden_size
    outputs = np.empty((len(texts), pooling.width(width) if pooling else width), dtype=np.float32)
    order = np.argsort(texts.lengths, kind="stable")
    tokens = _TOKENS_PER_BATCH[module.device.type]
    if weight_bits == WEIGHT_BITS:
        tokens = max(tokens, _TOKENS_PER_INT8_BATCH)
    batch = np.cumsum(texts.lengths[order]) // tokens
    batches = np.split(order, np.flatnonzero(np.diff(batch)) + 1) if len(texts) else []
    with torch.inference_mode():
        for rows in (
            progress(batches, "encoding") if len(batches) > _BATCHES_FOR_PROGRESS_BAR else batches
        ):
            found = forward(module, texts[rows], classifier=classifier, pooling=pooling)
            outputs[rows] = found.cpu().numpy()
    return outputs
