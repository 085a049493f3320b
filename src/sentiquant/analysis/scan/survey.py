"""The columns that say how much each row counts, and which rows are from one respondent."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.data.copies import keys_of
from sentiquant.data.non_answers import EMPTY_CELLS
from sentiquant.data.tables import pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.header import find_column

_LEAST_WEIGHT, _MOST_WEIGHT = 1e-15, 1e15
_NUMBER = r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_WITH_THOUSANDS = r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?"
_NOBODY = ["", *map(str.lower, EMPTY_CELLS)]


@dataclass(frozen=True)
class Survey:
    weight: str | None = None
    respondent: str | None = None

    @property
    def columns(self) -> list[str]:
        return list(filter(None, [self.weight, self.respondent]))

    def weights(self, table: pd.DataFrame) -> np.ndarray:
        """Each row's weight, or NaN if its cell holds none."""
        if not self.weight:
            return np.ones(len(table))
        cells = table[find_column(table.columns, self.weight)]
        if cells.dtype.kind not in "iuf":
            texts = self._with_decimal_points(self._written_weights(table))
            cells = texts.where(texts.str.fullmatch(_NUMBER)).astype("float64[pyarrow]")
        weights = cells.to_numpy(float, na_value=np.nan)
        is_sound = (weights == 0) | ((weights >= _LEAST_WEIGHT) & (weights <= _MOST_WEIGHT))
        return np.where(is_sound, weights, np.nan)

    def require_weights(self, table: pd.DataFrame, weights: np.ndarray, needed: np.ndarray) -> None:
        """Refuse the first row that needs a weight and has none."""
        if not (self.weight and (lacking := needed & np.isnan(weights)).any()):
            return
        cells = self._written_weights(table[lacking])
        found = f"{cells.iloc[0][:60]!r} is not a weight" if cells.iloc[0] else "it has no weight"
        raise InputError(
            f"column {self.weight!r}, row {cells.index[0]}: {found}. A weight is a positive "
            f"number, from {_LEAST_WEIGHT:g} to {_MOST_WEIGHT:g}. Correct it, or write 0 to leave "
            "the row out."
        )

    def respondents(self, table: pd.DataFrame) -> np.ndarray:
        """A key for each row's respondent, or 0 if none is named."""
        if not self.respondent:
            return np.zeros(len(table), dtype=np.uint64)
        cells = table[find_column(table.columns, self.respondent)]
        names = cells.astype("str").fillna("") if cells.dtype.kind in "iu" else as_text(cells)
        names = names.str.strip().str.lower()
        return np.where(names.isin(_NOBODY), 0, keys_of(names))

    def _written_weights(self, table: pd.DataFrame) -> pd.Series:
        return pick_columns(table, {"weight": str(self.weight)})["weight"].str.strip()

    def _with_decimal_points(self, texts: pd.Series) -> pd.Series:
        """A comma is a decimal comma, unless the column leaves room for doubt."""
        with_commas = texts[texts.str.contains(",", regex=False)]
        if with_commas.empty:
            return texts
        may_be_thousands = with_commas.str.fullmatch(_WITH_THOUSANDS).all()
        if may_be_thousands or texts.str.contains(r"\d\.\d").any():
            raise InputError(
                f"column {self.weight!r}, row {with_commas.index[0]}: the comma in "
                f"{with_commas.iloc[0][:60]!r} could mark decimals or thousands. Write the weights "
                "with a decimal point and no other mark, as in 1234.5."
            )
        return texts.str.replace(",", ".")
