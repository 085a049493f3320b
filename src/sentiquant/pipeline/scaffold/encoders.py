"""Which encoders `init --budget best` takes for a file, and how long they will train here."""

import time
from dataclasses import dataclass

import pandas as pd

from sentiquant.analysis.themes.encoder import usual_encoder
from sentiquant.analysis.themes.subjects import is_english
from sentiquant.analysis.themes.words import Words
from sentiquant.errors import require
from sentiquant.models.neural_settings import EncoderSettings
from sentiquant.text.encoders.subwords import Subwords

TRIALS = 4
_SAMPLED_TEXTS = 2000
_WEIGHTS = 85e6  # of either fine-tuned encoder, without its embeddings
_OPERATIONS_PER_WEIGHT = 6
_BYTES_PER_TOKEN = 4
_EFFICIENCY = 0.5  # of a fine-tune, against plain matrix products


@dataclass(frozen=True)
class EncoderPlan:
    english: bool
    minutes: float

    @classmethod
    def of(cls, texts: pd.Series, folds: int) -> "EncoderPlan":
        require("transformers", "encoders")
        sample = texts.sample(min(len(texts), _SAMPLED_TEXTS), random_state=0)
        length = (sample.str.encode("utf-8").str.len() / _BYTES_PER_TOKEN).clip(
            8, Subwords.max_tokens
        )
        read = length.mean() * len(texts) * (1 - 1 / folds) * EncoderSettings.epochs * TRIALS
        seconds = (
            read * _WEIGHTS * _OPERATIONS_PER_WEIGHT / (_EFFICIENCY * _operations_per_second())
        )
        return cls(is_english(Words.of(sample)), seconds / 60)

    @property
    def fine_tuned(self) -> str:
        return "FacebookAI/roberta-base" if self.english else "FacebookAI/xlm-roberta-base"

    @property
    def frozen(self) -> str:
        return usual_encoder(is_english=self.english)

    def describe(self) -> list[str]:
        kind = "look English" if self.english else "don't look English"
        minutes = max(self.minutes, 2)
        duration = f"{minutes:.0f} minutes" if minutes < 100 else f"{minutes / 60:.0f} hours"
        return [
            f"The texts {kind}, so the encoder to fine-tune is {self.fine_tuned}.",
            f"The encoders will be downloaded, and will train for roughly {duration} here.",
        ]


def _operations_per_second() -> float:
    """This machine's speed, from the fastest of a few matrix products of an encoder's size."""
    import torch

    from sentiquant.runtime.devices import device, mixed_precision

    states, weights = (torch.ones(*size, device=device()) for size in ((512, 768), (768, 3072)))
    times = []
    for _ in range(8):
        started = time.perf_counter()
        with mixed_precision():
            (states @ weights)[0, 0].item()
        times.append(time.perf_counter() - started)
    return 2 * len(states) * weights.numel() / min(times)
