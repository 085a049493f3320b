"""A transformer as plain data: a saved model needs no download, and runs only library code."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from sentiquant.console import progress
from sentiquant.runtime.cache import Entry
from sentiquant.storage import array_digest, digest
from sentiquant.text.encoders import hub
from sentiquant.text.encoders.subwords import Encoded

Precision = Literal["float32", "int8"]  # of the linear layers, when it answers

_TOKENS_A_BATCH = {"cpu": 320, "cuda": 16_384}  # on a CPU, more brings page faults


@dataclass(eq=False, repr=False)
class Transformer:
    """A classifier's outputs are its logits; an encoder's, the mean of its last states."""

    config: str
    weights: dict[str, np.ndarray]
    classifier: bool
    precision: Precision = "float32"

    @classmethod
    def of(cls, module: Any, precision: Precision, *, classifier: bool) -> Self:
        """Weights are kept in 16 bits, which halves the size. Every score is computed from them."""
        weights = {
            name: (value.half() if value.is_floating_point() else value).cpu().numpy()
            for name, value in module.state_dict().items()
        }
        return cls(module.config.to_json_string(use_diff=True), weights, classifier, precision)

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own module, for its own hardware."""
        return {name: value for name, value in vars(self).items() if name != "_module"}

    def run(self, texts: Encoded) -> np.ndarray:
        """Within a pipeline, each text goes through these weights only once."""
        keys = _keys(texts)
        kept = self._entry.read()
        distinct, first = np.unique(keys, return_index=True)
        new = first[~np.isin(distinct, kept.get("keys", []))]
        if len(new) or not kept:
            outputs = run(self._module, texts[new], classifier=self.classifier)
            found = {"keys": keys[new], "outputs": outputs}
            if kept:
                found = {name: np.concatenate([kept[name], found[name]]) for name in found}
            kept = found
            self._entry.write(kept)
        return kept["outputs"][pd.Index(kept["keys"]).get_indexer(keys)]

    @cached_property
    def _entry(self) -> Entry:
        weights = array_digest(*self.weights.values())
        return Entry(digest(self.config, self.precision, weights), shared=True)

    @cached_property
    def _module(self) -> Any:
        from sentiquant.text.encoders.layers import accelerate

        int8 = self.precision == "int8"
        return accelerate(self.plain_module(), int8=int8, classifier=self.classifier)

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


def forward(module: Any, batch: Encoded, *, classifier: bool) -> Any:
    import torch

    width = int(batch.lengths.max())
    arrays = {"input_ids": batch.ids, "attention_mask": np.arange(width) < batch.lengths[:, None]}
    if getattr(module.config, "type_vocab_size", 0) > 1:
        arrays["token_type_ids"] = batch.segments
    inputs = {k: torch.tensor(v[:, :width], device=module.device).long() for k, v in arrays.items()}
    if classifier:
        return module(**inputs).logits
    states = module(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
    return torch.nn.functional.normalize(states.sum(dim=1))


def run(module: Any, texts: Encoded, *, classifier: bool) -> np.ndarray:
    """In batches of like length, which spares the padding, and so about half of the work."""
    import torch

    module.eval()
    width = module.config.num_labels if classifier else module.config.hidden_size
    outputs = np.empty((len(texts), width), dtype=np.float32)
    order = np.argsort(texts.lengths, kind="stable")
    batch = np.cumsum(texts.lengths[order]) // _TOKENS_A_BATCH[module.device.type]
    batches = np.split(order, np.flatnonzero(np.diff(batch)) + 1) if len(texts) else []
    with torch.inference_mode():
        for rows in progress(batches, "encoding"):
            outputs[rows] = forward(module, texts[rows], classifier=classifier).cpu().numpy()
    return outputs
