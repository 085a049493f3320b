"""What shares and their intervals rest on."""

from typing import Protocol

import numpy as np

from sentiquant.analysis.reader import Answered
from sentiquant.quantify.estimates import Estimate


class Basis(Protocol):
    name: str
    level: float

    def tally(self, result: Answered, chunk: int) -> np.ndarray: ...

    def estimate(self, sums: np.ndarray, rows: np.ndarray) -> Estimate: ...

    def notes(self, sums: np.ndarray, rows: np.ndarray) -> list[str]: ...

    def warning(self, sums: np.ndarray, rows: np.ndarray) -> str | None: ...
