"""Texts and labels that count as empty cells.

Reading `params.yaml` imports this module, so it avoids pandas, which is slow to import.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sentiquant.scales import Label


class Placeholders(NamedTuple):
    non_answers: Sequence[str] | None = None  # among the texts; by default, the usual ones
    missing: Sequence[Label] = ()  # among the labels, such as 99

    def with_missing(self, codes: Sequence[Label]) -> "Placeholders":
        return self._replace(missing=[*self.missing, *codes])


USUAL = Placeholders()
