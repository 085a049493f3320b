"""Building and validating a trial's model, on a worker that has no copy of the workspace."""

from dataclasses import dataclass
from typing import Any

from sentiquant.models.base import TextModel
from sentiquant.models.families import Family
from sentiquant.pipeline.training.crossval import CrossValidation, Watcher
from sentiquant.scales import Scale
from sentiquant.text.vectors import WordVectors

Settings = dict[str, Any]


@dataclass(frozen=True)
class Trainer:
    crossval: CrossValidation
    family: Family
    scale: Scale
    vectors: WordVectors | None
    first_seed: int

    def build(self, settings: Settings, seeds: int = 1) -> TextModel:
        numbers = range(self.first_seed, self.first_seed + seeds)
        return self.family.build(settings, self.scale, numbers, self.vectors)

    def validate(self, settings: Settings, watch: Watcher) -> dict[str, float]:
        model = self.build(settings)
        return self.crossval.score(model, self.crossval.run(model, watch=watch))
