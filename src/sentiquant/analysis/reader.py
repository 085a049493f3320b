"""Which columns of a table a predictor reads, and which rows it can answer."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.mentions import NameList
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import MAX_CELL_CHARS
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs

OK, NO_ASPECT, CUT = "ok", "no aspect", "cut to fit"
BLANK, NO_NAME = "blank text", "no listed name"


@dataclass(frozen=True)
class Answered:
    table: pd.DataFrame  # the input; with a list of names, a row for each mention
    rows: pd.DataFrame  # `text`, `aspect` and `status`, for each row of the table
    answered: np.ndarray  # the positions of the rows that have outputs
    outputs: Outputs


class Reader:
    def __init__(
        self,
        predictor: Predictor,
        text: str | None = None,
        aspect: str | None = None,
        names: Iterable[str] | None = None,
    ) -> None:
        if aspect and names is not None:
            raise InputError("Give an aspect column or a list of aspects, not both.")
        self.predictor, self.counts = predictor, Counter[str]()
        self.names = None if names is None else NameList(names)
        self.aspect = aspect or predictor.columns.get("aspect", "aspect")
        self.columns = {"text": text or predictor.columns["text"]}
        if aspect or (predictor.model.features.uses_aspect and not self.names):
            self.columns["aspect"] = self.aspect

    def answer(self, table: pd.DataFrame) -> Answered:
        rows = pick_columns(table, self.columns).reindex(columns=["text", "aspect"], fill_value="")
        if (too_long := rows["text"].str.len() > MAX_CELL_CHARS).any():
            raise InputError(
                f"row {too_long.idxmax()}: the text is over the limit of {MAX_CELL_CHARS:,} "
                "characters. Shorten or split it."
            )
        if self.names:
            found = [self.names.mentioned(text) or [""] for text in rows["text"]]
            copies = np.repeat(np.arange(len(rows)), list(map(len, found)))
            aspects = pd.array([name for names in found for name in names], dtype="str")
            rows = rows.iloc[copies].assign(aspect=aspects)
            table = table.iloc[copies].assign(**{free_name(self.aspect, table.columns): aspects})

        without = NO_NAME if self.names else NO_ASPECT if "aspect" in self.columns else OK
        status = np.select([is_blank(rows["text"]), is_blank(rows["aspect"])], [BLANK, without], OK)
        answered = np.flatnonzero(np.isin(status, [OK, NO_ASPECT]))
        status[answered[self.predictor.model.features.cut(rows.iloc[answered])]] = CUT
        self.counts.update(status.tolist())
        outputs = self.predictor.outputs(self.predictor.scores(rows.iloc[answered]))
        return Answered(table, rows.assign(status=status), answered, outputs)

    def summary(self) -> str:
        """What became of the rows so far."""
        wording = {
            BLANK: "with a blank text, left unanswered",
            NO_NAME: "with no listed name, left unanswered",
            NO_ASPECT: "with no aspect, answered from the text alone",
            CUT: "too long for the model, answered from their beginning",
        }
        notes = [f"{self.counts[s]:,} {what}" for s, what in wording.items() if self.counts[s]]
        return "; ".join([f"Rows: {self.counts.total():,}", *notes])


def free_name(name: str, taken: Iterable[object]) -> str:
    """A name for a new column that leaves the user's own columns as they are."""
    return free_name(f"sentiquant_{name}", taken) if name in list(taken) else name
