"""Which columns of a table a predictor reads, and which rows it can answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentiquant.analysis.mentions import NameList
from sentiquant.data.rows import is_blank
from sentiquant.data.tables import pick_columns
from sentiquant.errors import InputError
from sentiquant.files.cells import MAX_CELL_CHARS, as_text
from sentiquant.files.reading import find_column
from sentiquant.predictor import Predictor
from sentiquant.quantify.counting import Outputs
from sentiquant.spelling import one_spelling

OK, NO_ASPECT, CUT = "ok", "no aspect", "cut to fit"
BLANK, NO_NAME = "blank text", "no listed name"


@dataclass(frozen=True)
class Read:
    table: pd.DataFrame  # the input; with a list of names, a row for each mention
    rows: pd.DataFrame  # `text`, `aspect` and `status`, for each row of the table
    answered: np.ndarray  # the positions of the rows that can be answered


@dataclass(frozen=True)
class Answered(Read):
    outputs: Outputs

    @property
    def statuses(self) -> Counter[str]:
        return Counter(self.rows["status"].value_counts().to_dict())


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
        self.predictor = predictor
        self.names = None if names is None else NameList(names)
        self.aspect = aspect or predictor.columns.get("aspect", "aspect")
        self.columns = {"text": text or predictor.columns["text"]}
        if aspect or (predictor.model.features.uses_aspect and not self.names):
            self.columns["aspect"] = self.aspect

    def read(self, table: pd.DataFrame) -> Read:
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
        return Read(table, rows.assign(status=status), answered)

    def answer(self, table: pd.DataFrame) -> Answered:
        read = self.read(table)
        rows, status = read.rows.iloc[read.answered], read.rows["status"].to_numpy(copy=True)
        status[read.answered[self.predictor.model.features.cut(rows)]] = CUT
        outputs = self.predictor.outputs(self.predictor.scores(rows))
        return Answered(read.table, read.rows.assign(status=status), read.answered, outputs)

    def group_columns(self, by: Sequence[str]) -> list[str]:
        """Those of `by` that a table must have. With a list of names, the aspect is made here."""
        made = {"aspect", one_spelling(self.aspect)} if self.names else set()
        asked = {one_spelling(name): name for name in by}
        return [name for key, name in asked.items() if key not in made]

    def group_keys(self, read: Read, by: Sequence[str]) -> dict[str, pd.Series]:
        """Each row's value in each group column. With a list of names, the name is always one."""
        keys = {self.aspect: read.rows["aspect"]} if self.names else {}
        for name in (find_column(read.table.columns, name) for name in self.group_columns(by)):
            keys[str(name).strip()] = as_text(read.table[name]).str.strip()
        return keys


def summarise(statuses: Counter[str]) -> str:
    """What became of the rows."""
    wording = {
        BLANK: "with a blank text, left unanswered",
        NO_NAME: "with no listed name, left unanswered",
        NO_ASPECT: "with no aspect, answered from the text alone",
        CUT: "too long for the model, answered from their beginning",
    }
    notes = [f"{statuses[s]:,} {what}" for s, what in wording.items() if statuses[s]]
    return "; ".join([f"Rows: {statuses.total():,}", *notes])


def free_name(name: str, taken: Iterable[object]) -> str:
    """A name for a new column that leaves the user's own columns as they are."""
    return free_name(f"sentiquant_{name}", taken) if name in list(taken) else name
