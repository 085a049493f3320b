"""What every featuriser offers to models and to cross-validation."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")

_CACHE_BYTES = 1 << 30


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of the rows to fit on, and of the rows held out."""

    train: np.ndarray
    held: np.ndarray


@dataclass
class Corpus:
    """Labelled rows, with the work on them that trials and folds can share."""

    rows: pd.DataFrame
    y: np.ndarray
    _kept: dict[Hashable, Any] = field(default_factory=dict)
    _bytes: int = 0

    def remember(self, key: Hashable, compute: Callable[[], T], size: Callable[[T], int]) -> T:
        # Folds come round in a cycle, so evicting old entries would never give a hit.
        if key in self._kept:
            return self._kept[key]
        value = compute()
        if self._bytes < _CACHE_BYTES:
            self._kept[key] = value
            self._bytes += size(value)
        return value


class Featuriser(Protocol):
    """Turns frames with the columns `text` and `aspect` into a model's input."""

    def fit_transform(self, rows: pd.DataFrame, y: np.ndarray | None) -> Any: ...

    def transform(self, rows: pd.DataFrame) -> Any: ...

    def split(self, corpus: Corpus, split: Split) -> tuple[Any, Any]:
        """The features of the training rows and the held-out rows, reusing earlier work."""

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        """For each row, the part of its text that can't be read: see `Unread`."""

    @property
    def uses_aspect(self) -> bool: ...
